"""Node, Java, and JIT maps that come late. PTOP_TEST_JAVA and PTOP_TEST_NODE name other versions."""

import os
import shutil
import signal
import tempfile
import unittest
from pathlib import Path

from record_case import LIBRARY, MS, PTOP, WORKLOADS, RecordCase, needs_sampler, prompt, run
from recording import weight_under

SOURCES = Path(__file__).resolve().parent / "runtimes"
SCRIPT, JAVA_SOURCE = SOURCES / "busy.js", SOURCES / "Busy.java"
NODE = shutil.which(os.environ.get("PTOP_TEST_NODE", "node"))
JAVA = shutil.which(os.environ.get("PTOP_TEST_JAVA", "java"))
JAVAC = JAVA and shutil.which(Path(JAVA).with_name("javac"))
HEAVY, LIGHT = "sample.Busy.heavy", "sample.Busy.light"


def files_of(pid):
    """What a JIT map has left in /tmp."""
    return [*Path("/tmp").glob(f"perf-{pid}.map"), *Path("/tmp").glob(f"ptop-*-jit-{pid}")]


@needs_sampler
class Case(RecordCase):
    def record(self, *words, **variables):
        self.capture.unlink(missing_ok=True)
        done = run(
            PTOP,
            "record",
            "-o",
            self.capture,
            *words,
            cwd=self.folder,
            env={**os.environ, **variables},
        )
        if "cannot sample" in done.stderr:
            self.skipTest("this system does not allow that sampler")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def attach_until(self, pid, path, *options, prefix=()):
        recorder = self.start(*prefix, PTOP, "record", "-o", self.capture, "-p", str(pid), *options)
        self.wait_until(
            lambda: recorder.poll() is not None
            or weight_under(self.stacks_so_far("cpu"), path) >= 300 * MS,
            path,
        )
        if recorder.poll() and "cannot sample" in recorder.stderr.read():
            self.skipTest("this system does not allow attaching")
        recorder.send_signal(signal.SIGINT)
        self.finish(recorder)

    def assert_split(self, heavy, light):
        """Of 600 and 200 ms. Compiler threads take a part, and a busy machine hides some."""
        stacks = self.ask("stacks")
        heavy_ms, light_ms = (weight_under(stacks, path) / MS for path in (heavy, light))
        self.assertGreater(heavy_ms + light_ms, 400)
        self.assertAlmostEqual(heavy_ms / (heavy_ms + light_ms), 0.75, delta=0.15)

    def rows(self, name):
        return [
            row
            for row in self.ask("functions", "--limit", "9999")["functions"]
            if row["name"] == name
        ]

    def names(self, implementation):
        stacks = self.ask("stacks", "--implementation", implementation)
        return {name for entry in stacks for name in entry["stack"]}


class LateMaps(Case):
    def start_unnamed(self):
        recorder = self.start(PTOP, "record", "-o", self.capture, WORKLOADS / "late_map")
        self.map = Path(f"/tmp/perf-{recorder.stdout.readline().split()[1]}.map")
        self.addCleanup(self.map.unlink, missing_ok=True)
        self.wait_until(lambda: weight_under(self.stacks_so_far("cpu"), "[unknown]") > 100 * MS)
        return recorder

    def test_a_map_that_is_written_at_exit_names_every_sample(self):
        self.assertEqual(self.finish(self.start_unnamed()), "late_map: ok\n")
        stacks = self.ask("stacks")
        self.assertEqual(weight_under(stacks, "[unknown]"), 0)
        self.assertGreater(weight_under(stacks, "main;a.Late.count"), 100 * MS)
        self.assertIn("a.Late.count", self.said)
        self.assertTrue(self.map.exists(), "the program's own map is not ptop's to remove")
        java = self.ask("stacks", "-t", "focus-category=Java")
        self.assertEqual(weight_under(java, "a.Late.count"), weight_under(stacks, "a.Late.count"))

    def test_earlier_samples_are_named_while_the_recording_goes_on(self):
        recorder = self.start_unnamed()
        prompt(recorder)
        self.wait_until(lambda: weight_under(self.stacks_so_far("cpu"), "[unknown]") == 0)
        self.assertGreater(weight_under(self.ask("stacks"), "a.Late.count"), 100 * MS)
        self.finish(recorder)


