"""Perfetto's traces: made-up ones with known answers, and Chromium's against its JSON."""

import os
import shutil
import subprocess
import sys
import unittest
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve()
sys.path[:0] = [str(HERE.parents[1]), str(HERE.parents[3] / "fuzz")]
import perfetto_seeds as seeds  # noqa: E402
from converting import Converting  # noqa: E402
from other_seeds import message  # noqa: E402
from perfetto_seeds import BEGIN, CLEARED, END, INSTANT, NEEDS_STATE, event, packet  # noqa: E402

GAME = {("frame",): 35000, ("frame", "draw"): 20000}


class Reading(Converting):
    def trace(self, *packets):
        return self.file("trace", b"".join(packets))

    def markers(self, path):
        return self.result("markers", path, "--limit=0")["markers"]

    def times(self, path):
        return [(m["name"], m["startNanos"], m["durationNanos"]) for m in self.markers(path)]

    def warnings(self, path):
        return "\n".join(self.result("threads", path)["ptop"]["capture"]["warnings"])


class MadeUp(Reading):
    def test_slices_nest_on_a_thread_that_is_described_last(self):
        path = self.trace(*seeds.game())
        self.assertEqual(self.stacks(path), GAME)
        self.assertEqual(self.stacks(path, "--format=perfetto"), GAME)
        (thread,) = self.result("threads", path)["threads"]
        self.assertEqual(
            [thread[key] for key in ("pid", "tid", "name", "processName")],
            ["7", "8", "main", "game"],
        )
        self.assertEqual(self.warnings(path), "")

    def test_markers_on_two_clocks_with_annotations(self):
        path = self.trace(*seeds.game())
        self.assertEqual(self.times(path), [("load", 6000, 50000), ("tick", 35000, 0)])
        self.assertEqual(
            {field["key"]: field["text"] for field in self.markers(path)[1]["fields"]},
            {
                "n": "-3",
                "text": "v",
                "nested": '{"list":[true,0.5]}',
                "json": "{ oops",
                "older": '{"k":[4]}',
            },
        )

    def test_counters(self):
        counters = self.result("counters", self.trace(*seeds.game()))["counters"]
        self.assertEqual(
            [(c["name"], c["unit"], [v["value"] for v in c["values"]]) for c in counters],
            [("faults", "count", [10, 30]), ("heap", "bytes", [4096, 8192])],
        )

    def test_legacy_events(self):
        path = self.trace(*seeds.legacy())
        self.assertEqual(self.stacks(path), {("whole",): 9000, ("elsewhere",): 2000})
        self.assertEqual(self.times(path), [("fetch", 1000, 4000)])
        self.assertEqual(self.result("counters", path)["counters"][0]["name"], "pool used")
        self.assertIn("such as flows: 1", self.warnings(path))

    def test_compressed_packets(self):
        for pack in (seeds.deflated, seeds.zstd_packed):
            packets = seeds.game()
            self.assertEqual(self.stacks(self.trace(pack(packets[:5]), pack(packets[5:]))), GAME)

    def test_a_later_snapshot_holds_from_its_time_on(self):
        ties = [packet(seeds.snapshot((6, boot), (3, at))) for boot, at in ((0, 0), (900, 100))]
        ticks = [event(at, INSTANT, (23, b"t"), more=[(58, 3)]) for at in (0, 99, 101)]
        self.assertEqual([row[1] for row in self.times(self.trace(*ties, *ticks))], [0, 99, 901])

    def test_tracks_are_threads_where_no_thread_has_slices(self):
        edges = [event(1, BEGIN, (23, b"job"), (11, 1)), event(4, END, (11, 1))]
        path = self.trace(seeds.track(1, (2, b"queue"), (5, 1)), *edges)
        self.assertEqual(self.stacks(path, "--thread=queue"), {("job",): 3})

    def test_each_sequence_has_its_own_names_until_it_is_cleared(self):
        def named(sequence, name):
            return packet(CLEARED, seeds.interned((2, 1, name)), sequence=sequence)

        def tick(sequence, time):
            return event(time, INSTANT, (10, 1), sequence=sequence)

        path = self.trace(
            named(1, b"a"), named(2, b"b"), tick(1, 1), tick(2, 2), packet(CLEARED), tick(1, 3)
        )
        self.assertEqual([row[0] for row in self.times(path)], ["a", "b", "(unnamed)"])

    def test_packets_that_depend_on_lost_ones_are_skipped(self):
        def tick(name, *more):
            return event(1, INSTANT, (23, name), more=more)

        path = self.trace(
            tick(b"a", CLEARED), tick(b"b", (42, 1), NEEDS_STATE), tick(b"c", (13, 3))
        )
        self.assertEqual([row[0] for row in self.times(path)], ["a", "c"])
        self.assertIn("depend on lost ones: 1", self.warnings(path))
        self.assertEqual(self.result("threads", path)["completeness"]["status"], "partial")

    def test_other_packets_are_counted(self):
        others = [packet((1, message((1, 0))))] * 2 + [packet((66, message((1, 0))))]
        warnings = self.warnings(self.trace(*others, *seeds.game()))
        self.assertIn("(ftrace): 2", warnings)
        self.assertIn("other kinds than track events: 1", warnings)
        refusal = self.ptop("summary", self.trace(*others), status=2).stderr
        self.assertIn(b"no track events, and 3 packets", refusal)

    def test_a_cut_file_gives_its_whole_packets(self):
        whole = b"".join(seeds.game())
        path = self.trace(whole, event(1, END)[:-1])
        self.assertEqual(self.stacks(path), GAME)
        run = self.ptop("validate", path, status=1)
        self.assertIn(f"byte {len(whole)} is cut short".encode(), run.stdout + run.stderr)

    def test_packets_across_many_reads(self):
        pair = [
            event(t, k, (23, b"f")) for i in range(20000) for t, k in ((3 * i, 1), (3 * i + 2, 2))
        ]
        self.assertEqual(self.stacks(self.trace(*pair)), {("f",): 40000})


