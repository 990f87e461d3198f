"""What the checks of other systems share. They mount, change user and run ptop top, so each runs as
root, in namespaces of its own."""

import fcntl
import json
import os
import select
import struct
import subprocess
import sys
import termios
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("PTOP_BUILD", "build")).resolve()
PATIENCE_S = 60


class SystemCase(unittest.TestCase):
    """A subclass names the program, and says how a process starts."""

    ptop: str
    capture: str

    def settings(self, **changes):
        """For Popen."""
        raise NotImplementedError

    def start(self, *words, streams=subprocess.PIPE, **changes):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), streams)
        process = subprocess.Popen(words, text=True, **pipes, **self.settings(**changes))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def expect(self, *words, status=0, **changes):
        """Returns the output, and keeps the errors in self.said."""
        process = self.start(*words, **changes)
        output, self.said = process.communicate(timeout=PATIENCE_S)
        self.assertEqual(process.returncode, status, output + self.said)
        return output

    def record(self, *words, **changes):
        return self.expect(self.ptop, "record", "--force", "-o", self.capture, *words, **changes)

    def ask(self, command, *options):
        return json.loads(self.expect(self.ptop, command, self.capture, "--json", *options))

    def weight_in(self, *functions, measure="cpu"):
        rows = self.ask("stacks", "--measure", measure)
        return sum(row["weight"] for row in rows if set(functions) <= set(row["stack"]))

    def assert_screen_shows(self, text, *words, **changes):
        """Runs ptop on a terminal until it has drawn the text, and quits it."""
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 30, 120, 0, 0))
        process = self.start(self.ptop, *words, streams=theirs, has_terminal=True, **changes)
        self.addCleanup(os.close, theirs)
        drawn, deadline = b"", time.monotonic() + PATIENCE_S
        while process.poll() is None:
            self.assertLess(time.monotonic(), deadline, drawn)
            if select.select([ours], [], [], 0.1)[0]:
                drawn += os.read(ours, 1 << 16)
            if text.encode() in drawn:
                os.write(ours, b"q")
        self.assertIn(text.encode(), drawn)
        self.assertEqual(process.returncode, 0, drawn)

    def check_outside_samplers(self, plain, steady):
        for sampler in ("auto", "perf", "ptrace"):
            with self.subTest(sampler=sampler):
                self.record("--sampler", sampler, "--", plain)
                self.assertGreater(self.weight_in("main", "work"), 100e6, self.said)

        program = self.start(steady)
        program.stdout.readline()
        self.record("-p", str(program.pid), "--duration", "1", "--wall")
        self.assertGreater(self.weight_in("main", "steady_work"), 0)
        self.assertRegex(self.expect(self.ptop, "dump", str(program.pid)), r"\bmain\b")
        self.assert_screen_shows("burn_us", "top")
        self.assert_screen_shows("steady_work", self.capture)


def take_terminal():
    os.setsid()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


def main():
    if os.geteuid() != 0:
        sys.exit("These checks need root.")
    if os.getpid() != 1:
        isolated = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--net"]
        os.execvp("unshare", [*isolated, sys.executable, "-B", *sys.argv])
    unittest.main()
