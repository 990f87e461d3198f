"""What the tests share that drive the built program from a shell in tmux."""

import os
import shlex
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("PTOP_BUILD", "build")).resolve()
PTOP, DEMO = str(BUILD / "ptop"), str(BUILD / "demo.json")
PATIENCE_S = 120
# As separate words, which tmux runs itself. A login shell might stay on as the pane's process.
SHELL = (
    "env XDG_CONFIG_HOME=/dev/null PS1=ready: HISTFILE= LC_ALL=C.UTF-8 bash --norc --noediting"
).split()
needs_sampler = unittest.skipUnless((BUILD / "libptop-preload.so").exists(), "there is no sampler")


def process_fields(pid):
    """The fields of /proc/PID/stat from the state on; those of a zombie once it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return ["Z"]


def is_asleep(pid):
    return process_fields(pid)[0] == "S"


def has_ended(pid):
    return process_fields(pid)[0] == "Z"


class SessionCase(unittest.TestCase):
    """Each test has a folder and a tmux server of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def open_session(self, *shell, folder):
        """The shell's prompt must be "ready:"."""
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", folder, *shell)
        self.addCleanup(self.hang_up)
        self.see("ready:")

    def hang_up(self):
        """Waits for the shells, which may write to the folder as they end."""
        shells = self.tmux("list-panes", "-a", "-F", "#{pane_pid}", check=False).split()
        self.tmux("kill-server", check=False)
        self.wait_until(lambda: all(map(has_ended, shells)))

    def tmux(self, *words, check=True):
        command = ["tmux", "-u", "-S", str(self.folder / "socket"), "-f", os.devnull, *words]
        return subprocess.run(command, check=check, capture_output=True, encoding="utf-8").stdout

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


class TmuxCase(SessionCase):
    """Starts at the prompt of a plain bash."""

    def setUp(self):
        super().setUp()
        self.open_session(*SHELL, folder=self.folder)
        self.enter("stty -g >before; echo noted-$?")
        self.see("noted-0")

    def open_window(self):
        self.tmux("new-window", "-c", str(self.folder), *SHELL)
        self.see("ready:")

    def modes(self):
        return self.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}").strip()

    def see_modes(self, modes):
        self.wait_until(lambda: self.modes() == modes)

    def await_shell(self):
        """An Enter that is typed while the terminal is still raw would end no line."""

        def is_in_front():
            fields = process_fields(self.tmux("display", "-p", "#{pane_pid}").strip())
            group, foreground_group = fields[2], fields[5]
            return group == foreground_group

        self.wait_until(is_in_front)
        self.see_modes("001")

    def assert_sane(self, status):
        self.await_shell()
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
