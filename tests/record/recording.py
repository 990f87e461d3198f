"""Records the programs of workloads/, and checks the answers that their first comments give."""

import os
import shutil
import signal
import sys
from pathlib import Path

from record_case import MS, PTOP, WORKLOADS, RecordCase, needs_sampler, run

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from descendants import adopt_orphans, descendants


def weight_under(stacks, path):
    """The weight of the stacks that hold the names of "a;b;c" in that order."""

    def holds(stack):
        rest = iter(stack)
        return all(name in rest for name in names)

    names = path.split(";")
    return sum(entry["weight"] for entry in stacks if holds(entry["stack"]))


def holders_of(path):
    """The processes of this suite that have the file open."""
    found = set()
    for process in descendants():
        try:
            if any(os.readlink(link) == str(path) for link in (process / "fd").iterdir()):
                found.add(int(process.name))
        except OSError:
            continue
    return found


@needs_sampler
class WorkloadCase(RecordCase):
    def recorded(self, command):
        """The command line that records `command` into self.capture."""
        return [PTOP, "record", "-o", str(self.capture), "--", *command]

    def run_recorded(self, program, *arguments, last_line="ok", status=0, **variables):
        command = self.recorded([str(WORKLOADS / program), *arguments])
        done = run(*command, cwd=self.folder, env={**os.environ, **variables})
        self.assertEqual(done.stdout, f"{Path(program).name}: {last_line}\n", done.stderr)
        code = done.returncode
        self.assertEqual(code if code >= 0 else 128 - code, status, done.stderr)


class WorkloadChecks:
    """Mixed into one WorkloadCase for each way to start a recording."""

    split_slack, threads_slack = 0.05, 0.07

    def all_stacks(self):
        completeness = self.ask("summary")["completeness"]
        self.assertNotEqual(completeness["status"], "overflow", completeness)
        return self.ask("stacks")

    def assert_shares(self, shares, slack):
        stacks = self.all_stacks()
        total = sum(entry["weight"] for entry in stacks)
        for path, share in shares.items():
            self.assertAlmostEqual(weight_under(stacks, path) / total, share, delta=slack, msg=path)

    def assert_times(self, ms, *paths):
        stacks = self.all_stacks()
        for path in paths:
            self.assertAlmostEqual(
                weight_under(stacks, path) / MS, ms, delta=ms * 0.25, msg=path[-50:]
            )

    def test_time_is_split_rightly_and_named_after_the_binary_is_deleted(self):
        copy = shutil.copy(WORKLOADS / "split", self.folder)
        self.run_recorded(copy)
        os.unlink(copy)
        self.assert_shares(
            {"main;run;heavy": 0.6, "main;run;sorter;compare;medium": 0.3, "main;run;light": 0.1},
            self.split_slack,
        )
        self.assertEqual(self.ask("summary")["completeness"]["status"], "complete")

    def test_short_threads_get_their_share_and_late_names_are_kept(self):
        self.run_recorded("threads", last_line="ok 404")
        self.assert_shares({"busy_work": 0.67}, self.threads_slack)
        names = {thread["name"] for thread in self.ask("threads")["threads"]}
        self.assertLessEqual({"busy-0", "busy-1", "busy-2", "busy-3"}, names)

    def test_no_wait_is_interrupted(self):
        self.run_recorded("sleeper")
        self.assert_times(1000, "awake_work")

    def test_busy_locks_of_the_allocator_and_loader_hang_nothing(self):
        self.run_recorded("churn")
        self.assertGreater(weight_under(self.ask("stacks"), "churn_malloc"), 0)

    def test_children_are_followed(self):
        self.run_recorded("forker", last_line="ok 5")
        self.assert_times(
            300, "in_parent", "in_fork", "in_exec", "in_spawn", "in_system", "in_clean_env"
        )

    def test_a_deep_stack(self):
        # 35 copies of 160 KB fit the ring, even if the collector takes none before the end.
        self.run_recorded("deep", "recursion", PTOP_FREQUENCY="50")
        self.assert_times(700, "main;" + "descend;" * 2000 + "at_bottom")

    def test_a_tight_stack(self):
        self.run_recorded("deep", "tight")
        self.assert_times(700, "on_tight_stack")

    def test_a_program_may_take_over_descriptors_signals_and_timers(self):
        self.run_recorded("rude")
        self.assert_times(
            300, "after_close", "after_chdir", "while_blocked", "with_own_timer", "after_main"
        )

    def test_a_sudden_end_loses_nothing(self):
        for how, status in {"segv": 139, "abort": 134, "_exit": 3, "kill": 137}.items():
            with self.subTest(how):
                self.capture = self.folder / f"{how}.ptop"
                self.run_recorded("crasher", how, last_line="ending", status=status)
                self.assert_times(1000, "main;before_the_end")

    def test_killing_the_collector_spares_the_program_and_the_capture(self):
        adopt_orphans()
        recorder = self.start(*self.recorded([str(WORKLOADS / "steady")]))
        self.assertEqual(recorder.stdout.readline(), "steady: started\n")
        self.wait_until(lambda: weight_under(self.stacks_so_far("cpu"), "steady_work"))
        self.assertIn(
            "still being recorded", self.ask("summary")["completeness"]["incompleteReason"]
        )

        (collector,) = holders_of(self.capture)
        os.kill(collector, signal.SIGKILL)
        self.wait_until(lambda: not holders_of(self.capture))
        status = -signal.SIGKILL if collector == recorder.pid else 0
        self.assertEqual(self.finish(recorder, status), "steady: ok\n")
        completeness = self.ask("summary")["completeness"]
        self.assertEqual(completeness["status"], "partial")
        self.assertIn("recorder did not finish", completeness["incompleteReason"])
        self.assertGreater(weight_under(self.ask("stacks"), "main;steady_work"), 0)
