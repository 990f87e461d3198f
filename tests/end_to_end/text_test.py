"""Text in any script, and bytes that are not UTF-8."""

import json
import os
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "importers" / "formats"))
from converting import Converting  # noqa: E402


class Text(Converting):
    def test_search_ignores_case_in_any_script_and_locale(self):
        pairs = {"Άλφα": "άλφα", "ΟΔΟΣ": "οδος", "Ґанок": "ґанок", "Ծառ": "ծառ", "VIỆT": "việt"}
        lines = "".join(f"{name} 1\n" for name in pairs)
        source = self.file("a.folded", b"# folded stacks\n" + lines.encode())
        for name, term in pairs.items():
            run = self.ptop("stacks", source, "--json", "--search", term, env={"LC_ALL": "C"})
            self.assertEqual([row["stack"] for row in json.loads(run.stdout)], [[name]])

    def test_a_byte_is_not_taken_for_a_letter(self):
        source = self.file("a.folded", b"# folded stacks\ncaf\xe9 1\ncaf\xc3\xa9 2\n")
        expected = {("caf\\xe9",): 1, ("café",): 2}
        self.assertEqual(self.stacks(source), expected)
        self.assertEqual(self.stacks(source, "--search", b"\xe9"), {("caf\\xe9",): 1})
        self.assertIn(b"caf\\xe9", self.ptop("functions", source).stdout)
        for name in ["b.ptop", "b.json", "b.pb", "b.folded"]:
            self.assertEqual(self.stacks(self.convert(source, name)), expected, name)
        for name in ["c.json", "c.pb", "c.folded", "c.svg"]:
            written = self.convert(source, name).read_bytes()
            self.assertIn(b"\\xe9", written, name)
            self.assertNotIn(b"caf\xe9", written, name)

    def test_a_source_file_is_found_by_its_bytes(self):
        code = self.file(os.fsdecode(b"caf\xe9.c"), b"int work(void) { return 42; }\n")
        profile = {
            "shared": {"frames": [{"name": "work", "file": f"{code.parent}/caf%.c", "line": 1}]},
            "profiles": [{"type": "sampled", "unit": "none", "samples": [[0]], "weights": [1]}],
        }
        source = self.file("a.json", json.dumps(profile).encode().replace(b"%", b"\xe9"))
        for each in [source, self.convert(source, "a.ptop")]:
            self.assertIn(b"return 42", self.ptop("source", each, "--function", "work").stdout)


if __name__ == "__main__":
    unittest.main()
