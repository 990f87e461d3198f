"""Drives the built viewer in tmux, and checks the terminal that it leaves behind."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from tmux_case import DEMO, PTOP, TmuxCase, has_ended, is_asleep, needs_sampler, process_fields

VIEWER = f"{shlex.quote(PTOP)} {shlex.quote(DEMO)}"
WORKLOADS = Path(__file__).resolve().parents[2] / "record/workloads"


class TerminalTest(TmuxCase):
    def start(self, setup=""):
        self.enter("sh -c " + shlex.quote(f"{setup}echo $$ >pid; exec {VIEWER}"))
        self.see("[1 Frames]")
        return int((self.folder / "pid").read_text())

    def test_a_piped_capture_is_explored_with_keys(self):
        self.enter(f"cat {shlex.quote(DEMO)} | {shlex.quote(PTOP)} -")
        self.see("of 600 over")
        self.press("Enter", "Home", "f")
        self.see("› focus")
        self.press("q")
        self.assert_sane(0)

    def test_the_size_is_the_terminals_whatever_is_exported(self):
        for size in ("COLUMNS=200 LINES=60", "COLUMNS=50 LINES=10"):
            self.start(f"export {size}; ")
            self.wait_until(lambda: "q quit" in self.screen().splitlines()[23][70:])
            self.press("q")
            self.assert_sane(0)
            self.enter("clear")
            self.wait_until(lambda: "sane" not in self.screen())

    def record_split(self):
        """Records a copy of split.c whose name would do harm as shell text or as an option."""
        source = self.folder.resolve() / "-$(touch harm) ;'split.c"
        shutil.copy(WORKLOADS / "split.c", source)
        for command in (
            ["cc", "-O2", "-g", "-I", WORKLOADS.parents[2], source, "-o", "split"],
            [PTOP, "record", "-o", "split.ptop", "--", "./split", "3"],
        ):
            subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        lines = source.read_text().splitlines()
        return source, next(n for n, text in enumerate(lines, 1) if "SPIN_MS(120)" in text)

    @needs_sampler
    def test_a_recording_shows_who_calls_medium_and_the_hot_line_of_heavy(self):
        _, line = self.record_split()
        self.enter(f"{shlex.quote(PTOP)} split.ptop")
        self.see("[2 Tree]")
        self.press("s")
        self.see("hot line 1 of")
        self.wait_until(lambda: re.search(rf"s +{line} │ .*SPIN_MS", self.screen()))
        self.press("4", "Down")
        self.see(" medium ──")
        self.see("100.0  compare")

    @needs_sampler
    def test_the_editor_gets_the_terminal_and_the_path_as_data(self):
        source, _ = self.record_split()
        (self.folder / "editor").write_text(
            'printf "%s\\n" "$@" >arguments; stty -g | cmp - before && echo cooked\n'
            'read -r word; echo "$word" >"$3"\n'
        )
        self.enter(f"cat split.ptop | EDITOR=false VISUAL='sh editor -x' {shlex.quote(PTOP)} -")
        self.see("[2 Tree]")
        self.press("s", "Home", "Down", "E")
        self.see("cooked")
        self.press("C-c")
        self.see("was ended by signal")
        self.assertEqual((self.folder / "arguments").read_text(), f"-x\n+2\n{source}\n")
        self.assertFalse((self.folder / "harm").exists())
        self.press("E")
        self.wait_until(lambda: self.screen().count("cooked") == 2)
        self.press("C-z")
        self.see("Stopped")
        self.enter("fg")
        self.enter("rewritten")
        self.see("1 │ rewritten")
        self.see_modes("110")
        self.press("q", "q")
        self.assert_sane(0)

    def test_ctrl_z_gives_the_terminal_back_until_fg(self):
        self.start()
        self.press("C-z")
        self.assert_sane(128 + signal.SIGTSTP)
        self.tmux("resize-window", "-x", "100", "-y", "30")
        self.enter("fg")
        self.wait_until(lambda: "q quit" in self.screen().splitlines()[29])
        self.see_modes("110")
        self.press("2")
        self.see("[2 Tree]")
        self.press("q")
        self.assert_sane(0)

    def test_ctrl_c_gives_up_a_line_and_then_quits(self):
        self.start()
        self.press(":", "x")
        self.see(" :x")
        self.press("C-c")
        self.see("q quit")
        self.press("C-c")
        self.assert_sane(128 + signal.SIGINT)

    def test_sigterm_restores_the_terminal(self):
        os.kill(self.start(), signal.SIGTERM)
        self.assert_sane(128 + signal.SIGTERM)

    def test_a_crash_restores_the_terminal(self):
        self.enter("ulimit -c 0")
        os.kill(self.start(), signal.SIGABRT)
        self.assert_sane(128 + signal.SIGABRT)

    def test_the_screen_follows_the_window(self):
        self.start()
        for columns, rows in (12, 2), (120, 40):
            self.tmux("resize-window", "-x", str(columns), "-y", str(rows))
            self.wait_until(lambda: self.screen().splitlines()[0][columns - 9 :] == "complete")
        self.wait_until(lambda: "q quit" in self.screen().splitlines()[39])

    def assert_ends_with_the_terminal(self, setup=""):
        # A hang-up also sends SIGCONT, which can make LeakSanitizer's check at the exit hang.
        pid = self.start(setup + "export LSAN_OPTIONS=detect_leaks=0; ")
        self.addCleanup(lambda: has_ended(pid) or os.kill(pid, signal.SIGKILL))
        self.tmux("kill-server")
        self.wait_until(lambda: has_ended(pid))

    def test_a_hang_up_ends_it(self):
        self.assert_ends_with_the_terminal()

    def test_a_hang_up_ends_it_even_when_the_signal_is_ignored(self):
        self.assert_ends_with_the_terminal("trap '' HUP; ")

    def test_idle_costs_nothing(self):
        pid = self.start()

        def activity():
            status = Path(f"/proc/{pid}/status").read_text().splitlines()
            return [line for line in status if "ctxt_switches" in line], process_fields(pid)[11:13]

        def rests_for_a_second():
            before = is_asleep(pid), activity()
            time.sleep(1)
            return before == (True, activity())

        self.wait_until(rests_for_a_second)

    def test_an_unfit_terminal_is_named(self):
        self.enter(f"TERM=no-such {VIEWER}")
        self.see("TERM=no-such is unknown")
        self.assert_sane(2)
        self.enter(f"clear; TERM=dumb {VIEWER}")
        self.see("TERM=dumb cannot move its cursor")

    def test_no_controlling_terminal_is_an_error(self):
        self.enter(f"setsid -w {VIEWER}")
        self.see("cannot open /dev/tty")
        self.assert_sane(2)


if __name__ == "__main__":
    unittest.main()
