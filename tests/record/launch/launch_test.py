"""Any program can be launched: what the preload cannot enter runs without it, and is sampled."""

import os
import re
import shutil
import signal
import sys
import time
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from record_case import CC, LIBRARY, MS, PTOP, WORKLOADS, RecordCase, needs_sampler, run, suspend
from recording import weight_under

DATA = Path(__file__).resolve().parent / "data"
PLAIN = DATA.parents[1] / "workloads/plain.c"
STARTER = WORKLOADS / "starter"
WITHOUT_PERF = [WORKLOADS / "without_perf"]
NO_PRELOAD = "plain: ok\n"


@needs_sampler
class Case(RecordCase):
    prefix = []

    def build(self, name, *words, compiler=CC):
        path = self.folder / name
        flags = ["-O2", "-g", "-D_GNU_SOURCE", "-I.", "-o", path]
        if not shutil.which(compiler[0]) or run(*compiler, *flags, *words).returncode:
            self.skipTest(f"{compiler[0]} cannot build a {name} program")
        return path

    def musl(self):
        return self.build("musl", PLAIN, compiler=["musl-gcc"])

    def static(self):
        return self.build("static", PLAIN, "-static")

    def record(self, *words, **settings):
        """Returns the program's output. No loader may complain."""
        command = [*self.prefix, PTOP, "record", "--force", "-o", self.capture, *words]
        done = self.expect(*command, **settings)
        self.assertNotRegex(done.stderr, "ld.so|Error")
        return done.stdout

    def assert_ms(self, path, ms, slack=0.3):
        self.assertAlmostEqual(weight_under(self.ask("stacks"), path) / MS, ms, delta=ms * slack)

    def need_to_run(self, *words):
        if not shutil.which(words[0]) or run(*words).returncode:
            self.skipTest(f"{words[0]} is not allowed here")


class Checks:
    """Mixed into one Case with perf, and one without."""

    def test_musl_and_its_dynamic_child(self):
        output = self.record(self.musl(), WORKLOADS / "plain")
        self.assertEqual(output, 2 * NO_PRELOAD)
        self.assert_ms("work", 600)

    def test_a_static_child_and_its_musl_child(self):
        output = self.record("sh", "-c", f"{self.static()} {self.musl()}; true")
        self.assertEqual(output, 2 * NO_PRELOAD)
        self.assert_ms("work", 600)

    def test_a_chroot_without_the_library(self):
        self.need_to_run("chroot", "/", "true")
        root = self.folder / "root"
        for library in re.findall(r"/\S+", run("ldd", WORKLOADS / "plain").stdout):
            (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, root / library[1:])
        shutil.copy(WORKLOADS / "plain", root)
        self.assertEqual(self.record("chroot", root, "/plain"), NO_PRELOAD)
        self.assert_ms("main;work", 300)

    def test_a_network_namespace(self):
        self.need_to_run("unshare", "-rn", "true")
        self.record("unshare", "-rn", WORKLOADS / "plain")
        self.assert_ms("main;work", 300)


class WithPerf(Checks, Case):
    def setUp(self):
        super().setUp()
        if run(PTOP, "record", "--sampler", "perf", "-o", os.devnull, "true").returncode:
            self.skipTest("perf events are refused")

    def test_a_child_that_was_expected_to_be_brief_is_sampled_in_full(self):
        self.record(WORKLOADS / "spawner")
        self.assert_ms("main;work", 400, slack=0.2)
        self.assertGreater(self.ask("summary")["completeness"]["retainedEventCount"], 220)


class WithoutPerf(Checks, Case):
    prefix = WITHOUT_PERF


class Loaders(Case):
    def test_each_way_to_start_a_program(self):
        musl, path = self.musl(), {**os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}"}
        for way in ("execv", "execvp", "fexecve", "vfork", "spawn", "spawnp", "system", "popen"):
            with self.subTest(way):
                name = musl.name if way.endswith("p") else musl
                self.assertEqual(self.record(STARTER, way, name, env=path), NO_PRELOAD)

    def test_a_script_of_a_musl_interpreter(self):
        script = self.folder / "script"
        script.write_text(f"#!{self.musl()} true\n")
        script.chmod(0o755)
        self.assertEqual(self.record(script), NO_PRELOAD)
        self.assertEqual(self.record(STARTER, "spawn", script), NO_PRELOAD)

    def test_go_starts_programs_without_libc(self):
        words = ["go", "build", "-o", self.folder / "starter", DATA / "starter.go"]
        if not shutil.which("go") or run(*words).returncode:
            self.skipTest("there is no Go with cgo")
        self.assertEqual(self.record(self.folder / "starter", self.musl()), NO_PRELOAD)

    def test_the_users_own_preloads_stay(self):
        line = f"LD_PRELOAD=$LD_PRELOAD:libm.so.6 {self.static()}"
        self.assertEqual(self.record("sh", "-c", line), "plain: oklibm.so.6\n")

    def test_a_static_program_passes_on_what_nothing_else_can_record(self):
        output = self.record("--allocations", "sh", "-c", f"{self.static()} {WORKLOADS}/plain")
        self.assertEqual(output.count("libptop-allocations.so"), 2)

    def test_a_bare_preload_is_kept_from_musl(self):
        variables = {**os.environ, "LD_PRELOAD": str(LIBRARY), "PTOP_OUTPUT": str(self.capture)}
        done = self.expect(STARTER, "spawn", self.musl(), env=variables)
        self.assertEqual(done.stdout, NO_PRELOAD)

    def test_a_child_of_vfork_names_its_tracer(self):
        log = self.build("log.so", DATA / "tracer_log.c", "-shared", "-fPIC")
        line = f"echo $PPID; LD_PRELOAD=$LD_PRELOAD:{log} exec {STARTER} vfork {self.static()}"
        self.prefix = WITHOUT_PERF
        output = self.record("sh", "-c", line)
        ptop = output.split()[0]
        self.assertEqual(len(set(re.findall(rf"(\d+) names {ptop}\n", output))), 2, output)


class StoppedCollector(Case):
    COUNT = 100

    def check(self, *prefix):
        line = f"echo ready; read x; for i in $(seq {self.COUNT}); do env true; done; echo done"
        recorder = self.start(PTOP, "record", "-o", self.capture, *prefix, "sh", "-c", line)
        self.assertEqual(recorder.stdout.readline(), "ready\n")
        suspend(recorder)
        start = time.monotonic()
        os.write(recorder.stdin.fileno(), b"\n")
        self.assertEqual(recorder.stdout.readline(), "done\n")
        # Waiting for the collector would take a second for each.
        self.assertLess(time.monotonic() - start, self.COUNT / 4)
        recorder.send_signal(signal.SIGCONT)
        self.finish(recorder)

    def test_programs_join_without_it(self):
        self.check()
        names = [thread["name"] for thread in self.ask("threads")["threads"]]
        self.assertIn("true", names)

    def test_programs_that_would_have_to_ask_run_without(self):
        words = ["unshare", "-rpf", "--mount-proc"]
        self.need_to_run(*words, "true")
        self.check(*words)


if __name__ == "__main__":
    unittest.main()
