"""--allocations, on programs whose answers are known."""

import ctypes.util
import fcntl
import json
import os
import re
import shlex
import signal
import subprocess
import unittest
from pathlib import Path

from record_case import BUILD, LIBRARY, PTOP, TIME_TO_JOIN_S, WORKLOADS, RecordCase
from record_case import needs_sampler, prompt, suspend
from recording import holders_of, weight_under

ROOT = Path(__file__).resolve().parents[2]
ADDON = BUILD / "libptop-allocations.so"
HEAPS = str(WORKLOADS / "heaps")
BURST = 500000
CORES = os.sched_getaffinity(0)
LOST = "some calls of malloc and free were lost"

LEAKS = {
    "leak_before_libs": (1, 1111, 1111),
    "leak_before_main": (3, 12000, 12000),
    "main;leak_malloc": (1000, 1000000, 1000000),
    "main;leak_calloc": (10, 50000, 50000),
    "main;leak_realloc": (4, 15000, 8000),
    "main;leak_aligned": (2, 12288, 12288),
    "main;peak_then_free": (1, 16 << 20, 0),
    "main;temporaries": (1000000, 64000000, 0),
}

PLUGIN = """#include <stdlib.h>
__attribute__((noinline)) static void *NAME(void) {
    volatile char frame[BYTES];
    frame[0] = 0;
    return (char *)malloc(BYTES) + frame[0];
}
void *enter_plugin(void) { void *volatile block = NAME(); return block; }
"""

EARLY_LIBRARY = """#include <stdlib.h>
static void *volatile blocks[200000];
__attribute__((constructor)) static void fill(void) {
    for (int i = 0; i < 200000; i++) blocks[i] = malloc(10);
}
__attribute__((destructor)) static void empty(void) {
    for (int i = 1; i < 200000; i++) free(blocks[i]);
}
"""

LAYERED_ALLOCATOR = """#include <stdlib.h>
#include <string.h>
void *calloc(size_t count, size_t size) {
    void *block = malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}
"""

OWN_ALLOCATOR = """#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static char pool[1 << 20], *next = pool;
void *malloc(size_t size) { return (next += (size | 15) + 1) - (size | 15) - 1; }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }
void free(void *block) {}
int main(void) {
    char *block = reallocarray(malloc(8), 2, 8);
    return block < pool || block > next || write(1, ": ok\\n", 5) != 5;
}
"""

NEW_AND_DELETE = """#include <cstdio>
struct alignas(256) Wide { char bytes[512]; };
void *volatile sink;
extern "C" {
__attribute__((noinline)) void forget() { sink = new int[25]; sink = new Wide; }
__attribute__((noinline)) void tidy() { sink = new int; delete static_cast<int *>(sink); }
}
int main() { forget(); tidy(); try { throw 1; } catch (int) { puts("new: ok"); } }
"""


