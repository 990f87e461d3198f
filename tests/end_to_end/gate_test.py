"""The gate's noise follows from how a measure was obtained, and damage never passes."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from schemas import BUILD

NATIVE = Path(__file__).resolve().parents[1] / "importers" / "formats" / "ptop"
DATA = Path(__file__).resolve().parent / "data"
HEAP = [("inuse_objects", "count"), ("inuse_space", "bytes")]
WAITS = [("contentions", "count"), ("delay", "nanoseconds")]
PASSES, REFUSES, FAILS = 0, 1, 3


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def pprof(columns, rows, period=("", "", 0), drop="", keep="", duration=0) -> bytes:
    """`rows` maps "root;leaf" to its values. In a stack, "a+b" is b inlined into a."""
    strings, places = {"": 0}, {}

    def text(value):
        return strings.setdefault(value, len(strings))

    out = b"".join(field(1, field(1, text(a)) + field(2, text(b))) for a, b in columns)
    for stack, values in rows.items():
        ids = [places.setdefault(name, len(places) + 1) for name in reversed(stack.split(";"))]
        out += field(2, b"".join([field(1, i) for i in ids] + [field(2, v) for v in values]))
    for place, number in places.items():
        lines = b"".join(field(4, field(1, text(name))) for name in reversed(place.split("+")))
        out += field(4, field(1, number) + lines)
    for name in sorted({name for place in places for name in place.split("+")}):
        out += field(5, field(1, text(name)) + field(2, text(name)) + field(3, text(name)))
    out += field(11, field(1, text(period[0])) + field(2, text(period[1]))) + field(12, period[2])
    out += field(7, text(drop)) + field(8, text(keep)) + field(10, duration)
    return out + b"".join(field(6, value.encode()) for value in strings)


def heap(objects: int, size: int, period: int = 512 << 10) -> bytes:
    return pprof(HEAP, {"main;grow": [objects, objects * size]}, ("space", "bytes", period))


class Files(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder, self.count = Path(scratch.name), 0

    def file(self, content, suffix=""):
        if isinstance(content, Path):
            return content
        self.count += 1
        path = self.folder / f"{self.count}{suffix}"
        path.write_bytes(content)
        return path

    def ptop(self, *arguments):
        return subprocess.run(
            [BUILD / "ptop", *arguments], capture_output=True, text=True, timeout=60, check=False
        )

    def gate(self, left, right, *more):
        sides = self.file(left), self.file(right)
        return self.ptop("compare", *sides, "--fail-if-slower", "10", *more).returncode

    def converted(self, *sources, suffix=".ptop", query=()):
        path = self.file(b"", suffix)
        run = self.ptop("convert", *map(self.file, sources), *query, "--force", "-o", path)
        self.assertEqual(run.returncode, 0, run.stderr)
        return path

    def stacks(self, source):
        lines = self.converted(source, suffix=".folded").read_text().splitlines()
        return sorted(line for line in lines if not line.startswith("#"))


class Noise(Files):
    def check(self, left, right, expected, measure):
        query = "--measure", measure
        self.assertEqual(self.gate(left, right, *query), expected)
        copies = [self.converted(side, query=query) for side in (left, right)]
        self.assertEqual(self.gate(*copies), expected)

    def test_a_heap_has_the_noise_of_the_samples_behind_it(self):
        for measure, _ in HEAP:
            self.check(heap(10_000, 1024), heap(100_000, 1024), FAILS, measure)
            self.check(heap(1024, 1024), heap(2048, 1024), PASSES, measure)

    def test_a_large_object_is_always_sampled(self):
        self.check(heap(1, 100 << 20), heap(1, 200 << 20), FAILS, "inuse_space")

    def test_a_heap_with_every_object_is_exact(self):
        self.check(heap(100, 8, period=1), heap(111, 8, period=1), FAILS, "inuse_space")

    def test_waits_have_the_noise_of_their_count(self):
        def waits(count, each):
            rows = {"main;lock": [count, count * each], "main;join": [1, count * each]}
            return pprof(WAITS, rows, ("contentions", "count", 1))

        self.check(waits(200, 10**6), waits(200, 10**7), FAILS, "delay")
        self.check(waits(2, 10**6), waits(3, 10**6), PASSES, "delay")
        self.check(waits(2, 10**6), waits(3, 10**6), PASSES, "contentions")

    def test_merging_adds_up_the_samples(self):
        few, more = heap(1024, 1024), heap(2048, 1024)
        self.assertEqual(
            self.gate(self.converted(*[few] * 30), self.converted(*[more] * 30)), FAILS
        )
        exact = heap(1, 8, period=1)
        self.assertEqual(self.gate(self.converted(exact, few), self.converted(exact, more)), PASSES)

    def test_a_row_of_speedscope_is_not_one_sample(self):
        def seconds(weight):
            track = {"type": "sampled", "unit": "seconds", "samples": [[0]], "weights": [weight]}
            return json.dumps({"shared": {"frames": [{"name": "f"}]}, "profiles": [track]}).encode()

        self.check(seconds(1), seconds(10), FAILS, "time")

    def test_a_file_of_format_1_1(self):
        """It holds heap(1024, 1024), which is two samples. Later versions must read it so."""
        old = NATIVE / "version-1.1.ptop"
        self.assertIn("(ptop 1.1, complete)", self.ptop("validate", old).stdout)
        self.assertEqual(self.stacks(old), ["main;grow 1048576"])
        self.assertEqual(self.gate(old, heap(1536, 1024, period=1)), PASSES)
        self.assertEqual(self.gate(old, heap(4096, 1024, period=1)), FAILS)

    def test_files_of_format_1_0(self):
        """Version 0.1.0 wrote these. The leak grows by 11%, and the heap tenfold."""
        for name, measure in ("leak", "leaked-bytes"), ("heap", "inuse_space"):
            self.check(DATA / f"{name}-early.ptop", DATA / f"{name}-late.ptop", FAILS, measure)


class Pprof(Files):
    def test_units_become_nanoseconds_and_bytes(self):
        factors = {
            "ms": 10**6,
            "Microseconds": 1000,
            "s": 10**9,
            "kb": 1024,
            "MB": 1 << 20,
            "x": 1,
        }
        for unit, factor in factors.items():
            self.assertEqual(self.stacks(pprof([("t", unit)], {"a;b": [3]})), [f"a;b {3 * factor}"])

    def test_frames_are_dropped_with_all_that_they_call(self):
        rows = {
            "a;new(int);x": [1],
            "new;b;c": [2],
            "d;e+new;x": [4],
            "f;newt": [8],
            "g;renew": [16],
        }
        self.assertEqual(
            self.stacks(pprof([("n", "count")], rows, drop=r"(?:new)\w*", keep="newt")),
            ["a 1", "d;e 4", "f;newt 8", "g;renew 16", "new;b;c 2"],
        )

    def test_a_pattern_that_is_broken_or_too_costly_is_not_applied(self):
        for drop in "(", "(" * 40 + "b" + ")+" * 40, "(b{999}){999}":
            source = self.file(pprof([("n", "count")], {"a;b": [1]}, drop=drop))
            self.assertIn("drop_frames is not applied", self.ptop("stacks", source).stderr)

    def test_mangled_names(self):
        self.assertIn("app::run", self.stacks(pprof([("n", "count")], {"a;_ZN3app3runEv": [1]}))[0])

    def test_a_merge_lasts_as_long_as_its_parts(self):
        part = pprof([("n", "count")], {"a;b": [1]}, duration=1_500_000_000)
        for suffix in ".ptop", ".pprof":
            merge = self.converted(part, part, part, suffix=suffix)
            self.assertIn("4.500 s", self.ptop("summary", merge).stdout)


class Damage(Files):
    def test_what_a_reader_passes_over_fails_validate_and_the_gate(self):
        native = self.converted(b"a;b 100\n").read_bytes()
        span = b'{"ph":"X","name":"a","ts":1,"dur":5}'
        for content, place in (
            (native[:-20] + bytes([native[-20] ^ 1]) + native[-19:], "from byte"),
            (native[:-1], f"byte {len(native) - 1}"),
            (native + native, f"byte {len(native)}"),
            (b"a;b 100\n" * 9 + b"a;c\n", "line 10"),
            (b"[" + span + b',{"ph":"X","name":"b","ts":"?","dur":5}]', "event 2"),
            (b'{"traceEvents":[' + span + b',{"ph', "event 2"),
        ):
            with self.subTest(place):
                path = self.file(content)
                run = self.ptop("validate", path)
                self.assertEqual(run.returncode, 1)
                self.assertIn(place, run.stderr)
                self.assertEqual(self.gate(path, path), REFUSES)
                copy = self.converted(path)
                self.assertEqual(self.ptop("validate", copy).returncode, 0)
                self.assertEqual(self.gate(copy, copy), REFUSES)

    def test_a_capture_that_admits_a_loss_is_valid(self):
        self.assertEqual(self.ptop("validate", NATIVE / "version-1.ptop").returncode, 0)


if __name__ == "__main__":
    unittest.main()
