"""--host, through the real ssh and an sshd on the loopback address.

The suite runs in namespaces of its own. It has no other network, sees only its own processes, and
has its own accounts, whose homes are temporary. A script stands in for the portable file."""

import fcntl
import json
import os
import shlex
import shutil
import signal
import socket
import stat
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
sys.path += [str(TESTS / "support"), str(TESTS / "tui/viewer")]
from ssh_server import PHRASE, configure_client, install_client, needs_ssh, start_server
from tmux_case import BUILD, PATIENCE_S, PTOP, TmuxCase, has_ended, is_asleep, needs_sampler

APART = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc"]
IS_APART = "PTOP_TEST_IS_APART" in os.environ
SHELLS = {name: shutil.which(name) for name in ("sh", "bash", "zsh", "fish", "tcsh")}
ACCOUNTS = {"root": SHELLS["sh"], **{name: path for name, path in SHELLS.items() if path}}
UIDS = {name: 0 if name == "root" else 61000 + i for i, name in enumerate(ACCOUNTS)}
CHATTER = "printf 'Welcome.\\nNo mail.'\n"


def enable_loopback():
    set_interface_flags, is_up = 0x8914, 1
    with socket.socket() as control:
        fcntl.ioctl(control, set_interface_flags, struct.pack("16sH22x", b"lo", is_up))


def version_of(program):
    return subprocess.check_output([program, "--version"])


