"""A process is read through its own root, and never through another file at the same path."""

import shutil
import signal
import sys
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
sys.path.append(str(TESTS / "record"))
from record_case import CC, MS, PTOP, WORKLOADS, RecordCase, needs_sampler, prompt, run, suspend
from recording import weight_under

# Runs for so many ms of CPU time, half in a function of its own and half in code that it makes.
PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
static __attribute__((noinline)) void NAME(void) {
    for (volatile int i = 0; i < 1000000; i++) {}
}
int main(int count, char **words) {
    static const char loop[] = "\x55\x48\x89\xe5\xb9\0\0\x20\0\xff\xc9\x75\xfc\x5d\xc3";
    void *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, loop, sizeof loop);
    char path[64];
    sprintf(path, "/tmp/perf-%d.map", getpid());
    FILE *map = count > 2 ? fopen(path, "w") : NULL;
    if (map)
        fprintf(map, "%lx 20 made_inside\n", (long)code), fclose(map);
    puts("started"), fflush(stdout);
    while (clock() < atol(words[1]) * 1000)
        NAME(), ((void (*)(void))code)();
}
"""
UNSHARE = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child"]
FOR_LONG = "1000000"
NO_ID = "-Wl,--build-id=none"


class Case(RecordCase):
    def build(self, path, name, *flags):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        words = [*CC, "-g", f"-DNAME={name}", *flags, "-xc", "-", "-o", self.folder / path]
        if run(*words, input=PROGRAM).returncode and "-static" in flags:
            self.skipTest("there is no static libc")

    def serve(self, *words):
        server = self.start(*words)
        self.assertEqual(server.stdout.readline(), "started\n")
        return server.pid

    def attach(self, pid, *paths, prefix=()):
        recorder = self.start(*prefix, PTOP, "record", "-o", self.capture, "-p", str(pid))

        def has_enough():
            stacks = self.stacks_so_far("cpu")
            return sum(entry["weight"] for entry in stacks) > 300 * MS

        self.wait_until(lambda: recorder.poll() is not None or has_enough())
        if recorder.poll() and "cannot sample" in recorder.stderr.read():
            self.skipTest("this system does not allow attaching")
        recorder.send_signal(signal.SIGINT)
        self.finish(recorder)
        self.check(*paths)

    def launch(self, words, *paths):
        self.expect(PTOP, "record", "--force", "-o", self.capture, "--", *words)
        self.check(*paths)

    def check(self, *paths):
        stacks = self.ask("stacks", "--no-symbolicate")
        self.assertEqual(weight_under(stacks, "decoy"), 0)
        for path in paths:
            self.assertGreater(weight_under(stacks, path), 0, (path, stacks))

    def function(self, name):
        rows = self.ask("functions", "--no-symbolicate")["functions"]
        return next(row for row in rows if row["name"] == name)


@needs_sampler
class ContainerTest(Case):
    def setUp(self):
        super().setUp()
        if run(*UNSHARE, "mount", "-t", "tmpfs", "none", self.folder).returncode:
            self.skipTest("this system does not allow namespaces")
        self.app = self.folder / "bin/app"

    def in_mounts(self, *arguments):
        """Runs bin/app, which is a copy of inner/app on mounts that end with the process."""
        script = f"""mount -t tmpfs none /tmp && mkdir -p {self.app.parent} &&
            mount -t tmpfs none {self.app.parent} && cp inner/app {self.app} &&
            exec {self.app} "$@" """
        return [*UNSHARE, "sh", "-c", script, "sh", *arguments]

    def build_pair(self, *flags):
        self.build("inner/app", "right", *flags)
        self.build("bin/app", "decoy", *flags)

    def first_child(self, pid):
        return int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0])

    def test_attaching_reads_its_binary_and_its_jit_map(self):
        self.build_pair()
        pid = self.first_child(self.serve(*self.in_mounts(FOR_LONG, "map")))
        self.attach(pid, "main;right", "main;made_inside")
        self.assertEqual(self.function("right")["category"], "Program")

    def test_so_does_attaching_by_ptrace(self):
        self.build_pair(NO_ID)
        pid = self.first_child(self.serve(*self.in_mounts(FOR_LONG, "map")))
        self.attach(pid, "main;right", "main;made_inside", prefix=[WORKLOADS / "without_perf"])

    def test_so_does_launching(self):
        for flags in ([], [NO_ID], ["-static"]):
            with self.subTest(flags):
                self.build_pair(*flags)
                self.launch(self.in_mounts("400", "map"), "main;right", "main;made_inside")

    def test_a_debug_file_is_found_in_a_chroot_through_an_absolute_link(self):
        self.build("jail/app", "right", "-static", "-Wl,--build-id=0x0123456789abcdef")
        debug = self.folder / "jail/usr/lib/debug/.build-id/01/23456789abcdef.debug"
        debug.parent.mkdir(parents=True)
        debug.symlink_to("/kept")
        (self.folder / "jail/tmp").mkdir()
        self.expect("objcopy", "--only-keep-debug", "jail/app", "jail/kept")
        self.expect("strip", "jail/app")
        pid = self.serve("unshare", "--map-root-user", "--root=jail", "/app", FOR_LONG, "map")
        self.attach(pid, "main;right", "main;made_inside")

    def run_unseen(self, shell, pid):
        """The shell runs the program from start to end while the recorder is stopped."""
        words = ["record", "--sampler=perf", "--wall", "-F", "200", "-o", self.capture]
        recorder = self.start(PTOP, *words, "-p", str(pid))
        self.wait_until(lambda: recorder.poll() is not None or self.stacks_so_far("wall"))
        if recorder.poll():
            self.skipTest("this system does not allow perf events")
        suspend(recorder)
        prompt(shell)
        self.assertEqual([shell.stdout.readline() for _ in "12"], ["started\n", "ended\n"])
        recorder.send_signal(signal.SIGCONT)
        self.wait_until(lambda: sum(row["weight"] for row in self.stacks_so_far("cpu")) > 50 * MS)
        self.finish(shell)
        self.finish(recorder)

    def test_a_process_that_has_ended_is_read_through_the_root_of_another(self):
        self.build_pair("-static")
        script = f"""mount -t tmpfs none bin && cp inner/app bin && echo started && head -c1 >/dev/null &&
            {self.app} 100 && echo ended && exec cat"""
        shell = self.start(*UNSHARE, "sh", "-c", script)
        self.assertEqual(shell.stdout.readline(), "started\n")
        self.run_unseen(shell, self.first_child(shell.pid))
        self.check("main;right")

    def test_a_container_that_ended_unseen_is_not_named_from_the_host(self):
        self.build_pair("-static")
        words = self.in_mounts("100")
        shell = self.start(
            "sh", "-c", 'head -c1 >/dev/null; "$@"; echo ended; exec cat', "sh", *words
        )
        self.run_unseen(shell, shell.pid)
        self.check()
        rows = self.ask("functions")["functions"]
        self.assertTrue(any(row["name"].startswith("app+0x") for row in rows), rows)


@needs_sampler
class HostTest(Case):
    def test_a_replaced_program_keeps_its_names(self):
        self.build("app", "right")
        pid = self.serve("./app", FOR_LONG)
        self.build("new", "decoy")
        shutil.move(self.folder / "new", self.folder / "app")
        self.attach(pid, "main;right")
        self.assertEqual(self.function("right")["library"], "app")

    def test_a_program_of_the_system_is_the_program_when_attached_to(self):
        server = self.start("sh", "-c", "while :; do :; done")
        self.finish(
            self.start(PTOP, "record", "-o", self.capture, "--duration=1", "-p", str(server.pid))
        )
        rows = self.ask("functions")["functions"]
        self.assertEqual(
            {row["category"] for row in rows if row.get("library") == "sh"}, {"Program"}
        )

    def test_a_program_has_the_name_of_the_link_that_started_it(self):
        self.build("lib/real", "right", "-s")
        (self.folder / "alias").symlink_to("lib/real")
        self.launch(["./alias", "400"])
        rows = self.ask("functions")["functions"]
        names = [row["name"] for row in rows if row.get("library") == "alias"]
        self.assertTrue(any(name.startswith("alias+0x") for name in names), rows)
        self.assertNotIn("real", str([(row["name"], row.get("library")) for row in rows]))

    def test_a_server_may_put_its_state_after_the_name(self):
        self.build("real", "right")
        (self.folder / "alias").symlink_to("real")
        pid = self.serve("bash", "-c", f"exec -a 'alias *:6379' ./alias {FOR_LONG}")
        self.attach(pid, "main;right")
        self.assertEqual(self.function("right")["library"], "alias")

    def test_a_title_that_is_no_link_is_not_its_name(self):
        self.build("real", "right")
        self.launch(["bash", "-c", "exec -a title ./real 200"])
        self.assertEqual(self.function("right")["library"], "real")


if __name__ == "__main__":
    unittest.main()
