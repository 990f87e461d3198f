"""Runs ptop as under `ulimit -v` and `ulimit -t`. CPU time does not depend on the machine's load."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

PTOP = Path(os.environ.get("PTOP_BUILD", "build")).resolve() / "ptop"
# The sanitizer reserves terabytes of addresses, and is several times slower.
IS_SANITIZED = b"__asan_init" in PTOP.read_bytes()
MEGABYTE = 1 << 20


def ptop(*arguments, megabytes=1024, seconds=10, **options):
    def confine():
        cpu = seconds * (5 if IS_SANITIZED else 1)
        resource.setrlimit(resource.RLIMIT_CPU, (cpu, cpu))
        if not IS_SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (megabytes * MEGABYTE,) * 2)

    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    return subprocess.run(
        [PTOP, *arguments], preexec_fn=confine, capture_output=True, check=False, **options
    )


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output(self, *arguments, **options):
        done = ptop(*arguments, **options)
        self.assertEqual(done.returncode, 0, (arguments, done.stderr))
        return done.stdout

    def assert_refused(self, done, code, cause):
        self.assertIn(done.returncode, (1, 2), done.stderr)
        error = json.loads(done.stderr)["error"]
        self.assertEqual(error["code"], code, error)
        self.assertIn(cause, error["detail"]["message"])
