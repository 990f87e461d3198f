"""Input beyond the limits of ptop-formats(5) is refused soon, and in little memory."""

import json
import struct
import subprocess
import unittest
import zlib

from confined import IS_SANITIZED, Case, ptop
from samples import other_seeds
from shapes import firefox, table

LIMIT, INVALID = "profile-limit-exceeded", "profile-artifact-invalid"
ZSTD, BLOCK = b"\x28\xb5\x2f\xfd", 128 << 10


def zstd_block(kind, size, content, is_last=False):
    return (size << 3 | kind << 1 | is_last).to_bytes(3, "little") + content


def zstd_run(start, byte, blocks):
    """A frame that states its size, and holds the start and then a long run of the byte."""
    head = ZSTD + b"\xc0\x50" + struct.pack("<Q", len(start) + blocks * BLOCK)
    run = zstd_block(1, BLOCK, byte) * blocks
    return head + zstd_block(0, len(start), start) + run + zstd_block(0, 0, b"", True)


def gzip_of(data):
    packer = zlib.compressobj(wbits=31)
    return packer.compress(data) + packer.flush()


def native(bodies):
    file, chain = b"", 0
    heads = [(b"\x89PTOP\r\n\x1a" + struct.pack("<HHI", 1, 0, 0), b"")]
    heads += [(b"DATA" + struct.pack("<II", len(body), zlib.crc32(body)), body) for body in bodies]
    for head, body in heads:
        chain = zlib.crc32(head, chain)
        file += head + struct.pack("<I", chain) + body
    return file


class Limits(Case):
    def validate(self, content, **options):
        path = self.folder / "input"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return ptop("validate", path, "--json", **options)

    def validate_endless(self, start, unit, **options):
        script = '{ printf %s "$0"; yes "$1" | tr -d "$2"; } 2>/dev/null'
        command = ["sh", "-c", script, start, unit.rstrip("\n"), "" if "\n" in unit else "\n"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            return ptop("validate", "-", "--json", stdin=writer.stdout, **options)

    def test_decompression_bombs(self):
        spaces = zstd_run(b'{"meta":', b" ", 400_000)
        list_of_zeros = gzip_of(b'{"unread":[') + gzip_of(b"0," * 4_000_000) * 5000
        for bomb in (spaces, gzip_of(gzip_of(spaces)), gzip_of(list_of_zeros)):
            self.assert_refused(self.validate(bomb, megabytes=256), LIMIT, "decompression bomb")

    def test_a_bomb_in_the_chunks_of_a_recording(self):
        blocks_of_an_unknown_table = zstd_run(b"", b"~", 256)
        done = self.validate(native([blocks_of_an_unknown_table] * 1500), megabytes=256)
        self.assert_refused(done, LIMIT, "decompression bomb")

    def test_endless_input(self):
        for start, unit, cause in (
            ("", " " * 99 + "\n", "white space"),
            ('{"meta":', " " * 99, "white space"),
            ('{"meta":{"product":"', "a" * 99, "too long"),
            ("main;", "a" * 99, "line"),
            ("main 1\n", "a;" * 99, "line"),
            ("a 1 1.0: cycles:\n\t1 f (x)\n\t2 ", "a" * 99, "line"),
            ('{"unread":', "1" * 99, "number is too long"),
            ('{"unread":', "[" * 99, "deep"),
            ('{"unread":', '{"a":', "deep"),
        ):
            with self.subTest(start + unit[:5]):
                self.assert_refused(self.validate_endless(start, unit), LIMIT, cause)

    def test_declared_sizes_are_not_believed(self):
        most = 4_000_000_000
        for name in ("samples", "stackTable", "frameTable", "funcTable", "markers"):
            with self.subTest(name):
                file = firefox(markers=table(name=[0], time=[0]))
                file["threads"][0][name]["length"] = most
                self.assert_refused(self.validate(file, megabytes=256), INVALID, "")
        field_of_a_gigabyte = next(other_seeds.pprofs()) + b"\x12\x80\x80\x80\x80\x04"
        self.assert_refused(self.validate(field_of_a_gigabyte, megabytes=256), INVALID, "")
        container = b"\xdc\xdfJSLB\x01\0" + struct.pack("<III", 1, most, 0)
        self.assert_refused(self.validate(container, megabytes=256), INVALID, "list of slabs")

    @unittest.skipIf(IS_SANITIZED, "the sanitizer cannot run with a limit on addresses")
    def test_running_out_of_memory_is_an_error(self):
        for start, unit in (
            ('{"threads":[{"samples":{"time":[', "1," * 99),
            ('{"threads":[', "{}," * 99),
            ("[", '{"ph":"B","ts":1},'),
            ("a 1 1.0: cycles:\n", "\t1 f (x)\n"),
            ('{"meta":{"product":"', "a" * 99),
        ):
            with self.subTest(start):
                done = self.validate_endless(start, unit, megabytes=200)
                self.assert_refused(done, "out-of-memory", "memory")
        window_of_2_gib = ZSTD + b"\0\xa8" + zstd_block(0, 1, b"{")
        self.assert_refused(self.validate(window_of_2_gib), "out-of-memory", "memory")


if __name__ == "__main__":
    unittest.main()