@unittest.skipUnless(NODE, "node is not installed")
class Node(Case):
    def assert_clean(self, output, options="undefined"):
        _, pid, seen = output.splitlines()[0].split()
        self.assertEqual(output, f"busy: {pid} {options}\nbusy: ok\n", seen)
        self.assertEqual(files_of(pid), [])
        self.assertEqual(list(self.folder.iterdir()), [self.capture])

    def test_a_script_is_named_and_nothing_else_changes(self):
        options = "--stack-trace-limit=7"
        done = self.record(
            "sh", "-c", '"$0" "$1" --log-level=1; true', NODE, SCRIPT, NODE_OPTIONS=options
        )
        self.assert_clean(done.stdout, options)
        self.assert_split("main;heavy", "main;middle;light")
        (heavy,) = self.rows("heavy")
        self.assertEqual((heavy["file"], heavy["line"]), (str(SCRIPT), 10))
        self.assertIn("heavy", self.names("js") - self.names("native"))

    def test_sampled_from_outside(self):
        self.assert_clean(self.record("--sampler", "perf", NODE, SCRIPT).stdout)
        self.assert_split("main;heavy", "main;middle;light")
        self.assertNotIn("LD_PRELOAD", self.record("--sampler", "perf", "env").stdout)

    def test_with_ld_preload_alone(self):
        variables = {"LD_PRELOAD": str(LIBRARY), "PTOP_OUTPUT": str(self.capture)}
        self.assert_clean(self.finish(self.start(NODE, SCRIPT, env=variables)))
        self.assert_split("main;heavy", "main;middle;light")

    def test_a_node_that_outlives_the_recording_keeps_no_map(self):
        recorder = self.start(
            PTOP, "record", "-o", self.capture, "--duration", "3", NODE, SCRIPT, "serve"
        )
        pid = int(recorder.stdout.readline().split()[1])
        try:
            while "wrote" not in recorder.stderr.readline():
                self.assertIsNone(recorder.poll())
            self.assertEqual(files_of(pid), [])
        finally:
            os.kill(pid, signal.SIGKILL)

    def test_the_users_own_flags_win(self):
        self.assertEqual(self.record(NODE, "--jitless", "-p", "6 * 7").stdout, "42\n")
        self.assertEqual(self.record(NODE, "-p", "6 * 7", NODE_OPTIONS="--jitless").stdout, "42\n")
        self.record(NODE, "--prof", "-e", "0")
        self.assertEqual(len(list(self.folder.glob("isolate-*.log"))), 1)
        (own_map,) = files_of(
            self.record(NODE, "--perf-basic-prof", "-p", "process.pid").stdout.strip()
        )
        own_map.unlink()

    def test_without_flags_it_says_what_is_missing(self):
        done = self.record("--no-runtime-flags", NODE, SCRIPT)
        self.assertEqual(self.rows("heavy"), [])
        self.assertIn("restart it as node --perf-basic-prof", done.stderr)

    def test_attached_with_the_flags(self):
        flags = ["--perf-basic-prof", "--interpreted-frames-native-stack"]
        server = self.start(NODE, *flags, SCRIPT, "serve")
        self.addCleanup(Path(f"/tmp/perf-{server.pid}.map").unlink, missing_ok=True)
        server.stdout.readline()
        self.attach_until(server.pid, "main;heavy")
        self.assertNotIn("restart", self.said)
        self.assertEqual(len(files_of(server.pid)), 1)


