"""ptop asm on a real recording, held against what objdump says of the binary itself."""

import json
import os
import re
import shutil
import sys
import time
import unittest
from pathlib import Path

from record_case import CC, PTOP, RecordCase, needs_sampler

sys.path.append(str(Path(__file__).resolve().parent.parent / "end_to_end"))
from schemas import validator

PROGRAM = """#include <time.h>
static inline __attribute__((always_inline)) unsigned long mix(unsigned long x) {
    return x * 2654435761u % (x | 977);
}
__attribute__((noinline)) int secret_callee(int x) { return x + (int)time(0); }
volatile unsigned long sink;
__attribute__((noinline)) void hot(int rounds) {
    for (int i = 0; i < rounds; i++)
        sink = mix(sink + i) + 12345;
    if (rounds < 0)
        sink = secret_callee(rounds);
}
int main(int count, char **words) {
    while (clock() < CLOCKS_PER_SEC / 5)
        hot(count * 1000000);
    return 0;
}
"""


@needs_sampler
class AssemblyTest(RecordCase):
    def record(self, *flags):
        self.source, self.program = self.folder / "app.c", self.folder / "app"
        self.source.write_text(PROGRAM)
        self.expect(*CC, "-O1", "-Wl,--build-id", *flags, self.source, "-o", self.program)
        self.expect(PTOP, "record", "-o", self.capture, "--", self.program)

    def listing(self, name, *options):
        result = self.ask("asm", "--function", name, *options)
        validator("asm", strict=True).validate(result)
        (function,) = result["functions"]
        return function

    def asm_with(self, objdump, status):
        env = {**os.environ, "OBJDUMP": str(objdump)}
        return self.expect(
            PTOP, "asm", self.capture, "--function=hot", "--json", env=env, status=status
        )

    def test_the_capture_holds_the_code_that_ran(self):
        self.record("-g", "-no-pie")
        truth = self.expect("objdump", "--disassemble=hot", "--no-show-raw-insn", self.program)
        wanted = re.findall(r"(?m)^ +([0-9a-f]+):\t(\S+)", truth.stdout)
        self.program.unlink()
        hot = self.listing("hot")
        rows = hot["instructions"]
        self.assertEqual([(row["address"][2:], row["text"].split()[0]) for row in rows], wanted)
        self.assertEqual(sum(row["total"] for row in rows), hot["total"])
        self.assertEqual(sum(row["self"] for row in rows), hot["self"])
        self.assertEqual([row["callee"] for row in rows if "callee" in row], ["secret_callee"])
        self.assertEqual(
            {row["jumpsTo"] for row in rows if "jumpsTo" in row},
            {row["address"] for row in rows if "jumpTarget" in row},
        )
        for line in self.ask("source", "--function", "hot")["functions"][0]["lines"]:
            own = [row for row in rows if row.get("line") == line["line"]]
            self.assertEqual(sum(row["total"] for row in own), line["total"])
            self.assertEqual({row["source"] for row in own}, {line["text"]})

        mix = self.listing("mix")
        self.assertEqual([block["symbol"] for block in mix["blocks"]], ["hot"])
        self.assertEqual(
            [row["address"] for row in mix["instructions"] if "context" not in row],
            [row["address"] for row in rows if "inlined" in row],
        )
        self.assertIn(
            "clock@plt", [row.get("callee") for row in self.listing("main")["instructions"]]
        )
        text = self.expect(PTOP, "asm", self.capture, "--function", "hot").stdout
        self.assertRegex(text, r"\*[ >]" + hot["hottest"][2:])
        self.assertIn("line 9: sink = mix(sink + i) + 12345;", text)

    def test_calls_through_the_offset_table_are_named_without_debug_data(self):
        self.record("-fno-plt")
        self.program.unlink()
        self.assertIn("clock", [row.get("callee") for row in self.listing("main")["instructions"]])

    def test_other_formats_need_the_very_binary(self):
        self.record("-g")
        wanted = self.listing("hot")["instructions"]
        self.expect(PTOP, "convert", self.capture, "-o", "copy.pb.gz")
        self.capture = self.folder / "copy.pb.gz"
        self.assertEqual(self.listing("hot")["instructions"], wanted)
        (self.folder / "old").mkdir()
        self.program.rename(self.folder / "old/app")
        self.expect(*CC, "-O0", "-Wl,--build-id", self.source, "-o", self.program)
        lacking = self.listing("hot")
        self.assertEqual(
            (lacking["instructions"], lacking["unlistedTotal"]), ([], lacking["total"])
        )
        self.assertEqual(self.listing("hot", "--symbol-dir", "old")["instructions"], wanted)

    def test_an_extract_has_only_the_code_and_the_names_that_its_query_keeps(self):
        self.record("-g")
        self.program.unlink()
        wanted = self.listing("hot")["instructions"]
        self.expect(PTOP, "convert", self.capture, self.capture, "-o", "twice.ptop")
        self.expect(PTOP, "convert", self.capture, "-t", "focus-function=hot", "-o", "part.ptop")
        self.expect(PTOP, "convert", self.capture, "--last", "1000", "-o", "last.ptop")
        self.capture = self.folder / "last.ptop"
        self.assertEqual(self.listing("hot")["instructions"], wanted)
        self.capture = self.folder / "twice.ptop"
        doubled = [{**row, "total": 2 * row["total"], "self": 2 * row["self"]} for row in wanted]
        self.assertEqual(self.listing("hot")["instructions"], doubled)
        self.capture = self.folder / "part.ptop"
        part = self.listing("hot")["instructions"]
        self.assertEqual([row["total"] for row in part], [row["total"] for row in wanted])
        self.assertEqual([row for row in part if "callee" in row], [])

    def test_a_newer_source_file_is_pointed_out(self):
        self.record("-g")
        self.assertNotIn("fileIsNewer", self.listing("hot"))
        os.utime(self.source, (time.time() + 60,) * 2)
        self.assertTrue(self.listing("hot")["fileIsNewer"])
        text = self.expect(PTOP, "source", self.capture, "--function", "hot").stdout
        self.assertIn("newer than the capture", text)

    def test_a_broken_objdump_gives_an_error(self):
        self.record()
        fake = self.folder / "fake"
        for script, message in [
            (None, "is not installed"),
            ("echo 'unknown architecture' >&2; exit 1", "unknown architecture"),
            ("echo nonsense", "could not disassemble"),
            ("exec yes", "printed too much"),
        ]:
            if script:
                fake.write_text(f"#!/bin/sh\n{script}\n")
                fake.chmod(0o755)
            done = self.asm_with(fake, status=2)
            self.assertIn(message, done.stdout + done.stderr)
            self.assertNotIn("instructions", done.stdout)
        self.asm_with("touch made; objdump", status=2)
        self.assertFalse((self.folder / "made").exists())

    @unittest.skipUnless(shutil.which("llvm-objdump"), "there is no llvm-objdump")
    def test_llvm_objdump_gives_the_same(self):
        self.record("-g")
        (other,) = json.loads(self.asm_with("llvm-objdump", status=0).stdout)["functions"]
        self.assertEqual(
            [{**row, "text": ""} for row in other["instructions"]],
            [{**row, "text": ""} for row in self.listing("hot")["instructions"]],
        )


if __name__ == "__main__":
    unittest.main()
