"""ptop timeline, as text and as JSON."""

import json
import subprocess
import unittest

from schemas import BROWSER, BUILD, GAME, OVERFLOW, ptop


def result(*arguments):
    return json.loads(ptop("timeline", *arguments).stdout)


def tracks(timeline, kind):
    return [track["buckets"] for track in timeline["tracks"] if track["kind"] == kind]


class Timeline(unittest.TestCase):
    def test_a_frame_is_cut_into_buckets(self):
        timeline = result(GAME, "--frame-id=1", "--buckets=4")
        self.assertEqual(timeline["edgesNanos"], [0, 2e6, 4e6, 6e6, 8e6])
        self.assertEqual(
            [[bucket["name"] for bucket in track] for track in tracks(timeline, "spans")],
            [["loop"] * 4, ["update", "paint", "paint", "paint"]],
        )
        self.assertEqual([bucket["value"] for bucket in tracks(timeline, "activity")[0]], [2e6] * 4)

    def test_spans_that_the_query_drops_are_marked(self):
        timeline = result(GAME, "--frame-id=1", "--buckets=4", "--search=paint")
        self.assertEqual(
            ["filteredOut" in bucket for bucket in tracks(timeline, "spans")[1]],
            [True, False, False, False],
        )

    def test_only_the_selected_threads_are_listed(self):
        timeline = result(BROWSER, "--thread=Decoder")
        self.assertEqual([track["threadName"] for track in timeline["tracks"]], ["Decoder"])
        self.assertAlmostEqual(
            sum(bucket["value"] for bucket in tracks(timeline, "activity")[0]), 3
        )

    def test_lost_frames_are_marked(self):
        frames = tracks(result(OVERFLOW, "--buckets=4"), "frames")[0]
        self.assertEqual(["lost" in bucket for bucket in frames], [False, False, False, True])

    def test_a_bucket_is_never_shorter_than_a_nanosecond(self):
        self.assertEqual(result(GAME, "--range=0,0.000003")["edgesNanos"], [0, 1, 2, 3])

    def test_the_last_seconds_end_with_the_capture(self):
        whole = result(GAME, "--buckets=1")["edgesNanos"]
        last = result(GAME, "--buckets=1", "--last=0.002")["edgesNanos"]
        self.assertEqual(last, [whole[1] - 1 - 2e6, whole[1]])
        self.assertEqual(result(GAME, "--buckets=1", "--last=100")["edgesNanos"], whole)

    def test_text_names_the_spans(self):
        text = subprocess.run(
            [BUILD / "ptop", "timeline", GAME, "--frame-id=1", "--buckets=32"],
            check=True,
            capture_output=True,
            text=True,
        ).stdout
        self.assertIn("  zones             [update][paint             ]\n", text)

    def test_wrong_buckets_are_refused(self):
        for value in ("0", "many", "1000001"):
            run = ptop("timeline", GAME, f"--buckets={value}")
            self.assertEqual(run.returncode, 2)
            self.assertIn(b"--buckets cannot be", run.stderr)


if __name__ == "__main__":
    unittest.main()
