"""--keep-last and --keep-slow-frames."""

import json
import os
import re
import signal
import unittest

from record_case import BUILD, LIBRARY, MS, PTOP, WORKLOADS, RecordCase, needs_sampler
from recording import weight_under

STUTTER = BUILD / "tests/record/instrumented/rare_stutter"


@needs_sampler
class LastSeconds(RecordCase):
    def assert_window(self, ms, path):
        """A busy machine gives the program only a part of the window."""
        stacks = self.ask("stacks", "--measure", "cpu")
        self.assertGreater(weight_under(stacks, path), 0)
        self.assertLess(weight_under(stacks, path), (ms + 20) * MS)
        self.assertIn("left out on purpose", json.dumps(self.ask("summary")))

    def save_twice(self, collector):
        for path in (self.folder / f"capture.saved-{number}.ptop" for number in (1, 2)):
            os.kill(collector, signal.SIGUSR2)
            self.capture = path
            self.wait_until(
                lambda: self.has_capture()
                and self.ask("summary")["completeness"]["status"] == "complete"
            )
            self.assertEqual(path.stat().st_mode & 0o777, 0o600)

    def test_the_end_is_kept_with_its_frames_and_zones(self):
        self.expect(
            PTOP,
            "record",
            "-o",
            self.capture,
            "--keep-last",
            "0.3",
            STUTTER,
            "1500",
            "9999",
            "1000",
            "0",
        )
        self.assert_window(300, "usual_work")
        frames = self.ask("frames")["frames"]
        self.assertEqual(frames[-1]["frameId"], 1500)
        self.assertLessEqual(len(frames), 301)
        self.assertGreater(weight_under(self.ask("stacks", "--measure", "zones"), "loop;usual"), 0)

    def test_a_crash_loses_nothing_of_the_window(self):
        words = [PTOP, "record", "-o", self.capture, "--keep-last", "0.3", WORKLOADS / "crasher"]
        self.expect(*words, "segv", status=-signal.SIGSEGV)
        self.assert_window(300, "before_the_end")

    def test_a_signal_saves_and_is_not_passed_on(self):
        recorder = self.start(
            PTOP, "record", "-o", self.capture, "--keep-last", "60", WORKLOADS / "steady"
        )
        self.assertEqual(recorder.stdout.readline(), "steady: started\n")
        self.save_twice(recorder.pid)
        self.assertEqual(self.finish(recorder), "steady: ok\n")
        self.assertIn("capture.saved-2.ptop", self.said)

    def test_attached(self):
        program = self.start(STUTTER, "0", "9999", "1000", "0")
        words = [
            "-o",
            self.capture,
            "--keep-last",
            "0.3",
            "--duration",
            "1.5",
            "-p",
            str(program.pid),
        ]
        recorder = self.start(PTOP, "record", *words)
        if recorder.wait() and "cannot sample" in recorder.stderr.read():
            self.skipTest("this system does not allow attaching")
        self.assert_window(300, "usual_work")

    def test_with_ld_preload_alone(self):
        variables = {
            "LD_PRELOAD": str(LIBRARY),
            "PTOP_OUTPUT": str(self.capture),
            "PTOP_KEEP_LAST": "60",
        }
        program = self.start(WORKLOADS / "steady", env=variables)
        self.assertEqual(program.stdout.readline(), "steady: started\n")
        self.save_twice(int(re.search(r"kill -USR2 (\d+)", program.stderr.readline())[1]))
        self.finish(program)
        self.capture = self.folder / "capture.ptop"
        self.assertGreater(weight_under(self.ask("stacks"), "steady_work"), 0)


@needs_sampler
class SlowFrames(RecordCase):
    def test_only_slow_frames_and_a_few_others_have_detail(self):
        words = [
            "-o",
            self.capture,
            "--keep-slow-frames",
            "200",
            STUTTER,
            "1200",
            "500",
            "1000",
            "250000",
        ]
        self.expect(PTOP, "record", *words)
        frames = self.ask("frames")
        self.assertEqual([frame["frameId"] for frame in frames["frames"]], list(range(1, 1201)))
        self.assertEqual(frames["completeness"]["status"], "partial")
        zones = {f["name"]: f for f in self.ask("functions", "--measure", "zones")["functions"]}
        self.assertEqual(zones["rare"]["spans"]["count"], 2)
        self.assertLess(zones["usual"]["spans"]["count"], 200)
        self.assertLess(zones["loop"]["self"], zones["loop"]["total"] / 4)
        for neighbour in (498, 502):
            in_frame = self.ask("stacks", "--measure", "zones", "--frame-id", str(neighbour))
            self.assertGreater(weight_under(in_frame, "usual"), 0.9 * MS)
        explanation = self.ask("frame", "--frame-id", "500", "--measure", "zones")["ptop"][
            "explanation"
        ]
        self.assertEqual(explanation["causes"][0]["name"], "rare")
        self.assertGreater(explanation["typicalWeight"], 0.9 * MS)
        tracks = self.ask("timeline", "--buckets", "400")["tracks"]
        activity = next(track for track in tracks if track["kind"] == "activity")["buckets"]
        self.assertGreater(sum("leftOut" in bucket for bucket in activity), 150)
        cpu = self.ask("stacks", "--measure", "cpu")
        self.assertAlmostEqual(weight_under(cpu, "rare_work") / MS, 500, delta=125)

    def test_a_program_without_frames_is_kept_whole(self):
        self.expect(
            PTOP, "record", "-o", self.capture, "--keep-slow-frames", "20", WORKLOADS / "split"
        )
        self.assertEqual(self.ask("summary")["completeness"]["status"], "complete")
        self.assertGreater(weight_under(self.ask("stacks"), "heavy"), 100 * MS)

    def test_what_does_not_go_together_is_refused(self):
        for options in (["-p", "1"], ["--keep-last", "1", "true"]):
            self.expect(PTOP, "record", "--keep-slow-frames", "20", *options, status=2)


if __name__ == "__main__":
    unittest.main()
