"""Runs ptop record, and a bare LD_PRELOAD, as a user would."""

import fcntl
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from record_case import CC, LIBRARY, PATIENCE_S, PTOP, TIME_TO_JOIN_S, RecordCase, needs_sampler


def compile_subject(path, *flags):
    source = Path(__file__).parent / "data" / "subject.c"
    command = [*CC, "-D_GNU_SOURCE", "-g", "-pthread", *flags, source, "-o", path]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class Case(RecordCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.subject = folder.name + "/subject"
        assert compile_subject(cls.subject)

    def setUp(self):
        super().setUp()
        self.capture = self.folder / "subject.ptop"

    def record(self, *words, status=0, **settings):
        return self.finish(self.start(PTOP, "record", *words, **settings), status)

    def weight(self, function):
        return sum(row["weight"] for row in self.ask("stacks") if function in row["stack"])

    def summary(self):
        return self.finish(self.start(PTOP, "summary", self.capture, env={"COLUMNS": "500"}))

    def assert_state(self, status, reason=""):
        self.assertEqual(self.ask("summary")["completeness"]["status"], status)
        self.assertIn(reason, self.summary())

    def is_locked(self):
        with open(self.capture, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def has_samples(self):
        run = subprocess.run([PTOP, "stacks", self.capture], capture_output=True, check=False)
        return b"spin" in run.stdout


class StreamTest(Case):
    def test_the_capture_goes_to_standard_output_and_the_programs_output_to_errors(self):
        with open(self.capture, "wb") as file:
            self.record("-o", "-", "sh", "-c", f"echo spoken; {self.subject} work", stdout=file)
        self.assertIn("spoken", self.said)
        self.assertNotIn("open it with", self.said)
        self.assert_state("complete")
        self.assertGreater(self.weight("work"), 0)

    def test_a_reader_that_is_gone_ends_only_the_recording(self):
        process = self.start(
            PTOP, "record", "-o", "-", "sh", "-c", f"read x; {self.subject} work; exit 7"
        )
        os.read(process.stdout.fileno(), 1)
        process.stdout.close()
        process.stdout = None
        self.finish(process, 7)
        self.assertIn("the recording ended early: standard output", self.said)

    def test_a_capture_is_not_written_to_a_terminal(self):
        leader, follower = pty.openpty()
        self.addCleanup(os.close, leader)
        self.addCleanup(os.close, follower)
        self.record("-o", "-", "touch", "ran", stdout=follower, status=2)
        self.assertIn("is a terminal", self.said)
        self.assertFalse((self.folder / "ran").exists())

    def test_live_needs_a_terminal_and_a_file(self):
        self.record("--live", "true", status=2)
        self.assertIn("not a terminal", self.said)
        self.record("--live", "-o", "-", "true", status=2)
        self.assertIn("cannot write to -", self.said)


class ArgumentsTest(Case):
    def test_wrong_arguments_start_nothing(self):
        for words in (["-F", "0"], ["-F", "20001"], ["--duration", "0"], ["--delay", "-1"],
                      ["--delay", "soon"], ["--event-limit", "0"], ["-o", ""], ["--json"],
                      ["--invert"], ["--collect-for", "1"]):  # fmt: skip
            self.assertEqual(self.record(*words, self.subject, "ready", status=2), "")
        self.record(status=2)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_wrong_variable_is_named(self):
        for name in ("PTOP_EVENT_LIMIT", "PTOP_FORCE"):
            self.record(self.subject, status=2, env={name: "many"})
            self.assertIn(name, self.said)

    def test_the_manual_has_each_option_and_its_variable(self):
        manual = Path("man/ptop-record.1").read_text()
        listed = self.record("--help").partition("Options:")[2].partition("Examples:")[0].split()
        options = {word[2:] for word in listed if word.startswith("--")} - {
            "help",
            "version",
            "licenses",
        }
        self.assertIn("event-limit", options)
        for option in options:
            self.assertIn(f"Fl \\-{option} ", manual)
            variable = "PTOP_" + option.upper().replace("-", "_")
            self.assertEqual(variable in manual.split(), option not in ("pid", "host"))


@needs_sampler
class RecordTest(Case):
    def test_it_reports_and_describes_what_it_recorded(self):
        self.assertEqual(self.record(self.subject, "work", "--help", "ready"), "ready\n")
        self.assertRegex(self.said, r"recorded \d+ samples .* in 1 thread; none dropped")
        self.assertRegex(self.said, r"% .* spin \(subject\)")
        self.assertTrue(self.said.endswith("open it with: ptop subject.ptop\n"))
        self.assertAlmostEqual(self.weight("work"), 1e8, delta=5e7)
        self.assert_state("complete", "Exit status: 0")
        self.assertIn("subject work --help ready", self.summary())

    def test_an_option_overrides_its_variable(self):
        variables = {"PTOP_FREQUENCY": "77", "PTOP_OUTPUT": "unused.ptop"}
        self.record("-o", self.capture, self.subject, env=variables)
        self.assertIn("77 Hz", self.summary())

    def test_threads_have_their_latest_names_and_an_exec_keeps_one(self):
        self.record("-o", self.capture, "sh", "-c", f"exec {self.subject} threads")
        table = self.finish(self.start(PTOP, "threads", self.capture))
        names = sorted(line.split()[-2:] for line in table.splitlines() if "(subject)" in line)
        self.assertEqual([name for name, _ in names], ["first", "second", "subject"])
        self.assertIn("on 3 threads", table)

    def test_it_ends_as_the_program_did(self):
        self.record(self.subject, "work", "_exit", status=3)
        self.assert_state("complete", "Exit status: 3")
        self.record("--force", "-o", self.capture, self.subject, "work", "segv", status=-11)
        self.assert_state("partial", "killed by signal 11")
        self.assertGreater(self.weight("work"), 0)

    def test_a_program_that_cannot_run_leaves_no_file(self):
        self.record("./absent", status=127)
        self.assertIn("cannot run ./absent: No such file", self.said)
        self.record(str(self.folder), status=126)
        self.assertEqual(list(self.folder.iterdir()), [])

    @unittest.skipUnless(shutil.which("strip"), "there is no strip")
    def test_a_symbol_directory_names_a_stripped_program(self):
        (self.folder / "debug").mkdir()
        self.assertTrue(compile_subject(self.folder / "debug/subject", "-Wl,--build-id"))
        subprocess.check_call(["strip", "debug/subject", "-o", "subject"], cwd=self.folder)
        self.record("./subject", "work")
        self.assertNotIn("spin", self.said)
        self.record("./subject", "work", env={"PTOP_SYMBOL_DIR": "debug"})
        self.assertIn("spin", self.said)

    def test_the_program_inherits_what_it_would_alone(self):
        def be_unusual():
            for number in (signal.SIGCHLD, signal.SIGPIPE, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
            os.dup2(1, 9)
            os.close(0)
            os.close(2)

        for settings in ({}, {"preexec_fn": be_unusual, "close_fds": False}):
            alone = self.finish(self.start(self.subject, "state", **settings))
            words = ["--force", "-o", self.capture, self.subject, "state"]
            self.assertEqual(self.record(*words, **settings), alone)
            self.assert_state("complete")

    def test_the_users_own_variables_are_kept(self):
        own = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0:verbosity=0"}
        lines = self.record("printenv", *own, env=own).split()
        self.assertEqual(lines[0], f"{LIBRARY}:{LIBRARY.with_name('libptop-gl.so')}:libm.so.6")
        self.assertEqual(lines[1], "verify_asan_link_order=0:" + own["ASAN_OPTIONS"])

    def test_signals_are_passed_on(self):
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            self.capture.unlink(missing_ok=True)
            process = self.start(PTOP, "record", self.subject, "trap", "work", "ready", "input")
            process.stdout.readline()
            process.send_signal(number)
            process.wait(PATIENCE_S)
            self.finish(process, 100 + number)
            self.assert_state("complete")

    def test_ctrl_c_ends_the_program_and_the_capture_is_finished(self):
        def take_terminal():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        process = self.start(PTOP, "record", self.subject, "work", "ready", "input", stdin=terminal,
                             start_new_session=True, preexec_fn=take_terminal)  # fmt: skip
        process.stdout.readline()
        os.write(keyboard, b"\x03")
        self.finish(process, -signal.SIGINT)
        self.assert_state("partial", "killed by signal 2")

    def bounded(self, *options):
        """The program must outlive the recording."""
        process = self.start(PTOP, "record", *options, self.subject, "input", "ready")
        self.assertIn("recorded", process.stderr.readline())
        self.assertFalse(self.is_locked())
        self.assertIsNone(process.poll())
        self.assertEqual(self.finish(process), "ready\n")

    def test_a_duration_ends_the_recording_only(self):
        self.bounded("--duration", str(TIME_TO_JOIN_S))
        self.assert_state("complete", "after the duration")

    def test_an_event_limit_overflows(self):
        self.bounded("--event-limit", "10")
        self.assert_state("overflow", "event limit")
        self.assertEqual(self.ask("summary")["completeness"]["retainedEventCount"], 10)

    def test_a_delay_leaves_out_the_start(self):
        self.record("--delay", "1000", self.subject, "work")
        self.assertIn("recorded 0 samples", self.said)
        self.capture.unlink()
        process = self.start(PTOP, "record", "--delay", "0.05", self.subject, "input")
        self.wait_until(self.has_samples)
        self.finish(process)

    def test_processes_that_run_on_are_mentioned(self):
        script = f"exec 3<&0; mkfifo f; {self.subject} ready input <&3 >f & read line <f"
        process = self.start(PTOP, "record", "-o", self.capture, "sh", "-c", script)
        process.wait(PATIENCE_S)
        self.finish(process)
        self.assert_state("partial", "1 process was still running")

    def test_a_killed_collector_leaves_the_program_and_a_partial_capture(self):
        process = self.start(PTOP, "record", self.subject, "input", "ready")
        self.wait_until(self.has_samples)
        process.kill()
        self.assertEqual(self.finish(process, -signal.SIGKILL), "ready\n")
        self.assert_state("partial")

    def test_the_preload_alone_cannot_record_a_static_program(self):
        if not compile_subject(self.folder / "fixed", "-static"):
            self.skipTest("there is no static libc")
        self.assertEqual(
            self.record("--sampler=preload", "./fixed", "ready", "_exit", status=3), "ready\n"
        )
        self.assertIn("./fixed is linked statically", self.said)
        self.assertIn("nothing was recorded", self.said)
        self.assertFalse((self.folder / "fixed.ptop").exists())

    def test_an_installation_under_an_awkward_path(self):
        prefix = self.folder / "my tools:1"
        for source, place in ((PTOP, "bin"), (LIBRARY, "lib")):
            (prefix / place).mkdir(parents=True)
            shutil.copy(source, prefix / place)
        link = self.finish(self.start(prefix / "bin/ptop", "record", "printenv", "LD_PRELOAD"))
        self.addCleanup(os.unlink, link.strip())
        self.assertIn("in 1 thread", self.said)


@needs_sampler
class OutputTest(Case):
    def test_the_default_name_is_always_new(self):
        self.capture.write_text("precious")
        self.record(self.subject)
        self.assertIn("ptop subject.2.ptop", self.said)
        self.assertEqual(self.capture.read_text(), "precious")

    def test_a_file_is_replaced_only_by_force_and_only_by_a_recording(self):
        self.capture.write_text("precious" * 10000)
        self.assertEqual(self.record("-o", self.capture, self.subject, "ready", status=2), "")
        self.assertIn("--force", self.said)
        self.record("--force", "-o", self.capture, "./absent", status=127)
        self.assertEqual(self.capture.read_text(), "precious" * 10000)
        self.record("--force", "-o", self.capture, self.subject)
        self.assertNotIn(b"precious", self.capture.read_bytes())
        self.assert_state("complete")

    def test_a_file_that_is_being_written_is_refused(self):
        first = self.start(PTOP, "record", self.subject, "ready", "input")
        first.stdout.readline()
        self.record("--force", "-o", self.capture, self.subject, status=2)
        self.assertIn("being written", self.said)
        self.finish(first)
        self.assert_state("complete")

    def test_an_unwritable_output_starts_nothing(self):
        for path in ("absent/x.ptop", ".", "/dev/full"):
            self.assertEqual(self.record("-o", path, self.subject, "ready", status=2), "")
            self.assertIn(path, self.said)

    def test_a_pipe_and_dev_null(self):
        self.record("-o", os.devnull, self.subject, "work")
        self.assertNotIn("open it", self.said)
        os.mkfifo(self.folder / "pipe")
        process = self.start(PTOP, "record", "-o", "pipe", self.subject, "work")
        self.capture.write_bytes((self.folder / "pipe").read_bytes())
        self.finish(process)
        self.assert_state("complete")

    def test_the_program_outlives_a_file_size_limit(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1500, resource.RLIM_INFINITY))

        process = self.start(PTOP, "record", self.subject, "input", "ready", preexec_fn=limit)
        self.assertRegex(process.stderr.readline(), "ended early: subject.ptop: .*File too large")
        self.assertEqual(self.finish(process), "ready\n")
        self.assert_state("partial")


@needs_sampler
class BareTest(Case):
    def preload(self, *steps, **settings):
        variables = {"LD_PRELOAD": str(LIBRARY), "PTOP_OUTPUT": str(self.capture)}
        return self.start(self.subject, *steps, env=variables, **settings)

    def test_the_file_is_finished_when_the_program_has_ended(self):
        self.finish(self.preload("work"))
        self.assert_state("complete", "subject work")

    def test_a_daemon_is_followed(self):
        process = self.preload("work", "daemon", "input", "other")
        process.wait(PATIENCE_S)
        self.assertTrue(self.is_locked())
        self.assertGreater(self.weight("work"), 0)
        self.finish(process)
        self.wait_until(lambda: not self.is_locked())
        self.assertGreater(self.weight("other_work"), 0)
        self.assert_state("complete")

    def test_a_crash_is_marked(self):
        self.finish(self.preload("work", "segv"), -signal.SIGSEGV)
        self.wait_until(lambda: not self.is_locked())
        self.assert_state("partial", "killed")

    def test_a_failure_to_write_is_told_at_exit(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))

        self.finish(self.preload("work", preexec_fn=limit))
        self.assertRegex(self.said, "ptop: the recording ended early: .*File too large")

    def test_the_program_runs_when_the_file_is_refused(self):
        self.capture.write_text("precious")
        self.assertEqual(self.finish(self.preload("ready")), "ready\n")
        self.assertIn("already exists", self.said)
        self.assertEqual(self.capture.read_text(), "precious")


if __name__ == "__main__":
    unittest.main()
