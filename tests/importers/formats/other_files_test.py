"""xz, and the files that are refused by name."""

import cProfile
import lzma
import struct
import tarfile
import unittest
import zipfile

from converting import Converting


class Xz(Converting):
    def test_streams_follow_each_other_with_padding(self):
        packed = lzma.compress(b"a;b 1\n" * 200000) + bytes(8) + lzma.compress(b"a;c 2\n")
        self.assertEqual(self.stacks(self.file("f", packed)), {("a", "b"): 200000, ("a", "c"): 2})

    def test_damage_is_an_error(self):
        packed = lzma.compress(b"a;b 1\n" * 100)
        flipped = packed[:30] + bytes([packed[30] ^ 1]) + packed[31:]
        for content in (packed[:-5], flipped, packed + b"junk after the stream"):
            run = self.ptop("stacks", self.file("f", content), status=1)
            self.assertIn(b"the xz data is damaged", run.stderr)


class Refusals(Converting):
    def assert_refused(self, path, *words):
        said = " ".join(self.ptop("summary", path, status=1).stderr.decode().split())
        for word in words:
            self.assertIn(word, said)

    def test_pstats(self):
        cProfile.run("sorted(range(9))", str(self.folder / "f"))
        self.assert_refused("f", "a pstats file", "flameprof --format=log")

    def test_other_profilers(self):
        for content, *words in (
            (struct.pack("<5Q", 0, 3, 0, 10000, 0), "gperftools", "pprof -proto"),
            (struct.pack("<5I", 0, 3, 0, 10000, 0), "gperftools", "pprof -proto"),
            (b"desc: (none)\ncmd: ./a\ntime_unit: i\n", "massif", "ms_print"),
            (b"go 1.22 trace\0\0\0\1", "Go execution trace", "go tool trace -pprof=sched"),
            (b"7z\xbc\xaf\x27\x1c\0\4", "7z archive", "7z x"),
        ):
            self.assert_refused(self.file("f", content), *words)

    def test_archives(self):
        inside = self.file("a;b 1", b"a;b 1\n")
        for mode, form in (("w", tarfile.GNU_FORMAT), ("w:xz", tarfile.PAX_FORMAT)):
            with tarfile.open(self.folder / "f", mode, format=form) as archive:
                archive.add(inside, inside.name)
            self.assert_refused("f", "a tar archive", "tar -xf")
        with zipfile.ZipFile(self.folder / "f", "w") as archive:
            archive.write(inside, inside.name)
        self.assert_refused("f", "a zip archive", "unzip FILE")


if __name__ == "__main__":
    unittest.main()
