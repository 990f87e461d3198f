"""Own code, patterns, labels, splits, groups and several inputs, through the commands.

The figures for go-labels.pb.gz are those of go tool pprof.
"""

import json
import os
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from schemas import BUILD, GAME, HERE, checked_result, ptop

GO = HERE / "data" / "go-labels.pb.gz"
MS = 1_000_000
CPP = (
    "main;shop::load(int);std::vector<int>::push_back(int&&);operator new(unsigned long) 5\n"
    "main;shop::load(int);std::vector<char>::push_back(char&&) 3\n"
    "main;shop::rank(int) 2\n"
)


class Query(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.cpp = self.write("cpp.folded", CPP)
        os.environ["XDG_CONFIG_HOME"] = folder.name

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def result(self, command, *arguments):
        return checked_result(self, command, *arguments)

    def weights(self, *arguments):
        rows = self.result("functions", *arguments)["functions"]
        return {row["name"]: row["self"] for row in rows if row["self"]}

    def total(self, *arguments):
        return sum(self.weights(*arguments).values())

    def refusal(self, *arguments):
        run = ptop(*arguments)
        self.assertEqual(run.returncode, 2, run.stdout)
        return json.loads(run.stderr)["error"]["detail"]["message"]

    def convert(self, name, *arguments):
        report = self.result("convert", *arguments, "-o", self.folder / name)
        return self.folder / name, report

    def test_patterns_do_what_pprof_does(self):
        self.assertEqual(self.total(GO, "-t", r"merge-function=/^runtime\.|^internal//"), 750 * MS)
        self.assertEqual(self.total(GO, "-t", "drop-function=/sha256|gcBgMarkWorker/"), 650 * MS)
        self.assertEqual(
            self.total(GO, "-t", "function-include=/^encoding/json|^regexp/"), 250 * MS
        )
        self.assertEqual(self.total(GO, "--search", "/^encoding/json|^regex{1,2}p/"), 250 * MS)

    def test_an_exact_name_wins_over_a_pattern(self):
        routes = self.write("routes.folded", "main;/api/ 1\nmain;rapid 2\n")
        self.assertEqual(self.weights(routes, "-t", "drop-function=/api/"), {"rapid": 2})
        self.assertEqual(self.weights(routes, "--search", "/api/"), {"/api/": 1})

    def test_what_matches_nothing_says_so(self):
        self.assertIn("no function matches", self.refusal("tree", GO, "-t", "drop-function=/zz/"))
        self.assertIn("not a valid pattern", self.refusal("tree", GO, "--search", "/(/"))
        self.assertIn("repeats", self.refusal("tree", GO, "--search", "/((a{99}){99}){99}/"))
        self.assertIn('mean "acme"', self.refusal("tree", GO, "--label", "tenant=acne"))
        self.assertIn('mean "tenant"', self.refusal("tree", GO, "--split-by", "label:tenat"))
        warnings = self.result("tree", GO, "--search", "main,zz")["ptop"]["capture"]["warnings"]
        self.assertEqual(warnings, ['no function, file or library matches "zz"'])

    def test_a_shortened_name_is_taken_back(self):
        for name, left in (("rank", 8), ("vector::push_back", 2), ("push_back(int&&)", 5)):
            self.assertEqual(self.total(self.cpp, "-t", f"drop-function={name}"), left)
        found = self.result("callers", self.cpp, "--function", "shop::lo...")["functions"]
        self.assertEqual([row["name"] for row in found], ["shop::load(int)"])
        self.assertEqual(self.total(self.cpp, "--search", "vector::push_back"), 8)

    def test_a_name_that_one_side_has_is_not_a_short_name_on_the_other(self):
        plain = self.write("plain.folded", "main;rank 1\nmain 1\n")
        result = self.result("compare", plain, self.cpp, "-t", "drop-function=rank")
        kept = [result[side]["ptop"]["selection"]["keptWeight"] for side in ("left", "right")]
        self.assertEqual(kept, [1, 10])

    def test_a_root_or_group_is_taken_back(self):
        split = (GO, "--split-by", "label:tenant")
        self.assertEqual(self.total(*split, "-t", "drop-function=acme"), 450 * MS)
        groups = (GO, "--group-by", "package", "-t", "focus-function=crypto/sha256")
        self.assertEqual(self.total(*groups), 140 * MS)

    def test_the_config_file_moves_the_boundary(self):
        self.assertEqual(self.weights(self.cpp, "--own-code")["shop::load(int)"], 8)
        self.write("ptop/config", "library shop::\nown /vector<char>/\n")
        expected = {"main": 7, "std::vector<char>::push_back(char&&)": 3}
        self.assertEqual(self.weights(self.cpp, "--own-code"), expected)

    def test_a_file_weighs_as_much_as_its_functions(self):
        expected = Counter()
        for row in self.result("functions", GO)["functions"]:
            expected[row["file"]] += row["self"]
        self.assertEqual(self.weights(GO, "--group-by", "file"), +expected)
        self.assertEqual(expected["runtime/mbitmap.go"], 60 * MS)

    def labels(self, *arguments):
        rows = self.result("labels", *arguments)["labels"]
        return {(row["key"], row["value"]): row["keptWeight"] / MS for row in rows}

    def test_labels_are_listed_and_filtered(self):
        tenants = {("tenant", "acme"): 360, ("tenant", "initech"): 190, ("tenant", "globex"): 140}
        self.assertEqual(self.labels(GO), {("endpoint", "/work"): 690, **tenants})
        self.assertEqual(self.total(GO, "--label=tenant=acme", "--label=tenant=/^g/"), 500 * MS)
        self.assertEqual(self.total(GO, "--label=endpoint=/work", "--label=tenant!=acme"), 330 * MS)

    def test_labels_and_inlining_survive_convert(self):
        def inlined(path):
            rows = self.result("functions", path)["functions"]
            return {row["name"] for row in rows if row.get("inlined")}

        self.assertIn("main.(*Set[go.shape.int]).Add", inlined(GO))
        for name in ("copy.ptop", "copy.pprof"):
            path, _ = self.convert(name, GO, "--measure=cpu")
            self.assertEqual(self.labels(path), self.labels(GO))
            self.assertEqual(inlined(path), inlined(GO))
        self.assertIn("labels", self.convert("copy.folded", GO)[1]["omitted"])
        merged = self.result("functions", GO, "-t", "merge-inlined")["functions"]
        self.assertFalse([row for row in merged if "inlined" in row or "partlyInlined" in row])

    def test_convert_writes_the_result_and_nothing_that_was_dropped(self):
        query = ["--own-code", "--split-by=label:tenant", "--group-by=package"]
        query += ["--label=tenant!=globex", "-t", "merge-function=/^main.match/"]
        path, _ = self.convert("kept.pb", GO, *query)
        self.assertEqual(self.weights(path), self.weights(GO, *query))
        self.assertNotIn(b"globex", path.read_bytes())
        self.assertIn(b"--split-by label:tenant", path.read_bytes())
        self.assertIn(b"--own-code --group-by package", path.read_bytes())

    def test_a_root_gives_away_no_arguments(self):
        name = {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "app --key hunter2"}}
        span = {"ph": "X", "pid": 1, "tid": 1, "name": "work", "ts": 0, "dur": 5}
        trace = self.write("trace.json", json.dumps([name, span]))
        path, _ = self.convert("roots.folded", trace, "--split-by=process")
        self.assertEqual(path.read_text(), "app;work 5000\n")

    def test_every_command_merges_its_inputs(self):
        self.assertEqual(self.labels(GO, GO, GO)["tenant", "acme"], 3 * 360)
        self.assertEqual(self.total(GAME, GAME), 2 * self.total(GAME))
        for command in ("summary", "threads", "frames", "timeline", "tree", "markers", "validate"):
            self.result(command, GAME, GAME)
        missing = subprocess.run([BUILD / "ptop", "tree", GO, "absent.pb"], capture_output=True)
        self.assertIn(b"ptop: absent.pb:", missing.stderr)

    def test_two_inputs_alone_are_compared_and_three_are_merged(self):
        self.assertEqual(json.loads(ptop(GO, GO).stdout)["query"], "compare")
        merged = json.loads(ptop(GO, GO, GO).stdout)
        self.assertEqual(merged["ptop"]["selection"]["weight"], 3 * 810 * MS)


if __name__ == "__main__":
    unittest.main()
