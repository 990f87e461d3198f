"""ssh:// sources, through the real ssh and an sshd of the test's own on the loopback address."""

import json
import os
import pwd
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from urllib.parse import quote

from tmux_case import DEMO, PATIENCE_S, PTOP, LiveCase, has_ended, is_asleep

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from descendants import adopt_orphans, descendants
from ssh_server import PHRASE, configure_client, install_client, needs_ssh
from ssh_server import start_server, unused_socket

ACCOUNT = pwd.getpwuid(os.getuid())


def processes_with(text):
    """The processes of this suite whose environment holds the text."""
    found = []
    for process in descendants():
        try:
            if text.encode() in (process / "environ").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


@needs_ssh
class SshTest(LiveCase):
    @classmethod
    def setUpClass(cls):
        adopt_orphans()
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.keys = keys = Path(folder.name)
        (keys / ".bashrc").write_text("printf 'Welcome!\\nNo mail.'\n")
        cls.port = start_server(cls, keys, f"HOME={keys} REMOTE_SIDE={keys}")

    def setUp(self):
        super().setUp()
        self.configure()
        install_client(self.folder)
        self.enter(f"PATH={self.folder}/bin:$PATH")

    def configure(self, key="plain", knows_host=True):
        configure_client(self.folder, self.keys, self.port, key, knows_host)

    def ptop(self, *words):
        environment = {**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        return subprocess.run(
            [PTOP, *words], env=environment, capture_output=True, text=True, timeout=PATIENCE_S
        )

    def assert_refused(self, source, cause):
        run = self.ptop("summary", source)
        self.assertEqual(run.returncode, 2, run.stderr)
        self.assertIn(cause, run.stderr)
        return run.stderr

    def ssh_pid(self):
        return int((self.folder / "ssh.pid").read_text())

    def assert_nothing_is_left(self):
        self.wait_until(lambda: has_ended(self.ssh_pid()))
        self.wait_until(lambda: not processes_with(f"REMOTE_SIDE={self.keys}"))

    def follow(self):
        self.record("app.ptop")
        self.make("first")
        pid = self.view(f"ssh://box{self.folder}/app.ptop")
        self.see("first")
        self.see_heading("live")
        self.assertTrue(processes_with(f"REMOTE_SIDE={self.keys}"))
        return pid

    def test_a_file_of_any_name_reads_as_it_does_here(self):
        expected = self.ptop("stacks", DEMO).stdout
        for name in ["-n", "a b;'\"`id`$(id) *\\n!", "ends in a line\n", "what?#é%20"]:
            shutil.copy(DEMO, self.folder / name)
            spelt = name.replace("%", "%25")
            run = self.ptop("stacks", f"ssh://box{self.folder}/{spelt}")
            self.assertEqual((run.stderr, run.stdout), ("", expected))
        self.assert_nothing_is_left()

    def test_a_user_a_port_the_home_directory_and_compression(self):
        subprocess.check_call(f"gzip <{shlex.quote(DEMO)} >{self.folder}/demo.gz", shell=True)
        path = quote(os.path.relpath(self.folder / "demo.gz", os.path.realpath(ACCOUNT.pw_dir)))
        run = self.ptop("stacks", f"ssh://{ACCOUNT.pw_name}@box:{self.port}/~/{path}")
        self.assertEqual((run.stderr, run.stdout), ("", self.ptop("stacks", DEMO).stdout))

    def test_a_domain_account_reaches_the_server(self):
        for user in ("CORP\\me", "CORP\\Ann Lee", "build$"):
            self.assert_refused(f"ssh://{quote(user)}@box{DEMO}", "Permission denied")
            logged = user.replace("\\", "\\\\")
            self.wait_until(lambda text=f"user {logged} ": text in (self.keys / "log").read_text())

    def test_no_part_of_an_address_becomes_an_option_or_shell_text(self):
        for authority, cause in [
            ("-V", "not a host's name"),
            ("%2DV", "not a host's name"),
            ("[-V]", "not a host's name"),
            ("a;b", "not a host's name"),
            ("", "not a host's name"),
            ("-V@box", "not a user's name"),
            ("$(id)@box", "not a user's name"),
            ("me%20-V@box", "not a user's name"),
            ("me%5C@box", "not a user's name"),
            ("a$HOME@box", "not a user's name"),
            ("box:-V", "the port is not"),
            ("box:65536", "the port is not"),
        ]:
            self.assert_refused(f"ssh://{authority}/file", cause)
        self.assert_refused("ssh://box", "names no file")
        self.assertNotIn("secret", self.assert_refused("ssh://me:secret@box/file", "no password"))
        self.assertFalse((self.folder / "ssh.pid").exists())

    def test_failures_name_their_cause(self):
        self.assert_refused(f"ssh://box{self.folder}/absent", "on the host: No such file")
        self.assert_refused(f"ssh://box{self.folder}", "on the host: Not a regular file")
        with unused_socket() as closed:
            self.assert_refused(f"ssh://box:{closed.getsockname()[1]}/file", "Connection refused")
        self.configure(key="stranger")
        self.assert_refused(f"ssh://box{DEMO}", "Permission denied (publickey)")

    def test_a_command_takes_what_is_recorded_so_far(self):
        self.record("app.ptop")
        self.make("first")
        self.wait_until((self.folder / "app.ptop").read_bytes)
        run = self.ptop("summary", f"ssh://box{self.folder}/app.ptop", "--json")
        self.assertIn("still being recorded", json.dumps(json.loads(run.stdout)["completeness"]))

    def test_ssh_asks_its_questions_before_the_screen_opens(self):
        self.configure(key="guarded", knows_host=False)
        self.enter(f"{shlex.quote(PTOP)} ssh://box{shlex.quote(DEMO)}")
        self.see("continue connecting")
        self.enter("yes")
        self.see("Enter passphrase")
        time.sleep(0.5)  # longer than a load may take before its progress is shown
        self.assertNotIn("Loading", self.screen())
        self.enter(PHRASE)
        self.see("[1 Frames]")
        self.press("q")
        self.assert_sane(0)

    def test_ctrl_c_at_a_question_leaves_a_sane_terminal(self):
        self.configure(key="guarded")
        self.enter(f"{shlex.quote(PTOP)} ssh://box{shlex.quote(DEMO)}")
        self.see("Enter passphrase")
        self.wait_until(lambda: is_asleep(self.ssh_pid()))  # it misses a signal before its read
        self.press("C-c")
        self.assert_nothing_is_left()
        self.assert_sane(130)

    def test_a_recording_is_followed_to_its_end(self):
        self.follow()
        self.press(":")
        self.see_modes("111")
        self.press("C-c")
        self.make("second")
        self.see("second")
        self.finish()
        self.see_heading("ended  complete")
        self.assert_nothing_is_left()

    def test_a_recorder_that_is_killed_ends_the_view(self):
        self.follow()
        self.recorder.kill()
        self.see_heading("ended  partial")
        self.assertNotIn("reading stopped", self.screen())
        self.assert_nothing_is_left()

    def test_a_lost_connection_keeps_what_came(self):
        self.follow()
        os.kill(self.ssh_pid(), signal.SIGKILL)
        self.see("reading stopped: ssh was ended by signal 9")
        self.assertIn("first", self.screen())
        self.assert_nothing_is_left()

    def test_quitting_leaves_no_process(self):
        self.follow()
        self.press("q")
        self.assert_sane(0)
        self.assert_nothing_is_left()

    def test_a_viewer_that_is_killed_leaves_no_process(self):
        os.kill(self.follow(), signal.SIGKILL)
        self.assert_nothing_is_left()


class PlainHostTest(LiveCase):
    """What ssh would run is run here, by other login shells, and with few tools."""

    def test_a_host_without_flock_is_followed_from_any_login_shell(self):
        tools = self.folder / "tools"
        tools.mkdir()
        for name in ("sh", "dd", "tr", "tail", "cat"):
            (tools / name).symlink_to(shutil.which(name))
        (self.folder / "ssh").touch(0o755)
        self.enter(f"PATH={self.folder}:$PATH")
        self.record("app.ptop")
        self.make("first")
        self.wait_until((self.folder / "app.ptop").read_bytes)
        for shell in filter(None, map(shutil.which, ("sh", "bash", "zsh", "fish", "tcsh"))):
            (self.folder / "ssh").write_text(
                "#!/bin/sh\nfor command; do :; done\n"
                f'exec env -i HOME={self.folder} PATH={tools} {shell} -c "$command"\n'
            )
            self.view("ssh://box/~/app.ptop")
            self.make(f"under-{Path(shell).name}")
            self.see(f"under-{Path(shell).name}")
            self.press("q")
            self.await_shell()
            self.wait_until(lambda: not processes_with(f"PATH={tools}"))


if __name__ == "__main__":
    unittest.main()
