"""Reads perf.data: made-up files, and real ones, which are compared with perf report."""

import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

TESTS = Path(__file__).resolve().parents[3]
sys.path.append(str(TESTS / "fuzz"))
import perf_seeds as made

PTOP = Path(os.environ.get("PTOP_BUILD", "build")).resolve() / "ptop"
PROGRAM = r"""
#include <ctime>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#define APART __attribute__((noinline))
#define SPIN(count) for (volatile int i = 0; i < count; i = i + 1)
namespace work {
APART void light(int count) { SPIN(count); }
template <class T> APART T heavy(T count) { SPIN(3 * count); return count; }
struct Pages { APART void touch(int count) const; };
void Pages::touch(int count) const {
    char *at = (char *)mmap(0, count * 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < count; i++) at[i * 4096] = 1;
    munmap(at, count * 4096);
}
}
static inline __attribute__((always_inline)) void both() { work::light(200000); work::heavy(200000); }
APART void run() {
    for (timespec t = {}; t.tv_nsec < 25000000; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t)) {
        both();
        work::Pages().touch(50);
    }
}
int main() {
    if (fork() == 0) { run(); _exit(0); }
    std::thread other(run);
    run();
    other.join();
    wait(0);
}
"""
OWN = ("work::light", "work::heavy<int>", "work::Pages::touch")


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.environment = {**os.environ, "HOME": folder.name, "DEBUGINFOD_URLS": ""}
        cls.environment.pop("PERF_BUILDID_DIR", None)

    @classmethod
    def call(cls, *command, data: bytes = b"", **variables: str) -> subprocess.CompletedProcess:
        environment = {**cls.environment, **variables}
        return subprocess.run(
            command, input=data, capture_output=True, cwd=cls.folder, env=environment
        )

    def ptop(self, *arguments: str, data: bytes = b"", status: int = 0) -> str:
        done = self.call(PTOP, *arguments, data=data, PATH="/none")
        self.assertEqual(done.returncode, status, done.stderr)
        return (done.stderr if status else done.stdout).decode()

    def stacks(self, *arguments: str, data: bytes = b"") -> dict[str, int]:
        lines = self.ptop("stacks", *arguments, data=data).splitlines()
        return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}


