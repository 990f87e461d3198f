"""ptop record --locks, and what ptop locks says of it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from record_case import LIBRARY, MS, PATIENCE_S, PTOP, WORKLOADS
from recording import WorkloadCase, weight_under

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "end_to_end"))
from schemas import GAME, validator

CASES = str(WORKLOADS / "lock_cases")
PLUGIN = """
#include <pthread.h>
static pthread_mutex_t in_plugin;
int wait_once(void) {
    pthread_mutex_lock(&in_plugin);
    return 1 + pthread_mutex_timedlock(&in_plugin, &(struct timespec){1, 0});
}
"""


def names(party):
    return [call["name"] for call in party["stack"]]


def is_retake(party):
    return names(party)[-1] == "pthread_cond_wait"


def long_sites(lock, role):
    """The function and the number of threads of each site with a planted wait of 50 ms."""
    return sorted((s["name"], s["threadCount"]) for s in lock[role] if s["totalNanos"] >= 50 * MS)


class Locks(WorkloadCase):
    def recorded(self, command):
        return [PTOP, "record", "--locks", "-o", str(self.capture), "--", *command]

    def locks(self, *options):
        answer = self.ask("locks", *options)
        validator("locks", strict=True).validate(answer)
        return {lock["name"]: lock for lock in answer["locks"]}

    def test_the_waiter_and_the_holder_are_found(self):
        said = self.expect(*self.recorded([WORKLOADS / "locks"])).stderr
        locks = self.locks()
        self.assertEqual(list(locks), ["hot_mutex"])
        (waiter,), (holder,) = locks["hot_mutex"]["waiters"], locks["hot_mutex"]["holders"]
        self.assertEqual(names(waiter)[-3:], ["waiter", "wait_for_hot", "pthread_mutex_lock"])
        self.assertEqual(names(holder)[-3:], ["holder", "hold_hot", "pthread_mutex_lock"])
        self.assertEqual((waiter["threadName"], holder["threadName"]), ("waiter", "holder"))
        self.assertEqual(waiter["waitCount"], 50)
        self.assertGreaterEqual(holder["totalNanos"], 1000 * MS)
        self.assertLessEqual(holder["totalNanos"], waiter["totalNanos"])
        stacks = self.ask("stacks", "--measure", "lock-wait")
        self.assertEqual(weight_under(stacks, "wait_for_hot;hot_mutex"), waiter["totalNanos"])
        self.assertIn("recorded 50 lock waits", said)
        self.assertEqual(self.locks("--thread", "holder"), {})
        self.assertRegex(
            self.expect(PTOP, "locks", self.capture).stdout,
            r"hot_mutex \(mutex\)\n  Waited for by\n.* waiter in wait_for_hot \(locks.c:\d+\)",
        )

    def test_a_file_written_under_a_filter_has_the_same_locks(self):
        self.expect(*self.recorded([WORKLOADS / "locks"]))
        before = self.locks()["hot_mutex"]
        filtered = self.capture.with_name("filtered.ptop")
        self.expect(PTOP, "convert", self.capture, "--search", "hot_mutex", "-o", filtered)
        self.capture = filtered
        after = [
            (name, lock["waitCount"], lock["totalNanos"]) for name, lock in self.locks().items()
        ]
        self.assertEqual(after, [("hot_mutex", before["waitCount"], before["totalNanos"])])

    def test_trace_events_keep_waits_apart_from_holds(self):
        self.expect(*self.recorded([WORKLOADS / "locks"]))
        waits, holds = (self.ask("stacks", "--measure", m) for m in ("lock-wait", "lock-held"))
        trace = self.capture.with_name("copy.trace.json")
        self.expect(PTOP, "convert", self.capture, "-o", trace)
        self.capture = trace
        self.assertCountEqual(self.ask("stacks"), waits)
        self.assertCountEqual(self.ask("stacks", "--measure", "lock-held"), holds)

    def test_every_way_to_wait_and_to_let_go(self):
        self.run_recorded("lock_cases", "kinds")
        found = {}
        for name, lock in self.locks().items():
            name = "heap" if re.fullmatch(r"lock in \w+ at lock_cases.c:\d+", name) else name
            lock["waiters"] = [each for each in lock["waiters"] if not is_retake(each)]
            lock["holders"] = [each for each in lock["holders"] if "main" not in names(each)]
            self.assertGreaterEqual(lock["totalNanos"], 50 * MS * len(lock["waiters"]))
            found[name, lock["kind"]] = [
                sorted(" ".join(names(party)[-2:]) for party in lock[role])
                for role in ("waiters", "holders")
            ]
        plain = "hold_mutex pthread_mutex_lock"
        self.assertEqual(
            found,
            {
                ("account+16", "mutex"): [["wait_member pthread_mutex_lock"], [plain]],
                ("heap", "mutex"): [["wait_heap pthread_mutex_lock"], [plain]],
                ("first", "mutex"): [
                    ["wait_clock pthread_mutex_clocklock", "wait_timed pthread_mutex_timedlock"],
                    [plain] * 2,
                ],
                ("second", "mutex"): [
                    ["wait_condition pthread_mutex_lock"],
                    ["hold_until_condition pthread_mutex_lock"],
                ],
                ("table", "rwlock"): [
                    [
                        "wait_clock_read pthread_rwlock_clockrdlock",
                        "wait_clock_write pthread_rwlock_clockwrlock",
                        "wait_read pthread_rwlock_rdlock",
                        "wait_timed_read pthread_rwlock_timedrdlock",
                        "wait_timed_write pthread_rwlock_timedwrlock",
                        "wait_write pthread_rwlock_wrlock",
                    ],
                    ["hold_to_read pthread_rwlock_rdlock"] * 3
                    + ["hold_to_write pthread_rwlock_wrlock"] * 3,
                ],
            },
        )

    def test_results_and_errno_are_as_without_and_a_refusal_is_no_wait(self):
        alone = self.expect(CASES, "results").stdout
        self.assertEqual(self.expect(*self.recorded([CASES, "results"])).stdout, alone)
        answer = self.ask("locks")
        self.assertEqual(answer["waitCount"], 2)  # for the owner that dies, and one that times out
        self.assertNotIn("dropped", self.expect(PTOP, "locks", self.capture).stdout)

    def test_the_locks_of_cpp(self):
        program = self.folder / "lock_library"
        source = HERE / "workloads/lock_library.cpp"
        self.expect("c++", "-std=c++17", "-O2", "-g", "-pthread", source, "-o", program)
        self.run_recorded(program, last_line="ok 800000")
        locks = self.locks()
        self.assertEqual(sorted(locks), ["bank::ledger", "bank::rates"])
        self.assertIn("bank::deposit(int)", names(locks["bank::ledger"]["waiters"][0]))
        self.assertIn("bank::read_rates()", names(locks["bank::rates"]["waiters"][0]))
        self.assertIn("bank::change_rates()", names(locks["bank::rates"]["holders"][0]))
        (site,) = locks["bank::ledger"]["holdSites"]
        self.assertEqual((site["name"], site["line"]), ("bank::deposit(int)", 21))

    def test_the_retaking_of_a_mutex_is_a_wait_and_the_sleep_before_it_is_not(self):
        self.run_recorded("retake")
        waited = weight_under(self.ask("stacks", "--measure", "lock-wait"), "wait_for_work")
        lock = self.locks()["mutex"]
        self.assertGreaterEqual(waited, 800 * MS)
        self.assertEqual(lock["holdSites"][0]["name"], "submit")
        self.assertLessEqual(waited, lock["holdSites"][0]["totalNanos"] + 200 * MS)

    def test_broadcasts_timeouts_and_c11(self):
        self.run_recorded("lock_conditions", "retakes")
        found = {
            name: (long_sites(lock, "waitSites"), long_sites(lock, "holdSites")[:1])
            for name, lock in self.locks().items()
        }
        self.assertEqual(
            found,
            {
                "pool": ([("wait_in_pool", 4)], [("hold_after_broadcast", 1)]),
                "timed": ([("wait_after_timeout", 1)], [("hold_past_deadline", 1)]),
                "standard": ([("wait_c11", 1), ("wait_c11_condition", 1)], [("hold_c11", 1)]),
            },
        )
        self.assertIn("4 threads in wait_in_pool", self.expect(PTOP, "locks", self.capture).stdout)

    def test_a_holder_is_shown_where_it_took_the_lock(self):
        self.run_recorded("lock_conditions", "takings")
        self.assertCountEqual(
            [" ".join(names(party)[-4:]) for party in self.locks()["taken"]["holders"]],
            [
                "main takings take_to_the_end pthread_mutex_lock",
                "main takings take_and_return pthread_mutex_lock",
            ],
        )

    def test_conditions_c11_and_futexes_answer_as_without(self):
        command = [WORKLOADS / "lock_conditions", "results"]
        self.assertEqual(self.expect(*self.recorded(command)).stdout, self.expect(*command).stdout)
        self.assertEqual(list(self.locks()), ["standard"])
        self.assertNotIn("dropped", self.expect(PTOP, "locks", self.capture).stdout)

    def test_a_library_keeps_its_own_c11_threads(self):
        library, program = self.folder / "libown.so", self.folder / "own"
        source = "int mtx_lock(void *unused) { return 42; }"
        self.expect("cc", "-shared", "-fPIC", "-xc", "-", "-o", library, input=source)
        source = "int mtx_lock(void *); int main(void) { return mtx_lock(0) != 42; }"
        self.expect("cc", "-xc", "-", "-xnone", library, "-o", program, input=source)
        self.expect(*self.recorded([program]))

    @unittest.skipUnless(shutil.which("rustc"), "there is no rustc")
    def test_the_locks_of_rust(self):
        program = self.folder / "lock_rust"
        source = HERE / "workloads/lock_rust.rs"
        self.expect("rustc", "--edition", "2021", "-O", "-g", source, "-o", program)
        self.run_recorded(program)
        found = {
            (re.sub(r"\+\d+$| at .*", "", name), lock["kind"]): [
                [function.split("::")[-1] for function, _ in long_sites(lock, role)]
                for role in ("waitSites", "holdSites")
            ]
            for name, lock in self.locks().items()
            if lock["totalNanos"] >= 50 * MS
        }
        mutex = [["wait_mutex"], ["hold_mutex"]]
        rwlock = [["wait_read", "wait_write"], ["hold_to_read", "hold_to_write"]]
        self.assertEqual(
            found,
            {
                ("lock_rust::LEDGER", "mutex"): mutex,
                ("lock in lock_rust::wait_mutex", "mutex"): mutex,
                ("lock_rust::RATES", "rwlock"): rwlock,
            },
        )

    def test_a_lock_in_a_library_that_was_loaded_late_has_its_name(self):
        plugin = self.folder / "plugin.so"
        self.expect("cc", "-shared", "-fPIC", "-pthread", "-xc", "-", "-o", plugin, input=PLUGIN)
        host = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).wait_once()"
        self.expect(*self.recorded([sys.executable, "-c", host, plugin]))
        self.assertEqual(self.locks()["in_plugin"]["waitCount"], 1)

    def test_a_flood_is_pooled_and_counted_and_hides_no_long_wait(self):
        said = self.expect(*self.recorded([CASES, "flood"])).stderr
        dropped = re.search(r"(\d+) of the lock waits w\w+ dropped", said)
        locks = self.locks()
        self.assertEqual(locks["first"]["waitCount"] + int(dropped[1] if dropped else 0), 30000)
        rows = self.ask("functions", "--measure", "lock-wait")["functions"]
        (first,) = (row["spans"] for row in rows if row["name"] == "first")
        self.assertEqual(first["count"], locks["first"]["waitCount"])
        self.assertRegex(said, r"\d+ short lock waits came too fast")
        spans = self.ask("threads", "--measure", "lock-wait")["threads"]
        self.assertLess(sum(thread["eventCount"] for thread in spans), 10000)
        self.assertGreaterEqual(locks["second"]["maxNanos"], 50 * MS)
        self.assertIn("wait_late", names(locks["second"]["waiters"][0]))

    def deadlocked(self):
        """The name of each lock, its waiter and its holder."""
        if not self.has_capture():
            return set()
        locks = self.locks()
        threads = {wait["thread"]: wait for lock in locks.values() for wait in lock["unfinished"]}
        return {
            (name, wait["threadName"], threads[wait["holderThread"]]["threadName"])
            for name, lock in locks.items()
            for wait in lock["unfinished"]
            if wait["deadlock"] and "take_both" in names(wait) and lock["waitCount"] == 1
        }

    def test_a_deadlock_shows_while_it_lasts_and_after_any_end(self):
        expected = {("first", "right", "left"), ("second", "left", "right")}
        for end in ("interrupt", "kill", "kill both"):
            self.capture = self.folder / f"{end}.ptop"
            with self.subTest(end), subprocess.Popen(
                self.recorded([CASES, "deadlock"]),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as run:
                program = int(run.stdout.readline())
                try:
                    self.wait_until(lambda: self.deadlocked() == expected)
                    if end == "kill both":
                        run.kill()
                        run.wait()
                finally:
                    os.kill(program, signal.SIGINT if end == "interrupt" else signal.SIGKILL)
                said = run.communicate(timeout=PATIENCE_S)[1]
                self.assertEqual(self.deadlocked(), expected)
                self.assertEqual("of which 2 never ended" in said, end != "kill both")

    def test_a_waiter_takes_no_name_from_the_proc_of_another_namespace(self):
        outside = ["unshare", "-rpf", "--mount-proc"]
        if subprocess.run([*outside, "true"], capture_output=True).returncode:
            self.skipTest("unshare is refused")
        strangers = 'for i in $(seq 30); do sleep 999 & done; unshare -pf "$@"'
        recorder = self.recorded(["sh", "-c", '"$0" deadlock & read x; kill $!; wait', CASES])
        quiet = {"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
        process = self.start(*outside, "sh", "-c", strangers, "sh", *recorder, env=quiet)
        self.wait_until(lambda: len(self.stacks_so_far("lock-wait")) == 2)
        self.finish(process)
        threads = {thread["name"] for thread in self.ask("threads")["threads"]}
        self.assertIn("lock_cases", threads)
        self.assertNotIn("sleep", threads)

    def test_hard_programs_end_properly(self):
        for program, last_line in {"churn": "ok", "rude": "ok", "forker": "ok 5"}.items():
            with self.subTest(program):
                self.capture = self.folder / f"{program}.ptop"
                self.run_recorded(program, last_line=last_line)
                self.assertTrue(self.ask("locks")["recorded"])

    def test_with_ld_preload_alone(self):
        preload = f"{LIBRARY} {LIBRARY.with_name('libptop-locks.so')}"
        self.expect("env", f"LD_PRELOAD={preload}", f"PTOP_OUTPUT={self.capture}", CASES, "kinds")
        waiters = [party for lock in self.locks().values() for party in lock["waiters"]]
        self.assertEqual(sum(party["waitCount"] for party in waiters if not is_retake(party)), 11)

    def test_without_the_option_nothing_is_loaded_or_claimed(self):
        maps = self.expect(PTOP, "record", "-o", self.capture, "--", "cat", "/proc/self/maps")
        self.assertIn("libptop-preload.so", maps.stdout)
        self.assertNotIn("libptop-locks.so", maps.stdout)
        self.assertNotIn("lock waits", maps.stderr)
        for self.capture in (self.capture, GAME):
            self.assertEqual(self.locks(), {})
            self.assertFalse(self.ask("locks")["recorded"])


if __name__ == "__main__":
    unittest.main()
