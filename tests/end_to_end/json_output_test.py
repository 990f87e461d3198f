"""Every --json output follows its schema in schema/, and says what the captures hold."""

import json
import re
import unittest

from schemas import BROWSER, GAME, OVERFLOW, SCHEMAS, ptop, validator

EMPTY = {
    **json.loads(GAME.read_text()),
    "records": [],
    "completeness": {
        "status": "partial",
        "retainedEventCount": 0,
        "droppedEventCount": 0,
        "incompleteReason": "stopped-before-frame",
    },
}
CAPTURES = (GAME, OVERFLOW, "-")
QUERIES = ((), ("--limit=1", "--invert"), ("--range=1,3", "--hide-idle"), ("--search=nothing",))
TAKE_QUERIES = (
    "summary",
    "threads",
    "processes",
    "labels",
    "timeline",
    "frames",
    "tree",
    "functions",
    "markers",
    "counters",
    "locks",
    "stacks",
)


class JsonOutput(unittest.TestCase):
    def result(self, command, *arguments):
        run = ptop(command, *arguments, document=EMPTY)
        self.assertEqual(run.returncode, 0, run.stderr)
        result = json.loads(run.stdout.decode("ascii"))
        validator(command, strict=True).validate(result)
        return result

    def test_each_command_has_a_schema_and_a_test(self):
        listing = ptop("--help").stdout.decode().split("Commands:")[1].split("\n\n")[0]
        commands = set(re.findall(r"^  (\w+)", listing, re.MULTILINE))
        commands -= {"record", "top"}  # a capture, and a screen
        others = {"frame", "phase", "compare", "validate", "callers", "source", "asm", "convert"}
        others.add("dump")  # in tests/record/python_test.py
        self.assertEqual(commands, {*TAKE_QUERIES, *others})
        schemas = {path.name.split(".")[0] for path in SCHEMAS.iterdir()}
        self.assertEqual(schemas, {*commands, "common", "error", "profile-capture"})

    def test_queries_on_every_format(self):
        for command in TAKE_QUERIES:
            for source in (*CAPTURES, BROWSER):
                for query in QUERIES:
                    with self.subTest(command=command, source=source, query=query):
                        self.result(command, source, *query)

    def test_a_result_carries_completeness_unit_and_query(self):
        query = ["--range=0,60", "--transform=merge-function=fog", "--invert"]
        completeness = json.loads(OVERFLOW.read_text())["completeness"]
        for command in (*TAKE_QUERIES[:-1], "frame"):
            result = self.result(command, OVERFLOW, "--frame-id=1", *query)
            self.assertEqual(result["completeness"], completeness)
            self.assertEqual(result["ptop"]["selection"]["unit"], "nanoseconds")
            options = [
                f"--{o['name']}={o['value']}" if "value" in o else f"--{o['name']}"
                for o in result["ptop"]["options"]
            ]
            self.assertEqual(self.result(command, OVERFLOW, *options), result)
            self.assertEqual(len(options), 4)

    def test_summary(self):
        result = self.result("summary", GAME)
        self.assertEqual(result["frameRange"], {"first": 1, "last": 4})
        self.assertEqual((result["phaseCount"], result["skipCount"]), (5, 2))
        self.assertEqual(result["p95DurationMicros"], 32000)
        self.assertEqual([frame["frameId"] for frame in result["ptop"]["slowestFrames"]], [2, 1, 4])

    def test_tree_links_each_node_to_its_parent(self):
        nodes = self.result("tree", BROWSER, "--thread=GeckoMain")["nodes"]
        self.assertEqual(
            [(n["parent"], n["depth"], n["name"], n["total"], n["self"]) for n in nodes],
            [
                (None, 0, "main", 6, 0),
                (0, 1, "layout", 4, 1),
                (1, 2, "tick", 3, 3),
                (0, 1, "tick", 1, 1),
                (0, 1, "wait", 1, 1),
            ],
        )
        self.assertEqual(
            (nodes[2]["file"], nodes[2]["line"], nodes[2]["column"]), ("app.js", 12, 3)
        )

    def test_names_come_back_whole(self):
        name = json.loads(BROWSER.read_text())["threads"][1]["stringTable"][1]
        self.assertEqual(
            self.result("stacks", BROWSER, "--thread=Decoder"),
            [{"stack": ["worker", name], "weight": 2}, {"stack": ["worker"], "weight": 1}],
        )

    def test_threads_weigh_what_the_query_keeps(self):
        threads = self.result("threads", BROWSER, "--frame-id=1")["threads"]
        self.assertEqual(
            [(t["weight"], t["busyWeight"], t["keptWeight"]) for t in threads],
            [(6, 5, 3), (3, 3, 2)],
        )

    def test_frame_gives_records_as_written(self):
        records = json.loads(GAME.read_text())["records"]
        for frame_id in (1, 2, 4):
            frame = self.result("frame", GAME, f"--frame-id={frame_id}")["frame"]
            self.assertEqual(frame["records"], [r for r in records if r["frameId"] == frame_id])
        self.assertIsNone(self.result("frame", GAME, "--frame-id=3")["frame"])

    def test_frames_made_of_markers_have_no_records(self):
        for arguments, nanos in (((BROWSER,), 3e6), ((GAME, "--frame-marker=update"), 30e6)):
            result = self.result("frame", *arguments, "--frame-id=2")
            self.assertNotIn("frame", result)
            self.assertEqual(result["ptop"]["frame"]["durationNanos"], nanos)

    def test_a_slow_frame_is_explained(self):
        cause = {"name": "update", "excess": 28e6, "weight": 30e6, "typicalWeight": 2e6}
        explanation = self.result("frame", GAME, "--frame-id=2")["ptop"]["explanation"]
        self.assertEqual(explanation["causes"], [{**cause, "stack": ["loop", "update"]}])
        self.assertEqual((explanation["typicalDurationNanos"], explanation["excess"]), (8e6, 24e6))
        result = self.result("frames", GAME)
        self.assertEqual([frame.get("cause") for frame in result["frames"]], [None, cause, None])
        self.assertEqual(
            [
                (row["fromNanos"], row["count"])
                for row in result["frameStatistics"]["histogram"]
                if row["count"]
            ],
            [(0, 1), (5e6, 1), (30e6, 1)],
        )

    def test_a_loss_does_not_name_frames_made_of_spans(self):
        with open(GAME, encoding="utf-8") as file:
            capture = {**json.load(file), "eventLimit": 7}
        capture["completeness"].update(
            status="overflow", droppedEventCount=1, firstAffectedFrameId=2, lastAffectedFrameId=4
        )
        for query, affected in (((), 2), (("--frame-marker=update",), 0)):
            result = json.loads(ptop("frames", "-", *query, document=capture).stdout)
            self.assertEqual(result["frameStatistics"]["affectedCount"], affected)

    def test_phase(self):
        result = self.result("phase", GAME, "--source=app", "--phase=loop")
        self.assertEqual(
            result["phaseSummary"],
            {
                "source": "app",
                "phase": "loop",
                "count": 2,
                "skipCount": 1,
                "p95DurationMicros": 32000,
            },
        )
        self.assertIn("paint", [child["phase"] for child in result["children"]])
        self.assertIsNone(
            self.result("phase", GAME, "--source=render", "--phase=fog")["phaseSummary"]
        )

    def test_compare_leaves_out_what_a_side_lacks(self):
        self.assertEqual(self.result("compare", "-", GAME)["left"]["summary"]["frameRange"], None)
        rows = {
            row["identity"]["phase"]: row
            for row in self.result("compare", GAME, OVERFLOW)["phases"]
        }
        self.assertEqual(
            rows["loop"]["delta"], {"count": -1, "skipCount": -1, "p95DurationMicros": 8000}
        )
        self.assertEqual(set(rows["fog"]), {"identity", "right"})
        skipped = [
            row for row in self.result("compare", GAME, GAME)["phases"] if not row["left"]["count"]
        ]
        self.assertEqual([row["delta"] for row in skipped], [{"count": 0, "skipCount": 0}])

    def test_validate(self):
        for source in (*CAPTURES, BROWSER):
            self.assertTrue(self.result("validate", source)["valid"])

    def test_errors(self):
        for arguments in (
            ["tree", "--nonsense"],
            ["tree", "absent.json"],
            ["tree", __file__],
            ["compare", GAME, "-"],
            ["stacks", OVERFLOW, "--thread=nobody"],
        ):
            run = ptop(*arguments, document={**EMPTY, "frameLimit": 0})
            self.assertEqual(run.stdout, b"")
            validator("error", strict=True).validate(json.loads(run.stderr))


if __name__ == "__main__":
    unittest.main()
