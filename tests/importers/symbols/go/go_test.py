"""Records stripped Go programs. PTOP_TEST_GO names another Go than the one on the PATH."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[3]
sys.path.append(str(TESTS / "record"))
from record_case import BUILD, MS, PTOP, WORKLOADS, RecordCase, needs_sampler, run
from recording import weight_under

DATA = Path(__file__).resolve().parent / "data"
GO = os.environ.get("PTOP_TEST_GO", "go")
BUILD_ID = "0123456789abcdef"
MAIN = ["runtime.goexit", "runtime.main", "main.main"]
COMPUTE = [*MAIN, "main.compute", *["main.descend"] * 21, "main.leaf", "main.twice", "main.mix"]


@needs_sampler
@unittest.skipUnless(shutil.which(GO), "needs Go")
class GoTest(RecordCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.programs = Path(folder.name)
        cls.static = cls.build("static", "-ldflags=-s -w")

    @classmethod
    def build(cls, name, *flags, with_c=False):
        variables = {"CGO_ENABLED": str(int(with_c)), "GO111MODULE": "off", "GOTOOLCHAIN": "local"}
        subprocess.check_call(
            [GO, "build", *flags, "-o", cls.programs / name, "work.go", *["foreign.go"] * with_c],
            cwd=DATA,
            env={**os.environ, **variables, "GOCACHE": str(BUILD / "go-cache")},
        )
        return cls.programs / name

    def launch(self, program):
        done = self.expect(PTOP, "record", "--force", "-o", self.capture, program, "200")
        self.assertEqual(done.stdout, "started\nok\n")
        return self.check()

    def check(self):
        stacks = self.ask("stacks")
        computing = [entry for entry in stacks if "main.mix" in entry["stack"]]
        computing = [entry for entry in computing if "main.calledBack" not in entry["stack"]]
        # The kernel's copy of a stack ends at a page that is being faulted in.
        computing = [entry for entry in computing if entry["stack"][0] != "[incomplete stack]"]
        self.assertGreater(weight_under(computing, "main.mix"), 50 * MS)
        for entry in computing:
            self.assertEqual(entry["stack"][: len(COMPUTE)], COMPUTE)
        total = sum(entry["weight"] for entry in stacks)
        self.assertLess(weight_under(stacks, "[incomplete stack]"), total / 20)
        return stacks

    def hottest_line(self, function):
        (found,) = self.ask("source", "--function", function)["functions"]
        return max(found["lines"], key=lambda row: row["total"])["line"]

    def test_a_static_program_has_names_lines_and_inlined_calls(self):
        stacks = self.launch(self.static)
        self.assertIn(self.hottest_line("main.mix"), (19, 20))
        self.assertEqual(self.hottest_line("main.twice"), 26)
        rows = {row["name"]: row for row in self.ask("functions", "--limit=9999")["functions"]}
        self.assertEqual(rows["main.mix"]["file"], str(DATA / "work.go"))
        self.assertEqual(rows["main.mix"]["category"], "Program")
        self.assertEqual(rows["runtime.main"]["category"], "System libraries")
        self.assertGreater(weight_under(stacks, "runtime.gcDrain"), 0)
        # What lies above the switch on the thread's own stack did not call it.
        self.assertEqual(weight_under(stacks, "runtime.mstart0;runtime.gcDrain"), 0)
        self.assertEqual(weight_under(stacks, "runtime.mstart0;runtime.mcall"), 0)

    def test_a_position_independent_program_with_dwarf(self):
        self.launch(self.build("pie", "-buildmode=pie"))

    def test_a_position_independent_program_survives_its_start(self):
        """It takes libc's thread pointer for itself, before it has its own signal handlers."""
        program = self.build("pie", "-buildmode=pie")
        loop = f'for i in $(seq 20); do "$@" {program} 1 >/dev/null || exit; done'
        self.expect(PTOP, "record", "-F", "10000", "-o", self.capture, "sh", "-c", loop)
        preload = f"LD_PRELOAD={BUILD / 'libptop-preload.so'}"
        self.expect(
            "sh", "-c", loop, "sh", "env", preload, "PTOP_FREQUENCY=10000", "PTOP_OUTPUT=/dev/null"
        )
        self.capture = self.folder / "bare.ptop"
        self.expect("env", preload, f"PTOP_OUTPUT={self.capture}", program, "200")
        self.wait_until(lambda: weight_under(self.stacks_so_far("cpu"), "main.mix") > 50 * MS)

    def test_calls_into_c_and_back(self):
        for mode in ("exe", "pie"):
            with self.subTest(mode):
                program = self.build("cgo", f"-buildmode={mode}", "-ldflags=-w", with_c=True)
                stacks = self.launch(program)
                self.assertGreater(weight_under(stacks, "runtime.asmcgocall;in_c"), 0)
                back = "main.callC;runtime.cgocall;runtime.cgocallback;main.calledBack;main.leaf"
                self.assertGreater(weight_under(stacks, ";".join([*MAIN, back])), 0)
                self.expect("strip", program)
                self.launch(program)

    def test_attaching(self):
        for prefix in ([], [WORKLOADS / "without_perf"]):
            with self.subTest(prefix):
                self.capture = self.folder / f"{len(prefix)}.ptop"
                server = self.start(self.static, "1000000")
                self.assertEqual(server.stdout.readline(), "started\n")
                words = [*prefix, PTOP, "record", "--wall", "-o", self.capture]
                recorder = self.start(*words, "-p", str(server.pid))
                self.wait_until(
                    lambda: recorder.poll() is not None
                    or weight_under(self.stacks_so_far("cpu"), "main.mix") > 200 * MS
                )
                if recorder.poll() and "cannot sample" in recorder.stderr.read():
                    self.skipTest("this system does not allow attaching")
                recorder.send_signal(signal.SIGINT)
                self.finish(recorder)
                waits = self.ask("stacks", "--measure=wall")
                self.assertGreater(weight_under(waits, "runtime.mstart;runtime.sysmon"), 0)
                stacks = self.ask("stacks", "--measure=cpu")
                self.assertGreater(weight_under(stacks, ";".join(COMPUTE)), 150 * MS)
                self.assertIsNone(server.poll())
                server.kill()

    def test_addresses_from_another_profiler_are_named(self):
        """Each of the first bytes of main.leaf is one sample, in the format of samply."""
        program = self.build("symbols", f"-ldflags=-w -B 0x{BUILD_ID}")
        (line,) = [row for row in run("nm", program).stdout.split("\n") if " main.leaf" in row]
        self.expect("strip", program, "-o", "stripped")
        start = int(line.split()[0], 16) - 0x400000
        rows, zeros = list(range(32)), [0] * 32
        thread = {
            "name": "main",
            "pid": "1",
            "tid": 1,
            "stringArray": ["app", "0xa"],
            "resourceTable": {"length": 1, "name": [0], "lib": [0], "type": [1]},
            "funcTable": {"length": 1, "name": [1], "resource": [0]},
            "frameTable": {"length": 32, "func": zeros, "address": [start + i for i in rows]},
            "stackTable": {"length": 32, "frame": rows, "prefix": [None] * 32},
            "samples": {"length": 32, "stack": rows, "time": rows},
        }
        meta = {"version": 24, "preprocessedProfileVersion": 49, "interval": 1, "startTime": 0}
        library = {"name": "app", "path": str(self.folder / "stripped"), "codeId": BUILD_ID}
        self.capture.write_text(json.dumps({"meta": meta, "libs": [library], "threads": [thread]}))
        self.assertIn(COMPUTE[-3:], [entry["stack"] for entry in self.ask("stacks")])


if __name__ == "__main__":
    unittest.main()
