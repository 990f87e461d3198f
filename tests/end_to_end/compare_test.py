"""ptop compare finds what changed in a game loop, and is not misled by jitter or a stutter."""

import json
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

from schemas import BROWSER, BUILD, GAME, OVERFLOW, checked_result, ptop

BEFORE = {"update": 3100, "extract": 1400, "sort": 650, "record": 5000}
AFTER = {**BEFORE, "sort": 1900, "shadow-pass": 1200}


def game(costs, seed, frames=240, stutters=()):
    """Each phase costs its microseconds, give or take a fifth; a stutter adds 35 ms to update."""
    jitter = random.Random(seed)
    records, now = [], 0

    def add(frame, phase, start, **parent):
        records.append(
            {
                "kind": "phase",
                "source": "app",
                "frameId": frame,
                "phase": phase,
                **parent,
                "startMicros": start,
                "endMicros": now,
                "durationMicros": now - start,
            }
        )

    for frame in range(1, frames + 1):
        frame_start = now
        for phase, cost in costs.items():
            start = now
            now += int(cost * (0.8 + 0.4 * jitter.random()))
            now += 35000 if phase == "update" and frame in stutters else 0
            add(frame, phase, start, parentPhase="loop")
        add(frame, "loop", frame_start)
    return {
        **json.loads(GAME.read_text()),
        "frameLimit": frames,
        "eventLimit": len(records),
        "phaseCatalog": {"app": ["loop", *costs], "render": []},
        "records": records,
        "completeness": {
            "status": "complete",
            "retainedEventCount": len(records),
            "droppedEventCount": 0,
        },
    }


class Compare(unittest.TestCase):
    def file(self, capture):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = Path(folder.name) / "capture.json"
        path.write_text(json.dumps(capture))
        return path

    def result(self, *arguments, status=0):
        return checked_result(self, "compare", *arguments, status=status)

    def error(self, *arguments, status):
        run = ptop("compare", *arguments)
        self.assertEqual((run.returncode, run.stdout), (status, b""))
        return json.loads(run.stderr)["error"]["detail"]

    def text(self, *arguments):
        return subprocess.run(
            [BUILD / "ptop", "compare", *arguments],
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        ).stdout

    def test_leads_with_what_changed(self):
        pair = self.file(game(BEFORE, 1, stutters=(61, 181))), self.file(game(AFTER, 2))
        rows = self.result(*pair, "--fail-if-slower=10", status=3)["ptop"]["functions"]
        self.assertEqual(
            [r["name"] for r in rows if not r["self"]["withinNoise"]], ["sort", "shadow-pass"]
        )
        self.assertEqual([r["name"] for r in rows[:3]], ["sort", "shadow-pass", "update"])
        self.assertNotIn("left", rows[1]["self"])
        text = self.text(*pair, "--fail-if-slower=10")
        self.assertRegex(text, r"Gate +SLOWER")
        self.assertRegex(text, r"\+\d+ ms +\+\d+\.\d  sort\n +absent .* -  shadow-pass\n")
        self.assertRegex(text, r" ~ .* extract\n")
        self.assertNotIn("loop", text.split("Call tree")[0])

    def test_a_stutter_on_either_side_is_within_noise(self):
        calm, rough = self.file(game(BEFORE, 1)), self.file(game(BEFORE, 2, stutters=(61, 181)))
        for pair in ((calm, rough), (rough, calm)):
            rows = self.result(*pair, "--fail-if-slower=0")["ptop"]["functions"]
            self.assertEqual({row["self"]["withinNoise"] for row in rows}, {True})

    def test_the_gate_goes_per_frame(self):
        short, long = self.file(game(BEFORE, 1, frames=100)), self.file(game(BEFORE, 2, frames=200))
        result = self.result(short, long, "--fail-if-slower=10")["ptop"]
        self.assertEqual(
            (result["gate"]["mode"], result["total"]["withinNoise"]), ("per-frame", False)
        )
        total = self.result(short, long, "--mode=per-frame")["ptop"]["total"]
        self.assertAlmostEqual(total["right"], sum(BEFORE.values()) * 1000, delta=200000)
        self.assertTrue(total["withinNoise"])
        self.result(long, self.file(game(AFTER, 3, frames=100)), "--fail-if-slower=10", status=3)

    def test_any_pair_under_any_query(self):
        for pair in ((GAME, BROWSER), (BROWSER, BROWSER), (OVERFLOW, GAME)):
            for query in ((), ("--limit=1", "--invert"), ("--mode=share", "--search=nothing")):
                with self.subTest(pair=pair, query=query):
                    result = self.result(*pair, *query)
                    self.assertEqual("phases" in result, BROWSER not in pair)
        total = self.result(GAME, BROWSER)["ptop"]["total"]
        self.assertEqual((total["left"], total["right"]), (40e6, 9e6))

    def test_what_does_not_fit_is_refused(self):
        self.assertEqual(self.error(GAME, BROWSER, "--frame-id=4", status=2)["side"], "right")
        self.assertIn(
            "left side has no frames",
            self.error(BROWSER, BROWSER, "--thread=Decoder", "--mode=per-frame", status=2)[
                "message"
            ],
        )
        for pair in ((GAME, OVERFLOW), (GAME, BROWSER)):
            self.assertIn(
                "cannot tell", self.error(*pair, "--fail-if-slower=10", status=1)["message"]
            )
        for option in (
            "--mode=x",
            *(f"--fail-if-slower={v}" for v in ("", "-1", "nan", "1e9", "1.2.3")),
        ):
            self.assertIn("cannot be", self.error(GAME, GAME, option, status=2)["message"])


if __name__ == "__main__":
    unittest.main()
