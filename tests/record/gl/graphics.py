"""What the suites of this folder share."""

import ctypes.util
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["PTOP_BUILD"]).resolve()
PRELOADS = f"{BUILD}/libptop-preload.so:{BUILD}/libptop-gl.so"
FAKE_EGL = Path(__file__).with_name("data") / "fake_egl.c"
PATIENCE_S = 200
MS = 1e6
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if "DISPLAY" not in name},
    "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0:exitcode=99",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "MESA_SHADER_CACHE_DISABLE": "true",
}


def needs_program(name):
    return unittest.skipUnless(shutil.which(name), f"{name} is not installed")


def needs_library(name):
    return unittest.skipUnless(ctypes.util.find_library(name), f"lib{name} is not installed")


@unittest.skipUnless((BUILD / "libptop-gl.so").exists(), "there is no sampler for this processor")
class Recording(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.capture = self.folder / "capture.ptop"

    def succeed(self, *command, input=None, **variables):
        run = subprocess.run(
            command,
            input=input,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            cwd=self.folder,
            env={**ENVIRONMENT, **variables},
        )
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run

    def build(self, name, source, *flags):
        compiler = shlex.split(os.environ.get("CC", "cc"))
        kind = ["-shared", "-fPIC"] if ".so" in name else []
        words = ["-O2", "-D_GNU_SOURCE", *kind, "-x", "c", "-", "-x", "none", *flags, "-ldl"]
        self.succeed(*compiler, *words, "-o", name, input=source)
        return self.folder / name

    def recorder(self, *options):
        return [BUILD / "ptop", "record", "--force", "-o", self.capture, *options, "--"]

    def record(self, *command, options=(), **variables):
        return self.succeed(*self.recorder(*options), *command, **variables)

    def ask(self, command, *options):
        run = self.succeed(BUILD / "ptop", command, self.capture, *options, "--json")
        return json.loads(run.stdout)

    def frames(self):
        return self.ask("frames", "--limit", "1000")["frames"]

    def frame_ids(self):
        return [frame["frameId"] for frame in self.frames()]
