"""Records with --wall, and checks where the threads are found waiting."""

import os
import sys
import time
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from record_case import CC, LIBRARY, MS, PTOP, WORKLOADS, RecordCase, needs_sampler, prompt

WAITS = ("plain", "with_stale_variables", "with_alloca", "reached_by_tail_call", "realigned")
STEPS = [("main", "outer", name) for name in (*WAITS, "at_work")]


def now_ms():
    return time.monotonic() * 1000


@needs_sampler
class WallTest(RecordCase):
    def record(self, *words, launcher=()):
        self.capture.unlink(missing_ok=True)
        return self.start(*launcher, PTOP, "record", "--wall", "-o", self.capture, *words)

    def ms_under(self, *path):
        """Of the stacks that hold these calls, one right after another."""
        wanted = ";".join(["", *path, ""])
        stacks = self.stacks_so_far("wall")
        return (
            sum(row["weight"] for row in stacks if wanted in ";".join(["", *row["stack"], ""])) / MS
        )

    def lead_waiter(self, start, steps=STEPS):
        """Keeps it at each step until it has been seen there, so that no stall can hide one."""
        launched = now_ms()
        process = start()
        self.wait_until(lambda: self.ms_under("parked"))
        left = []
        for step in steps:
            self.wait_until(lambda: self.ms_under(*step) >= 100, step)
            left.append(now_ms())
            prompt(process)
        self.assertEqual(self.finish(process), "waiter: ok\n")
        # Both threads were watched from before it left the first step until it came to the last.
        least, most = left[-2] - left[0], now_ms() - launched
        threads = self.ask("threads", "--measure", "wall")["threads"]
        self.assertEqual(len(threads), 2)
        for thread in threads:
            self.assertLess(thread["weight"] / MS, most)
        self.assertGreater(self.ms_under("main", "outer"), 0.9 * least)
        self.assertGreater(self.ms_under("parked"), 0.9 * least)
        self.assertEqual(self.ask("summary")["completeness"]["status"], "complete")

    def test_waits_are_placed_without_frame_pointers(self):
        self.lead_waiter(lambda: self.record(WORKLOADS / "waiter"))
        self.assertIn("--measure wall", self.said)

    def test_waits_are_placed_in_code_that_needs_its_frame_pointer(self):
        program = self.folder / "waiter"
        without_tail_call = [*STEPS[:3], ("outer", "jump", "reached_by_tail_call"), *STEPS[4:]]
        for flags, steps in (
            (["-O0"], without_tail_call),
            (["-O2", "-fno-omit-frame-pointer", "-fstack-clash-protection"], STEPS),
        ):
            with self.subTest(flags):
                words = ["-I.", "-D_GNU_SOURCE", "-pthread", "tests/record/workloads/waiter.c"]
                self.expect(*CC, *flags, *words, "-o", program, cwd=None)
                self.lead_waiter(lambda: self.record(program), steps)

    def test_it_works_with_a_bare_preload(self):
        variables = {"LD_PRELOAD": LIBRARY, "PTOP_WALL": "1", "PTOP_OUTPUT": self.capture}
        self.lead_waiter(lambda: self.start(WORKLOADS / "waiter", env=variables))

    def test_no_wait_is_interrupted(self):
        self.assertEqual(self.finish(self.record(WORKLOADS / "sleeper")), "sleeper: ok\n")
        for name in ("wait_nanosleep", "wait_poll", "wait_select", "wait_epoll", "wait_pipe"):
            self.assertGreater(self.ms_under("main", name), 0, name)

    def test_states_and_page_faults_with_and_without_perf(self):
        program = WORKLOADS.parent / "instrumented/stutters"
        for launcher in ((), (WORKLOADS / "without_perf",)):
            with self.subTest(launcher):
                self.finish(self.record(program, "saved", launcher=launcher))

                def weight(measure, name, *options):
                    stacks = self.stacks_so_far(measure, *options)
                    return sum(row["weight"] for row in stacks if name in row["stack"])

                def ms(state, name):
                    return weight("wall", name, "--label", f"state={state}") / MS

                self.assertAlmostEqual(ms("running", "find_paths"), 80, delta=30)
                self.assertLess(ms("sleeping", "find_paths"), 10)
                self.assertGreater(ms("sleeping", "use_asset"), 60)
                self.assertGreater(ms("runnable", "compete"), ms("running", "compete"))
                awake = weight("wall", "use_asset") - ms("sleeping", "use_asset") * MS
                self.assertAlmostEqual(weight("wall", "use_asset", "--hide-idle"), awake, delta=1)
                stacks = self.stacks_so_far("minor-faults")
                self.assertAlmostEqual(sum(row["weight"] for row in stacks), 49152, delta=5000)
                if "refused" not in self.said:
                    self.assertGreater(weight("minor-faults", "touch_particles"), 45000)
                self.assertIn("minor-faults", self.expect(PTOP, "counters", self.capture).stdout)

    def test_a_delay_leaves_out_the_first_waits(self):
        launched = now_ms()
        process = self.record("--delay", "1", "cat")
        self.wait_until(self.ms_under)
        self.finish(process)
        most = now_ms() - launched - 1000
        self.assertLess(self.ms_under(), most)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give up the right to trace")
    def test_threads_that_may_not_be_seen_are_counted(self):
        deny = ["setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace"]
        hide = (
            "import ctypes, os; ctypes.CDLL(None).prctl(4, 0); os.spawnlp(os.P_WAIT, 'cat', 'cat')"
        )
        process = self.record("python3", "-c", hide, launcher=deny)
        # The threads are looked at in turn, and the child weighs nothing until its second look.
        self.wait_until(lambda: self.stacks_so_far("wall", "--thread", "cat"))
        self.finish(process)
        self.assertIn("would not show where", self.said)
        self.assertEqual(self.ask("summary")["completeness"]["status"], "partial")


if __name__ == "__main__":
    unittest.main()