@needs_sampler
class Case(RecordCase):
    def setUp(self):
        super().setUp()
        # A program gives up on a collector that is silent for 500 of its naps. A host may stall
        # one core for as long, but on a shared core the naps stop too.
        os.sched_setaffinity(0, {max(CORES)})

    def use_all_cores(self):
        os.sched_setaffinity(0, CORES)

    def recorded(self, *command, options=()):
        self.capture.unlink(missing_ok=True)
        return [PTOP, "record", "--allocations", *options, "-o", self.capture, "--", *command]

    def preloaded(self, *command, libraries=(LIBRARY, ADDON)):
        self.capture.unlink(missing_ok=True)
        preloads = ":".join(map(str, libraries))
        return ["env", f"LD_PRELOAD={preloads}", f"PTOP_OUTPUT={self.capture}", *command]

    def run_ok(self, command, status=0, **settings):
        run = self.expect(*command, status=status, **settings)
        self.assertTrue(run.stdout.endswith(": ok\n"), run.stdout + run.stderr)
        return run.stderr

    def play(self, *scene, status=0):
        return self.run_ok(self.recorded(HEAPS, *scene), status)

    def compile(self, name, source, *flags, compiler=os.environ.get("CC", "cc"), language="c"):
        output = self.folder / name
        command = [*shlex.split(compiler), "-O1", "-g", *flags, "-x", language, "-", "-o", output]
        subprocess.run(command, input=source, text=True, check=True)
        return output

    def library(self, name, source, *flags):
        return self.compile(f"{name}.so", source, "-shared", "-fPIC", "-fno-builtin", *flags)

    def stacks(self, measure):
        return self.ask("stacks", "--measure", measure)

    def total(self, measure):
        return sum(entry["weight"] for entry in self.stacks(measure))

    def warnings(self):
        warnings = self.ask("counters")["ptop"]["capture"]["warnings"]
        # These depend on the machine and its load.
        incidental = "perf", "lacks symbols", "[unsampled]", "were joined"
        return [text for text in warnings if not any(part in text for part in incidental)]

    def assert_figures(self, figures):
        """Each path has its calls, its bytes, and its leaked bytes."""
        measures = [self.stacks(name) for name in ("alloc-count", "alloc-bytes", "leaked-bytes")]
        seen = {path: tuple(weight_under(each, path) for each in measures) for path in figures}
        self.assertEqual(seen, figures)

    def assert_exact(self, figures):
        self.assert_figures(figures)
        self.assertEqual(self.warnings(), [])

    def admitted_losses(self):
        """How many calls and samples the capture says that it lacks."""
        return self.ask("summary")["completeness"].get("droppedEventCount", 0)

    def has_lost_calls(self):
        """The only warning that a stall may cause."""
        if not self.warnings():
            return False
        self.assert_unreliable(LOST)
        self.assertGreater(self.admitted_losses(), 0)
        return True

    def assert_unreliable(self, reason):
        self.assertEqual(self.warnings(), [f"leaked-bytes and peak-bytes are unreliable: {reason}"])


