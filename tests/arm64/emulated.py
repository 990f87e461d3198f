"""Boots the ARM64 guest once. It runs in_guest.py, and makes perf.data files that are read here."""

import base64
import io
import json
import os
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "record"))
import guest
from frame_checks import check_frames, under
from record_case import PTOP, run
from recording import weight_under

PERF = "perf --buildid-dir /tmp/out/cache record -q --buildid-all -e cpu-clock:u -F 997"
SCRIPT = f"""
PTOP_KILLS=2 python3 -B tests/arm64/in_guest.py; echo "tests $?"
mkdir /tmp/out && cd /tmp/out
{PERF} -o split --call-graph dwarf,2048 $PTOP_BUILD/tests/record/workloads/split 4
{PERF} -o frames --call-graph dwarf,8192 $PTOP_BUILD/prebuilt/frames run
{PERF} -o pointers -g $PTOP_BUILD/prebuilt/frames run
find cache -type f ! -name vdso -exec rm {{}} +
tar -cz * | base64 | sed 's/^/file /'
"""


class Emulated(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        lines = list(guest.boot(SCRIPT))
        cls.console = [line for line in lines if not line.startswith("file ")]
        # A test that passed at its second try is no failure of this suite.
        print(*(line if line.endswith(" ok") else f"| {line}" for line in cls.console), sep="\n")
        packed = base64.b64decode("".join(line[5:] for line in lines if line.startswith("file ")))
        tarfile.open(fileobj=io.BytesIO(packed)).extractall(cls.folder)

    def stacks(self, name, cache="cache"):
        libraries = guest.ROOT / "lib/aarch64-linux-gnu"
        words = [PTOP, "stacks", self.folder / name, "--json", "--symbol-dir", libraries]
        done = run(*words, env={**os.environ, "PERF_BUILDID_DIR": str(self.folder / cache)})
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def test_the_recorder_passes_its_tests(self):
        self.assertTrue("tests 0" in self.console, "the guest's own output says which failed")

    def test_a_file_with_stack_copies_has_the_known_shares(self):
        stacks = self.stacks("split")
        total = sum(entry["weight"] for entry in stacks)
        for path, share in {"heavy": 0.6, "sorter;compare;medium": 0.3, "light": 0.1}.items():
            found = weight_under(stacks, f"_start;main;run;{path}") / total
            self.assertAlmostEqual(found, share, delta=0.07, msg=path)

    def test_each_kind_of_frame_is_unwound(self):
        check_frames(self, self.stacks("frames"))

    def test_the_vdso_of_this_processor_is_not_used(self):
        stacks = self.stacks("frames", cache="none")
        self.assertFalse([name for e in stacks for name in e["stack"] if "__vdso_" in name])
        self.assertGreater(weight_under(stacks, "main;asks_time;clock_gettime"), 0)

    def test_the_link_register_gives_the_caller_that_frame_pointers_skip(self):
        in_leaf = under(self.stacks("pointers"), "leaf")
        self.assertEqual({";".join(e["stack"][-3:]) for e in in_leaf}, {"main;calls_leaf;leaf"})

    def test_every_segment_suits_pages_of_64_kib(self):
        for path in (guest.BUILD / "ptop", *guest.BUILD.glob("*.so")):
            rows = [line.split() for line in run("readelf", "-lW", path).stdout.splitlines()]
            self.assertEqual({row[-1] for row in rows if row[:1] == ["LOAD"]}, {"0x10000"}, path)


if __name__ == "__main__":
    unittest.main()
