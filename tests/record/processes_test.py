"""The tree, command lines and lifetimes of recorded processes."""

import gzip
import sys
import unittest
from pathlib import Path

from record_case import MS, PTOP, RecordCase, needs_sampler, run

sys.path.append(str(Path(__file__).resolve().parent.parent / "end_to_end"))
from schemas import validator

# It lives until the recorder has written its command line.
PATIENT = f"""for i in $(seq 300); do
    {PTOP} processes capture.ptop 2>&1 | grep -q 'hunter[2]' && break; sleep 0.1
done"""


@needs_sampler
class ProcessesTest(RecordCase):
    def record(self, *words, options=()):
        self.expect(PTOP, "record", "-o", self.capture, "--force", *options, "--", *words)
        return self.processes()

    def processes(self, *options):
        result = self.ask("processes", *options)
        validator("processes", strict=True).validate(result)
        return result["processes"]

    def test_each_compiler_of_a_build_is_told_by_its_file(self):
        for name in "abc":
            (self.folder / f"{name}.c").write_text(f"int {name}(int x) {{ return x * x; }}\n")
        (self.folder / "Makefile").write_text("all: a.o b.o c.o\n%.o: %.c\n\tcc -MMD -O2 -c $<\n")
        rows = self.record("make", "-j2")
        self.assertEqual((rows[0]["command"], rows[0]["depth"]), ("make -j2", 0))
        self.assertEqual(rows[0]["totalWeight"], sum(row["cpuNanos"] for row in rows))
        for name in "abc":
            (driver,) = [
                row for row in rows if row["depth"] == 1 and row["label"].endswith(f" {name}.c")
            ]
            part = self.processes("--thread", "tree:" + driver["pid"])
            self.assertEqual(part[0]["totalWeight"], driver["totalWeight"])
            self.assertGreater(driver["totalWeight"], 0)
            self.assertLessEqual(
                {row["label"] for row in part if row["name"] == "cc1"}, {f"cc1 {name}.c"}
            )

    def test_the_shortest_processes_have_their_command_lines(self):
        rows = self.record("sh", "-c", 'for i in $(seq 40); do /bin/true "job $i"; done; (:); :')
        jobs = [row for row in rows if row["name"] == "true"]
        self.assertEqual(
            [row["command"] for row in jobs], [f"/bin/true 'job {i}'" for i in range(1, 41)]
        )
        self.assertEqual({(row["parentPid"], row["depth"]) for row in jobs}, {(rows[0]["pid"], 1)})
        for row, following in zip(jobs, jobs[1:]):
            self.assertLessEqual(row["startNanos"] + row["lifetimeNanos"], following["startNanos"])
        subshell = [row for row in rows if row["name"] == "sh"][-1]
        self.assertEqual((subshell["depth"], subshell["command"]), (1, rows[0]["command"]))

    def test_a_lifetime_spans_an_exec_and_says_when_it_has_not_ended(self):
        rows = self.record("sh", "-c", "(sleep 0.2; exec sleep 0.1); sleep 3 >&- 2>&- & sleep 0.3")
        (both,) = [row for row in rows if row.get("command") == "sleep 0.1"]
        self.assertGreaterEqual(both["lifetimeNanos"], 300 * MS)
        self.assertNotIn("running", both)
        root = rows[0]
        for row in rows:
            if row.get("command") == "sleep 3" and root["lifetimeNanos"] < 2000 * MS:
                self.assertTrue(row["running"])

    def test_a_long_command_line_is_cut(self):
        (row,) = [row for row in self.record("/bin/true", "x" * 100000) if row["name"] == "true"]
        self.assertEqual(row["command"], ("/bin/true " + "x" * 100000)[: len(row["command"])])
        self.assertIn(len(row["command"]), (32767, 32768))

    def test_samplers_from_outside_read_command_lines_too(self):
        for sampler in ("perf", "ptrace"):
            with self.subTest(sampler):
                options = ("--sampler", sampler)
                if run(
                    PTOP, "record", "-o", self.capture, "--force", *options, "--", "sleep", "0.2"
                ).returncode:
                    self.skipTest("the kernel refuses this sampler")
                (self.folder / "root.sh").write_text('sh -c "$1" hunter2; :')
                rows = self.record("sh", "root.sh", PATIENT, options=options)
                (child,) = [row for row in rows if row.get("command", "").endswith("hunter2")][:1]
                self.assertEqual((child["parentPid"], child["depth"]), (rows[0]["pid"], 1))

    def test_other_formats_get_arguments_only_on_request(self):
        (self.folder / "root.sh").write_text(
            "awk 'BEGIN { while (i++ < 500000); }' hunter2 a.py\n:"
        )
        self.assertIn("hunter2", str(self.record("sh", "root.sh")))

        def converted(to, *options):
            self.expect(PTOP, "convert", self.capture, "--to", to, "-o", "out", "--force", *options)
            data = (self.folder / "out").read_bytes()
            return gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data

        for to in ("firefox", "trace-event", "pprof", "folded", "svg"):
            self.assertNotRegex(converted(to), rb"hunter2|a\.py", to)
        self.assertIn(b"hunter2", converted("pprof", "--keep-arguments"))
        self.assertIn(b"hunter2", converted("firefox", "--keep-arguments"))
        self.capture = (self.folder / "out").rename(self.folder / "kept.json")
        self.assertNotIn(b"hunter2", converted("firefox"))


if __name__ == "__main__":
    unittest.main()