class Figures(Case):
    def test_leaks_from_before_main_to_an_exit_or_a_kill(self):
        for arguments, status in ([], 0), (["kill"], -signal.SIGKILL):
            with self.subTest(arguments):
                said = self.run_ok(self.recorded(WORKLOADS / "leaks", *arguments), status)
                self.assert_exact(LEAKS)
                self.assertEqual(self.total("leaked-bytes"), 1083399)
                self.assertRegex(
                    said, r"1,001,1\d\d allocations .* 17.0 MiB; 1.03 MiB leaked in 1,017 blocks"
                )
                self.assertLess(self.capture.stat().st_size, 100000)

    def test_a_stack_runs_from_the_root_to_the_caller_of_malloc(self):
        self.run_ok(self.recorded(WORKLOADS / "leaks"))
        stacks = [entry["stack"] for entry in self.stacks("alloc-count")]
        self.assertIn(["main", "leak_malloc"], [stack[-2:] for stack in stacks])
        self.assertNotIn("[incomplete stack]", [stack[0] for stack in stacks])
        functions = self.ask("functions", "--measure", "alloc-count", "--limit", "1000")
        self.assertIn("pthread_create", json.dumps(functions))
        self.assertNotIn("libptop", json.dumps(functions))

    def test_each_function_and_its_failures(self):
        self.play("family")
        self.assert_exact(
            {
                "by_memalign": (1, 100, 100),
                "by_valloc": (1, 200, 200),
                "by_pvalloc": (1, 300, 300),
                "by_reallocarray": (2, 440, 400),
                "of_no_bytes": (1, 0, 0),
                "freed_by_realloc": (1, 600, 0),
                "in_vain": (1, 500, 500),
                "kept_by_failed_realloc": (1, 500, 500),
            }
        )

    def test_the_peak_and_the_counter(self):
        self.play("peak")
        peak = {entry["stack"][-1]: entry["weight"] for entry in self.stacks("peak-bytes")}
        self.assertEqual(peak, {"at_the_peak": 4000000})
        (counter,) = self.ask("counters")["counters"]
        self.assertEqual((counter["name"], counter["min"], counter["max"]), ("heap", 0, 4000000))
        self.assertAlmostEqual(counter["last"], 2000000, delta=10000)

    def test_blocks_and_addresses_pass_between_threads(self):
        figures = {
            "handed_over": (600000, 1500000000, 0),
            "among_the_handed": (3000, 6000000, 6000000),
        }
        self.play("handover")
        self.assert_exact(figures)

        self.use_all_cores()
        self.play("handover")
        if self.has_lost_calls():
            missing = 600000 - weight_under(self.stacks("alloc-count"), "handed_over")
            self.assertIn(missing, range(self.admitted_losses() + 1))
        else:
            self.assert_figures(figures)

    def test_ending_threads_foreign_threads_and_exit_handlers(self):
        self.use_all_cores()
        self.play("endings")
        self.assert_exact(
            {
                "freed_late": (102, 71400, 0),
                "tear_down;in_teardown": (100, 1000, 1000),
                "ring;in_timer_thread": (1, 20, 20),
                "handle_exit;in_exit_handler": (1, 30, 30),
            }
        )

    def test_exit_in_the_last_thread_after_main_has_left(self):
        self.play("last_thread")
        self.assert_exact({"freed_late": (3, 2100, 0), "in_exit_handler": (1, 30, 30)})

    def test_a_crash_loses_nothing(self):
        self.play("crash", status=-signal.SIGSEGV)
        self.assert_exact({"in_parent": (1, 1000, 1000)})

    def test_children_have_heaps_of_their_own(self):
        relative = [f"./{LIBRARY.name}", f"./{ADDON.name}"]
        ways = {
            "record": lambda: self.recorded(HEAPS, "children"),
            "preload": lambda: self.preloaded(HEAPS, "children", libraries=relative),
            "add-on first": lambda: self.preloaded(HEAPS, "children", libraries=relative[::-1]),
        }
        for way, command in ways.items():
            with self.subTest(way):
                self.assertNotIn("ld.so", self.run_ok(command(), cwd=BUILD))
                self.assert_exact(
                    {
                        "in_parent": (1, 1000, 1000),
                        "in_fork_handler": (3, 600, 600),
                        "in_child": (3, 90, 90),
                        "in_bare_child": (0, 0, 0),
                        "main;after_exec": (1, 4, 4),
                    }
                )

    def test_libraries_that_take_turns_at_one_address(self):
        plugins = [
            self.library(name, PLUGIN, f"-DNAME={name}", f"-DBYTES={size}")
            for name, size in (("in_first", 200), ("in_second", 1000))
        ]
        self.play("plugins", *plugins)
        self.assert_exact(
            {
                "main;enter_plugin;in_first": (20, 4000, 4000),
                "main;enter_plugin;in_second": (20, 20000, 20000),
            }
        )

    def test_stacks_that_the_walker_gives_up_on(self):
        self.run_ok(self.recorded(HEAPS, "stacks"), env={**os.environ, "LD_BIND_NOW": "1"})
        self.assert_exact(
            {
                "main;stacks;handle_signal;in_signal_handler": (1, 11, 11),
                "be_coroutine;in_coroutine": (1, 22, 22),
                "main;" + "descend;" * 100 + "at_bottom": (2, 66, 66),
                "main;" + "descend;" * 6000 + "at_bottom": (1, 33, 33),
                "fill_stack;on_tight_stack": (1, 44, 44),
                "[incomplete stack];call_with_bad_table;under_bad_table": (1, 55, 55),
            }
        )
        leaves = {entry["stack"][-1] for entry in self.stacks("leaked-bytes")}
        self.assertLessEqual({"in_signal_handler", "in_coroutine", "under_bad_table"}, leaves)

    def test_more_stacks_than_a_lane_remembers(self):
        self.play("many_stacks")
        stacks = [entry for entry in self.stacks("alloc-count") if "at_a_leaf" in entry["stack"]]
        self.assertEqual((len(stacks), {entry["weight"] for entry in stacks}), (1 << 16, {2}))

    def test_constructors_and_destructors_of_libraries_that_outlast_the_recorder(self):
        early = self.library("early", EARLY_LIBRARY)
        self.run_ok(self.preloaded(HEAPS, "replaced", libraries=(LIBRARY, ADDON, early)))
        self.assert_exact({"fill": (200000, 2000000, 10)})
        self.assertEqual(self.total("leaked-bytes"), 14)

    def test_what_libptop_allocates_for_its_zones_is_left_out(self):
        source = """#include <ptop.h>
            #include <stdio.h>
            int main(void) { PTOP_ZONE("all"); ptop_frame_mark(); return puts(": ok") < 0; }"""
        include = ROOT / "record/include"
        flags = f"-I{include}", "-Wl,--no-as-needed", BUILD / "libptop.so.1", f"-Wl,-rpath,{BUILD}"
        if b"__asan_init" in (BUILD / "libptop.so.1").read_bytes():
            flags += ("-fsanitize=address",)
        self.run_ok(self.recorded(self.compile("zoned", source, *flags)))
        self.assertGreater(weight_under(self.stacks("zones"), "all"), 0)
        stacks = self.stacks("alloc-count")
        self.assertEqual(weight_under(stacks, "main"), weight_under(stacks, "main;puts"))

    def test_new_and_delete(self):
        program = self.compile("new", NEW_AND_DELETE, "-std=c++17", compiler="c++", language="c++")
        self.run_ok(self.recorded(program))
        self.assert_exact({"main;forget": (2, 612, 612), "main;tidy": (1, 4, 0)})
        self.assertEqual(self.total("leaked-bytes"), 612)