@unittest.skipUnless(JAVAC, "no JDK is installed")
class Java(Case):
    @classmethod
    def setUpClass(cls):
        classes = tempfile.TemporaryDirectory()
        cls.addClassCleanup(classes.cleanup)
        run(JAVAC, "-d", classes.name, JAVA_SOURCE).check_returncode()
        cls.busy = ["-cp", classes.name, "sample.Busy"]

    def assert_named(self):
        self.assert_split(
            f"sample.Busy.main;{HEAVY}", f"sample.Busy.main;sample.Busy.middle;{LIGHT}"
        )

    def assert_line(self, function, comment):
        lines = self.ask("source", "--function", function)["functions"][0]["lines"]
        busiest = max(lines, key=lambda line: line["total"])["line"]
        self.assertIn(comment, JAVA_SOURCE.read_text().splitlines()[busiest - 1])

    def serve(self, *options):
        server = self.start(JAVA, *options, *self.busy, "serve")
        self.assertEqual(server.stdout.readline(), "busy: started\n")
        return server

    def assert_unharmed(self, server):
        prompt(server)
        self.assertEqual(self.finish(server), "busy: ok\n")
        self.assertEqual((self.said, files_of(server.pid)), ("", []))

    def test_methods_of_every_tier_have_names_and_lines(self):
        done = self.record("sh", "-c", '"$@" 2>&1', "sh", JAVA, *self.busy)
        self.assertEqual(done.stdout, "busy: started\nbusy: ok\n")
        self.assert_named()
        (heavy,) = self.rows(HEAVY)
        self.assertEqual(heavy["file"], "sample/Busy.java")
        stacks = self.ask("stacks")
        self.assertGreater(weight_under(stacks, "sample.Busy.mix"), weight_under(stacks, HEAVY) / 4)
        self.assert_line("sample.Busy.mix", "the slow line")
        self.assert_line("sample.Busy.middle", "the interpreted line")
        self.assertIn(HEAVY, self.names("js") - self.names("native"))

    def test_only_the_interpreter(self):
        self.record(JAVA, "-Xint", *self.busy)
        self.assert_named()
        self.assert_line("sample.Busy.mix", "the slow line")

    def test_sampled_from_outside(self):
        self.record("--sampler", "perf", JAVA, *self.busy)
        self.assert_named()

    def test_the_option_keeps_the_flags_out(self):
        words = [JAVA, "-XX:+PrintCommandLineFlags", "-version"]
        self.assertIn("DebugNonSafepoints", self.record(*words).stdout)
        self.assertNotIn("DebugNonSafepoints", self.record("--no-runtime-flags", *words).stdout)

    def test_attached_without_flags(self):
        server = self.serve()
        self.attach_until(server.pid, f"sample.Busy.main;{HEAVY}", "--wall")
        self.assertGreater(weight_under(self.ask("stacks"), f"sample.Busy.middle;{LIGHT}"), 0)
        waits = self.ask("stacks", "--measure", "wall", "--thread", "Finalizer")
        self.assertGreater(weight_under(waits, "java.lang.ref.Finalizer$FinalizerThread.run"), 0)
        self.assert_unharmed(server)

    def unreadable(self, pid):
        """Runs a command for which that process has no memory."""
        words = [
            "unshare",
            "-m",
            "sh",
            "-c",
            f'mount --bind /dev/null /proc/{pid}/mem && exec "$@"',
            "sh",
        ]
        if run(*words, "true").returncode:
            self.skipTest("mounting is not allowed")
        return words

    def test_jcmd_names_a_jvm_that_cannot_be_read(self):
        if (
            "DumpPerfMapAtExit"
            not in run(JAVA, "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintFlagsFinal").stdout
        ):
            self.skipTest("this JVM writes no map")
        server = self.serve()
        self.attach_until(server.pid, HEAVY, prefix=self.unreadable(server.pid))
        self.assertIn("-XX:+PreserveFramePointer", self.said)
        self.assert_unharmed(server)

    def test_jcmd_is_kept_from_a_jvm_that_it_would_disturb(self):
        for options in (["-Xrs"], ["-XX:+DisableAttachMechanism", "-XX:-UsePerfData"]):
            self.capture.unlink(missing_ok=True)
            server = self.serve(*options)
            self.attach_until(server.pid, "[unknown]", prefix=self.unreadable(server.pid))
            self.assertEqual(self.rows(HEAVY), [])
            self.assert_unharmed(server)


if __name__ == "__main__":
    unittest.main()
