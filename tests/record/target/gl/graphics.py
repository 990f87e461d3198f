"""What the suites of this folder share."""

import ctypes.util
import os
import shutil
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))
from record_case import BUILD, CC, PTOP, RecordCase, needs_sampler

PRELOADS = f"{BUILD}/libptop-preload.so:{BUILD}/libptop-gl.so"
FAKE_EGL = Path(__file__).with_name("data") / "fake_egl.c"
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if "DISPLAY" not in name},
    "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0:exitcode=99",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "PTOP_FREQUENCY": "50",  # a driver's stacks are large, and a stall must not fill a ring
}


def needs_program(name):
    return unittest.skipUnless(shutil.which(name), f"{name} is not installed")


def needs_library(name):
    return unittest.skipUnless(ctypes.util.find_library(name), f"lib{name} is not installed")


@needs_sampler
class Recording(RecordCase):
    def succeed(self, *command, input=None, **variables):
        return self.expect(*command, input=input, env={**ENVIRONMENT, **variables})

    def build(self, name, source, *flags):
        kind = ["-shared", "-fPIC"] if ".so" in name else []
        words = ["-O2", "-D_GNU_SOURCE", *kind, "-x", "c", "-", "-x", "none", *flags, "-ldl"]
        self.succeed(*CC, *words, "-o", name, input=source)
        return self.folder / name

    def recorder(self, *options):
        return [PTOP, "record", "--force", "-o", self.capture, *options, "--"]

    def record(self, *command, options=(), **variables):
        return self.succeed(*self.recorder(*options), *command, **variables)

    def frames(self):
        return self.ask("frames", "--limit", "1000")["frames"]

    def frame_ids(self):
        return [frame["frameId"] for frame in self.frames()]
