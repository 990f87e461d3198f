"""Runs ptop record --live in tmux."""

import os
import shlex
import signal
import unittest

from tmux_case import BUILD, PTOP, TmuxCase, has_ended, needs_sampler

STEADY = BUILD / "tests/record/workloads/steady"


@needs_sampler
class WatchTest(TmuxCase):
    def start(self, options=""):
        """The program works until self.input is closed. Returns its pid."""
        os.mkfifo(self.folder / "input")
        self.input = open(self.folder / "input", "r+b", buffering=0)
        self.addCleanup(self.input.close)
        program = shlex.quote(f"echo $$ >pid; exec {shlex.quote(str(STEADY))} <input")
        self.enter(f"{shlex.quote(PTOP)} record --live -o w.ptop {options} sh -c {program}")
        self.see("steady_work")
        return int((self.folder / "pid").read_text())

    def test_the_viewer_stays_after_the_end_and_the_output_is_in_the_log(self):
        self.start()
        self.assertNotIn("steady: started", self.screen())
        self.input.close()
        self.see("ended")
        self.press("q")
        self.see("open it with: ptop w.ptop")
        self.see("output is in w.ptop.log")
        self.assertEqual((self.folder / "w.ptop.log").read_text(), "steady: started\nsteady: ok\n")
        self.assert_sane(0)

    def test_ctrl_c_ends_first_the_viewer_and_then_the_program(self):
        pid = self.start()
        self.press("C-c")
        self.see(f"still running, as process {pid}")
        self.assertFalse(has_ended(pid))
        self.press("C-c")
        self.see("open it with")
        self.assert_sane(128 + signal.SIGINT)

    def test_a_file_that_is_replaced_is_not_shown(self):
        (self.folder / "w.ptop").write_text("main;old 1\n")
        self.start("--force")

    def test_a_terminal_that_hangs_up_ends_the_program(self):
        pid = self.start()
        self.tmux("kill-server")
        self.wait_until(lambda: has_ended(pid))

    def test_a_deadlock_shows_in_the_locks_view_while_it_lasts(self):
        program = shlex.quote(str(STEADY.with_name("lock_cases")))
        self.enter(f"{shlex.quote(PTOP)} record --live --locks -o w.ptop {program} deadlock")
        self.see("8 Locks")
        self.press("8")
        self.see("first  mutex, deadlocked")
        self.wait_until(lambda: "live" in self.screen().partition("\n")[0])
        self.press("q")
        self.see("still running")
        self.press("C-c")
        self.assert_sane(128 + signal.SIGINT)

    def test_a_program_that_cannot_run_opens_no_viewer(self):
        self.enter(f"{shlex.quote(PTOP)} record --live ./missing")
        self.see("cannot run ./missing")
        self.assert_sane(127)


if __name__ == "__main__":
    unittest.main()