class OtherAllocators(Case):
    def leak_through(self, *libraries):
        said = self.run_ok(
            self.preloaded(WORKLOADS / "leaks", libraries=(LIBRARY, ADDON, *libraries))
        )
        self.assert_exact(LEAKS)
        return said

    def test_a_call_within_the_allocator_counts_once(self):
        self.leak_through(self.library("layered", LAYERED_ALLOCATOR))

    @unittest.skipUnless(ctypes.util.find_library("jemalloc"), "jemalloc is not installed")
    def test_jemalloc(self):
        # Not MALLOC_CONF: the first call comes before there is an environment.
        source = 'const char *malloc_conf = "stats_print:true,stats_print_opts:J";'
        said = self.leak_through(
            self.library("settings", source), ctypes.util.find_library("jemalloc")
        )
        self.assertGreater(max(map(int, re.findall(r'"nrequests": *(\d+)', said))), 1000000)

    def test_a_sanitizer_allocates_before_its_wrappers_work(self):
        source = (Path(__file__).parent / "workloads/leaks.c").read_text()
        flags = "-fsanitize=address", "-pthread", "-D_GNU_SOURCE", f"-I{ROOT}"
        try:
            program = self.compile("leaks", source, *flags)
        except subprocess.CalledProcessError:
            self.skipTest("AddressSanitizer is not installed")
        self.run_ok(self.recorded(program), env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
        if b"libasan.so" in program.read_bytes():
            self.assert_figures(LEAKS)

    def test_an_allocator_in_the_program_keeps_its_blocks(self):
        self.run_ok(self.recorded(self.compile("own", OWN_ALLOCATOR, "-fno-builtin")))

    def test_a_program_without_calls_is_explained(self):
        program = self.compile(
            "quiet", '#include <unistd.h>\nint main(void) { return write(1, ": ok\\n", 5) != 5; }'
        )
        self.assertIn("no call of malloc was seen", self.run_ok(self.recorded(program)))
        self.assertEqual(self.stacks("leaked-bytes"), [])


class Manners(Case):
    def test_hostile_programs_end_properly_with_every_option(self):
        self.use_all_cores()
        for program in "churn", "rude":
            with self.subTest(program):
                self.run_ok(self.recorded(WORKLOADS / program, options=["--locks", "--wall"]))
                self.assertGreater(self.total("alloc-count"), 0)
                if not self.has_lost_calls():
                    leaks = self.stacks("leaked-bytes")
                    self.assertEqual(weight_under(leaks, "churn_malloc"), 0)
                    self.assertEqual(weight_under(leaks, "churn_fork"), 0)

    def test_a_variable_without_its_add_on_is_explained(self):
        for name in "allocations", "locks":
            command = self.preloaded(f"PTOP_{name.upper()}=1", HEAPS, "peak", libraries=[LIBRARY])
            self.assertIn(f"needs libptop-{name}.so in LD_PRELOAD", self.run_ok(command))

    def test_the_add_on_alone_does_no_harm(self):
        self.run_ok(self.preloaded(WORKLOADS / "leaks", libraries=[ADDON]))
        self.assertFalse(self.capture.exists())


class WhileItRuns(Case):
    def serve(self, *options):
        self.server = self.start(*self.recorded(HEAPS, "serve", options=options))
        self.assertEqual(self.server.stdout.readline(), "heaps: waiting\n")

    def burst(self):
        prompt(self.server)
        self.assertEqual(self.server.stdout.readline(), "heaps: waiting\n")

    def stop_serving(self, status=0):
        self.assertEqual(self.finish(self.server, status), "heaps: ok\n")

    def calls_so_far(self, path):
        return weight_under(self.stacks_so_far("alloc-count"), path)

    def test_the_live_heap_is_known_while_the_program_runs(self):
        self.serve()
        self.wait_until(lambda: self.calls_so_far("while_waiting") == 1)
        first_wait = self.ask("summary")["ptop"]["durationNanos"] / 1e6 + 1
        self.burst()
        self.wait_until(lambda: self.calls_so_far("while_waiting") == 2)
        live, temporary = self.stacks("live-bytes"), self.stacks("temporary-count")
        self.assertEqual(
            [weight_under(live, f) for f in ("while_waiting", "in_a_burst")], [8192, 0]
        )
        self.assertEqual(
            [weight_under(temporary, f) for f in ("while_waiting", "in_a_burst")], [0, BURST]
        )
        grown = self.ask("stacks", "--measure", "live-bytes", "--range", f"{first_wait},1000000")
        self.assertEqual(weight_under(grown, "while_waiting"), 4096)
        self.stop_serving()

    def test_the_file_keeps_up(self):
        self.serve()
        for bursts in 1, 2:
            self.burst()
            self.wait_until(lambda: self.calls_so_far("while_waiting") == bursts + 1)
            self.assertEqual(
                weight_under(self.stacks("alloc-bytes"), "in_a_burst"), bursts * BURST * 8
            )
            self.assertGreaterEqual(
                self.ask("counters")["counters"][0]["last"], (bursts + 1) * 4096
            )
        self.stop_serving()
        self.assert_exact({"in_a_burst": (2 * BURST, 16 * BURST, 0)})

    def test_a_dead_collector_holds_nothing(self):
        self.serve()
        self.wait_until(lambda: self.calls_so_far("while_waiting"))
        self.assertEqual(holders_of(self.capture), {self.server.pid})
        self.server.kill()
        self.burst()
        self.burst()
        self.stop_serving(-signal.SIGKILL)

    def test_calls_that_a_stopped_collector_missed_are_admitted(self):
        self.serve()
        suspend(self.server)
        self.burst()
        self.server.send_signal(signal.SIGCONT)
        self.wait_until(lambda: self.calls_so_far("in_a_burst"))
        self.burst()
        self.stop_serving()
        self.assertIn("may have leaked", self.said)
        self.assert_unreliable(LOST)
        self.assertEqual(self.ask("summary")["completeness"]["status"], "overflow")
        self.assertGreater(self.calls_so_far("in_a_burst"), BURST)

    def test_a_reader_that_does_not_read_holds_nothing(self):
        reading, writing = os.pipe()
        # It is as large as ptop would make it, and has room for no more than the header.
        filler = os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20) - 64))
        command = [PTOP, "record", "--allocations", "-o", "-", "--", HEAPS, "serve"]
        pipes = {"stdin": subprocess.PIPE, "stdout": writing, "stderr": subprocess.PIPE}
        with open(reading, "rb") as stream, subprocess.Popen(command, **pipes) as server:
            os.close(writing)
            server.stdin.write(b"." * 4)
            server.stdin.close()
            self.assertIn(b"heaps: ok\n", server.stderr)
            self.capture.write_bytes(stream.read()[filler:])
        self.assert_unreliable(LOST)

    def test_a_recording_that_ends_early_is_unreliable(self):
        self.serve("--duration", str(TIME_TO_JOIN_S))
        self.wait_until(lambda: self.has_capture() and self.warnings())
        self.burst()
        self.stop_serving()
        self.assert_unreliable("the recording ended before the program did")

    def test_a_recording_that_begins_late_is_unreliable(self):
        self.serve("--delay", "1000")
        self.burst()
        self.stop_serving()
        self.assert_unreliable("the recording began after the program did")
        self.assertEqual(self.total("alloc-count"), 0)


if __name__ == "__main__":
    unittest.main()
