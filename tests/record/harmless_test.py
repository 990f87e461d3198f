"""Programs that work alone work when they are recorded, in each way of recording."""

import unittest

from record_case import BUILD, LIBRARY, MS, PTOP, WORKLOADS
from recording import WorkloadCase, weight_under


class HarmlessChecks:
    def record(self, program, *arguments):
        self.capture.unlink(missing_ok=True)
        self.run_recorded(program, *arguments)

    def ms_under(self, name):
        return weight_under(self.ask("stacks"), name) / MS

    def test_seccomp_filters(self):
        for mode in ("strict", "threads", "exec", "trap", "prctl"):
            with self.subTest(mode):
                self.record("sandboxed", mode)
        self.assertGreater(sum(entry["weight"] for entry in self.ask("stacks")) / MS, 200)

    def test_zones_under_seccomp(self):
        for arguments in ([], ["early"]):
            self.record(BUILD / "tests/record/instrumented/sandboxed_zones", *arguments)

    def test_handlers_keep_their_stacks(self):
        self.record("small_altstack")
        self.assertAlmostEqual(self.ms_under("on_fault"), 300, delta=120)
        self.record("big_handler")
        self.record("masked", "stacks")

    def test_limits_on_memory(self):
        self.record("tight_limits", "lock")
        self.record("tight_limits", "threads")
        self.assertEqual(self.ask("summary")["completeness"]["status"], "complete")

    def test_code_that_blocks_every_signal_is_sampled(self):
        for mode in ("handler", "coroutine", "exec"):
            with self.subTest(mode):
                self.record("masked", mode)
                self.assertAlmostEqual(self.ms_under("in_the_dark"), 300, delta=75)

    def test_time_without_ticks_is_not_blamed_on_what_follows(self):
        self.record("masked", "raw")
        self.assertLess(self.ms_under("syscall"), 30)
        self.assertAlmostEqual(self.ms_under("afterwards"), 100, delta=40)


class UnderRecord(HarmlessChecks, WorkloadCase):
    pass


class WithoutPerf(HarmlessChecks, WorkloadCase):
    def recorded(self, command):
        return [str(WORKLOADS / "without_perf"), *super().recorded(command)]


class Preloaded(HarmlessChecks, WorkloadCase):
    def recorded(self, command):
        return ["env", f"LD_PRELOAD={LIBRARY}", f"PTOP_OUTPUT={self.capture}", *command]


class WithAddons(WorkloadCase):
    def recorded(self, command):
        return [PTOP, "record", "--allocations", "--locks", "-o", self.capture, "--", *command]

    def test_seccomp_filters(self):
        for mode in ("strict", "exec", "threads"):
            with self.subTest(mode):
                self.capture = self.folder / f"{mode}.ptop"
                self.run_recorded("sandboxed", mode)
        self.assertNotEqual(self.ask("summary")["completeness"]["status"], "complete")

    def test_locked_memory(self):
        self.run_recorded("tight_limits", "lock")


if __name__ == "__main__":
    unittest.main()
