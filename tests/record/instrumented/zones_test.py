"""Instrumented programs under ptop record."""

import json
import os
import signal
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from record_case import BUILD, LIBRARY, MS, PTOP, TIME_TO_JOIN_S, RecordCase
from record_case import needs_sampler, prompt, suspend

ZONED = BUILD / "tests/record/instrumented/zoned"
# The leak checker cannot work in a program that is stopped or killed.
ENVIRONMENT = {**os.environ, "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0:exitcode=99"}


@needs_sampler
class Zones(RecordCase):
    def recorded(self, scene, *options):
        return [PTOP, "record", "-o", self.capture, *options, "--", ZONED, scene]

    def record(self, *words, status=0):
        return self.expect(*self.recorded(*words), status=status, env=ENVIRONMENT)

    def begin(self, *words):
        return self.start(*self.recorded(*words), env=ENVIRONMENT)

    def await_zone(self, name):
        self.wait_until(lambda: any(name in row["stack"] for row in self.stacks_so_far("zones")))

    def zones(self, *options):
        stacks = {
            ";".join(row["stack"]): row["weight"]
            for row in self.ask("stacks", "--measure", "zones", *options)
        }
        self.assertEqual([path for path, weight in stacks.items() if weight < 0], [])
        return stacks

    def completeness(self):
        return self.ask("summary")["completeness"]

    def frame_ids(self):
        return [frame["frameId"] for frame in self.ask("frames", "--limit", "100000")["frames"]]

    def check_frames(self):
        self.assertEqual(self.completeness()["status"], "complete")
        self.assertEqual(self.frame_ids(), list(range(1, 21)))
        self.assertEqual(
            set(self.zones()), {"before main", "run", "run;update", "run;update;stutter"}
        )
        self.assertGreaterEqual(self.zones("--frame-id", "7")["run;update;stutter"], 199 * MS)
        self.assertNotIn("run;update;stutter", self.zones("--frame-id", "8"))
        sampled = sum(
            row["weight"] for row in self.ask("stacks", "--frame-id", "7") if "spin" in row["stack"]
        )
        self.assertTrue(150 * MS < sampled < 250 * MS, sampled)

    def test_a_slow_frame_has_both_its_zones_and_its_samples(self):
        self.assertIn("recorded 23 zones and 20 frames", self.record("frames").stderr)
        self.check_frames()

    def test_the_same_under_a_bare_preload(self):
        variables = {**ENVIRONMENT, "LD_PRELOAD": str(LIBRARY), "PTOP_OUTPUT": str(self.capture)}
        self.expect(ZONED, "frames", env=variables)
        self.check_frames()

    def test_arguments_texts_messages_and_plots(self):
        self.record("frames")
        markers = json.dumps(self.ask("markers"))
        for part in ("stutter", "42", r"level \"2\"\u001b[31m", "loading"):
            self.assertIn(part, markers)
        self.assertIn("entities", json.dumps(self.ask("counters")))
        self.assertEqual(set(self.zones("-t", "marker-search=argument:42")), {"run;update;stutter"})

    def test_threads_and_a_forked_child(self):
        run = self.record("family")
        self.assertIn("recorded 3,002 zones", run.stderr)
        self.assertNotIn("pair up", run.stderr)
        self.assertEqual(set(self.zones()), {"before main", "parent", "first", "second", "child"})

    def test_zones_that_are_open_at_a_crash_last_until_the_last_sample(self):
        self.record("hang", status=-9)
        self.assertGreater(self.zones()["outer;stuck"], 200 * MS)

    def test_a_full_ring_drops_counts_and_keeps_the_nesting(self):
        recorder = self.begin("flood")
        recorder.stdout.readline()
        suspend(recorder)
        prompt(recorder)
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGCONT)
        self.await_zone("tiny")
        self.finish(recorder)
        told = self.completeness()
        self.assertEqual(
            (told["status"], told["firstAffectedFrameId"], told["lastAffectedFrameId"]),
            ("overflow", 1, 1),
        )
        self.assertTrue(400000 < told["droppedEventCount"] < 600000, told)
        self.assertIn("outer;begins in the gap;after", self.zones())
        self.assertNotIn("pair up", self.said)

    def test_the_frame_limit(self):
        self.record("frames", "--frame-limit", "5")
        self.assertEqual(
            (self.frame_ids(), self.completeness()["status"]), ([1, 2, 3, 4, 5], "complete")
        )
        self.assertNotIn("run;update;stutter", self.zones())
        self.record("frames", "--frame-limit", "21", "--force")
        self.assertEqual(self.completeness()["status"], "partial")

    def test_the_event_limit_names_the_frames_that_it_cost(self):
        self.record("frames", "--frame-limit", "6", "--event-limit", "6", "-F", "1")
        told = self.completeness()
        self.assertEqual(
            [
                told[key]
                for key in (
                    "status",
                    "droppedEventCount",
                    "firstAffectedFrameId",
                    "lastAffectedFrameId",
                )
            ],
            ["overflow", 8, 3, 6],
        )

    def test_a_delay_keeps_the_zones_that_were_open(self):
        recorder = self.begin("endless", "--delay", str(TIME_TO_JOIN_S))
        self.wait_until(lambda: self.stacks_so_far("zones") and self.frame_ids())
        count = int(self.finish(recorder))
        self.assertEqual(self.completeness()["status"], "complete")
        self.assertIn("run;update", self.zones())
        self.assertTrue(0 < len(self.frame_ids()) < count)

    def test_a_file_cut_before_the_outer_zone_ended(self):
        recorder = self.begin("endless")
        self.await_zone("update")
        size = self.capture.stat().st_size
        self.finish(recorder)
        os.truncate(self.capture, size + 1)
        self.assertEqual(self.completeness()["status"], "partial")
        self.assertIn("run;update", self.zones())

    def test_a_report_and_the_recording_get_the_same_zones(self):
        run = self.record("report")
        self.assertEqual(run.stdout, "20000\n")
        self.assertIn("recorded 20,001 zones", run.stderr)

    def test_a_forgotten_end_is_told(self):
        self.assertIn('"forgotten" do not pair up', self.record("unbalanced").stderr)


if __name__ == "__main__":
    unittest.main()
