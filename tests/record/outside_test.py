"""Attaching, programs that the preload cannot enter, and the balance of CPU time."""

import os
import random
import shutil
import signal
import time
import unittest
from pathlib import Path

from record_case import CC, MS, PTOP, WORKLOADS, RecordCase, needs_sampler, prompt, run
from recording import weight_under

SOURCES = Path(__file__).resolve().parent / "workloads"
WITHOUT_PERF = [str(WORKLOADS / "without_perf")]
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
needs_root = unittest.skipUnless(os.geteuid() == 0, "only root may see the kernel")


def cpu_time_of(pid):
    return time.clock_gettime_ns((~pid << 3) | 2)


@needs_sampler
class Case(RecordCase):
    prefix = []

    def serve(self, mode, *prefix, program=WORKLOADS / "served"):
        server = self.start(*prefix, program, mode)
        self.assertEqual(server.stdout.readline(), "served: started\n")
        return server

    def attach(self, pid, *options):
        """Returns once the first samples are in the file."""
        words = [*self.prefix, PTOP, "record", "-o", self.capture, "-p", str(pid), *options]
        recorder = self.start(*words)
        self.wait_until(lambda: recorder.poll() is not None or self.stacks_so_far("cpu"))
        if recorder.poll() and "cannot sample" in recorder.stderr.read():
            self.skipTest("this system does not allow attaching")
        return recorder

    def record_until(self, recorder, path, ms):
        self.wait_until(lambda: weight_under(self.stacks_so_far("cpu"), path) >= ms * MS, path)
        recorder.send_signal(signal.SIGINT)
        self.finish(recorder)
        return self.ask("stacks")

    def build_static(self, name):
        words = ["-O2", "-g", "-static", "-pthread", "-D_GNU_SOURCE", "-I.", SOURCES / f"{name}.c"]
        if run(*CC, *words, "-fno-stack-clash-protection", "-o", self.folder / name).returncode:
            self.skipTest("there is no static libc")
        return self.folder / name

    def launch(self, *words, **settings):
        return self.expect(*self.prefix, PTOP, "record", "-o", self.capture, *words, **settings)

    def status(self):
        return self.ask("summary")["completeness"]["status"]


