"""Very many of a thing cost no more than their size: a quadratic step would run out of time."""

import unittest

from confined import Case
from shapes import WIDE, write_shapes


class Wide(Case):
    def test_many_of_a_thing(self):
        for path in write_shapes(self.folder, WIDE):
            with self.subTest(path.name):
                command = ("markers", "--search", "a:1") if "marker" in path.name else ("summary",)
                self.assertTrue(self.output(*command, path))
            path.unlink()


if __name__ == "__main__":
    unittest.main()
