"""Python's frames, in each interpreter of $PTOP_PYTHONS, or else this one and build/pythons/."""

import json
import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

import jsonschema
from record_case import CC, MS, PTOP, WORKLOADS, RecordCase, needs_sampler, run
from recording import weight_under

ROOT = Path(__file__).resolve().parents[2]
SHARES, SERVICE = (ROOT / f"tests/record/workloads/{name}.py" for name in ("shares", "service"))
HOT_LINE = next(n for n, s in enumerate(SERVICE.read_text().split("\n"), 1) if s.endswith("# hot"))
PYTHONS = os.environ.get("PTOP_PYTHONS", "").split() or [
    sys.executable,
    *map(str, sorted(ROOT.glob("build/pythons/*/bin/python3"))),
]

sys.path.append(str(ROOT / "tests/core/python"))
import layouts


def chains_in(stacks):
    """The calls of a1 to b3 in each stack, with its weight."""
    return [(" ".join(n for n in e["stack"] if n[1:] in "123"), e["weight"]) for e in stacks]


TRUE_CHAINS = {"", "a1", "a1 a2", "a1 a2 a3", "b1", "b1 b2", "b1 b2 b3"}


@needs_sampler
class Case(RecordCase):
    def record(self, *words):
        return self.expect(PTOP, "record", "-o", self.capture, *words)

    def serve(self, *prefix):
        service = self.start(*prefix, self.python, SERVICE)
        self.assertEqual(service.stdout.readline(), "service: started\n")
        return service

    def attach(self, process, path, ms, *options):
        recorder = self.start(PTOP, "record", "-o", self.capture, "-p", str(process.pid), *options)
        self.wait_until(
            lambda: recorder.poll() or weight_under(self.stacks_so_far("cpu"), path) > ms * MS
        )
        if recorder.poll():
            self.skipTest("this system does not allow that sampler")
        recorder.send_signal(signal.SIGINT)
        self.finish(recorder)
        return self.ask("stacks")


class Checks:
    """Mixed into one Case for each interpreter."""

    @property
    def parse(self):
        return "Parser.parse" if self.minor >= 11 else "parse"

    def assert_shares(self, stacks, slack):
        shares = {"pure": 0.4, "sorter;key": 0.2, "squeeze": 0.2, "consumer;producer": 0.1}
        total = weight_under(stacks, "<module>;main")
        for path, share in shares.items():
            found = weight_under(stacks, f"<module>;main;{path}") / total
            self.assertAlmostEqual(found, share, delta=slack, msg=path)
        self.assertGreater(weight_under(stacks, "squeeze;deflate"), 0.05 * total)

    def test_the_table_has_its_offsets(self):
        try:
            row = layouts.describe(self.python)[2]
        except subprocess.CalledProcessError:
            self.skipTest("an interpreter has no headers")
        self.assertIn(row, " ".join((ROOT / "core/python/layouts.h").read_text().split()))

    def test_calls_are_woven_into_the_native_stack(self):
        self.record(self.python, SHARES, "shares", "1")
        stacks = self.ask("stacks")
        self.assert_shares(stacks, 0.06)
        in_main = [entry["stack"] for entry in stacks if "main" in entry["stack"][1:]]
        self.assertGreater(weight_under(stacks, "_start;main"), 0.97 * weight_under(stacks, "main"))
        self.assertFalse([n for s in in_main for n in s if n.startswith("_PyEval_EvalFrame")])
        only_python = self.ask("stacks", "--implementation", "js")
        self.assertIn(["<module>", "main", "sorter", "key"], [e["stack"] for e in only_python])

    def test_no_stack_is_false(self):
        self.record("-F", "5000", self.python, SHARES, "calls", "0.5")
        self.assertEqual({chain for chain, _ in chains_in(self.ask("stacks"))}, TRUE_CHAINS)

    def test_frames_that_are_being_made_and_freed_crash_nothing(self):
        for _ in range(int(os.environ.get("PTOP_ROUNDS", 1))):
            done = self.record("--force", "-F", "10000", self.python, SHARES, "entries", "1")
            self.assertEqual(done.stdout, "shares: ok\n")
            self.assertGreater(
                weight_under(self.ask("stacks"), "entries;" + "recurse;" * 99 + "recurse"), 0
            )

    def test_attached(self):
        process = self.start(self.python, SHARES, "shares", "1000")
        self.assert_shares(self.attach(process, "main", 1000), 0.12)

    def test_threads_lines_and_waits(self):
        recorder = self.serve(PTOP, "record", "--wall", "-o", self.capture)
        self.wait_until(lambda: weight_under(self.stacks_so_far("cpu"), self.parse) > 200 * MS)
        self.finish(recorder)
        names = [thread["name"] for thread in self.ask("threads", "--measure", "wall")["threads"]]
        self.assertLessEqual({"idle", "deep", "parser-ü"}, set(names))
        source = self.ask("source", "--function", self.parse)
        hottest = max(source["functions"][0]["lines"], key=lambda line: line["total"])
        self.assertEqual(hottest["line"], HOT_LINE)
        waits = self.ask("stacks", "--measure", "wall", "--thread", "deep")
        self.assertGreater(weight_under(waits, "descend;" * 301 + "doze"), 0)

    def test_dump(self):
        service = self.serve()
        done = None

        def has_settled():
            nonlocal done
            done = run(PTOP, "dump", str(service.pid), "--json")
            return done.returncode or done.stdout.count('"doze"') == 2 and self.parse in done.stdout

        self.wait_until(has_settled)
        if "cannot sample" in done.stderr:
            self.skipTest("this system does not allow attaching")
        dump = json.loads(done.stdout)
        jsonschema.validate(dump, json.loads((ROOT / "schema/dump.schema.json").read_text()))
        groups = {group["threads"][0]["name"]: group for group in dump["groups"]}
        self.assertEqual(dump["groups"][0]["threads"][0]["tid"], service.pid)
        self.assertEqual(sum(len(g["threads"]) for g in dump["groups"]), 6)
        self.assertEqual(groups["deep"]["state"], "sleeping")
        self.assertEqual([call["name"] for call in groups["deep"]["stack"]].count("descend"), 301)
        (parse,) = (call for call in groups["parser-ü"]["stack"] if call["name"] == self.parse)
        self.assertEqual((parse["file"], parse["category"]), (str(SERVICE), "Python"))
        self.finish(service)


