"""Frames of unchanged programs that draw into a real X server."""

import os
import signal
import subprocess
import time
import unittest

from graphics import ENVIRONMENT, PRELOADS, Recording, needs_library, needs_program
from record_case import BUILD, MS, PATIENCE_S

SDL_WINDOW = BUILD / "tests/record/workloads/sdl_window"


@needs_program("Xvfb")
@needs_library("GLX_mesa")
class Windows(Recording):
    @classmethod
    def setUpClass(cls):
        reader, writer = os.pipe()
        options = ["-nolisten", "tcp", "-noreset", "-screen", "0", "320x320x24"]
        server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(writer), *options], pass_fds=[writer], env=ENVIRONMENT
        )
        cls.addClassCleanup(server.wait)
        cls.addClassCleanup(server.terminate)
        os.close(writer)
        with open(reader) as told:
            cls.display = f":{int(told.readline())}"

    def is_finished(self):
        if not self.capture.exists() or self.capture.stat().st_size == 0:
            return False
        return "still being" not in self.ask("summary")["completeness"].get("incompleteReason", "")

    @needs_program("glxgears")
    def test_glxgears_gives_frames_up_to_the_limit(self):
        command = [*self.recorder("--frame-limit", "40"), "glxgears"]
        variables = {**ENVIRONMENT, "DISPLAY": self.display}
        with subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL) as run:
            try:
                deadline = time.monotonic() + PATIENCE_S
                while not self.is_finished():
                    self.assertIsNone(run.poll())
                    self.assertLess(time.monotonic(), deadline)
                    time.sleep(0.2)
            finally:
                run.send_signal(signal.SIGTERM)
        self.assertEqual(self.frame_ids(), list(range(1, 41)))
        self.assertEqual(self.ask("summary")["completeness"]["status"], "complete")

    def check_sdl(self, run, system):
        self.assertEqual(run.stdout, f"{system}\n")
        self.assertEqual(self.frame_ids(), list(range(1, 31)))
        self.assertGreaterEqual(self.frames()[9]["durationNanos"], 300 * MS)

    @needs_library("SDL2-2.0")
    def test_sdl_on_glx(self):
        self.check_sdl(self.record(SDL_WINDOW, DISPLAY=self.display), "GLX")

    @needs_library("SDL2-2.0")
    @needs_library("EGL_mesa")
    def test_sdl_on_egl(self):
        run = self.record(SDL_WINDOW, DISPLAY=self.display, SDL_VIDEO_X11_FORCE_EGL="1")
        self.check_sdl(run, "EGL")

    @needs_library("SDL2-2.0")
    def test_sdl_under_a_bare_preload(self):
        variables = {"LD_PRELOAD": PRELOADS, "PTOP_OUTPUT": str(self.capture)}
        self.check_sdl(self.succeed(SDL_WINDOW, DISPLAY=self.display, **variables), "GLX")

    @needs_library("SDL2-2.0")
    def test_swaps_can_be_left_alone(self):
        run = self.record(SDL_WINDOW, options=["--no-gl-frames"], DISPLAY=self.display)
        self.assertRegex(run.stderr, r"recorded \d+ sample")
        self.assertNotIn("frames", run.stderr)


if __name__ == "__main__":
    unittest.main()