PAGE = b"""<script>
for (let i = 0; i < 12; i++) {
  performance.measure("span" + i % 3, {start: 10 * i, duration: 1 + i % 3});
  performance.mark("spanned");
  console.time("span-timer");
  console.timeEnd("span-timer");
}
document.addEventListener("span-outer", () => document.dispatchEvent(new Event("span-inner")));
document.addEventListener("span-inner", () => {
  for (const start = performance.now(); performance.now() - start < 3; );
});
for (let i = 0; i < 5; i++) document.dispatchEvent(new Event("span-outer"));
</script>"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --trace-startup-duration=0 --dump-dom
--trace-startup=-*,blink.user_timing,blink.console,devtools.timeline""".split()


@unittest.skipUnless(shutil.which("chromium") and shutil.which("unshare"), "needs chromium")
class Chromium(Reading):
    def record(self, form):
        """With a pid namespace, no process of the browser outlives the test."""
        is_root = os.geteuid() == 0
        apart = ["unshare", "-n" if is_root else "-rn", "--pid", "--kill-child", "--mount-proc"]
        if subprocess.run([*apart, "true"], capture_output=True, check=False).returncode:
            self.skipTest("needs namespaces")
        path = self.folder / f"trace.{form}"
        # Either way it is root in there, and root cannot have its sandbox.
        command = [*apart, "chromium", *FLAGS, "--no-sandbox", f"--user-data-dir={path}.data"]
        command += [f"--trace-startup-format={form}", f"--trace-startup-file={path}"]
        command.append(self.file("page.html", PAGE).as_uri())
        subprocess.run(command, capture_output=True, timeout=200, check=True)
        return path

    def made_by_the_page(self, path):
        """The browser's own slices differ from run to run. Those of events have the type."""
        for marker in self.markers(path):
            name = marker.get("type", "") if marker["name"] == "EventDispatch" else marker["name"]
            if name.startswith("span"):
                yield name, marker.get("durationNanos")

    def test_a_page_gives_the_same_slices_as_in_json(self):
        expected = {"span0": 4, "span1": 4, "span2": 4, "spanned": 12, "span-timer": 12}
        expected.update({"span-outer": 5, "span-inner": 5})
        proto, in_json = self.record("proto"), self.record("json")
        self.assertEqual(self.result("threads", proto)["ptop"]["capture"]["format"], "Perfetto")
        slices = list(self.made_by_the_page(proto))
        self.assertEqual(Counter(name for name, _ in slices), expected)
        self.assertEqual(Counter(name for name, _ in self.made_by_the_page(in_json)), expected)
        # The page's clock is blurred by 0.1 ms.
        for name, duration in slices:
            if name[-1].isdigit():
                self.assertAlmostEqual(duration, (1 + int(name[-1])) * 1e6, delta=3e5)
            elif name in ("span-outer", "span-inner"):
                self.assertGreater(duration, 2.7e6)
        nested = [
            {stack for stack in self.stacks(path) if stack.count("EventDispatch") == 2}
            for path in (proto, in_json)
        ]
        self.assertTrue(nested[0] & nested[1], nested)


if __name__ == "__main__":
    unittest.main()
