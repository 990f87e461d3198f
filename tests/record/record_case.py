"""What the suites that record a program share."""

import json
import os
import shlex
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
MS = 1e6

needs_sampler = unittest.skipUnless(LIBRARY.exists(), "there is no sampler for this processor")


def run(*words, **settings):
    return subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE_S, **settings)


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

    def ask(self, command, *options):
        return json.loads(self.expect(PTOP, command, self.capture, "--json", *options).stdout)

    def has_capture(self):
        return self.capture.exists() and self.capture.stat().st_size > 0

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
