"""A frame loop with five planted stutters, and what ptop says of each."""

import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parents[1] / "end_to_end")]
from record_case import BUILD, PTOP, WORKLOADS, RecordCase, needs_sampler
from schemas import validator

PROGRAM = BUILD / "tests/record/instrumented/stutters"
TIME = r"[\d.]+ m?s"
FIRST_LINES = {
    "computation": rf"{TIME} running in .*find_paths",
    "lock": rf"{TIME} waiting for asset_mutex, held by loader in decode_texture",
    "faults": r"(4[89]|50),\d{3} page faults in touch_particles",
    "disk": rf"{TIME} waiting for the disk in save_game",
    "rival": rf"^Why +{TIME} waiting for a CPU",
}
KINDS = dict(zip(FIRST_LINES, ("running", "lock", "minor-faults", "disk", "runnable")))


@needs_sampler
class Stutters(RecordCase):
    def record(self, *options, launcher=()):
        """Returns the frame of each stutter. The build folder is likelier than /tmp to be a disk."""
        with tempfile.NamedTemporaryFile(dir=BUILD) as saved:
            words = (*launcher, PTOP, "record", *options, "-o", self.capture, PROGRAM, saved.name)
            return dict(line.split() for line in self.expect(*words).stdout.splitlines())

    def explain(self, *options):
        answer = self.ask("frame", *options)
        validator("frame", strict=True).validate(answer)
        return answer["ptop"]["explanation"]

    def check_first_lines(self, frames):
        listed = {str(row["frameId"]): row for row in self.ask("frames")["frames"]}
        system = self.expect("stat", "-f", "-c", "%T", BUILD).stdout.strip()
        lines = set()
        for name, frame in frames.items():
            words = (PTOP, "frame", self.capture, "--frame-id", frame)
            line = self.expect(*words, env={"COLUMNS": "300"}).stdout.splitlines()[0]
            lines.add(line)
            if name == "disk" and system in ("tmpfs", "ramfs"):
                continue
            with self.subTest(name, line=line):
                self.assertRegex(line, FIRST_LINES[name])
                kinds = [reason["kind"] for reason in self.explain("--frame-id", frame)["reasons"]]
                self.assertEqual(listed[frame]["reason"]["kind"], kinds[0])
                # On a busy machine any frame may truly wait longest for a CPU.
                self.assertIn(KINDS[name], kinds[: 2 if kinds[0] == "runnable" else 1])
        self.assertEqual(len(lines), len(FIRST_LINES))

    def test_each_gets_its_own_first_line(self):
        frames = self.record("--wall", "--locks")
        self.check_first_lines(frames)
        frame = self.ask("frame", "--frame-id", frames["lock"])["ptop"]["frame"]
        start, end = frame["startNanos"], frame["startNanos"] + frame["durationNanos"]
        explanation = self.explain("--range", f"{start / 1e6:.3f},{end / 1e6:.3f}")
        self.assertRegex(explanation["headline"], FIRST_LINES["lock"])

    def test_also_without_perf(self):
        frames = self.record("--wall", "--locks", launcher=[WORKLOADS / "without_perf"])
        self.check_first_lines(frames)

    def test_time_off_the_cpu_is_not_blamed_on_a_function(self):
        explanation = self.explain("--frame-id", self.record()["rival"])
        self.assertRegex(explanation["headline"], rf"^{TIME} off the CPU")
        self.assertIn("--wall --locks", explanation["advice"])


if __name__ == "__main__":
    unittest.main()
