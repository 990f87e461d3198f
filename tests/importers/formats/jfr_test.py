"""JFR files: made-up ones with odd layouts and faults, and a real one beside `jfr print`."""

import json
import re
import shutil
import subprocess
import sys
import unittest
from collections import Counter
from pathlib import Path

from converting import Converting

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "fuzz"))
from dump_seeds import jfr_chunk  # noqa: E402

CPU = {("a.B.run",): 1, ("[truncated]", "a.B.run", "n::read()"): 1}


def leaf_of(event):
    method = event["stackTrace"]["frames"][0]["method"]
    owner = re.sub(r"[+/]0x.*", "", method["type"]["name"]).replace("/", ".")
    return f"{owner}.{method['name']}"


class Jfr(Converting):
    def test_each_kind_of_event_has_its_measure(self):
        path = self.file("a", jfr_chunk())
        for options, answer in (
            (["--format=jfr", "--thread=m\U0001f422"], CPU),
            (["--measure=wall", "--label=state=sleeping"], {("a.B.run",): 5}),
            (["--measure=alloc-bytes", "--label=class=byte[][]"], {("a.B.run",): 4096}),
            (["--measure=lock-wait"], {("a.B.run", "synchronized", "a.B"): 30000}),
            (["--measure=parked"], {("a.B.run",): 20000}),
            (["--range=0.05,0.15"], {("[truncated]", "a.B.run", "n::read()"): 1}),
        ):
            with self.subTest(options):
                self.assertEqual(self.stacks(path, *options), answer)

    def test_each_chunk_has_its_own_types_and_constants(self):
        stacks = self.stacks(self.file("a", jfr_chunk() + jfr_chunk(200, "\U0001f422")))
        self.assertEqual((stacks[("a.B.run",)], stacks[("a.B.\U0001f422",)]), (1, 1))

    def test_a_cut_file_gives_its_whole_chunks(self):
        path = self.file("a", jfr_chunk() + jfr_chunk()[:-1])
        self.assertEqual(self.stacks(path), CPU)
        self.assertIn(b"cut short", self.ptop("tree", path).stdout)

    def test_faults_are_named(self):
        doubling = {f"T{i}": f"a:T{i + 1} b:T{i + 1}" for i in range(28)}
        for content, cause in (
            (jfr_chunk()[:-1], b"cut short"),
            (jfr_chunk(Class="name:Class"), b"nested"),
            (jfr_chunk(Class="name:T0", T28="", **doubling), b"too many steps"),
            (b"FLR\0\0\0\0\x09" + bytes(60), b"version 0"),
        ):
            with self.subTest(cause):
                self.assertIn(cause, self.ptop("tree", self.file("a", content), status=1).stderr)

    @unittest.skipUnless(shutil.which("javac") and shutil.which("jfr"), "needs a JDK")
    def test_a_real_recording_agrees_with_jfr_print(self):
        path = self.folder / "work.jfr"
        quick = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        subprocess.run(["java", *quick, HERE / "jfr" / "Work.java", path], check=True)
        kinds = "ExecutionSample,ObjectAllocationOutsideTLAB,JavaMonitorEnter,GarbageCollection"
        printed = subprocess.check_output(
            ["jfr", "print", "--json", "--stack-depth", "1", "--events", kinds, path]
        )
        events = json.loads(printed)["recording"]["events"]

        def of(kind):
            found = [it["values"] for it in events if it["type"] == f"jdk.{kind}"]
            self.assertTrue(found, kind)
            return found

        for measure, kind, field in (
            ("cpu", "ExecutionSample", None),
            ("alloc-bytes", "ObjectAllocationOutsideTLAB", "allocationSize"),
        ):
            theirs, ours = Counter(), Counter()
            for event in of(kind):
                theirs[leaf_of(event) if event["stackTrace"] else "[unknown]"] += event.get(
                    field, 1
                )
            for stack, weight in self.stacks(path, "--measure", measure).items():
                ours[stack[-1]] += weight
            self.assertEqual(ours, theirs)
        waits = [float(it["duration"][2:-1]) * 1e9 for it in of("JavaMonitorEnter")]
        waited = sum(self.stacks(path, "--measure=lock-wait").values())
        self.assertAlmostEqual(waited, sum(waits), delta=2 * len(waits))
        markers = self.result("markers", path)["markers"]
        self.assertEqual(len(markers), len(of("GarbageCollection")))
        self.assertGreater(path.read_bytes().count(b"FLR\0"), 1)


if __name__ == "__main__":
    unittest.main()
