"""The recorded program behaves as it does alone, and is sampled all the same."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))
from record_case import BUILD, CC, LIBRARY, MS, PTOP, needs_sampler


GO_PROGRAM = """package main

// static unsigned spin(unsigned x) { for (volatile int i = 0; i < 1000000; i++) x = x * 3 + 1; return x; }
import "C"
import ("fmt"; "runtime")

func main() {
    // These loops make no calls, so each collection needs its preemption signal to arrive.
    for i := 0; i < 3; i++ { go func() { for {} }() }
    x := C.uint(1)
    for i := 0; i < 30; i++ { x = C.spin(x); runtime.GC() }
    fmt.Println(x)
}
"""


def run(*command, **options):
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, **options
    )


@needs_sampler
class Manners(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.program = cls.folder / "manners"
        source = Path(__file__).with_name("manners.c")
        subprocess.check_call(
            [*CC, "-O1", "-g", "-D_GNU_SOURCE", "-pthread", source, "-o", cls.program]
        )

    def record(self, *command):
        """Runs it alone and both ways, and gives the stacks of the last recording."""
        alone = run(*command)
        self.assertEqual((alone.returncode, alone.stderr), (0, ""))
        self.assertTrue(alone.stdout)
        capture = self.folder / "capture.ptop"
        capture.unlink(missing_ok=True)
        bare = run(
            *command, env={**os.environ, "LD_PRELOAD": str(LIBRARY), "PTOP_OUTPUT": str(capture)}
        )
        self.assertEqual((bare.returncode, bare.stdout), (0, alone.stdout), bare.stderr)
        capture.unlink()
        recorded = run(PTOP, "record", "-o", capture, "--", *command)
        self.assertEqual((recorded.returncode, recorded.stdout), (0, alone.stdout), recorded.stderr)
        return json.loads(run(PTOP, "stacks", capture, "--json").stdout)

    def assert_time(self, stacks, name, least, most):
        ms = sum(entry["weight"] for entry in stacks if name in entry["stack"]) / MS
        self.assertTrue(least <= ms <= most, f"{ms} ms in {name}")

    def play(self, scene, name="burn", least=150, most=600):
        stacks = self.record(self.program, scene)
        self.assert_time(stacks, name, least, most)
        return stacks

    def test_the_programs_own_use_of_the_signal(self):
        self.play("own_signal")

    def test_no_tick_passes_for_a_signal_that_the_program_left_pending(self):
        stacks = self.play("own_signal_left_pending", "after_suspending", 100, 300)
        self.assert_time(stacks, "after_waiting", 100, 300)

    def test_the_programs_own_signal_stack(self):
        self.play("own_signal_stack")

    def test_descriptor_numbers_while_threads_start(self):
        self.play("descriptors_while_threads_start", "c11_body")

    def test_errno_children_and_sleeps(self):
        self.play("errno_and_children")

    def test_a_coroutine_beside_a_guard_page(self):
        self.play("coroutine", "coroutine_body")

    def test_exec_without_an_environment(self):
        self.play("exec_without_environment", "own_signal_stack")

    def test_kernel_time_goes_to_the_function_that_caused_it(self):
        stacks = self.record(self.program, "kernel_time")
        for name in ("in_system_calls", "in_page_faults", "burn"):
            self.assert_time(stacks, name, 240, 560)

    def test_a_relative_preload_works_after_a_change_of_directory(self):
        variables = {
            "LD_PRELOAD": "./libptop-preload.so",
            "PTOP_OUTPUT": str(self.folder / "relative.ptop"),
        }
        child = run("sh", "-c", "cd / && env true 2>&1", cwd=BUILD, env={**os.environ, **variables})
        self.assertEqual((child.returncode, child.stdout), (0, ""))

    @unittest.skipUnless(shutil.which("go"), "needs Go")
    def test_go_with_cgo_can_still_preempt(self):
        (self.folder / "main.go").write_text(GO_PROGRAM)
        variables = {
            **os.environ,
            "CGO_ENABLED": "1",
            "GOCACHE": str(self.folder / "cache"),
            "GO111MODULE": "off",
        }
        subprocess.check_call(
            ["go", "build", "-o", "spin", "main.go"], cwd=self.folder, env=variables
        )
        self.assert_time(self.record(self.folder / "spin"), "main.main.func1", 20, 1e6)

    def test_the_library_needs_only_libc_and_exports_three_names_of_its_own(self):
        needed = [
            line.split()[1]
            for line in run("objdump", "-p", LIBRARY).stdout.splitlines()
            if "NEEDED" in line
        ]
        self.assertIn("libc.so.6", needed)
        self.assertLessEqual(set(needed), {"libc.so.6", "libdl.so.2", "libpthread.so.0"})
        exported = [
            line.split()[-1]
            for line in run("nm", "-D", "--defined-only", LIBRARY).stdout.splitlines()
        ]
        self.assertIn("pthread_create", exported)
        own = [name for name in exported if not hasattr(ctypes.CDLL(None), name)]
        self.assertEqual(sorted(own), ["JLI_Launch", "__gmon_start__", "ptop_gate"])


if __name__ == "__main__":
    unittest.main()
