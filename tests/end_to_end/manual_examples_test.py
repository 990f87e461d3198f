"""Types the examples of the README and the manual into a shell, as a reader would.

Each example has its own folder, terminal, and namespaces for pids and the network, so it sees only
the processes that it started, and reaches no host. The programs that it records are in
tests/demo/programs. The commands in STAND_INS are not the real ones. The log of this suite has all
that the commands printed, for bringing the pages up to date.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests/support"), str(ROOT / "tests/tui/viewer")]
from manual_examples import Command, Example, read_page, read_readme
from tmux_case import BUILD, SessionCase, needs_sampler

PROGRAMS = ROOT / "tests/demo/programs"
APART = ["unshare", "--pid", "--net", "--kill-child", "--mount-proc", *["-r"] * (os.geteuid() != 0)]
# What fits in a manual page of 80 columns.
COLUMNS = 72
EXAMPLES = {"readme": read_readme(ROOT / "README.md")}
for page in sorted(ROOT.glob("man/*.[1-8]")):
    EXAMPLES.update(read_page(page))

TRANSCRIPT: list[str] = []

STAND_INS = {
    "sudo": 'exec "$@"',
    # The service and the container are processes that the test has started.
    "systemctl": '[ "$*" = "show --value -p MainPID server" ] && pidof server',
    "docker": '[ "$*" = "inspect -f {{.State.Pid}} web" ] && pidof server',
    # The host is this machine, and the home directory there is the test's folder.
    "ssh": 'while [ "$1" != web1 ]; do shift; done; shift; HOME=$PWD exec sh -c "$*"',
    # It runs demo, and installs under the test's folder. Of other targets, which would install
    # packages or run this test again, it only checks that they exist.
    "make": """[ "$1" != -j8 ] || exec "$REAL_MAKE" "$@"
        run() { "$REAL_MAKE" -s -C "$CHECKOUT" BUILD="$PTOP_BUILD" --old-file=all "$@"; }
        for target; do
            case $target in
            demo) run demo DEMO="$PWD/demo.ptop" ;;
            install) run install DESTDIR="$PKG_CONFIG_SYSROOT_DIR" PREFIX=/opt/ptop ;;
            *) run help | grep -q "^  $target " ;;
            esac || exit
        done""",
}


def tearDownModule() -> None:
    """Not sooner, or it would break the lines of the log that are counted."""
    print("\n".join(TRANSCRIPT))


def built(*names: str) -> list[str]:
    return [f"cc -O2 -g -pthread {PROGRAMS}/{name}.c -o {name}" for name in names]


def copied(name: str, to: str = ".") -> list[str]:
    return [f"cp {PROGRAMS / name} {to}"]


GAME = [f"cp {BUILD}/tests/demo/word_count game"]
SERVER = [*built("server"), "./server &"]
CAPTURES = [
    *built("app"),
    "ptop record -o before.ptop ./app",
    "ptop record -o after.ptop ./app",
    *GAME,
    "ptop record --frame-limit 120 ./game",
]


class Pages(unittest.TestCase):
    def test_every_example_has_a_test(self) -> None:
        self.assertEqual([name for name in EXAMPLES if not hasattr(Examples, f"test_{name}")], [])

    def test_the_pages_show_what_is_checked(self) -> None:
        for example in EXAMPLES.values():
            for command in example.commands:
                shown = [rest for word, rest in command.steps if word == "SHOWS"]
                self.assertEqual(bool(shown), bool(command.printed), command.line)
                for text in shown:
                    self.assertIn(text, command.printed)


@needs_sampler
@unittest.skipIf(b"__asan_init" in (BUILD / "ptop").read_bytes(), "the examples link without ASan")
class Examples(SessionCase):
    def setUp(self) -> None:
        super().setUp()
        if subprocess.run([*APART, "true"], capture_output=True).returncode != 0:
            self.skipTest("unshare is refused")
        self.work, self.typed = self.folder / "work", 0
        self.work.mkdir()
        (self.folder / "bin").mkdir()
        (self.folder / "bin/ptop").symlink_to(BUILD / "ptop")
        for name, script in STAND_INS.items():
            (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.folder / "bin" / name).chmod(0o755)
        installed = self.folder / "root/opt/ptop/lib"
        variables = {
            "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
            "PS1": r"[\# $?] ready:",
            "HISTFILE": "",
            # The pages show screens in ASCII, which man can draw in every locale.
            "LC_ALL": "C",
            "XDG_CONFIG_HOME": os.devnull,
            "GOCACHE": BUILD / "go-cache",
            "PKG_CONFIG_PATH": installed / "pkgconfig",
            "PKG_CONFIG_SYSROOT_DIR": self.folder / "root",
            "LD_LIBRARY_PATH": installed,
            "PTOP_BUILD": os.environ.get("PTOP_BUILD", "build"),
            "PTOP_PORTABLE": BUILD / "ptop",
            "XDG_CACHE_HOME": self.folder / "cache",
            "CHECKOUT": ROOT,
            "REAL_MAKE": shutil.which("make"),
            "MAKEFLAGS": "",
        }
        settings = [f"{name}={value}" for name, value in variables.items()]
        shell = [*APART, "env", *settings, "bash", "--norc", "--noediting"]
        self.open_session(f"exec {shlex.join(shell)}", folder=self.work)
        self.tmux("resize-window", "-x", str(COLUMNS))

    def hang_up(self) -> None:
        """The namespace ends with its shell, which ends with unshare."""
        os.kill(int(self.tmux("display", "-p", "#{pane_pid}")), 9)
        super().hang_up()

    def need(self, *programs: str) -> None:
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"needs {program}")

    def status(self) -> int | None:
        """Of the last command, once it has ended."""
        prompt = re.search(rf"\[{self.typed + 1} (\d+)\] ready:", self.screen())
        return int(prompt[1]) if prompt else None

    def is_in_viewer(self) -> bool:
        return self.tmux("display", "-p", "#{alternate_on}").strip() == "1"

    def use_viewer(self, command: Command) -> None:
        self.see("q quit")
        for word, rest in command.steps:
            if word == "KEYS":
                self.press(*rest.split())
            else:
                self.see(rest)
                TRANSCRIPT.append(f"--- the viewer\n{self.screen()}")
        # A panel, such as Source, is closed first.
        if "Esc back" in self.screen():
            self.press("Escape")
            self.see("q quit")
        self.press("q")

    def type(self, command: Command) -> None:
        self.tmux("send-keys", "-R", ";", "clear-history")
        self.enter(command.line)
        self.typed += 1
        self.wait_until(lambda: self.status() is not None or self.is_in_viewer())
        is_viewer = self.status() is None
        if is_viewer:
            self.use_viewer(command)
            self.wait_until(lambda: self.status() is not None)
        output = self.tmux("capture-pane", "-p", "-J", "-S", "-")
        TRANSCRIPT.append(f"--- $ {output.strip()}")
        self.assertEqual(self.status(), command.status, output)
        for word, rest in command.steps:
            if word == "SHOWS" and not is_viewer:
                self.assertIn(rest, output)

    def follow(self, *preparations: str) -> None:
        """Runs the example that the test is named after."""
        name = self.id().rpartition(".test_")[2]
        example: Example = EXAMPLES[name]
        self.assertTrue(example.commands)
        for file, text in example.files.items():
            (self.work / file).write_text(text)
        TRANSCRIPT.append(f"\n=== {name}")
        for command in [*map(Command, preparations), *example.commands]:
            self.type(command)

    def test_readme(self) -> None:
        self.follow(*CAPTURES, *SERVER)

    def test_common(self) -> None:
        hosts = [f"ptop convert before.ptop -o hosts/{host}.pb.gz" for host in "ab"]
        self.follow(*CAPTURES, "mkdir hosts", *hosts)

    def test_queries(self) -> None:
        self.follow(*built("app"), "ptop record ./app")

    def test_recording(self) -> None:
        (self.work / "Makefile").write_text("app.o:\n")
        self.follow(*built("app"), *copied("app.c"), *SERVER)

    def test_first_minutes(self) -> None:
        self.follow()

    def test_running(self) -> None:
        self.follow(*SERVER)

    def test_stutter(self) -> None:
        self.follow(*GAME)

    def test_leak(self) -> None:
        self.follow(*built("leaky"))

    def test_hang(self) -> None:
        # A thread that waits for a mutex gives the mutex's state, 2, to the system call.
        waiting = "cat /proc/$!/task/*/syscall | cut -d ' ' -f 4 | grep -cx 0x2"
        self.follow(*built("stuck"), "./stuck &", f"until [ $({waiting}) = 2 ]; do sleep 0.1; done")

    def test_lock(self) -> None:
        self.follow(*built("workers"))

    def test_service(self) -> None:
        self.follow(*SERVER)

    def test_container(self) -> None:
        if "/" not in subprocess.check_output(["cc", "-print-file-name=libc.a"], text=True):
            self.skipTest("needs a static libc")
        self.follow(
            "mkdir image",
            f"cc -O2 -g -static {PROGRAMS}/server.c -o image/server",
            "unshare --pid --fork --root=image /server &",
            "until pidof server; do sleep 0.1; done",
        )

    def test_remote(self) -> None:
        self.follow(*SERVER)

    def test_ci(self) -> None:
        self.follow(
            "mkdir old new",
            f"cc -O2 -g -DLINES=300000 {PROGRAMS}/app.c -o old/app",
            f"cc -O2 -g -DLINES=900000 {PROGRAMS}/app.c -o new/app",
        )

    def test_cpp(self) -> None:
        self.follow(*copied("app.cpp"))

    def test_rust(self) -> None:
        self.need("cargo")
        (self.work / "Cargo.toml").write_text(
            '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'
        )
        self.follow("mkdir src", *copied("app.rs", "src/main.rs"))

    def test_go(self) -> None:
        self.need("go")
        (self.work / "go.mod").write_text("module app\n")
        self.follow(*copied("app.go"))

    def test_python(self) -> None:
        self.follow(*copied("app.py"))

    def test_node(self) -> None:
        self.need("node")
        self.follow(*copied("app.js"))

    def test_java(self) -> None:
        self.need("javac", "java")
        self.follow(*copied("App.java"), "javac App.java")


if __name__ == "__main__":
    unittest.main()
