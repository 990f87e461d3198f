"""compare with several runs a side."""

import json
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

PTOP = str(Path(os.environ.get("PTOP_BUILD", "build")).resolve() / "ptop")


class Runs(unittest.TestCase):
    def compare(self, left, right, *options):
        """Each run is the weight of a function that varies, beside one of 1,000 that does not."""
        with tempfile.TemporaryDirectory() as folder:
            words = []
            for side, runs in (("a", left), ("b", right)):
                for number, run in enumerate(runs):
                    words.append(Path(folder) / f"{side}{number}.folded")
                    text = run if isinstance(run, str) else f"main;work {round(run) - 1000}\n"
                    words[-1].write_text("main;setup 1000\n" + text)
                words += ["--vs"] * (side == "a")
            command = [PTOP, "compare", *words, "--json", "--fail-if-slower", "5", *options]
            done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, json.loads(done.stdout or done.stderr)

    def test_the_noise_is_that_of_welchs_test(self):
        status, result = self.compare([9900, 10000, 10100], [10900, 11000, 11100])
        total = result["ptop"]["total"]
        self.assertEqual((status, result["ptop"]["runCount"]), (3, {"left": 3, "right": 3}))
        self.assertAlmostEqual(total["delta"], 1000)
        self.assertAlmostEqual(total["noise"], 3.747 * (2 * 100**2 / 3) ** 0.5)
        rows = {row["name"]: row["self"] for row in result["ptop"]["functions"]}
        self.assertAlmostEqual(rows["work"]["right"], 10000)
        self.assertEqual([rows[name]["withinNoise"] for name in ("work", "setup")], [False, True])

    def test_runs_that_scatter_prove_nothing(self):
        self.assertEqual(self.compare([8000, 10000, 12000], [9000, 11000, 13000])[0], 0)

    def test_a_change_below_the_limit_passes(self):
        self.assertEqual(self.compare([10000] * 3, [10400] * 4)[0], 0)

    def test_one_disturbed_run_decides_nothing(self):
        steady = [9950, 10000, 10000, 10050]
        self.assertEqual(self.compare([*steady, 10000], [*steady, 30000])[0], 0)
        self.assertEqual(self.compare([*steady, 30000], [11000] * 5)[0], 3)

    def test_one_run_against_several(self):
        status, result = self.compare([10000], [11950, 12000, 12050])
        self.assertEqual((status, round(result["ptop"]["total"]["noise"])), (3, 402))

    def test_the_query_applies_to_each_run(self):
        _, result = self.compare([5000, 6000], [7000, 9000], "-t", "drop-function=work")
        self.assertEqual([result["ptop"]["total"][key] for key in ("left", "noise")], [1000, 0])

    def test_a_damaged_run_is_named(self):
        status, result = self.compare([5000, 5000], [5000, "main;a 1\n" * 20 + "main;cut\n"])
        self.assertEqual(status, 1)
        self.assertIn("b1.folded", json.dumps(result))

    def test_ten_against_ten(self):
        chance = random.Random(1)
        for work, wanted in ((1, 0), (1.1, 3)):
            sides = [
                [[chance.gauss(1e5 * w, 4e3) for _ in range(10)] for w in (1, work)]
                for _ in range(20)
            ]
            self.assertGreaterEqual([self.compare(*pair)[0] for pair in sides].count(wanted), 19)

    def test_both_sides_need_runs(self):
        self.assertEqual(self.compare([5000, 5000], [])[0], 2)
        self.assertEqual(self.compare([], [5000, 5000])[0], 2)


if __name__ == "__main__":
    unittest.main()
