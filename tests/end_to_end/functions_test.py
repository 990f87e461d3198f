"""ptop functions, callers and source: their JSON follows its schema, and their text agrees."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from schemas import BROWSER, BUILD, GAME, checked_result, ptop


class Functions(unittest.TestCase):
    def result(self, command, *arguments):
        return checked_result(self, command, *arguments)

    def text(self, *arguments):
        run = subprocess.run(
            [BUILD / "ptop", *arguments], capture_output=True, text=True, check=True
        )
        return [" ".join(line.split()) for line in run.stdout.splitlines()]

    def test_each_sort_key(self):
        for key in ("self", "total", "count", "mean", "p95", "max"):
            rows = self.result("functions", GAME, f"--sort={key}")["functions"]
            figures = [{**row, **row["spans"]} for row in rows]
            column = [row.get(key, row.get(f"{key}Nanos")) for row in figures]
            self.assertEqual(column, sorted(column, reverse=True))
        names = [row["name"] for row in self.result("functions", GAME, "--sort=name")["functions"]]
        self.assertEqual(names, sorted(names))

    def test_span_figures_are_those_of_the_records(self):
        records = json.loads(GAME.read_text())["records"]
        nanos = [
            r["durationMicros"] * 1000
            for r in records
            if r["phase"] == "loop" and "durationMicros" in r
        ]
        loop = next(
            row for row in self.result("functions", GAME)["functions"] if row["name"] == "loop"
        )
        self.assertEqual(
            loop["spans"],
            {
                "count": len(nanos),
                "meanNanos": sum(nanos) // len(nanos),
                "p95Nanos": max(nanos),
                "maxNanos": max(nanos),
            },
        )

    def test_callers(self):
        query = (BROWSER, "--thread=GeckoMain", "--function=tick")
        (tick,) = self.result("callers", *query)["functions"]
        self.assertEqual(
            [(row["name"], row["total"]) for row in tick["callers"]], [("layout", 3), ("main", 1)]
        )
        self.assertEqual(tick["callees"], [])
        self.assertTrue(self.result("callers", *query, "--limit=1")["truncated"])
        self.assertIn("3 75.0 layout", "\n".join(self.text("callers", *query)))

    def test_a_function_that_the_query_leaves_out(self):
        for command in ("callers", "source"):
            query = (command, BROWSER, "--function=tick", "-tdrop-function=tick")
            self.assertEqual(self.result(*query)["functions"], [])
            self.assertIn("No stack that the query keeps contains tick.", self.text(*query))

    def test_a_format_without_lines(self):
        (loop,) = self.result("source", GAME, "--function=loop")["functions"]
        self.assertEqual(
            loop["lines"], [{"line": None, "total": loop["total"], "self": loop["self"]}]
        )
        self.assertIn(
            "Lines the capture has none for this function",
            self.text("source", GAME, "--function=loop"),
        )

    def test_source_in_a_moved_tree(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder).resolve() / "app.js"
            file.write_text("".join(f"text{line} \x1b[2J\r\n" for line in range(1, 40)))
            profile = json.loads(BROWSER.read_text())
            frames = profile["threads"][0]["frameTable"]
            frames["schema"]["line"] = 2
            frames["data"] = [[*row, 14] for row in frames["data"]]
            capture = Path(folder) / "lines.json"
            capture.write_text(json.dumps(profile))
            query = ("source", capture, "--function=tick", "--thread=GeckoMain")
            self.assertNotIn("path", self.result(*query)["functions"][0])
            (tick,) = self.result(*query, "--source-dir", folder)["functions"]
            self.assertEqual(tick["path"], str(file))
            self.assertEqual(
                tick["lines"], [{"line": 14, "total": 4, "self": 4, "text": "text14 \x1b[2J"}]
            )
            self.assertEqual(
                self.text(*query, "--source-dir", folder)[-5:-2],
                [r"13 text13 \x1b[2J", r"4 66.7 4 14 text14 \x1b[2J", r"15 text15 \x1b[2J"],
            )

    def test_wrong_arguments(self):
        for arguments, cause in (
            (("callers", BROWSER), "no function is named"),
            (
                ("source", BROWSER, "--function=tock"),
                '--function: no function is named "tock"; did you mean "tick"?',
            ),
            (("source", BROWSER, "--function=tick", "--source-dir", BROWSER), "Not a directory"),
            (("functions", BROWSER, "--sort=p95"), "needs spans"),
            (("functions", BROWSER, "--sort=size"), "--sort cannot be"),
        ):
            run = ptop(*arguments)
            self.assertEqual((run.returncode, run.stdout), (2, b""))
            self.assertIn(json.dumps(cause)[1:-1], run.stderr.decode())


if __name__ == "__main__":
    unittest.main()