for python in PYTHONS:
    version = run(
        python, "-c", "import sys; print(sys.version_info[1], sys.abiflags)"
    ).stdout.split()
    name = "Python3_" + "".join(version)
    if 9 <= int(version[0]) <= 14:
        globals()[name] = type(name, (Checks, Case), {"python": python, "minor": int(version[0])})


class AnyPython(Case):
    python = PYTHONS[0]

    def test_children(self):
        self.record(self.python, SERVICE, "children")
        stacks = self.ask("stacks")
        for child in ("in_fork", "in_spawn", "in_subprocess"):
            self.assertAlmostEqual(weight_under(stacks, f"{child};计算") / MS, 300, delta=120)

    def test_allocations_go_to_the_python_call(self):
        script = "def small(): return bytes(10000)\ndef large(): return bytes(90000)\n"
        script += "kept = [call() for call in (small, large) * 100]"
        self.record("--allocations", self.python, "-c", script)
        stacks = self.ask("stacks", "--measure", "alloc-bytes")
        self.assertAlmostEqual(weight_under(stacks, "<module>;small"), 1e6, delta=2e4)
        self.assertAlmostEqual(weight_under(stacks, "<module>;large"), 9e6, delta=2e4)

    def test_allocations_of_code_that_reuses_an_address_stay_apart(self):
        script = """if 1:
            for name in "abcdefgh" * 3:
                scope = {}
                exec(f"def make_{name}(): return bytes(90000)", scope)
                scope.pop(f"make_{name}")()"""
        self.record("--allocations", self.python, "-c", script)
        stacks = self.ask("stacks", "--measure", "alloc-bytes")
        for name in "abcdefgh":
            self.assertAlmostEqual(weight_under(stacks, f"make_{name}"), 27e4, delta=1e4)

    def test_a_lock_wait_has_its_python_caller(self):
        script = """if 1:
            import ctypes, threading, time
            libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(64)
            def waiter(): libc.pthread_mutex_lock(mutex)
            libc.pthread_mutex_lock(mutex)
            thread = threading.Thread(target=waiter)
            thread.start()
            while mutex.raw[0] != 2: time.sleep(0.01)
            time.sleep(0.1)
            libc.pthread_mutex_unlock(mutex)"""
        self.record("--locks", self.python, "-c", script)
        waits = self.ask("stacks", "--measure", "lock-wait")
        self.assertGreater(weight_under(waits, "waiter;pthread_mutex_lock"), 90 * MS)

    def test_a_running_thread_gives_few_false_stacks(self):
        for sampler, most in {"perf": 0.01, "ptrace": 0}.items():
            with self.subTest(sampler):
                process = self.start(self.python, SHARES, "calls", "1000")
                self.capture = self.folder / f"{sampler}.ptop"
                chains = chains_in(self.attach(process, "calls", 1000, "--sampler", sampler))
                process.kill()
                false = sum(weight for chain, weight in chains if chain not in TRUE_CHAINS)
                self.assertLessEqual(false, most * sum(weight for _, weight in chains))

    def test_an_option_shows_the_evaluator_instead(self):
        for sampler in ("preload", "ptrace"):
            self.record(
                "--force",
                "--no-python-frames",
                "--sampler",
                sampler,
                self.python,
                SHARES,
                "calls",
                "0.2",
            )
            names = {name for entry in self.ask("stacks") for name in entry["stack"]}
            self.assertEqual(
                {"_PyEval_EvalFrameDefault", "calls"} & names, {"_PyEval_EvalFrameDefault"}
            )

    def test_an_unknown_version_is_recorded_natively(self):
        source = self.folder / "future.c"
        source.write_text(
            "long _PyRuntime[512], PyCode_Type[] = {1, 1}, Py_Version = 0x036300f0;\n"
            "void *PyGILState_GetThisThreadState(void) { __builtin_trap(); }\n"
            "#include <time.h>\n"
            "int main(void) { while (clock() < CLOCKS_PER_SEC / 3) for (volatile int i = 0; i < 99999; i++); }\n"
        )
        self.expect(*CC, "-rdynamic", source, "-o", "future")
        for way in ([], [WORKLOADS / "without_perf"]):
            options = ["--sampler", "ptrace"] if way else []
            done = self.expect(
                *way, PTOP, "record", "--force", "-o", self.capture, *options, "./future"
            )
            self.assertIn("3.9 to 3.14, and this one is newer", done.stderr)
            self.assertGreater(weight_under(self.ask("stacks"), "main"), 0)


if __name__ == "__main__":
    unittest.main()
