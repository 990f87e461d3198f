"""Runs on ARM64: the main tests of the recorder's own suites, and some for that processor alone.

Arguments name other tests to run, as module.Class.method.
"""

import json
import mmap
import sys
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
FOLDERS = "", "/collector", "/instrumented", "/target/preload", "/../importers/symbols/go"
sys.path += [f"{TESTS}/record{folder}" for folder in FOLDERS]
import go_test
import manners_test
import outside_test
import python_test
import wall_test
from frame_checks import check_frames
from record_case import BUILD, MS, PTOP, RecordCase, run
from recording import WorkloadCase, weight_under

PREBUILT = BUILD / "prebuilt"
BORROWED = {
    "workloads_test.UnderRecord": "time_is_split children_are",
    "harmless_test.UnderRecord": "zones_under_seccomp",
    "__main__.Manners": "the_programs_own_signal_stack kernel_time",
    "__main__.WithPerf": "running_threads a_static_program",
    "__main__.WithPtrace": "running_threads no_call_is_disturbed real_signals",
    "__main__.Wall": "waits_are_placed",
    "zones_test.Zones": "a_slow_frame",
    "locks_test.Locks": "the_waiter_and a_holder_is_shown",
    "allocations_test.Figures": "a_stack_runs stacks_that_the_walker children_have",
    "__main__.Python": "calls_are_woven attached threads_lines dump",
    "__main__.Go": "a_static_program",
}


class Frames(RecordCase):
    def test_pages_are_large_and_returns_are_signed(self):
        self.assertGreater(mmap.PAGESIZE, 4096)
        self.assertIn(" paca ", Path("/proc/cpuinfo").read_text())

    def test_each_kind_of_frame_is_unwound(self):
        for program, sampler in ("frames", "perf"), ("frames_without_pointers", "preload"):
            with self.subTest(program):
                options = ["--force", "--sampler", sampler, "-o", self.capture]
                self.expect(PTOP, "record", *options, PREBUILT / program, "run")
                check_frames(self, self.ask("stacks"))

    def test_a_dump_finds_callers_without_the_link_register(self):
        wanted = {
            ";in_thread;waits_for_futex;syscall",
            ";in_thread;waits_for_mutex;pthread_mutex_lock;",
            ";[unknown];syscall",
        }
        for program in ("frames", "frames_without_pointers"):
            process = self.start(PREBUILT / program, "block")
            self.assertEqual(process.stdout.readline(), "frames: started\n")
            tasks = list(Path(f"/proc/{process.pid}/task").iterdir())
            self.wait_until(lambda: all(") S " in (task / "stat").read_text() for task in tasks))
            groups = json.loads(run(PTOP, "dump", str(process.pid), "--json").stdout)["groups"]
            stacks = "\n".join(";".join(c["name"] for c in g["stack"][::-1]) for g in groups)
            for path in wanted:
                self.assertIn(path, stacks)
            self.assertNotIn("[incomplete stack]", stacks)
            self.assertEqual(self.finish(process), "frames: ok\n")


class Workloads(WorkloadCase):
    """On so slow a processor, starting a thread or taking a signal is a share of its own."""

    def test_handlers_keep_their_stacks(self):
        for program, *arguments in ["big_handler"], ["masked", "stacks"], ["small_altstack"]:
            self.capture.unlink(missing_ok=True)
            self.run_recorded(program, *arguments)
        self.assertGreater(weight_under(self.ask("stacks"), "on_fault"), 200 * MS)

    def test_short_threads_get_their_share(self):
        self.run_recorded("threads", last_line="ok 404")
        busy, short = (weight_under(self.ask("stacks"), f) for f in ("busy_work", "short_work"))
        self.assertAlmostEqual(busy / (busy + short), 0.67, delta=0.05)
        self.assertAlmostEqual(busy / MS, 1600, delta=160)


class Manners(manners_test.Manners):
    @classmethod
    def setUpClass(cls):
        cls.folder, cls.program = Path("/tmp"), PREBUILT / "manners"


class WithPerf(outside_test.WithPerf):
    def build_static(self, name):
        return PREBUILT / name


class WithPtrace(outside_test.WithoutPerf):
    def test_real_signals_still_end_calls_and_no_byte_is_lost(self):
        done = self.launch("--sampler", "ptrace", PREBUILT / "signalled")
        self.assertEqual(done.stdout, "signalled: ok\n")
        self.assertGreater(weight_under(self.ask("stacks"), "send_bytes;write"), 0)


class Wall(wall_test.WallTest):
    def test_waits_are_placed_in_code_that_needs_its_frame_pointer(self):
        self.lead_waiter(lambda: self.record(PREBUILT / "waiter"))


class Python(getattr(python_test, f"Python3_{sys.version_info[1]}")):
    def assert_shares(self, stacks, slack):
        # Here one turn of a loop in shares.py takes as long as the shortest share.
        super().assert_shares(stacks, 0.12)


class Go(go_test.GoTest):
    __unittest_skip__ = False  # for lack of a compiler

    @classmethod
    def setUpClass(cls):
        cls.static = PREBUILT / "work"


def chosen() -> list[str]:
    names = ["__main__.Frames", "__main__.Workloads"]
    for case, starts in BORROWED.items():
        module, name = case.split(".")
        methods = dir(getattr(__import__(module), name))
        for start in starts.split():
            found = [f"{case}.{each}" for each in methods if each.startswith(f"test_{start}")]
            assert found, f"{case} has no test_{start}"
            names += found
    return names


def run_tests(names: list[str]) -> list[str]:
    """Returns those that did not pass."""
    tests = unittest.defaultTestLoader.loadTestsFromNames(names)
    result = unittest.TextTestRunner(verbosity=2).run(tests)
    others = result.failures + result.errors + result.skipped
    return sorted({getattr(test, "test_case", test).id() for test, _ in others})


if __name__ == "__main__":
    # A sample may meet the kernel while it changes the registers for a signal, which takes long
    # here. So a test has to fail twice.
    failed = run_tests(sys.argv[1:] or chosen())
    sys.exit(bool(failed and (sys.argv[1:] or run_tests(failed))))
