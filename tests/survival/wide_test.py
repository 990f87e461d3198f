"""Very many of a thing cost no more than their size: a quadratic step would run out of time."""

import unittest

from confined import Case
from shapes import MANY, WIDE, event, write_shapes


class Wide(Case):
    def test_many_of_a_thing(self):
        for path in write_shapes(self.folder, WIDE):
            with self.subTest(path.name):
                command = ("markers", "--search", "a:1") if "marker" in path.name else ("summary",)
                self.assertTrue(self.output(*command, path))
            path.unlink()

    def test_a_long_count_stays_under_its_title(self):
        spans = [event("X", "f0", 2 * i, dur=1) for i in range(MANY)]
        (path,) = write_shapes(self.folder, {"spans": lambda: spans})
        title, row = self.output("functions", path).decode().splitlines()[-2:]
        self.assertEqual(title.index("Count") + 5, row.index("100,000") + 7)

    def test_many_processes_with_counters(self):
        def processes():
            for pid in range(1, 2 * MANY):
                yield event("X", "f0", 0, dur=1, pid=pid, tid=pid)
                yield event("C", "memory", 0, pid=pid, args={"used": 1})

        (path,) = write_shapes(self.folder, {"processes": lambda: list(processes())})
        for command in ("counters", "timeline"):
            with self.subTest(command):
                self.assertIn(b"memory", self.output(command, path, seconds=6))
        for name in ("out.ptop", "out.trace.json"):
            with self.subTest(name):
                self.output("convert", path, "-o", self.folder / name, seconds=6)


if __name__ == "__main__":
    unittest.main()