class Checks:
    """Mixed into one Case with perf, and one without."""

    def test_running_threads_and_later_children_are_sampled(self):
        server = self.serve("work")
        recorder = self.attach(server.pid)
        prompt(server)
        self.assertEqual(server.stdout.readline(), "served: forked\n")
        stacks = self.record_until(recorder, "work_b", 300)
        whole = [entry for entry in stacks if entry["stack"][0] != "[incomplete stack]"]
        self.assertGreater(weight_under(whole, "work_a"), 100 * MS)
        self.assertAlmostEqual(weight_under(stacks, "main;in_child") / MS, 200, delta=100)
        self.assertEqual(self.status(), "complete")
        self.assertEqual(self.finish(server), "served: ok\n")

    def test_system_calls_get_no_more_than_their_share(self):
        stacks = self.record_until(self.attach(self.serve("mixed").pid), "call_often", 600)
        share = weight_under(stacks, "between_calls") / weight_under(stacks, "call_often")
        self.assertGreater(share, 0.55)

    def test_only_the_time_since_the_attach_counts(self):
        server = self.serve("work")
        self.wait_until(lambda: cpu_time_of(server.pid) > 500 * MS)
        before = cpu_time_of(server.pid)
        self.finish(self.attach(server.pid, "--duration", "0.5"))
        total = sum(entry["weight"] for entry in self.ask("stacks"))
        self.assertLess(total, cpu_time_of(server.pid) - before + 30 * MS)
        self.assertGreater(weight_under(self.ask("stacks"), "work_a"), total / 10)

    def test_it_ends_with_the_process(self):
        server = self.serve("work")
        recorder = self.attach(server.pid, "--wall")
        self.wait_until(lambda: weight_under(self.stacks_so_far("wall"), "main"))
        self.finish(server)
        self.finish(recorder)
        self.assertEqual(self.status(), "complete")

    def test_a_deep_stack_is_whole(self):
        stacks = self.record_until(self.attach(self.serve("deep").pid), "at_bottom", 300)
        whole = weight_under(stacks, "go_deep;" + "descend;" * 100 + "at_bottom")
        self.assertGreater(whole, 0.9 * weight_under(stacks, "at_bottom"))
        self.assertEqual("stacks were joined" in self.said, not self.prefix)

    def test_no_call_is_disturbed_even_if_ptop_is_killed(self):
        server = self.serve("calls")
        self.record_until(self.attach(server.pid), "poll_often", 150)
        moments = random.Random(1)
        for _ in range(int(os.environ.get("PTOP_KILLS", 15))):
            words = [*self.prefix, PTOP, "record", "-o", os.devnull, "-p", str(server.pid)]
            recorder = self.start(*words)
            time.sleep(moments.uniform(0, 0.15))  # any moment will do
            recorder.kill()
            self.finish(recorder, -signal.SIGKILL)
        self.assertEqual(self.finish(server), "served: ok\n")

    def test_a_stopped_ptop_does_not_hold_the_program(self):
        server = self.serve("work")
        recorder = self.attach(server.pid)
        recorder.send_signal(signal.SIGSTOP)
        self.assertEqual(self.finish(server), "served: ok\n")
        recorder.send_signal(signal.SIGCONT)
        self.finish(recorder)

    def test_a_static_program(self):
        self.launch(self.build_static("split"))
        stacks = self.ask("stacks")
        total = sum(entry["weight"] for entry in stacks)
        for path, share in {"main;run;heavy": 0.6, "main;run;light": 0.1}.items():
            self.assertAlmostEqual(weight_under(stacks, path) / total, share, delta=0.12)
        self.assertEqual(self.status(), "complete")

    def test_a_page_that_was_never_touched_does_not_cut_the_stack(self):
        self.launch(self.build_static("stack_hole"))
        whole = weight_under(self.ask("stacks"), "thread_main;with_buffer;below_hole")
        self.assertAlmostEqual(whole / MS, 500, delta=125)

    def test_a_daemon_is_followed(self):
        for program in (WORKLOADS / "daemon", self.build_static("daemon")):
            with self.subTest(program):
                self.assertEqual(self.launch("--force", program).stdout, "daemon: ok\n")
                work = weight_under(self.ask("stacks"), "main;in_daemon")
                self.assertAlmostEqual(work / MS, 300, delta=120)
                self.assertEqual(self.status(), "complete")

    def test_a_daemon_is_found_however_its_parents_end_falls_into_a_scan(self):
        program = self.build_static("daemon")
        for _ in range(30):
            self.launch("--force", program, env={**os.environ, "DAEMON_MS": "30"})
            self.assertGreater(sum(row["weight"] for row in self.ask("stacks")), 15 * MS)

    def test_ctrl_c_stops_following_a_daemon(self):
        words = [*self.prefix, PTOP, "record", "-o", self.capture, WORKLOADS / "daemon", "stay"]
        recorder = self.start(*words)
        while "has left a daemon running" not in (line := recorder.stderr.readline()):
            self.assertTrue(line)
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(recorder.wait(), 0)
        self.assertEqual(self.status(), "partial")

    def test_the_total_is_the_kernels(self):
        scripts = {
            "short processes": "for i in $(seq 600); do ls / >/dev/null; done",
            "static children": f"{self.build_static('threads')} >/dev/null",
            "system time": "dd if=/dev/zero of=/dev/null bs=64k count=200000 status=none",
        }
        for name, script in scripts.items():
            with self.subTest(name):
                done = self.launch("--force", "bash", "-c", f"{script}; times")
                times = [word[:-1].replace(",", ".").split("m") for word in done.stdout.split()]
                counted = sum(60 * int(m) + float(s) for m, s in times) * 1000 * MS
                total = sum(entry["weight"] for entry in self.ask("stacks"))
                self.assertAlmostEqual(total, counted, delta=counted / 20 + 10 * MS)


