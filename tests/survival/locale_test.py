"""A locale with a decimal comma changes nothing that ptop reads or writes."""

import os
import shutil
import subprocess
import unittest

from confined import Case, ptop
from samples import write_samples

CHARACTERS = "CHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n"
NUMBERS = (
    'LC_NUMERIC\ndecimal_point "<U002C>"\nthousands_sep "<U002E>"\ngrouping 3\nEND LC_NUMERIC\n'
)


@unittest.skipUnless(shutil.which("localedef"), "there is no localedef to make a locale with")
class DecimalComma(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "characters").write_text(CHARACTERS)
        (self.folder / "numbers").write_text(NUMBERS)
        command = "localedef -c -f ./characters -i ./numbers ./comma".split()
        subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
        self.plain = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self.comma = {**self.plain, "LOCPATH": self.folder, "LC_NUMERIC": "comma"}
        # With LOCPATH, newlocale in glibc leaks a few bytes, and a library under libcurl calls it.
        self.comma["ASAN_OPTIONS"] = "detect_leaks=0"
        half = subprocess.check_output(["printf", "%.1f", "1"], env=self.comma)
        self.assertEqual(half, b"1,0")
        (self.folder / "samples").mkdir()
        self.samples = write_samples(self.folder / "samples")

    def assert_same(self, *arguments):
        plain, comma = (ptop(*arguments, env=env) for env in (self.plain, self.comma))
        self.assertEqual(plain.returncode, 0, (arguments, plain.stderr))
        self.assertEqual((plain.stdout, plain.stderr), (comma.stdout, comma.stderr), arguments)

    def test_every_importer(self):
        for path in self.samples:
            self.assert_same("stacks", path, "--json")
            self.assert_same("summary", path)

    def test_every_command(self):
        capture, firefox = (self.folder / "samples" / name for name in ("capture-0", "firefox-2"))
        for form in ([], ["--json"]):
            for command in "threads tree functions stacks timeline markers counters".split():
                self.assert_same(command, firefox, "--range", "0.5,2.5", *form)
            self.assert_same("frames", capture, "--budget", "8.33", *form)
            self.assert_same("frame", capture, "--frame-id", "1", *form)
            self.assert_same("compare", capture, capture, "--fail-if-slower", "2.5", *form)

    def test_every_writer(self):
        for name in "ptop firefox profile-capture trace-event pprof folded svg".split():
            for source in ["capture-0"] + ["firefox-2"] * (name != "profile-capture"):
                self.assert_same("convert", self.folder / "samples" / source, "-o-", "--to", name)


if __name__ == "__main__":
    unittest.main()
