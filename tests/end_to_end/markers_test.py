"""ptop markers and ptop counters, on a browser's profile with payloads and two counters."""

import json
import subprocess
import unittest

from schemas import BROWSER, BUILD, checked_result


def counter(name, pid):
    samples = {"schema": {"time": 0, "count": 1}, "data": [[0, 1024], [2, 3072], [4, -2048]]}
    return {"name": name, "category": "Memory", "description": "", "pid": pid, "samples": samples}


def browser():
    profile = json.loads(BROWSER.read_text())
    fields = [
        {"key": "url", "label": "Address", "format": "url"},
        {"key": "size", "format": "bytes"},
    ]
    profile["meta"]["markerSchema"] = [{"name": "Net", "display": [], "data": fields}]
    thread = profile["threads"][0]
    thread["stringTable"].append("Fetch")
    payload = {"type": "Net", "size": 2048, "url": "a\x1b[2J.css", "more": {"x": 1}}
    thread["markers"]["data"] += [[5, 1, 5, 1, 0, payload], [5, 0.5, None, 0, 0, None]]
    profile["threads"][1]["pid"] = 8
    profile["counters"] = [counter("heap", 7), counter("other", 8)]
    return profile


class Markers(unittest.TestCase):
    def result(self, command, *arguments):
        return checked_result(self, command, *arguments, document=browser())

    def text(self, *arguments):
        run = subprocess.run(
            [BUILD / "ptop", *arguments],
            input=json.dumps(browser()),
            check=True,
            capture_output=True,
            encoding="utf-8",
            env={"COLUMNS": "100"},
        )
        return [" ".join(line.split()) for line in run.stdout.splitlines()]

    def starts(self, *arguments):
        return [m["startNanos"] / 1e6 for m in self.result("markers", *arguments)["markers"]]

    def test_order_range_thread_and_search(self):
        self.assertEqual(self.starts(), [0, 0.5, 1, 2.5])
        self.assertEqual(self.starts("--slowest", "--limit=2"), [1, 2.5])
        self.assertEqual(self.starts("--range=2.5,3"), [1, 2.5])
        self.assertEqual(self.starts("--thread=Decoder"), [])
        self.assertEqual(self.starts("--search=url:CSS"), [1])

    def test_a_payload_follows_its_schema(self):
        self.assertEqual(
            self.result("markers", "--search=css")["markers"][0]["fields"],
            [
                {"key": "url", "label": "Address", "text": "a\x1b[2J.css"},
                {"key": "size", "label": "size", "text": "2048", "number": 2048, "unit": "bytes"},
                {"key": "more", "label": "more", "text": '{"x": 1}'},
            ],
        )
        self.assertIn(
            r"1.000 4.00 ms #0 GeckoMain Fetch a\x1b[2J.css, size 2.00 KiB", self.text("markers")
        )

    def test_totals(self):
        self.assertEqual(
            [list(t.values()) for t in self.result("markers", "--totals")["totals"]],
            [["RefreshDriverTick", 2, 2, 5.5e6, 2.75e6, 3e6], ["Fetch", 2, 1, 4e6, 4e6, 4e6]],
        )
        self.assertIn(
            "2 5.50 ms 2.75 ms 3.00 ms RefreshDriverTick", self.text("markers", "--totals")
        )

    def test_counters_follow_the_range_and_the_threads(self):
        self.assertIn("1.00 KiB 4.00 KiB 2.00 KiB +1.00 KiB 8 other", self.text("counters"))
        self.assertTrue(self.result("counters", "--limit=1")["truncated"])
        self.assertEqual(
            self.result("counters", "--thread=GeckoMain", "--range=3,5")["counters"],
            [
                {
                    "name": "heap",
                    "pid": "7",
                    "unit": "bytes",
                    "min": 2048,
                    "max": 4096,
                    "last": 2048,
                    "change": -2048,
                    "values": [{"timeNanos": 4e6, "value": 2048}],
                }
            ],
        )


if __name__ == "__main__":
    unittest.main()