def processes_on_host():
    """All that an ssh session has started."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if b"ON_HOST=1" in (process / "environ").read_bytes():
                found[int(process.name)] = (process / "comm").read_text().strip()
        except OSError:
            continue
    return found


@needs_ssh
@needs_sampler
@unittest.skipUnless(IS_APART, "needs root, and namespaces")
class Case(TmuxCase):
    @classmethod
    def setUpClass(cls):
        enable_loopback()
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.host = host = Path(folder.name)
        host.chmod(0o755)
        for program in (PTOP, *BUILD.glob("libptop-*.so")):
            shutil.copy(program, host)
        for name in ("split", "shifts"):
            shutil.copy(BUILD / "tests/record/workloads" / name, host)
        rows = [f"{n}:*:{UIDS[n]}:{UIDS[n]}::{host}/home/{n}:{s}\n" for n, s in ACCOUNTS.items()]
        (host / "passwd").write_text("".join(rows) + "sshd:*:60999:60999::/run/sshd:/bin/false\n")
        subprocess.check_call(["mount", "--bind", host / "passwd", "/etc/passwd"])
        cls.addClassCleanup(subprocess.check_call, ["umount", "/etc/passwd"])
        sanitizers = "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"
        cls.port = start_server(cls, host, f"ON_HOST=1 PTOP_DURATION=wrong {sanitizers}")

    def setUp(self):
        super().setUp()
        shutil.rmtree(self.host / "home", ignore_errors=True)
        for name, uid in UIDS.items():
            (self.home(name) / ".config/fish").mkdir(parents=True)
            for start_up in (".bashrc", ".zshenv", ".cshrc", ".config/fish/config.fish"):
                (self.home(name) / start_up).write_text(CHATTER)
            os.chown(self.home(name), uid, uid)
        install_client(self.folder)
        configure_client(self.folder, self.host, self.port, "plain", True)
        self.make_portable("first")
        self.variables = {
            "PATH": f"{self.folder}/bin:{BUILD}:{os.environ['PATH']}",
            "PTOP_PORTABLE": str(self.folder / "portable"),
        }
        self.enter(
            "export " + shlex.join(f"{n}={v}" for n, v in self.variables.items()) + "; clear"
        )

    def home(self, user="sh"):
        return self.host / "home" / user

    def copies(self, user="sh"):
        return self.home(user) / f".cache/ptop-portable-{UIDS[user]}"

    def make_portable(self, version):
        (self.folder / "portable").write_text(
            f'#!/bin/sh\nexec {self.host}/ptop "$@" # {version}\n'
        )

    def start(self, *words, **variables):
        process = subprocess.Popen(
            [PTOP, *words],
            cwd=self.folder,
            env={**os.environ, **self.variables, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            umask=0,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0, data=None):
        out, err = process.communicate(data, timeout=PATIENCE_S)
        self.assertEqual(process.returncode, status, err)
        return out, err.decode()

    def record(self, *words, user="sh", status=0, data=None, **variables):
        process = self.start("record", "--host", f"{user}@box", *words, **variables)
        return self.finish(process, status, data)

    def summary(self, name):
        run = subprocess.run([PTOP, "summary", self.folder / name], capture_output=True, text=True)
        return run.stdout

    def await_samples(self, name, function="first_shift"):
        """It reads a copy, since a command waits for a recorder that seems to be finishing."""

        def has_them():
            if not (self.folder / name).exists():
                return False
            shutil.copy(self.folder / name, self.folder / "so-far")
            return function in self.summary("so-far")

        self.wait_until(has_them)

    def assert_capture(self, name, state="complete", function="first_shift"):
        self.assertEqual(stat.S_IMODE((self.folder / name).stat().st_mode), 0o600)
        self.assertRegex(self.summary(name), rf"(?s)\b{state}\b.*{function}")

    def assert_nothing_is_left(self):
        self.wait_until(lambda: not processes_on_host() and has_ended(self.ssh_pid()))
        self.assertEqual(list(self.host.glob("home/*/*.ptop")), [])

    def ssh_pid(self):
        return int((self.folder / "ssh.pid").read_text())

    def start_target(self):
        target = subprocess.Popen([self.host / "shifts"])
        self.addCleanup(target.wait)
        self.addCleanup(target.kill)
        return target

    def assert_unharmed(self, target):
        status = Path(f"/proc/{target.pid}/status").read_text()
        self.assertRegex(status, r"(?s)State:\tR.*TracerPid:\t0\n")


class Recording(Case):
    def test_a_program_is_recorded_there_and_saved_here(self):
        out, err = self.record("--wall", "--", self.host / "split", "1", PTOP_FREQUENCY="500")
        self.assertEqual(out, b"split: ok\n")
        self.assertRegex(err, r"(?s)heavy.*open it with: ptop split.ptop\n$")
        self.assert_capture("split.ptop", function="heavy")
        self.assertIn("wall", self.summary("split.ptop"))
        self.assertIn("500 Hz", self.summary("split.ptop"))
        self.assertEqual((self.host / "log").read_text().count("Accepted"), self.logins + 1)
        self.assert_nothing_is_left()

    def setUp(self):
        super().setUp()
        self.logins = (self.host / "log").read_text().count("Accepted")

    def test_arguments_are_data_under_every_login_shell(self):
        words = [b"a b", b"", b'it\'s "x"', b"$(id) `id` $HOME", b"a\nb\\", b"!! * ; &", b"\xff-o"]
        words.append(b"x" * 100_000)
        for user in SHELLS.keys() & ACCOUNTS.keys():
            with self.subTest(user):
                out, _ = self.record("-o", os.devnull, "printf", "%s|", *words, user=user)
                self.assertEqual(out, b"".join(word + b"|" for word in words))

    def test_streams_directory_and_status_come_through(self):
        data = os.urandom(5 << 20)
        script = "pwd; cat; echo oops >&2; exit 7"
        out, err = self.record("sh", "-c", script, status=7, data=data)
        self.assertTrue(out == f"{self.home()}\n".encode() + data)
        self.assertIn("oops\n", err)
        self.record("sh", "-c", "kill -ABRT $$", status=-signal.SIGABRT)

    def test_a_slow_reader_holds_up_only_the_program(self):
        script = f"yes & exec {self.host}/shifts"
        process = self.start("record", "--host", "sh@box", "--duration", "1", "sh", "-c", script)
        self.await_samples("sh.ptop")
        self.wait_until(lambda: b"open it with" in process.stderr.readline())
        self.assert_capture("sh.ptop")
        process.kill()
        self.assert_nothing_is_left()

    def test_a_reader_that_leaves_breaks_the_pipe(self):
        process = self.start("record", "--host", "sh@box", "yes")
        self.assertEqual(process.stdout.read(4), b"y\ny\n")
        process.stdout.close()
        self.assertEqual(process.wait(PATIENCE_S), -signal.SIGPIPE)

    def test_the_output_is_a_local_file_of_any_format(self):
        out, err = self.record("-o", "-", self.host / "split", "1")
        (self.folder / "piped").write_bytes(out)
        self.assertIn("heavy", self.summary("piped"))
        self.assertIn("split: ok", err)
        self.record("-o", "a.svg", self.host / "split", "1")
        self.assertIn("heavy", (self.folder / "a.svg").read_text())
        _, err = self.record("-o", "/dev/full", self.host / "split", "1")
        self.assertIn("cannot write /dev/full: No space left", err)

    def test_a_file_is_replaced_only_by_a_recording(self):
        (self.folder / "a.ptop").write_text("precious")
        self.assertIn("already exists", self.record("-o", "a.ptop", "true", status=2)[1])
        self.assertFalse((self.folder / "ssh.pid").exists(), "it is refused before the login")
        shutil.copy(self.host / "split", self.home() / "app")
        _, err = self.record("-o", "a.ptop", "--force", "app", status=127)
        self.assertIn("ptop record --host sh@box -o a.ptop --force -- ./app\n", err)
        self.assertEqual((self.folder / "a.ptop").read_text(), "precious")
        self.record("absent", status=127)
        self.assertFalse((self.folder / "absent.ptop").exists())
        self.record("-o", "a.ptop", "--force", "--symbol-dir", ".cache", "./app", "1")
        self.assert_capture("a.ptop", function="heavy")

    def test_the_last_seconds_are_saved_here(self):
        process = self.start("record", "--host", "sh@box", "--keep-last", "5", self.host / "shifts")
        self.wait_until(lambda: b"kill -USR2 %d" % process.pid in process.stderr.readline())

        def save():
            process.send_signal(signal.SIGUSR2)
            line = process.stderr.readline().decode()
            self.assertRegex(line, r"saved the last seconds to shifts.saved-\d+.ptop")
            return "first_shift" in self.summary(line.split()[-1])

        self.wait_until(save)
        process.terminate()
        self.finish(process, -signal.SIGTERM)
        self.assertIn("first_shift", self.summary("shifts.ptop"))
        self.assert_nothing_is_left()

    def test_an_attach_is_named_after_the_process(self):
        target = self.start_target()
        process = self.start("record", "--host", "root@box", "-p", str(target.pid))
        self.await_samples("shifts.ptop")
        os.killpg(process.pid, signal.SIGTERM)
        self.finish(process)
        self.assert_capture("shifts.ptop")
        self.assert_unharmed(target)
        _, err = self.record("-p", str(target.pid), status=1)
        self.assertRegex(err, r"(?s)on sh@box: cannot sample.*root@HOST")

    def test_dump_prints_here(self):
        target = self.start_target()
        self.wait_until(lambda: "shifts" in Path(f"/proc/{target.pid}/comm").read_text())
        out, _ = self.finish(self.start("dump", "--json", "--host", "root@box", str(target.pid)))
        self.assertEqual(json.loads(out)["command"], str(self.host / "shifts"))


class LostConnection(Case):
    def lose(self, process, how):
        os.kill(self.ssh_pid(), how)
        _, err = self.finish(process, 2)
        self.assertIn("lost the connection to", err)
        self.assert_capture("a.ptop", "partial")
        self.assert_nothing_is_left()

    def test_all_that_was_started_ends(self):
        script = f"trap '' TERM HUP; (setsid sleep 999 &); exec {self.host}/shifts"
        process = self.start("record", "--host", "sh@box", "-o", "a.ptop", "sh", "-c", script)
        self.await_samples("a.ptop")
        self.wait_until(lambda: "sleep" in processes_on_host().values())
        self.lose(process, signal.SIGKILL)

    def test_silence_ends_both_sides_and_spares_an_attached_process(self):
        target = self.start_target()
        words = ["--host", "root@box", "-o", "a.ptop", "--sampler", "ptrace", "-p", str(target.pid)]
        process = self.start("record", *words, PTOP_HOST_TIMEOUT="3")
        self.await_samples("a.ptop")
        process.send_signal(signal.SIGSTOP)
        os.kill(self.ssh_pid(), signal.SIGSTOP)
        self.wait_until(lambda: not processes_on_host())
        self.assert_unharmed(target)
        process.send_signal(signal.SIGCONT)
        self.lose(process, signal.SIGSTOP)


class TheCopy(Case):
    def run_true(self, **settings):
        return self.record("-o", os.devnull, "true", **settings)[1]

    def test_it_is_made_once_checked_and_pruned(self):
        self.assertIn("copying", self.run_true())
        self.assertNotIn("copying", self.run_true())
        (copy,) = self.copies().iterdir()
        self.assertEqual([stat.S_IMODE(p.stat().st_mode) for p in (copy, copy.parent)], [0o700] * 2)
        copy.write_text(copy.read_text().replace("exec", "exit"))
        self.assertIn("copying", self.run_true())
        for age in range(1, 5):
            (self.copies() / f"ptop-old{age}").touch()
            os.utime(self.copies() / f"ptop-old{age}", (1e9 - age, 1e9 - age))
        (self.copies() / "ptop-old4").rename(self.copies() / "part-abandoned")
        self.make_portable("other")
        self.assertIn("copying", self.run_true())
        names = os.listdir(self.copies())
        self.assertEqual(len(names), 3)
        self.assertLess({copy.name, "ptop-old1"}, set(names))

    def test_a_folder_that_another_user_could_change_is_refused(self):
        self.copies().mkdir(parents=True)
        for uid, mode in ((UIDS["sh"], 0o770), (UIDS["bash"], 0o777)):
            os.chown(self.copies(), uid, uid)
            self.copies().chmod(mode)
            self.assertIn("other users could replace ptop", self.run_true(status=2))
            self.assertEqual(os.listdir(self.copies()), [])

    def test_an_unsuitable_home_gets_the_next_step(self):
        (self.folder / "portable").write_text((self.folder / "portable").read_text() + "#" * 99_999)
        for option, cause in (("ro", "Read-only"), ("noexec", "noexec"), ("size=8k", "No space")):
            subprocess.check_call(["mount", "-t", "tmpfs", "-o", option, "none", self.home()])
            try:
                self.assertRegex(self.run_true(status=2), f"(?s){cause}.*PTOP_HOST_DIR")
                self.wait_until(lambda: not processes_on_host())
                self.assertEqual(list(self.copies().glob("*")), [])
            finally:
                subprocess.check_call(["umount", "--lazy", self.home()])
        self.run_true(PTOP_HOST_DIR="a b;'$(id)")
        self.assertEqual(len(list(self.home().glob("a b;'$(id)/*/ptop-*"))), 1)

    def test_a_missing_or_unfit_file_gets_the_next_step(self):
        self.assertIn("which PTOP_PORTABLE names", self.run_true(status=2, PTOP_PORTABLE="absent"))
        (self.folder / "portable").write_text("#!/bin/sh\necho GLIBC_9 not found >&2; exit 1\n")
        self.assertRegex(self.run_true(status=2), r"does not run in .*GLIBC_9 not found")
        (self.folder / "portable").write_text('#!/bin/sh\ntest "$1" = --version\n')
        self.assertIn("cannot work with this version", self.run_true(status=2))
        (self.folder / "portable").write_bytes(b"\x7fELF" + bytes(100))
        self.assertIn("is for another one", self.run_true(status=2))

    def test_another_processor_gets_the_next_step(self):
        other = {"x86_64": "aarch64", "aarch64": "x86_64"}[os.uname().machine]
        (self.home("bash") / "uname").touch(0o755)
        (self.home("bash") / ".bashrc").write_text("PATH=$HOME:$PATH\n")
        for machine, advice in ((other, "make portable"), ("s390x", "ptop cannot record")):
            script = f'#!/bin/sh\ntest "$1" = -s && echo Linux || echo {machine}\n'
            (self.home("bash") / "uname").write_text(script)
            said = " ".join(self.run_true(user="bash", status=2, PTOP_PORTABLE=PTOP).split())
            self.assertRegex(said, f"processor is {machine}.*{advice}")

    def test_a_host_is_never_an_option(self):
        for host in ("-V", "-oProxyCommand=true", "a;b", "-l@box", ""):
            _, err = self.finish(self.start("record", "--host", host, "true"), 2)
            self.assertIn("--host: that is not", err)
        self.assertFalse((self.folder / "ssh.pid").exists())

    def test_the_real_portable_file_records(self):
        beside = BUILD / "portable/ptop"
        real = beside if beside.exists() else TESTS.parent / "build/portable/ptop"
        if not real.exists() or version_of(real) != version_of(PTOP):
            self.skipTest("make portable has not been run for this commit")
        named = "" if real == beside else str(real)
        self.record("--allocations", self.host / "split", "1", PTOP_PORTABLE=named)
        self.assert_capture("split.ptop", function="heavy")
        (copy,) = self.copies().iterdir()
        self.assertTrue(copy.read_bytes() == real.read_bytes())


class InATerminal(Case):
    def test_one_passphrase_and_one_ctrl_c(self):
        configure_client(self.folder, self.host, self.port, "guarded", True)
        count = "n=0; trap 'n=$((n+1))' INT; test -t 1 && echo tty-$n"
        script = f"{count}; {self.host}/shifts; sleep 0.3; echo interrupts-$n; exit 3"
        (self.home() / "script").write_text(script)
        self.enter("ptop record --host sh@box sh script")
        self.see("Enter passphrase")
        self.enter(PHRASE)
        self.see("tty-0")
        self.await_samples("sh.ptop")
        self.press("C-c")
        self.see("interrupts-1")
        self.assert_sane(3)
        self.assert_capture("sh.ptop")

    def test_ctrl_c_at_the_question_leaves_no_file(self):
        configure_client(self.folder, self.host, self.port, "guarded", True)
        self.enter("ptop record --host sh@box true")
        self.see("Enter passphrase")
        self.wait_until(lambda: is_asleep(self.ssh_pid()))
        self.press("C-c")
        self.assert_sane(130)
        self.assertFalse((self.folder / "true.ptop").exists())

    def test_live_shows_the_viewer_here_and_logs_the_output(self):
        self.enter(f"ptop record --host sh@box --live sh -c 'echo hi; exec {self.host}/shifts'")
        self.see("[2 Tree]")
        self.see("first_shift")
        self.press("q")
        self.see("still running on sh@box")
        self.press("C-c")
        self.see("open it with")
        self.assert_sane(130)
        self.assertEqual((self.folder / "sh.ptop.log").read_text(), "hi\n")
        self.assert_nothing_is_left()

    def test_leaving_the_viewer_ends_an_attach(self):
        self.enter(f"ptop record --host root@box --live -p {self.start_target().pid}")
        self.see("[2 Tree]")
        self.see("first_shift")
        self.press("q")
        self.assert_sane(0)
        self.assert_capture("shifts.ptop")

    def test_top_saves_here_and_uses_the_local_keys(self):
        target = self.start_target()
        (self.folder / "ptop").mkdir()
        (self.folder / "ptop/config").write_text("key top-filter f\n")
        self.enter("XDG_CONFIG_HOME=$PWD ptop top --host root@box")
        self.see(" on root@box")
        self.tmux("resize-window", "-x", "120", "-y", "30")
        self.wait_until(lambda: "quit" in self.screen().splitlines()[-1][100:])
        self.press("f")
        self.enter(str(target.pid) + "|shifts")
        self.see("filter: ")
        self.press("Enter")
        self.see("[2 Tree]")
        self.see("first_shift")
        for name, answer in (
            ("../a.svg", "give a plain name"),
            ("a.svg", "wrote a.svg on your machine"),
            ("a.svg", "already exists on your machine"),
        ):
            self.press("C-u" if "give a plain" in self.screen() else "w", "C-u")
            self.enter(name)
            self.see(answer)
        self.assertIn("first_shift", (self.folder / "a.svg").read_text())
        self.press("C-c")
        self.wait_until(lambda: "a.svg" not in self.screen())
        self.press("q")
        self.see("writes what was seen")
        self.press("w")
        self.see("shifts.ptop on your machine")
        self.assert_capture("shifts.ptop")
        self.press("q")
        self.assert_sane(0)
        self.assert_nothing_is_left()

    def test_top_restores_the_terminal_after_a_lost_connection(self):
        self.enter("ptop top --host sh@box")
        self.see("FUNCTION")
        os.kill(self.ssh_pid(), signal.SIGKILL)
        self.see("lost the connection")
        self.assert_sane(2)
        self.assert_nothing_is_left()


if __name__ == "__main__":
    if not IS_APART and subprocess.run([*APART, "true"], capture_output=True).returncode == 0:
        # The shell is the first process of the namespace, and waits for orphans.
        command = [*APART, "sh", "-c", '"$@"; exit', "sh", sys.executable, "-B", *sys.argv]
        os.execvpe(command[0], command, {**os.environ, "PTOP_TEST_IS_APART": "1"})
    unittest.main()
