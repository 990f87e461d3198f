"""schema/profile-capture.schema.json and `ptop validate` must give the same verdicts."""

import copy
import json
import unittest

from schemas import BUILD, GAME, OVERFLOW, ptop, validator

SCHEMA = validator("profile-capture")
REMOVED = object()
LARGEST = 2**53 - 1
REPLACEMENTS = [REMOVED, None, True, "", "other", -1, 0, 1.5, LARGEST, LARGEST + 1, [], {}]


def bases():
    game, overflow = (json.loads(path.read_text()) for path in (GAME, OVERFLOW))
    # A phase with each form of parent, and a skip.
    game["records"] = [game["records"][index] for index in (0, 1, 4)]
    game["completeness"]["retainedEventCount"] = 3
    overflow["records"] = []
    overflow["completeness"]["retainedEventCount"] = 0
    partial = changed(
        overflow,
        ("completeness",),
        {
            "status": "partial",
            "retainedEventCount": 0,
            "droppedEventCount": 0,
            "incompleteReason": "stopped-before-frame",
        },
    )
    return game, overflow, partial


def changed(document, path, value):
    document = parent = copy.deepcopy(document)
    for step in path[:-1]:
        parent = parent[step]
    if value is REMOVED:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return document


def places(value, path=()):
    """Every value in a document, with its path."""
    yield path, value
    if isinstance(value, (dict, list)):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[step], (*path, step))


def mutations(document, within=()):
    for path, value in places(document):
        if path[: len(within)] != within:
            continue
        if path:
            yield from ((path, replacement) for replacement in REPLACEMENTS)
        if isinstance(value, int):
            yield from ((path, other) for other in (float(value), str(value)))
        elif isinstance(value, list) and value:
            yield path, [*value, value[-1]]
        elif isinstance(value, dict):
            yield (*path, "unknown"), 1
            for key in ("parentSource", "parentPhase", "reason", "incompleteReason"):
                yield (*path, key), "app"
            for key in ("startMicros", "firstAffectedFrameId"):
                yield (*path, key), 1


def first_relation_broken(capture):
    """The rules that relate two values, which JSON Schema cannot express."""
    catalog, previous_frame = capture["phaseCatalog"], 0
    for index, record in enumerate(capture["records"]):
        parents = catalog[record.get("parentSource", record["source"])]
        start, end = record.get("startMicros", 0), record.get("endMicros", 0)
        rules = {
            "frameId": record["frameId"] >= previous_frame,
            "phase": record["phase"] in catalog[record["source"]],
            "parentPhase": "parentPhase" not in record
            or record["parentPhase"] in set(parents) - {record["phase"]},
            "endMicros": end >= start,
            "durationMicros": record.get("durationMicros", 0) == end - start,
        }
        for key, holds in rules.items():
            if not holds:
                return f"/records/{index}/{key}"
        previous_frame = record["frameId"]
    if capture["completeness"]["retainedEventCount"] != len(capture["records"]):
        return "/completeness/retainedEventCount"
    return None


class CaptureSchema(unittest.TestCase):
    def check(self, capture):
        """Gives "valid", "shape" or "relation"."""
        run = ptop("validate", document=capture)
        has_shape = SCHEMA.is_valid(capture)
        broken = first_relation_broken(capture) if has_shape else None
        if has_shape and not broken:
            self.assertEqual(run.returncode, 0, run.stderr)
            return "valid"
        self.assertEqual(run.returncode, 1, run.stderr)
        error = json.loads(run.stderr)["error"]
        is_known = capture.get("schemaVersion") == "1.0"
        self.assertEqual(
            error["code"], f"profile-artifact-{'invalid' if is_known else 'incompatible'}"
        )
        if broken:
            self.assertEqual(error["detail"]["path"], broken)
        return "relation" if broken else "shape"

    def test_whole_captures_are_valid(self):
        files = (GAME, OVERFLOW, BUILD / "demo.json")
        for capture in (*bases(), *(json.loads(path.read_text()) for path in files)):
            self.assertEqual(self.check(capture), "valid")

    def test_every_mutation_gets_one_verdict(self):
        game, overflow, partial = bases()
        verdicts = set()
        for base, within in (
            (game, ()),
            (overflow, ("completeness",)),
            (partial, ("completeness",)),
        ):
            for path, value in mutations(base, within):
                with self.subTest(path=path, value=value):
                    verdicts.add(self.check(changed(base, path, value)))
        self.assertEqual(verdicts, {"valid", "shape", "relation"})

    def test_each_status_has_its_own_rules(self):
        for base in bases():
            for status in ("complete", "partial", "overflow"):
                verdict = self.check(changed(base, ("completeness", "status"), status))
                self.assertEqual(verdict == "valid", status == base["completeness"]["status"])

    def test_capture_ids(self):
        ids = {
            "capture-0000": "valid",
            "capture-1234567890123456789012": "valid",
            "capture-123": "shape",
            "Capture-1234": "shape",
            "capture-1234x": "shape",
            " capture-1234": "shape",
            "capture-\u0661\u0662\u0663\u0664": "shape",
        }
        for capture_id, verdict in ids.items():
            self.assertEqual(self.check(changed(bases()[0], ("captureId",), capture_id)), verdict)

    def test_ptop_alone_catches_each_relation(self):
        for path, value in (
            (("records", 0, "frameId"), 2),
            (("records", 0, "phase"), "paint"),
            (("records", 0, "parentPhase"), "update"),
            (("records", 1, "parentSource"), "render"),
            (("records", 0, "endMicros"), 999),
            (("records", 0, "durationMicros"), 1999),
            (("completeness", "retainedEventCount"), 2),
        ):
            self.assertEqual(self.check(changed(bases()[0], path, value)), "relation", path)


if __name__ == "__main__":
    unittest.main()
