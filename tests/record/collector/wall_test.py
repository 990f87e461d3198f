"""Records with --wall, and checks where the threads are found waiting."""

import os
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from record_case import CC, LIBRARY, MS, PTOP, WORKLOADS, RecordCase, needs_sampler

WAITS = ("plain", "with_stale_variables", "with_alloca", "reached_by_tail_call", "realigned")


@needs_sampler
class WallTest(RecordCase):
    def run_words(self, *words, **variables):
        return self.expect(*words, cwd=None, env={**os.environ, **variables})

    def record(self, *words):
        return self.run_words(PTOP, "record", "--wall", "-o", self.capture, *words)

    def ms_under(self, *path):
        """Of the stacks that hold these calls, one right after another."""
        wanted = ";" + ";".join(path) + ";"
        stacks = self.ask("stacks", "--measure", "wall")
        return (
            sum(row["weight"] for row in stacks if wanted in ";".join(["", *row["stack"], ""])) / MS
        )

    def assert_waiter(self):
        for name in (*WAITS, "at_work"):
            self.assertAlmostEqual(self.ms_under("main", "outer", name), 200, delta=80, msg=name)
        self.assertGreater(self.ms_under("parked"), 1000)
        self.assertEqual(self.ask("summary")["completeness"]["status"], "complete")

    def test_waits_are_placed_without_frame_pointers(self):
        self.assertIn("--measure wall", self.record(WORKLOADS / "waiter").stderr)
        self.assert_waiter()

    def test_waits_are_placed_in_code_that_needs_its_frame_pointer(self):
        program = self.folder / "waiter"
        for flags in (["-O0"], ["-O2", "-fno-omit-frame-pointer", "-fstack-clash-protection"]):
            with self.subTest(flags):
                source = "tests/record/workloads/waiter.c"
                self.run_words(
                    *CC, *flags, "-I.", "-D_GNU_SOURCE", "-pthread", source, "-o", program
                )
                self.record("--force", program)
                if flags == ["-O0"]:  # which makes no tail calls
                    self.assertGreater(self.ms_under("outer", "jump", "reached_by_tail_call"), 100)
                    self.assertGreater(self.ms_under("main", "outer", "with_alloca"), 100)
                    self.assertGreater(self.ms_under("main", "outer", "with_stale_variables"), 100)
                else:
                    self.assert_waiter()

    def test_it_works_with_a_bare_preload(self):
        self.run_words(
            WORKLOADS / "waiter",
            LD_PRELOAD=str(LIBRARY),
            PTOP_WALL="1",
            PTOP_OUTPUT=str(self.capture),
        )
        self.assert_waiter()

    def test_no_wait_is_interrupted(self):
        self.assertEqual(self.record(WORKLOADS / "sleeper").stdout, "sleeper: ok\n")
        for name in ("wait_nanosleep", "wait_poll", "wait_select", "wait_epoll", "wait_pipe"):
            self.assertGreater(self.ms_under("main", name), 50, name)

    def test_a_delay_leaves_out_the_first_waits(self):
        self.record("--delay", "0.5", "sh", "-c", "sleep 0.1; exec sleep 1")
        total = sum(row["weight"] for row in self.ask("stacks", "--measure", "wall")) / MS
        self.assertAlmostEqual(total, 600, delta=250)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give up the right to trace")
    def test_threads_that_may_not_be_seen_are_counted(self):
        deny = ["setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace"]
        hide = "import ctypes, time; ctypes.CDLL(None).prctl(4, 0); time.sleep(0.3)"
        run = self.run_words(
            *deny, PTOP, "record", "--wall", "-o", self.capture, "python3", "-c", hide
        )
        self.assertIn("would not show where", run.stderr)
        self.assertEqual(self.ask("summary")["completeness"]["status"], "partial")


if __name__ == "__main__":
    unittest.main()
