"""What the tests share that drive the built viewer from a shell in tmux."""

import os
import shlex
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("PTOP_BUILD", "build")).resolve()
PTOP, DEMO = str(BUILD / "ptop"), str(BUILD / "demo.json")
PATIENCE_S = 20
SHELL = "env XDG_CONFIG_HOME=/dev/null PS1=ready: HISTFILE= LC_ALL=C.UTF-8 bash --norc --noediting"
needs_sampler = unittest.skipUnless((BUILD / "libptop-preload.so").exists(), "there is no sampler")


def process_fields(pid):
    """The fields of /proc/PID/stat from the state on; those of a zombie once it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return ["Z"]


class TmuxCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", folder.name, SHELL)
        self.addCleanup(self.tmux, "kill-server", check=False)
        self.see("ready:")
        self.enter("stty -g >before")

    def tmux(self, *words, check=True):
        command = ["tmux", "-u", "-S", str(self.folder / "socket"), "-f", os.devnull, *words]
        return subprocess.run(command, check=check, capture_output=True, encoding="utf-8").stdout

    def open_window(self):
        self.tmux("new-window", "-c", str(self.folder), SHELL)
        self.see("ready:")

    def screen(self):
        return self.tmux("capture-pane", "-p", check=False)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.screen())
            time.sleep(0.02)

    def see(self, text):
        self.wait_until(lambda: text in self.screen())

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, line):
        self.press("-l", line)
        self.press("Enter")

    def modes(self):
        return self.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}").strip()

    def assert_sane(self, status):
        self.wait_until(lambda: self.modes() == "001")
        self.enter("s=$?; stty -g | cmp - before && echo sane-$s")
        self.see(f"sane-{status}")


@needs_sampler
class LiveCase(TmuxCase):
    """Records a program that makes zones when it is told to."""

    def record(self, output, **streams):
        program = BUILD / "tests/record/instrumented/prompted"
        self.recorder = subprocess.Popen(
            [PTOP, "record", "-o", output, "--", program],
            cwd=self.folder,
            env={**os.environ, "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"},
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **streams,
        )
        self.addCleanup(self.recorder.wait, PATIENCE_S)
        self.addCleanup(self.recorder.stdin.close)

    def make(self, name, count=1):
        os.write(self.recorder.stdin.fileno(), f"{name} {count}\n".encode())
        self.wait_until((self.folder / name).exists)

    def make_until_seen(self, name):
        """After a flood, the first may still be dropped."""
        self.wait_until(lambda: self.make(name) or name in self.screen())

    def finish(self):
        self.recorder.stdin.close()
        self.recorder.wait(PATIENCE_S)

    def view(self, arguments):
        viewer = f"{shlex.quote(PTOP)} --measure zones {arguments}"
        self.enter("sh -c " + shlex.quote(f"echo $$ >pid; exec {viewer}"))
        self.see("[2 Tree]")
        return int((self.folder / "pid").read_text())

    def see_heading(self, words):
        self.wait_until(lambda: self.screen().partition("\n")[0].endswith(words))
