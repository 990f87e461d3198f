"""A program with threads that only wait, recorded with --wall."""

import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parents[1] / "end_to_end")]
from record_case import BUILD, PTOP, RecordCase, needs_sampler
from schemas import validator
from zones_test import ENVIRONMENT

PROGRAM = BUILD / "tests/record/instrumented/waiting_threads"


@needs_sampler
class WaitingThreads(RecordCase):
    def setUp(self):
        super().setUp()
        self.expect(PTOP, "record", "--wall", "-o", self.capture, "--", PROGRAM, env=ENVIRONMENT)

    def explanation(self, *options):
        answer = self.ask("frame", "--frame-id", "7", *options)
        validator("frame", strict=True).validate(answer)
        return answer["ptop"]["explanation"]

    def test_a_thread_that_never_runs_has_its_name_and_no_cpu_time(self):
        timeline = self.ask("timeline", "--measure", "cpu")
        tracks = [track for track in timeline["tracks"] if track.get("threadName") == "sleeper"]
        self.assertTrue(tracks)
        self.assertNotEqual(tracks[0]["name"], "wall")

    def test_a_slow_frame_is_explained_on_the_thread_that_marks_it(self):
        stacks = [cause["stack"] for cause in self.explanation("--measure", "wall")["causes"]]
        self.assertIn("wait_for_loader", stacks[0])
        self.assertEqual([stack for stack in stacks if "sleep_for_ever" in stack], [])

    def test_a_cause_on_another_thread_names_it_after_a_conversion_too(self):
        copy = self.folder / "copy.ptop"
        self.expect(PTOP, "convert", self.capture, "-o", copy)
        for self.capture in self.capture, copy:
            cause = self.explanation("--measure", "cpu")["causes"][0]
            self.assertEqual(cause["threadName"], "loader")
            text = self.expect(PTOP, "frame", "--frame-id", "7", self.capture, "--measure", "cpu")
            self.assertIn("on loader: ", text.stdout)
            # The list gives what the frame's own thread did meanwhile.
            listed = self.expect(PTOP, "frames", self.capture, "--measure", "cpu").stdout
            self.assertRegex(listed, r"\n +7 .* sleeping")


if __name__ == "__main__":
    unittest.main()
