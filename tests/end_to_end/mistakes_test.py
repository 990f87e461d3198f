"""The mistakes of a new user, and the command that ptop suggests for each."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("PTOP_BUILD", "build")).resolve()
DATA = Path(__file__).resolve().parent / "data"
needs_sampler = unittest.skipUnless((BUILD / "libptop-preload.so").exists(), "there is no sampler")


class Mistakes(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name in ("app", "my app"):
            (self.folder / name).write_text('#!/bin/sh\nprintf "[%s]" "$@" >ran\n')
            (self.folder / name).chmod(0o755)
        (self.folder / "job.py").write_text("print('job')\n")

    def shell(self, line):
        path = f"{BUILD}:/usr/bin:/bin"
        return subprocess.run(
            ["bash", "-c", line],
            cwd=self.folder,
            env={**os.environ, "PATH": path, "COLUMNS": "40"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def suggestion(self, line):
        run = self.shell(line)
        self.assertNotEqual(run.returncode, 0, line)
        self.assertFalse((self.folder / "ran").exists(), "nothing is run")
        lines = [text.split(None, 1) for text in run.stderr.splitlines()]
        return lines[-1][1] if lines[-1][0] == "try" else None

    def check(self, cases):
        for typed, suggested in cases.items():
            with self.subTest(typed):
                self.assertEqual(
                    self.suggestion(f"ptop {typed}"), suggested and f"ptop {suggested}"
                )

    def add_capture(self, name, age=0):
        shutil.copy(DATA / "heap-early.ptop", self.folder / name)
        os.utime(self.folder / name, (1e9 - age, 1e9 - age))

    def test_a_program_is_to_be_recorded(self):
        self.check(
            {
                "./app": "record -- ./app",
                "app": "record -- ./app",
                "./app input.txt": "record -- ./app input.txt",
                "./app --fast -n 3 a b": "record -- ./app --fast -n 3 a b",
                "-- ./app": "record -- ./app",
                "-o x.ptop ./app": "record -o x.ptop -- ./app",
                "tree --invert ./app": "record -- ./app",
                "top -- ./app": "record -- ./app",
                "job.py 5": "record -- python3 job.py 5",
                "ls -l": "record -- ls -l",
                "/bin/ls": "record -- /bin/ls",
                "./app cpu.pprof": "cpu.pprof --symbol-dir ./",
            }
        )

    def test_a_number_is_a_process(self):
        self.check(
            {
                "1234": "record -p 1234",
                "-p 1234": "record -p 1234",
                "top --pid 1234": "record -p 1234",
                "top 1234": "record -p 1234",
                "attach 1234": "record -p 1234",
                "dump --pid 1234": "dump 1234",
                "pstack 1234": "dump 1234",
            }
        )

    def test_the_words_of_other_tools(self):
        self.check({"report": "app.ptop", "run": "record -- ./app"})
        self.add_capture("old.ptop", age=5)
        self.add_capture("new.ptop")
        self.check(
            {
                "report": "new.ptop",
                "report -i old.ptop --stdio": "old.ptop",
                "diff old.ptop new.ptop": "compare old.ptop new.ptop",
                "flamegraph old.ptop": "convert old.ptop -o profile.svg",
                "export old.ptop -o a.json": "convert old.ptop -o a.json",
                "old.ptop -o a.svg": "convert old.ptop -o a.svg",
                "script": "stacks new.ptop",
                "stat ./app -x": "record -- ./app -x",
                "heap ./app": "record --allocations -- ./app",
                "version": "--version",
                "-v": "--version",
                "record -g -F99 --call-graph dwarf ./app": "record -F 99 -- ./app",
                "record -p 1234 -- sleep 10": "record --duration 10 -p 1234",
                "record -r 50 -d 3 -i --pid=7": "record --frequency 50 --duration 3 --wall -p 7",
                "record -a sleep 5": "top",
            }
        )

    def test_misspellings_give_the_whole_line(self):
        self.add_capture("a.ptop")
        self.check(
            {
                "sumary a.ptop --limit=3": "summary a.ptop --limit 3",
                "recrod -o x ./app -v": "record -o x -- ./app -v",
                "tree a.ptop --invrt -limit 3": "tree a.ptop --invert --limit 3",
                "-help": "--help",
                "tree a": "tree a.ptop",
                ".": "a.ptop",
            }
        )

    def test_an_address_needs_its_scheme(self):
        go = "localhost:6060/debug/pprof/profile"
        self.check(
            {
                go: f"http://{go}",
                f"functions '{go}?seconds=5' --invert": f"functions 'http://{go}?seconds=5' --invert",
                ":6060/debug/pprof/heap": "http://localhost:6060/debug/pprof/heap",
                "share.firefox.dev/abc": "https://share.firefox.dev/abc",
                "me@box:/tmp/a.ptop": "ssh://me@box/tmp/a.ptop",
                "tree --host box /tmp/a.ptop": "tree ssh://box/tmp/a.ptop",
                "--host box -p 12": "record --host box -p 12",
                "top me@box": "top --host me@box",
                "box:a.ptop": "'ssh://box/~/a.ptop'",
            }
        )

    def test_there_is_no_suggestion_without_a_reason(self):
        self.add_capture("a.ptop")
        (self.folder / "v1.2").mkdir()
        plain = ["absent.json", "/absent/a", "v1.2/absent", "juggle", "top ls", "tree a.ptop -z"]
        self.check(dict.fromkeys([*plain, "tree a.ptop --limit x", "record --wall=1 ./app"]))

    def test_a_secret_is_not_repeated(self):
        for words in ("a.ptop --header 'A: secret'", "http://me:secret@localhost/a", "-H secret"):
            self.assertNotIn("secret", self.shell(f"ptop sumary {words}").stderr)

    def test_json_has_the_command(self):
        error = json.loads(self.shell("ptop --json summary ./app").stderr)["error"]
        self.assertEqual(error["detail"]["command"], "ptop record -- ./app")

    @needs_sampler
    def test_a_program_that_cannot_be_run(self):
        self.assertEqual(self.shell("ptop record app").returncode, 127)
        self.check(
            {
                "record --wall app -x": "record --wall -- ./app -x",
                "record job.py": "record -- python3 job.py",
                "record ./job.py": "record -- python3 ./job.py",
                "record 1234": "record -p 1234",
                "record 'ls | wc'": "record -- sh -c 'ls | wc'",
                "record A=1 ./app": "record -- env A=1 ./app",
                "record absent": None,
            }
        )

    @needs_sampler
    def test_the_suggestion_can_be_pasted(self):
        suggested = self.suggestion("""ptop 'my app' "it's" '$(id)' $'a\\nb' '' '*'""")
        self.assertEqual(self.shell(suggested).returncode, 0)
        self.assertEqual((self.folder / "ran").read_text(), "[it's][$(id)][a\nb][][*]")


if __name__ == "__main__":
    unittest.main()