class WithPerf(Checks, Case):
    def setUp(self):
        super().setUp()
        if run(PTOP, "record", "--sampler", "perf", "-o", os.devnull, "true").returncode:
            self.skipTest("perf events are refused")

    def assert_kernel_calls(self, stacks):
        self.assertGreater(weight_under(stacks, "read_zeros;vfs_read"), 100 * MS)
        functions = self.ask("functions", "--search", "vfs_read", "--limit", "100")["functions"]
        self.assertIn(("vfs_read", "Kernel"), {(f["name"], f["category"]) for f in functions})

    @needs_root
    def test_the_kernel_continues_the_stack(self):
        recorder = self.attach(self.serve("kernel").pid)
        self.assert_kernel_calls(self.record_until(recorder, "read_zeros", 300))

    @needs_root
    def test_the_kernel_continues_a_preloaded_stack(self):
        recorder = self.serve("kernel", PTOP, "record", "-o", self.capture)
        self.wait_until(lambda: weight_under(self.stacks_so_far("cpu"), "read_zeros") > 800 * MS)
        self.finish(recorder)
        self.assert_kernel_calls(self.ask("stacks"))

    def become_nobody(self):
        """The words that run a command as an ordinary user, and copies that it may run."""
        if os.geteuid() != 0:
            return [], PTOP, WORKLOADS / "served"
        if (
            not shutil.which("setpriv")
            or int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) != 2
        ):
            self.skipTest("there is no ordinary user with perf events")
        self.folder.chmod(0o777)
        return AS_NOBODY, *(shutil.copy(path, self.folder) for path in (PTOP, WORKLOADS / "served"))

    def test_system_time_is_told_apart_without_privileges(self):
        user, ptop, served = self.become_nobody()
        pid = str(self.serve("kernel", *user, program=served).pid)
        recorder = self.start(*user, ptop, "record", "-o", self.capture, "-p", pid)
        self.wait_until(lambda: sum(e["weight"] for e in self.stacks_so_far("cpu")) > 500 * MS)
        stacks = self.record_until(recorder, "[unsampled]", 0)
        if weight_under(stacks, "vfs_read"):
            self.skipTest("this user may see the kernel")
        total = sum(entry["weight"] for entry in stacks)
        self.assertGreater(weight_under(stacks, "[unsampled];[system time]"), 0.7 * total)
        self.assertIn("need root or CAP_PERFMON", self.said)

    @needs_root
    def test_another_users_process_needs_sudo(self):
        user, ptop, _ = self.become_nobody()
        pid = str(self.serve("work").pid)
        done = self.expect(*user, ptop, "record", "-o", self.capture, "-p", pid, status=1)
        self.assertIn("Run the same command with sudo", " ".join(done.stderr.split()))
        self.assertFalse(self.capture.exists())


class WithoutPerf(Checks, Case):
    prefix = WITHOUT_PERF


class Arguments(Case):
    def test_what_needs_the_preload_says_so(self):
        for option in ("--locks", "--allocations", "--frame-limit=1", "--sampler=preload"):
            done = self.expect(PTOP, "record", "-p", str(os.getpid()), option, status=2)
            self.assertIn("needs the preloaded library", done.stderr)

    def test_a_process_must_exist(self):
        ended = self.start("true")
        self.finish(ended)
        done = self.expect(PTOP, "record", "-p", str(ended.pid), status=2)
        self.assertIn(f"there is no process {ended.pid}", done.stderr)
        self.assertIn("--pid cannot be", self.expect(PTOP, "record", "-p", "x", status=2).stderr)

    def test_a_capture_can_go_to_a_pipe(self):
        pids = f"{self.serve('work').pid},{self.serve('deep').pid}"
        line = f"'{PTOP}' record -p {pids} --duration 1 -o - | '{PTOP}' stacks -"
        done = run("sh", "-c", line)
        if "cannot sample" in done.stderr:
            self.skipTest("this system does not allow attaching")
        self.assertIn(";work_a", done.stdout)
        self.assertIn(";at_bottom", done.stdout)

    def test_refused_perf_is_explained(self):
        done = self.expect(*WITHOUT_PERF, PTOP, "record", "--sampler", "perf", "true", status=1)
        self.assertIn("--cap-add PERFMON", " ".join(done.stderr.split()))


if __name__ == "__main__":
    unittest.main()
