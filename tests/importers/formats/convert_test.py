"""ptop convert: its arguments, its files, and what it says."""

import fcntl
import gzip
import json
import os
import pty
import resource
import stat
import subprocess
import unittest

from converting import BROWSER, BUILD, GAME, Converting, validator

ZSTD, GZIP = b"\x28\xb5\x2f\xfd", b"\x1f\x8b"


class Convert(Converting):
    def refusal(self, *arguments, status=2, **options):
        run = self.ptop("convert", "--json", *arguments, status=status, **options)
        return json.loads(run.stderr)["error"]["detail"]

    def test_the_extension_names_the_format_and_the_compression(self):
        for name, format_name, start in (
            ("a.ptop", "ptop", b"\x89PTOP"),
            ("a.ptop.gz", "ptop", GZIP),
            ("a.json.gz", "firefox", GZIP),
            ("A.JSON.ZST", "firefox", ZSTD),
            ("a.capture.json.zst", "profile-capture", ZSTD),
            ("a.trace.json", "trace-event", b"{"),
            ("a.pprof", "pprof", GZIP),
            ("a.pb.gz", "pprof", GZIP),
            ("a.pb", "pprof", b"\x0a"),
            ("a.txt", "folded", b"loop"),
        ):
            report = self.result("convert", GAME, "-o", name)
            validator("convert", strict=True).validate(report)
            content = (self.folder / name).read_bytes()
            self.assertEqual((report["format"], report["bytes"]), (format_name, len(content)))
            self.assertTrue(content.startswith(start), name)
            self.assertEqual(self.stacks(name), self.stacks(GAME))

    def test_compression_of_more_than_a_buffer(self):
        lines = b"".join(b"main;%s 1\n" % os.urandom(20).hex().encode() for _ in range(10_000))
        source = self.file("source.txt", lines)
        self.assertEqual(gzip.decompress(self.convert(source, "a.txt.gz").read_bytes()), lines)
        self.assertEqual(
            self.convert(self.convert(source, "a.txt.zst"), "b.txt").read_bytes(), lines
        )

    def test_to_wins_over_the_extension(self):
        path = self.convert(GAME, "a.json", "--to", "ProfileCapture")
        self.assertEqual(json.loads(path.read_text())["schemaVersion"], "1.0")

    def test_from_standard_input_to_standard_output(self):
        run = self.ptop("convert", "--to=folded", "-o", "-", "--json", input=b"a;b 1\na;b 2\n")
        self.assertEqual((run.stdout, run.stderr), (b"a;b 3\n", b""))

    def test_a_terminal_gets_no_binary(self):
        near, far = pty.openpty()
        self.addCleanup(os.close, near)
        self.addCleanup(os.close, far)
        command = [BUILD / "ptop", "convert", GAME, "--to=pprof", "-o", "-"]
        run = subprocess.run(command, stdout=far, stderr=subprocess.PIPE, check=False)
        self.assertEqual(run.returncode, 2)
        self.assertIn(b"is a terminal", run.stderr)

    def test_wrong_arguments_are_found_before_the_source_is_read(self):
        (self.folder / "folder.svg").mkdir()
        for arguments, words in (
            ([], "convert needs -o"),
            (["-o", "a.png"], "does not say which format"),
            (["-o", "-"], "does not say which format"),
            (["-o", "a", "--to=png"], "--to cannot be 'png'"),
            (["-o", "absent/a.svg"], "No such file"),
            (["-o", "folder.svg"], "Is a directory"),
            (["-o", "a.svg", "-", "-"], "cannot be read twice"),
        ):
            self.assertIn(words, self.refusal("absent.json", *arguments)["message"])

    def test_it_says_what_the_format_cannot_hold(self):
        self.convert(self.convert(BROWSER, "both.ptop", GAME), "a.folded")
        self.assertIn(
            "ptop: folded stacks cannot hold: the measure zones, 3 frames, 4 markers, times, "
            "threads, CPU use, files and lines, libraries, categories\n",
            self.said,
        )
        self.convert(GAME, "a.svg", "--search=nothing")
        self.assertIn("no samples or spans are left", self.said)

    def test_a_file_is_replaced_only_by_force_or_when_empty(self):
        path = self.file("a.folded", b"precious")
        self.assertIn("already exists", self.refusal(GAME, "-o", path)["message"])
        self.assertEqual(path.read_bytes(), b"precious")
        self.ptop("convert", GAME, "-o", self.file("a.folded", b""))
        self.assertEqual(self.stacks(path), self.stacks(GAME))

    def test_a_replaced_file_keeps_its_mode_and_its_links(self):
        path = self.file("a.folded", b"old")
        path.chmod(0o640)
        (self.folder / "link.folded").symlink_to("a.folded")
        source = self.file("public", GAME.read_bytes())
        source.chmod(0o644)
        self.assertTrue(self.convert(source, "link.folded").is_symlink())
        self.assertEqual(self.stacks(path), self.stacks(GAME))
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o640)

    def test_a_source_may_be_replaced_by_what_is_kept_of_it(self):
        path = self.convert(GAME, "a.ptop")
        self.convert(path, "a.ptop", "--frame-id=1")
        self.assertEqual(self.stacks(path), self.stacks(GAME, "--frame-id=1"))

    def test_a_failed_write_loses_nothing_and_leaves_nothing(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

        for format_name in ("ptop", "firefox", "profile-capture", "trace", "pprof", "svg"):
            path = self.file("game.json", GAME.read_bytes())
            arguments = (path, "-o", path, "--force", "--to", format_name)
            self.assertIn("too large", self.refusal(*arguments, preexec_fn=limit_files)["message"])
            self.assertEqual(path.read_bytes(), GAME.read_bytes())
            self.assertEqual(list(self.folder.iterdir()), [path])

    def test_a_recording_is_not_replaced(self):
        with self.file("a.ptop", b"growing").open() as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.assertIn("being written", self.refusal(GAME, "-o", "a.ptop", "--force")["message"])

    def test_a_pipe_stays_a_pipe(self):
        os.mkfifo(self.folder / "pipe")
        reader = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.ptop("convert", GAME, "--to=folded", "-o", "pipe")
        self.assertIn(b"loop;update 32000000\n", os.read(reader, 1000))

    def test_sources_of_different_formats_add_up(self):
        folded = self.file("a.txt", b"main;layout 10\nother 1\n")
        pprof = self.convert(BROWSER, "a.pprof")
        expected = {stack: 2 * weight for stack, weight in self.stacks(BROWSER).items()}
        expected["main", "layout"] += 10
        for name in ("all.ptop", "all.json", "all.pprof"):
            merged = self.convert(BROWSER, name, folded, pprof, "-t", "drop-function=other")
            self.assertIn("the measure samples of a.txt is added to cpu", self.said)
            self.assertEqual(self.stacks(merged), expected)

    def test_sources_that_cannot_add_up_are_told(self):
        self.convert(BROWSER, "a.svg", GAME)
        self.assertIn("only 1 of the 2 sources can add to the measure cpu", self.said)

    def test_a_fault_names_its_source(self):
        broken = self.file("broken.json", b'{"meta":')
        self.assertEqual(self.refusal(GAME, broken, GAME, "-o", "a.svg")["source"], str(broken))
        detail = self.refusal(GAME, BROWSER, "-o", "a.svg", "-t", "drop-function=layuot")
        self.assertIn("layout", detail["message"])
        self.assertFalse((self.folder / "a.svg").exists())


if __name__ == "__main__":
    unittest.main()
