"""Each writer keeps what ptop-formats(5) says it does, which is seen by reading its file back."""

import json
import unittest
from xml.etree import ElementTree

from converting import BROWSER, GAME, ODD_NAMES, OVERFLOW, SPECIMEN, Converting, event, validator

EXACT = ("a.ptop", "a.json", "a.pprof")
SVG = "{http://www.w3.org/2000/svg}"


class Formats(Converting):
    def markers(self, *arguments):
        return self.result("markers", *arguments)["markers"]

    def test_stacks_and_weights_come_back(self):
        for source, query in (
            (GAME, []),
            (GAME, ["--frame-id=2", "-t", "merge-function=update"]),
            (OVERFLOW, ["--range=1,51"]),
            (OVERFLOW, ["--invert"]),
            (BROWSER, []),
            (BROWSER, ["--thread=GeckoMain", "--hide-idle", "-t", "focus-function=layout"]),
            (BROWSER, ["--frame-id=2", "--implementation=js"]),
            (SPECIMEN, []),
            (self.odd_source(), []),
        ):
            expected = self.stacks(source, *query)
            self.assertTrue(expected)
            for name in EXACT:
                with self.subTest(source=source.name, query=query, name=name):
                    self.assertEqual(self.stacks(self.convert(source, name, *query)), expected)

    def test_ptop_keeps_everything(self):
        for source in (GAME, BROWSER, SPECIMEN):
            # The second way is through an extract, since it is a query.
            for query in ([], ["--range=0,1000000000"])[: 1 if source == SPECIMEN else 2]:
                copy = self.convert(source, "a.ptop", *query)
                self.assertNotIn("cannot hold", self.said)
                for command in ("threads", "frames", "tree", "functions", "markers", "counters"):
                    if command == "frames" and source == SPECIMEN:
                        continue
                    results = [self.result(command, path) for path in (source, copy)]
                    for result in results:
                        del result["ptop"]
                    self.assertEqual(*results)

    def test_losses_travel(self):
        partial = json.loads(GAME.read_text())
        partial["completeness"].update(status="partial", incompleteReason="stopped; at 3")
        for source in (OVERFLOW, self.file("partial.json", partial)):
            expected = self.result("validate", source)["completeness"]
            for name in (*EXACT, "a.capture.json", "a.trace.json", "a.folded"):
                with self.subTest(source=source.name, name=name):
                    copy = self.convert(source, name, "-t", "merge-function=update")
                    self.assertIn("the capture is incomplete", self.said)
                    told = self.result("validate", copy)["completeness"]
                    self.assertEqual(
                        {**told, "retainedEventCount": 0}, {**expected, "retainedEventCount": 0}
                    )
            self.assertIn("Incomplete capture: ", self.convert(source, "a.svg").read_text())

    def test_a_stack_100000_deep(self):
        names = tuple(f"f{i % 7}" for i in range(100_000))
        source = self.file("deep.txt", f"{';'.join(names)} 3\n".encode())
        for name in (*EXACT, "a.folded"):
            self.assertTrue(self.stacks(self.convert(source, name)) == {names: 3}, name)
        trace = self.convert(source, "a.trace.json")
        again = self.convert(trace, "b.ptop", "-t", "merge-function=f6")
        self.assertTrue(self.stacks(again) == {tuple(n for n in names if n != "f6"): 3_000_000})
        self.assertEqual(self.convert(source, "a.svg").read_text().count("<title>"), 100_001)

    def test_firefox_keeps_threads_lines_categories_and_cpu_use(self):
        copy = self.convert(BROWSER, "a.json")
        self.assertEqual(self.said, "")
        for command in ("threads", "tree", "functions", "markers", "frames"):
            results = [self.result(command, path) for path in (BROWSER, copy)]
            for result in results:
                del result["ptop"]
            self.assertEqual(*results)

    def test_firefox_has_spans_and_frames_as_markers(self):
        copy = self.convert(GAME, "a.json")
        self.assertIn("the spans of zones have become markers", self.said)
        names = sorted(marker["name"] for marker in self.markers(copy))
        self.assertEqual(names, [*3 * ["Frame"], *3 * ["loop"], *2 * ["paint"], *2 * ["update"]])

    def test_firefox_keeps_allocations_and_the_strings_of_payloads(self):
        profile = json.loads(BROWSER.read_text())
        profile["meta"]["markerSchema"] = [
            {"name": "Note", "data": [{"key": "of", "format": "unique-string"}]}
        ]
        trace = {"samples": {"schema": {"stack": 0, "time": 1}, "data": [[1, 0]]}}
        allocation = {"type": "Native allocation", "memoryAddress": 8, "stack": trace}
        profile["threads"][0]["markers"]["data"] = [
            [4, 1, 0, 0, 0, {"type": "Note", "of": 1, "stack": trace}],
            [4, 2, 0, 0, 0, {**allocation, "size": 64}],
            [4, 3, 0, 0, 0, {**allocation, "size": -16}],
        ]
        source = self.file("source.json", profile)
        copy = self.convert(source, "a.json", "-t", "drop-function=wait")
        for measure, size in (("alloc-bytes", 64), ("freed-bytes", 16)):
            self.assertEqual(self.stacks(copy, f"--measure={measure}"), {("main", "layout"): size})
        written = json.loads(copy.read_text())
        (payload,) = written["threads"][0]["markers"]["data"]
        self.assertEqual(list(payload), ["type", "of"])
        self.assertEqual(written["shared"]["stringArray"][payload["of"]], "layout")
        self.assertNotIn("wait", written["shared"]["stringArray"])
        self.assertIn('"of":"layout"', self.convert(source, "a.trace.json").read_text())

    def test_counters_and_arguments_come_back(self):
        base = {"pid": 1, "tid": 1}
        events = [event("a", 0, 9), {"ph": "i", "name": "m", "ts": 1, "args": {"k": 7}, **base}]
        events += [
            {"ph": "C", "name": "heap", "ts": time, "args": {"value": value}, **base}
            for time, value in ((1, 10), (2, 2.5), (8, 30))
        ]
        source = self.file("source.json", events)
        for name in ("a.json", "a.trace.json"):
            copy = self.convert(source, name)
            self.assertEqual(
                self.result("counters", copy)["counters"],
                self.result("counters", source)["counters"],
            )
            self.assertEqual(self.markers(copy)[-1]["fields"], self.markers(source)[0]["fields"])

    def test_a_query_writes_the_counters_that_it_shows(self):
        def figures(*arguments):
            counters = self.result("counters", *arguments)["counters"]
            return {c["name"]: (c["min"], c["max"], c["last"], c["change"]) for c in counters}

        events = [event("a", 0, 9000), event("b", 0, 9000, pid=2, tid=2)]
        events += [
            {"ph": "C", "name": name, "ts": time, "args": {"value": value}, "pid": pid}
            for name, pid, time, value in (
                ("heap", 1, 1000, 10),
                ("heap", 1, 2000, 20),
                ("heap", 1, 5000, 50),
                ("steady", 2, 1000, 7),
                ("threadless", 3, 4000, 1),
            )
        ]
        source = self.file("source.json", events)
        for query, names in (
            ("--range=3,6", ["heap", "steady", "threadless"]),
            ("--thread=1:1", ["heap", "threadless"]),
        ):
            expected = figures(source, query)
            self.assertEqual(sorted(expected), names)
            for name in ("a.ptop", "a.trace.json"):
                with self.subTest(query=query, name=name):
                    self.assertEqual(figures(self.convert(source, name, query)), expected)

    def test_pprof_keeps_each_measure_and_thread(self):
        both = self.convert(BROWSER, "both.ptop", GAME)
        copy = self.convert(both, "a.pprof")
        self.assertEqual(self.stacks(copy, "--measure=samples"), self.stacks(BROWSER))
        for query in (["--measure=zones"], ["--thread=Decoder"]):
            self.assertEqual(self.stacks(copy, *query), self.stacks(both, *query))

    def test_the_date_of_a_pprof_profile_travels(self):
        profile = json.loads(BROWSER.read_text())
        profile["meta"]["startTime"] = 1700000000000
        copy = self.file("source.json", profile)
        for name in ("a.pprof", "b.pprof", "c.json"):
            copy = self.convert(copy, name)
        self.assertEqual(json.loads(copy.read_text())["meta"]["startTime"], 1700000000000)

    def test_the_duration_of_a_pprof_profile_travels(self):
        copy = self.convert(self.convert(GAME, "a.pprof"), "b.pprof")
        self.assertIn(b"About      Duration: 0.052 s\n\n", self.ptop("summary", copy).stdout)

    def test_a_trace_repeats_no_key(self):
        sources = [
            self.file(
                f"{host}.json", {"traceEvents": [event("f", 0, 1)], "otherData": {"host": host}}
            )
            for host in "ab"
        ]
        copy = self.convert(self.convert(sources[0], "a.trace.json", sources[1]), "b.trace.json")
        facts = dict(json.loads(copy.read_text(), object_pairs_hook=list))["otherData"]
        self.assertEqual(len(facts), len(dict(facts)), facts)
        self.assertIn(("host", "a"), facts)

    def test_pprof_says_that_it_rounds(self):
        copy = self.convert(self.file("a.txt", b"a;b 2.6\na;c -4\n"), "a.pprof")
        self.assertIn("rounded to whole numbers", self.said)
        self.assertEqual(self.stacks(copy), {("a", "b"): 3, ("a", "c"): -4})

    def test_trace_events_keep_spans_even_under_lost_parents(self):
        for source in (GAME, OVERFLOW, self.odd_source()):
            self.assertEqual(self.stacks(self.convert(source, "a.trace.json")), self.stacks(source))
            self.assertNotIn("overlap", self.said)

    def test_trace_events_draw_samples_as_spans(self):
        copy = self.convert(BROWSER, "a.trace.json")
        self.assertIn("samples have become spans, at 1 ms a sample", self.said)
        expected = {stack: count * 1_000_000 for stack, count in self.stacks(BROWSER).items()}
        self.assertEqual(self.stacks(copy), expected)
        self.assertEqual(len(self.markers(copy)), len(self.markers(BROWSER)))

    def capture(self, source, *query):
        path = self.convert(source, "a.capture.json", *query)
        validator("profile-capture").validate(json.loads(path.read_text()))
        self.ptop("validate", path)
        return json.loads(path.read_text())

    def test_a_profile_capture_comes_back_record_for_record(self):
        for source in (GAME, OVERFLOW):
            self.assertEqual(
                self.capture(self.convert(source, "a.ptop")), json.loads(source.read_text())
            )

    def test_a_profile_capture_after_a_query(self):
        for query in (["--frame-id=2"], ["--range=1,30"], ["-t", "merge-function=update"], [GAME]):
            self.capture(GAME, *query)
            expected = self.stacks(self.convert(GAME, "a.ptop", *query))
            self.assertEqual(self.stacks("a.capture.json"), expected)
        records = self.capture(GAME, "-t", "merge-function=loop")["records"]
        self.assertEqual(
            [r["reason"] for r in records if "reason" in r], ["running late", "paused"]
        )

    def test_a_profile_capture_from_spans_and_frame_markers(self):
        events = [event("main", 0, 100), event("tick", 10, 20), event("tick", 30, 20.4)]
        events += [event("walk", 12, 10), event("walk", 14, 2), event("", 31, 1)]
        capture = self.capture(self.file("source.json", events), "--frame-marker=tick")
        rows = [(r["frameId"], r["phase"], r["durationMicros"]) for r in capture["records"]]
        self.assertEqual(rows[:3], [(1, "walk", 10), (1, "tick", 20), (1, "main", 20)])
        self.assertEqual(rows[4:], [(2, "tick", 20), (2, "main", 20)])
        for words in ("1 span in the time outside frames", "its own name", "rounded"):
            self.assertIn(words, self.said)

    def test_a_profile_capture_needs_frames_and_spans(self):
        for source, lack in ((BROWSER, b"needs spans"), (self.odd_source(), b"needs frames")):
            self.assertIn(
                lack, self.ptop("convert", source, "-o", "a.capture.json", status=1).stderr
            )
            self.assertFalse((self.folder / "a.capture.json").exists())

    def test_json_is_strict_and_printable(self):
        for name in ("a.json", "a.trace.json"):
            text = self.convert(self.odd_source(), name).read_bytes().decode()
            self.assertIn(r"caf\\xe9", json.dumps(json.loads(text), ensure_ascii=False))
            self.assertFalse(set(text) & set("\x1b\x7f\x9b\u202e\u2028\r\t"))

    def test_folded_names_stay_on_their_line_and_in_their_place(self):
        text = self.convert(self.odd_source(), "a.folded").read_bytes().decode()
        self.assertIn("a semicolon in a name has become a colon", self.said)
        self.assertIn("\\x23first:second 3 5000\n", text)
        self.assertIn("line\\x0afeed\\x0d\\x09tab 5000\n", text)
        self.assertEqual(len(text.splitlines()[1:]), len(ODD_NAMES) + 1)
        self.assertEqual(list(self.stacks("a.folded").values()), (len(ODD_NAMES) + 1) * [5000])

    def boxes(self, path):
        groups = ElementTree.parse(path).getroot().find(f"{SVG}g")
        return {group.find(f"{SVG}title").text: group.find(f"{SVG}rect").attrib for group in groups}

    def test_svg_names_stay_text(self):
        path = self.convert(self.odd_source(), "a.svg", "--search", "]]> &")
        self.assertIn("]]> &amp; <!-- 'q' \\ (0.005 ms, 100.00%)", self.boxes(path))
        path = self.convert(self.odd_source(), "a.svg")
        root = ElementTree.parse(path).getroot()
        (script,) = root.iter(f"{SVG}script")
        self.assertNotIn("alert", script.text)
        self.assertEqual(root.find(f"{SVG}text").text, "odd <&>.json")
        names = {title.rpartition(" (")[0] for title in self.boxes(path)}
        self.assertLessEqual({*ODD_NAMES[:3], ODD_NAMES[5], r"caf\xe9"}, names)
        self.assertIn("\\x1b[2J\\x7f\\u009b\\u202e\\u2028\\uffff", names)

    def test_svg_boxes_are_as_wide_as_their_weight_and_under_their_caller(self):
        source = self.file("a.txt", b"m;z 50000\nm;a 25000\nm 24999\nm;tiny 1\nm;less -5\n")
        boxes = {
            title.split()[0]: (float(box["x"]), int(box["y"]), float(box["width"]))
            for title, box in self.boxes(self.convert(source, "a.svg")).items()
        }
        top = boxes.pop("all")[1]
        expected = {"m": (10, top + 17, 1180), "a": (10, top + 34, 295), "z": (305, top + 34, 590)}
        self.assertEqual(boxes, expected)
        self.assertIn("1 call narrower than 0.1 pixels, negative weights", self.said)


if __name__ == "__main__":
    unittest.main()
