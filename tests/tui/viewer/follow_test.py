"""The built viewer on a real recording, through a file and through a pipe."""

import json
import os
import re
import signal
import subprocess
import time
import unittest
from pathlib import Path

from tmux_case import BUILD, PTOP, LiveCase, is_asleep, process_fields

LIMIT_MIB = 48
is_sanitized = b"libasan" in (BUILD / "ptop").read_bytes()


def peak_mib(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def cpu_seconds(pid):
    return sum(map(int, process_fields(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


class FollowTest(LiveCase):
    def record_into_pipe(self):
        os.mkfifo(self.folder / "pipe")
        both_ends = os.open(self.folder / "pipe", os.O_RDWR)
        with open(self.folder / "pipe", "wb") as pipe:
            self.record("-", stdout=pipe)
        self.make("first")
        pid = self.view(f"--memory-limit {LIMIT_MIB} - <pipe")
        self.see("first")
        os.close(both_ends)
        return pid

    def test_two_viewers_follow_one_file_and_a_pause_holds_one(self):
        self.record("app.ptop")
        self.make("first")
        self.view("app.ptop")
        self.see("first")
        self.see_heading("live")
        self.press("p")
        self.see_heading("paused")
        self.open_window()
        self.view("app.ptop -t merge-function=unseen")
        self.make("second")
        self.see("second")
        self.tmux("last-window")
        self.assertNotIn("second", self.screen())
        self.press("p")
        self.see("second")
        self.finish()
        self.see_heading("ended  complete")
        self.press("q")
        self.assert_sane(0)

    def test_a_symbol_directory_is_not_ignored_silently(self):
        self.record("app.ptop")
        self.make("first")
        self.view("app.ptop --symbol-dir .")
        self.see("--symbol-dir works only on a finished capture")

    def test_a_file_without_a_lock_is_followed_while_it_is_open_for_writing(self):
        self.record("-", stdout=subprocess.PIPE)
        with open(self.folder / "copy.ptop", "wb") as copy:
            cat = subprocess.Popen(["cat"], stdin=self.recorder.stdout, stdout=copy)
        self.recorder.stdout.close()
        self.make("first")
        self.wait_until((self.folder / "copy.ptop").read_bytes)
        self.view("copy.ptop")
        self.make("second")
        self.see("second")
        cat.kill()
        cat.wait()
        self.see_heading("ended  partial")

    def test_a_recorder_that_is_killed_ends_the_view(self):
        self.record("app.ptop")
        self.make("first")
        self.view("app.ptop")
        self.see("first")
        self.recorder.kill()
        self.see_heading("ended  partial")

    def test_an_idle_view_sleeps(self):
        pid = self.record_into_pipe()
        before = cpu_seconds(pid)
        time.sleep(2)  # the time over which its cost is measured
        self.assertLess(cpu_seconds(pid) - before, 0.1)

    def test_a_flood_stays_within_the_limit_and_says_so(self):
        pid = self.record_into_pipe()
        self.press("5")
        self.make("flood", 8_000_000)
        self.press("2")
        self.make_until_seen("last")
        self.see_heading("oldest dropped")
        self.wait_until(lambda: "first" not in self.screen())
        if not is_sanitized:
            self.assertLess(peak_mib(pid), LIMIT_MIB)

    def test_a_paused_stream_keeps_its_picture_and_then_goes_on_from_the_newest(self):
        pid = self.record_into_pipe()
        self.press("p")
        self.see_heading("paused")
        self.wait_until(lambda: is_asleep(pid))  # so the picture is whole
        picture = self.screen()
        self.make("flood", 8_000_000)
        self.press("i", "i")
        self.wait_until(lambda: self.screen() == picture)
        self.press("p")
        self.make_until_seen("last")
        self.see_heading("oldest dropped")
        if not is_sanitized:
            self.assertLess(peak_mib(pid), LIMIT_MIB)

    def test_a_viewer_that_is_stopped_or_gone_does_not_hold_the_program_up(self):
        pid = self.record_into_pipe()
        os.kill(pid, signal.SIGSTOP)
        self.make("while-stopped", 8_000_000)
        os.kill(pid, signal.SIGKILL)
        self.make("when-gone", 100_000)
        self.finish()

    def test_a_command_reads_a_stream_to_its_end(self):
        self.record("-", stdout=subprocess.PIPE)
        options = "--measure", "zones", "--json"
        copy = self.folder / "copy.ptop"
        tee = subprocess.Popen(["tee", copy], stdin=self.recorder.stdout, stdout=subprocess.PIPE)
        self.addCleanup(tee.wait)
        command = [PTOP, "threads", "-", *options]
        reader = subprocess.Popen(command, stdin=tee.stdout, stdout=subprocess.PIPE)
        self.recorder.stdout.close()
        tee.stdout.close()

        def has_been_sent_zones():
            done = subprocess.run([PTOP, "threads", copy, *options], capture_output=True)
            return done.returncode == 0 and json.loads(done.stdout)["threads"]

        self.make("first", 1000)
        self.wait_until(has_been_sent_zones)
        self.wait_until(lambda: is_asleep(reader.pid))
        self.make("second", 2000)
        self.finish()
        self.assertEqual(json.loads(reader.communicate()[0])["threads"][0]["eventCount"], 3001)


if __name__ == "__main__":
    unittest.main()
