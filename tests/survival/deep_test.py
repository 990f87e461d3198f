"""Stacks 100,000 deep work in every format and every command."""

import json
import unittest

from confined import Case
from shapes import DEEP, MANY, NAMES, write_shapes

EVERY_COMMAND = (
    "summary",
    "threads",
    "frames",
    "tree --limit 0",
    "tree --invert --json --limit 100000",
    "functions",
    "callers --function f0",
    "source --function f0",
    "asm --function f0",
    "processes",
    "stacks",
    "timeline",
    "markers",
    "counters",
    "validate",
)


class Deep(Case):
    def test_deep_stacks_in_every_format(self):
        for path in write_shapes(self.folder, DEEP):
            with self.subTest(path.name):
                (stack,) = json.loads(self.output("stacks", path, "--json"))
                self.assertEqual(len(stack["stack"]), MANY)

    def test_deep_stacks_in_every_command(self):
        shapes = {name: DEEP[name] for name in ("deep-recursion", "deep-phases")}
        recursion, phases = write_shapes(self.folder, shapes)
        for path in (recursion, phases):
            for command in EVERY_COMMAND:
                self.assertTrue(self.output(*command.split(), path), command)
            self.assertIn(b"f0", self.output("compare", path, path))
        self.assertIn(b"f1", self.output("frame", phases, "--frame-id", "1"))
        self.assertIn(b"f1", self.output("phase", phases, "--source", "app", "--phase", "f0"))

    def test_deep_stacks_in_every_writer(self):
        (phases,) = write_shapes(self.folder, {"phases": DEEP["deep-phases"]})
        for name in "ptop firefox profile-capture trace-event pprof folded".split():
            written = self.output("convert", phases, "-o", "-", "--to", name)
            (stack,) = json.loads(self.output("stacks", "-", "--json", input=written))
            self.assertEqual(stack["stack"][-MANY:], NAMES, name)
        self.assertIn(b">f0", self.output("convert", phases, "-o", "-", "--to", "svg"))


if __name__ == "__main__":
    unittest.main()