class MadeUp(Case):
    CALLS = (3, made.USER_CALLS, made.START + 0x10, made.START + 0x21)
    RECORDS = made.sample(5, 100, *CALLS) + made.mapping(b"/none/a", 2)
    FILE = made.as_file(made.attributes(), RECORDS + made.sample(6, 20, *CALLS), {})

    def test_it_may_be_a_file_a_pipe_or_compressed(self):
        (self.folder / "file").write_bytes(self.FILE)
        expected = {"a+0x20;a+0x10": 120}
        self.assertEqual(self.stacks("file"), expected)
        self.assertEqual(self.stacks("file", "--format", "perf"), expected)
        self.assertEqual(self.stacks(data=gzip.compress(self.FILE)), expected)
        self.assertIn(
            b"copy the perf.data to /none",
            self.call(PTOP, "stacks", data=self.FILE, TMPDIR="/none").stderr,
        )

    def test_a_sample_has_the_mappings_of_its_time(self):
        records = made.sample(9, 3, *self.CALLS) + made.mapping(b"/none/b", 7) + self.RECORDS
        data = made.as_pipe(made.attributes(), records, {})
        self.assertEqual(self.stacks(data=data), {"a+0x20;a+0x10": 100, "b+0x20;b+0x10": 3})

    def test_generated_code_is_named_by_its_map(self):
        pid = 1 << 30 | os.getpid()
        names = Path(f"/tmp/perf-{pid}.map")
        names.write_text(f"{made.START:x} 18 JS:*inner a.js:1\n{made.START + 24:x} 18 outer\n")
        self.addCleanup(names.unlink)
        data = made.as_pipe(made.attributes(), made.sample(5, 3, *self.CALLS), {})
        data = data.replace(made.words(made.TASK), made.words(pid << 32 | pid))
        self.assertEqual(self.stacks(data=data), {"outer;JS:*inner a.js:1": 3})

    def test_another_kernel_is_named_from_the_cache(self):
        cached = self.folder / ".debug/[kernel.kallsyms]" / ("ab" * 20) / "kallsyms"
        ids = made.record(0, bytes(4) + b"\xab" * 20 + bytes(4) + b"[kernel.kallsyms]\0\0\0", 1)
        body = made.words(0, 0x9000, 0x1000, 0x9000, 0, 0, 0, 5) + b"[kernel.kallsyms]_text\0"
        records = made.side_record(made.MMAP2, body, 0, made.KERNEL)
        records += made.sample(5, 3, 2, made.KERNEL_CALLS, 0x9110)
        data = made.as_file(made.attributes(), records, {made.BUILD_IDS: ids, 4: made.string(b"0")})
        self.assertEqual(self.stacks(data=data), {"[unknown]": 3})
        cached.parent.mkdir(parents=True)
        cached.write_text("1000 T _text\n1100 T moved\n")
        self.assertEqual(self.stacks(data=data), {"moved": 3})

    def test_a_cut_file_gives_what_it_has(self):
        self.assertEqual(self.stacks(data=self.FILE[:-8]), {"a+0x20;a+0x10": 100})
        self.assertIn("lacks its end", self.ptop("summary", data=self.FILE[:-8]))
        self.assertIn("at byte 100", self.ptop("stacks", data=self.FILE[:100], status=1))

    def test_lost_samples_are_told(self):
        records = self.RECORDS + made.side_record(made.LOST, made.words(5, 42), 8)
        summary = self.ptop("summary", data=made.as_pipe(made.attributes(), records, {}))
        self.assertRegex(summary, r"\b42\b")
        self.assertIn("perf lost events", summary)

    def test_a_loss_that_is_told_in_two_ways_counts_once(self):
        samples = made.side_record(made.LOST_SAMPLES, made.words(42), 9)
        for losses in samples, made.side_record(made.LOST, made.words(5, 42), 8) + samples:
            data = made.as_pipe(made.attributes(), self.RECORDS + losses, {})
            self.assertRegex(self.ptop("summary", data=data), r"\b42\b")

    def test_switches_give_wall_time_by_state(self):
        ms = 10**6
        records = made.mapping(b"/none/a", 2) + made.switch(1 * ms)
        records += made.sample(2 * ms, 1, *self.CALLS) + made.switch(3 * ms, made.SLEEPS)
        records += made.switch(103 * ms) + made.sample(104 * ms, 1, *self.CALLS)
        records += made.switch(104 * ms, made.IS_PREEMPTED) + made.switch(111 * ms)
        records += made.sample(112 * ms, 1, *self.CALLS)
        data = made.as_pipe(made.attributes(switches=True), records, {})
        wall = ("--measure", "wall", "--split-by", "label:state")
        self.assertEqual(
            self.stacks(*wall, data=data),
            {
                "running;a+0x20;a+0x10": 4 * ms,
                "runnable;a+0x20;a+0x10": 7 * ms,
                "sleeping;[unsampled]": 100 * ms,
            },
        )
        self.assertEqual(self.stacks(data=data), {"a+0x20;a+0x10": 3})

    def test_time_around_a_lost_switch_is_left_out(self):
        records = made.switch(10) + made.switch(20, made.SLEEPS) + made.switch(90, made.SLEEPS)
        records += made.switch(95) + made.sample(100, 1, *self.CALLS)
        data = made.as_pipe(made.attributes(switches=True), records, {})
        self.assertEqual(sum(self.stacks("--measure", "wall", data=data).values()), 20)

    def test_what_is_not_decoded_is_named(self):
        other = {made.ARCHITECTURE: made.string(b"riscv64")}
        for name, data in {
            "Intel PT": made.as_pipe(made.attributes(), made.record(70, bytes(8)), {}),
            "lbr": made.as_pipe(made.attributes(made.USUAL | made.BRANCHES, 1 << 11), b"", {}),
            "riscv64": made.as_pipe(made.attributes(made.USUAL | made.REGISTERS), b"", other),
            "--threads": made.as_file(made.attributes(), self.RECORDS, {24: made.words(1)}),
            "big-endian": b"2ELIFREP" + bytes(200),
        }.items():
            said = self.ptop("stacks", data=data, status=1)
            self.assertIn(name, said)
            self.assertIn("perf script", said)

    def test_the_seeds_have_samples(self):
        for seed in made.recordings():
            self.assertTrue(self.stacks(data=seed))


