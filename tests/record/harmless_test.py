"""Programs that work alone work when they are recorded, in each way of recording."""

import json
import unittest
from pathlib import Path

from record_case import BUILD, CC, LIBRARY, MS, PTOP, WORKLOADS
from recording import WorkloadCase, weight_under

SOURCES = Path(__file__).resolve().parents[2]
EARLY_LIBRARY = """#include "tests/record/workloads/workload.h"
__attribute__((constructor)) static void build_tables(void) { burn_us(200000); }
const char *verdict(void) { return "early: ok"; }
"""
EARLY_PROGRAM = """#include <stdio.h>
const char *verdict(void);
int main(void) { return puts(verdict()) < 0; }
"""


class HarmlessChecks:
    def record(self, program, *arguments):
        self.capture.unlink(missing_ok=True)
        self.run_recorded(program, *arguments)

    def ms_under(self, name):
        return weight_under(self.ask("stacks"), name) / MS

    def total_ms(self):
        return sum(entry["weight"] for entry in self.ask("stacks")) / MS

    def test_seccomp_filters(self):
        for mode in ("strict", "threads", "exec", "trap", "prctl"):
            with self.subTest(mode):
                self.record("sandboxed", mode)
        self.assertGreater(self.total_ms(), 200)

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

    def test_constructors_of_libraries_are_sampled(self):
        (self.folder / "library.c").write_text(EARLY_LIBRARY)
        (self.folder / "early.c").write_text(EARLY_PROGRAM)
        library = self.folder / "libearly.so"
        self.expect(*CC, "-O1", f"-I{SOURCES}", "-shared", "-fPIC", "library.c", "-o", library)
        self.expect(*CC, "early.c", library, "-o", "early")
        self.record(self.folder / "early")
        self.assertAlmostEqual(self.ms_under("build_tables"), 200, delta=25)

    def test_short_threads_get_their_share(self):
        for mode, function in {"brief": "request", "timer": "on_timer"}.items():
            with self.subTest(mode):
                self.record("unseen", mode)
                # A busy machine starts threads in step with its ticks, so short ones meet few.
                if "is refused" in json.dumps(self.ask("summary")):
                    self.assertLess(self.ms_under(function), 450)
                    self.assertGreater(self.total_ms(), 280)
                else:
                    self.assertAlmostEqual(self.ms_under(function), 300, delta=75)


class UnderRecord(HarmlessChecks, WorkloadCase):
    pass


class WithoutPerf(HarmlessChecks, WorkloadCase):
    def recorded(self, command):
        return [str(WORKLOADS / "without_perf"), *super().recorded(command)]


class Preloaded(HarmlessChecks, WorkloadCase):
    def recorded(self, command):
        # A sanitized build's instrumented programs would refuse to start behind a preload.
        asan = "ASAN_OPTIONS=verify_asan_link_order=0:exitcode=99"
        return ["env", asan, f"LD_PRELOAD={LIBRARY}", f"PTOP_OUTPUT={self.capture}", *command]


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


@unittest.skipIf(b"__asan_init" in Path(PTOP).read_bytes(), "ASan needs much address space")
class InLittleAddressSpace(WorkloadCase):
    wrapper = []

    def recorded(self, command):
        limited = ["sh", "-c", 'ulimit -v 65000 && exec "$@"', "sh"]
        return [*self.wrapper, *limited, *super().recorded(command)]

    def test_from_inside_and_from_outside(self):
        for self.wrapper in ([], [WORKLOADS / "without_perf"]):
            self.capture.unlink(missing_ok=True)
            self.run_recorded("masked", "raw")
            self.assertEqual(self.ask("summary")["completeness"]["status"], "complete")
            self.assertGreater(weight_under(self.ask("stacks"), "afterwards") / MS, 50)


if __name__ == "__main__":
    unittest.main()
