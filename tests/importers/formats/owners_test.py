"""The tools that own the formats take what ptop writes, and find the same weights in it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from collections import Counter

from converting import BROWSER, GAME, OVERFLOW, SPECIMEN, Converting

# Where .make/profiler-cli.sh installs, which every kind of build shares.
PATH = os.pathsep.join([os.path.abspath("build/profiler-cli/bin"), os.environ["PATH"]])


def offline():
    """The words that run a command without a network, or None."""
    for words in (["unshare", "-n"], ["unshare", "-rn"]):
        if (
            shutil.which("unshare")
            and not subprocess.run([*words, "true"], capture_output=True).returncode
        ):
            return words
    return None


class Owner(Converting):
    tool = None

    def setUp(self):
        super().setUp()
        if not shutil.which(self.tool, path=PATH):
            self.skipTest(f"{self.tool} is not installed")
        self.offline = offline()
        if not self.offline:
            self.skipTest(f"unshare -n is refused, and {self.tool} may use the network")
        self.environment = {**os.environ, "PATH": PATH}

    def run_tool(self, *arguments):
        command = [*self.offline, self.tool, *arguments]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=120, check=False
        )

    def ask(self, *arguments):
        run = self.run_tool(*arguments)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout

    def self_weights(self, *arguments):
        weights = Counter()
        for stack, weight in self.stacks(*arguments).items():
            weights[stack[-1]] += weight
        return dict(weights)


class FirefoxProfiler(Owner):
    tool = "profiler-cli"

    def load(self, path):
        sessions = tempfile.TemporaryDirectory()
        self.addCleanup(sessions.cleanup)
        self.environment.update(
            PROFILER_CLI_NO_SYMBOLICATE="1", PROFILER_CLI_SESSION_DIR=sessions.name
        )
        self.addCleanup(self.run_tool, "stop", "--all")
        run = self.run_tool("load", path)
        # It gives its daemon half a second to start, which a busy machine does not meet.
        deadline = time.monotonic() + 60
        is_starting = "did not become ready" in run.stderr
        while is_starting and run.returncode and time.monotonic() < deadline:
            time.sleep(0.5)
            run = self.run_tool("profile", "info")
        self.assertEqual(run.returncode, 0, run.stderr)

    def functions(self, thread):
        answer = self.ask(
            *f"thread functions --json --limit 0 --include-idle --thread {thread}".split()
        )
        rows = json.loads(answer)["functions"]
        return {row["name"]: row["selfSamples"] for row in rows if row["selfSamples"]}

    def test_samples_of_merged_sources(self):
        self.load(self.convert(BROWSER, "a.json.gz", BROWSER))
        self.assertEqual(self.functions("t-2"), self.self_weights(BROWSER, "--thread=#0"))
        self.assertEqual(self.functions("t-1"), self.self_weights(BROWSER, "--thread=#1"))

    def test_spans_frames_and_losses(self):
        self.load(self.convert(OVERFLOW, "a.json"))
        expected = {name: ns / 1e6 for name, ns in self.self_weights(OVERFLOW).items()}
        self.assertEqual(self.functions("t-0"), expected)
        self.assertRegex(self.ask("thread", "markers"), r"Frame +2 markers")
        self.assertIn("overflow; events lost: 5", self.ask("profile", "meta"))

    def test_a_capture_with_something_in_every_table(self):
        self.load(self.convert(SPECIMEN, "a.json"))
        counters = self.result("counters", SPECIMEN)["counters"]
        self.assertIn(counters[0]["name"], self.ask("counter", "list"))
        self.assertIn("markers", self.ask("thread", "markers", "--thread", "t-0"))


class Pprof(Owner):
    tool = "go"

    def flat_weights(self, *arguments):
        top = self.ask("tool", "pprof", "-top", "-nodefraction=0", "-unit=ns", *arguments)
        rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +\S+ +\S+% +(.+)$", top, re.MULTILINE)
        return {name: int(weight) for weight, name in rows if int(weight)}

    def test_each_measure_and_thread(self):
        path = self.convert(BROWSER, "a.pprof", GAME)
        self.assertEqual(
            self.flat_weights("-tagfocus=thread=GeckoMain", path),
            self.self_weights(BROWSER, "--thread=GeckoMain"),
        )
        self.assertEqual(self.flat_weights("-sample_index=zones", path), self.self_weights(GAME))

    def test_it_merges_them_and_shows_the_losses(self):
        paths = [self.convert(GAME, "a.pb"), self.convert(OVERFLOW, "b.pb.gz")]
        expected = Counter(self.self_weights(GAME)) + Counter(self.self_weights(OVERFLOW))
        self.assertEqual(self.flat_weights(*paths), expected)
        self.assertIn("overflow; events lost: 5", self.ask("tool", "pprof", "-comments", paths[1]))

    def test_libraries_and_lines(self):
        raw = self.ask("tool", "pprof", "-raw", self.convert(BROWSER, "a.pprof"))
        self.assertRegex(raw, r"tick app\.js:0.* s=12")
        self.ask("tool", "pprof", "-raw", self.convert(SPECIMEN, "a.pprof"))


if __name__ == "__main__":
    unittest.main()