@unittest.skipUnless(shutil.which("perf") and shutil.which("c++"), "needs perf and c++")
class Real(Case):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        (cls.folder / "app.cpp").write_text(PROGRAM)
        flags = ["-g", "-O1", "-fno-omit-frame-pointer", "-pthread", "-Wl,--build-id"]
        cls.call("c++", *flags, "app.cpp", "-o", "app").check_returncode()

    def record(self, *options: str, program: str = "./app") -> None:
        done = self.call("perf", "record", "--no-bpf-event", "-o", "data", *options, program)
        if done.returncode != 0:
            self.skipTest(f"perf cannot record with {options}")
        if done.stdout:
            (self.folder / "data").write_bytes(done.stdout)

    def compare(self, *options: str, column: str = "period") -> dict[str, int]:
        """Gives the stacks of the last event."""
        self.record("-N", *options)
        report = ["perf", "report", "-i", "data", "--stdio", "--no-children", "--no-inline"]
        done = self.call(*report, "--no-group", "-g", "none", "-F", f"{column},sym")
        parts = re.split(r"(?m)^# Samples: .* of events? '(.*)'$", done.stdout.decode())[1:]
        self.assertTrue(parts, done.stderr)
        for event, table in zip(parts[::2], parts[1::2]):
            theirs, ours = Counter(), Counter()
            for weight, name in re.findall(r"(?m)^ *(\d+) +\[.\] (.*?) *$", table):
                theirs[name] += int(weight)
            if not theirs:
                continue
            stacks = self.stacks("data", "--measure", event)
            for stack, weight in stacks.items():
                ours[stack.split(";")[-1]] += weight
            self.assertEqual(sum(ours.values()), sum(theirs.values()), event)
            self.assertEqual([ours[name] for name in OWN], [theirs[name] for name in OWN], event)
        return stacks

    def assert_has(self, stacks: dict[str, int], pattern: str) -> None:
        self.assertRegex("\n".join(stacks), re.compile(pattern, re.M))

    def test_without_stacks(self):
        self.assert_has(self.compare("-e", "cpu-clock:u"), "^work::heavy<int>$")

    def test_frame_pointers_and_the_kernel(self):
        self.assert_has(self.compare("-g", "-e", "cpu-clock"), "main;.*work::heavy<int>$")

    def test_dwarf(self):
        stacks = self.compare("--call-graph", "dwarf", "-F", "999", "-e", "cpu-clock:u")
        self.assert_has(stacks, "^_start;.*;main;run;both;work::heavy<int>$")

    def test_a_pipe(self):
        self.assert_has(self.compare("-g", "-e", "cpu-clock:u", "-o", "-"), "work::light$")

    def test_compressed(self):
        stacks = self.compare("-z", "--call-graph", "dwarf", "-F", "999", "-e", "cpu-clock:u")
        self.assert_has(stacks, ";main;run;both;work::heavy<int>$")

    def test_several_events(self):
        stacks = self.compare("-e", "task-clock:u", "-e", "page-faults/call-graph=fp/u")
        self.assert_has(stacks, "work::Pages::touch$")

    def test_a_fixed_period_with_addresses_and_switches(self):
        stacks = self.compare("-c", "7", "-d", "--sample-cpu", "--switch-events", "-e", "faults:u")
        self.assert_has(stacks, "^work::Pages::touch$")

    def test_a_sleep_has_its_length_and_the_stack_of_its_switch(self):
        events = ("-e", "cpu-clock", "-e", "context-switches/period=1/")
        self.record(
            "-N", "--call-graph", "dwarf", "--switch-events", *events, "--", "sleep", program=".3"
        )
        asleep = self.stacks("data", "--measure", "wall", "--label", "state=sleeping")
        if not self.stacks("data", "--measure", "context-switches/period=1/"):
            self.skipTest("perf may not sample switches")
        slept = sum(weight for stack, weight in asleep.items() if "nanosleep" in stack)
        self.assertGreater(slept, 0.29e9)
        self.assertLess(slept, 3e9)

    def test_a_leader_that_samples_for_its_group(self):
        self.compare("-e", "{cpu-clock,page-faults}:Su", "--per-thread")

    def test_build_ids_in_mappings_and_no_times(self):
        stacks = self.compare(
            "--buildid-mmap", "--no-timestamp", "--per-thread", "-e", "cpu-clock:u"
        )
        self.assert_has(stacks, "^work::heavy<int>$")

    def test_a_tracepoint(self):
        stacks = self.compare("-g", "-e", "syscalls:sys_enter_munmap", column="sample")
        self.assert_has(stacks, "munmap")

    def test_a_replaced_program_is_found_in_the_cache_or_not_at_all(self):
        shutil.copy(self.folder / "app", self.folder / "old")
        self.record("-e", "cpu-clock:u", program="./old")
        (self.folder / "old").unlink()
        shutil.copy(shutil.which("true"), self.folder / "old")
        self.assert_has(self.stacks("data"), "^work::light$")
        shutil.rmtree(self.folder / ".debug")
        self.assert_has(self.stacks("data"), r"^old\+0x")
        self.assertIn("--symbol-dir", self.ptop("summary", "data"))
        (self.folder / "kept").mkdir()
        shutil.copy(self.folder / "app", self.folder / "kept/old")
        self.assert_has(self.stacks("data", "--symbol-dir", "kept"), "^work::light$")


if __name__ == "__main__":
    unittest.main()
