"""What ptop convert keeps from other people: by the file's mode, and by leaving it out."""

import os
import stat
import unittest

from converting import Converting, event

OTHER_FORMATS = ["o.json", "o.trace.json", "o.pb", "o.folded", "o.svg"]
SECRET = b"hunter2"
PERF = b"""# cmdline : /usr/bin/perf record ./app hunter2
app 7 1.000000: 1000 cpu-clock:
\t1000 main (/app)

"""


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def named(kind, name, pid=1):
    return {"ph": "M", "name": f"{kind}_name", "pid": pid, "tid": 1, "args": {"name": name}}


def marker(name, **fields):
    return {"ph": "i", "name": name, "ts": 1, "pid": 1, "tid": 1, "args": fields}


class Modes(Converting):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))
        self.public = self.file("public.folded", b"a;b 1\n")
        self.private = self.file("private.folded", b"a;c 1\n")
        self.private.chmod(0o640)

    def test_a_capture_is_private_and_other_formats_follow_their_sources(self):
        self.assertEqual(mode_of(self.convert(self.public, "a.ptop")), 0o600)
        self.assertEqual(mode_of(self.convert(self.public, "a.svg")), 0o644)
        self.assertEqual(mode_of(self.convert(self.private, "a.svg")), 0o600)
        self.assertEqual(mode_of(self.convert(self.public, "b.svg", self.private)), 0o600)

    def test_standard_input_and_output(self):
        self.ptop("convert", "-", "-o", "a.svg", input=b"a;b 1\n")
        self.assertEqual(mode_of(self.folder / "a.svg"), 0o600)
        path = self.file("b.svg", b"")
        with path.open("wb") as out:
            redirect = lambda: os.dup2(out.fileno(), 1)  # noqa: E731
            self.ptop("convert", self.private, "-o", "-", "--to", "svg", preexec_fn=redirect)
        self.assertEqual(mode_of(path), 0o600)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_under_sudo_the_caller_owns_it(self):
        sudo = {**os.environ, "SUDO_UID": "1234", "SUDO_GID": "567"}
        self.ptop("convert", self.private, "-o", "a.svg", env=sudo)
        status = (self.folder / "a.svg").stat()
        self.assertEqual((status.st_uid, status.st_gid), (1234, 567))


class Content(Converting):
    def trace(self, *events, **facts):
        return self.file("t.json", {"traceEvents": [event("a", 0, 5), *events], "otherData": facts})

    def assert_only_kept_when_asked(self, source):
        for name in OTHER_FORMATS:
            self.assertNotIn(SECRET, self.convert(source, name).read_bytes(), name)
        for each in [source, self.convert(source, "o.ptop", "--invert")]:
            kept = self.convert(each, "kept.json", "--keep-arguments")
            self.assertIn(SECRET, kept.read_bytes())

    def test_the_command_of_perf_by_way_of_each_format(self):
        source = self.file("perf.txt", PERF)
        self.assert_only_kept_when_asked(source)
        for name in ["a.ptop", "a.pb", "a.trace.json"]:
            kept = self.convert(source, name, "--keep-arguments")
            self.assertIn(SECRET, self.ptop("summary", kept).stdout)
            self.assertNotIn(SECRET, self.convert(kept, "o.json").read_bytes())
        self.convert(source, "a.json")
        self.assertIn("--keep-arguments", self.said)

    def test_arguments_in_facts_names_and_markers(self):
        for each in [
            named("process", "python app.py hunter2"),
            named("thread", "app --password hunter2"),
            marker("./app hunter2"),
            marker("exec", argv=["app", 'x"]', "hunter2"], other=1),
            marker("exec", more={"commandLine": "app hunter2"}),
            marker("exec", command="mysql -phunter2"),
        ]:
            with self.subTest(each):
                self.assert_only_kept_when_asked(self.trace(each))
        self.assert_only_kept_when_asked(self.trace(command_line="app hunter2"))
        self.assert_only_kept_when_asked(self.file("spy", b'process 7:"python a hunter2";f 1\n'))

    def test_other_names_stay_whole(self):
        names = ["Web Content", "worker 1/4", "GC - minor", "select all"]
        source = self.trace(
            named("process", names[0]), named("thread", names[1]), marker(names[2], cmd=names[3])
        )
        written = self.convert(source, "o.json").read_text()
        for name in names:
            self.assertIn(name, written)
        self.assertNotIn("--keep-arguments", self.said)

    def test_a_dropped_name_is_not_in_the_saved_query(self):
        source = self.file("a.folded", b"main;hunter2;leaf 1\nmain;work 2\n")
        earlier = ["-t", "collapse-recursion=hunter2"]
        sources = [source, *(self.convert(source, name, *earlier) for name in ["a.ptop", "a.pb"])]
        for each in sources:
            for query in [
                ["-t", "drop-function=hunter2"],
                ["-t", "merge-call-node=main;hunter2"],
                ["-t", "merge-function=hunter2", "--search", "main,hunter2"],
            ]:
                for name in OTHER_FORMATS:
                    self.assertNotIn(SECRET, self.convert(each, name, *query).read_bytes())
                saved = self.ptop("summary", self.convert(each, "o.ptop", *query)).stdout
                self.assertNotIn(SECRET, saved)
                self.assertIn(b"=...", saved)
        kept = self.convert(source, "o.svg", "-t", "focus-function=work")
        self.assertIn("-t focus-function=work", kept.read_text())


if __name__ == "__main__":
    unittest.main()
