"""What the suites that record a program share."""

import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("PTOP_BUILD", "build")).resolve()
PTOP, LIBRARY = str(BUILD / "ptop"), BUILD / "libptop-preload.so"
WORKLOADS = BUILD / "tests/record/workloads"
CC = shlex.split(os.environ.get("CC", "cc"))
PATIENCE_S = 200
# For --delay and --duration, which wait for nobody. A program gives up joining after as long.
TIME_TO_JOIN_S = 3
MS = 1e6
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

needs_sampler = unittest.skipUnless(LIBRARY.exists(), "there is no sampler for this processor")


def run(*words, **settings):
    return subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE_S, **settings)


def suspend(process):
    """Returns once all its threads stand still."""
    process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WNOWAIT)


def prompt(process):
    """Gives it one byte of input."""
    os.write(process.stdin.fileno(), b".")


class RecordCase(unittest.TestCase):
    """Each test has a folder of its own, and the path of a capture in it."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.capture = self.folder / "capture.ptop"

    def expect(self, *words, status=0, **settings):
        """Runs a command in the folder, and checks its exit status."""
        done = run(*words, **{"cwd": self.folder, **settings})
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def start(self, *words, env=None, **settings):
        environment = {**os.environ, **(env or {})}
        process = subprocess.Popen(
            words, cwd=self.folder, env=environment, text=True, **{**PIPES, **settings}
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        """Closes its input. Returns its output, and keeps its errors in self.said."""
        output, self.said = process.communicate(timeout=PATIENCE_S)
        self.assertEqual(process.returncode, status, self.said)
        return output

    def ask(self, command, *options):
        return json.loads(self.expect(PTOP, command, self.capture, "--json", *options).stdout)

    def has_capture(self):
        return self.capture.exists() and self.capture.stat().st_size > 0

    def stacks_so_far(self, measure, *options):
        """Of a recording that goes on, and may not have the measure or the thread yet."""
        if not self.has_capture():
            return []
        done = run(PTOP, "stacks", self.capture, "--json", "--measure", measure, *options)
        self.assertIn(done.returncode, (0, 2), done.stderr)
        return json.loads(done.stdout) if done.returncode == 0 else []

    def wait_until(self, condition, what=None):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, what)
            time.sleep(0.05)
