"""The portable file, alone in a read-only root that has glibc 2.28 and nothing else."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from system_case import BUILD, SystemCase, main, take_terminal

PORTABLE = Path(os.environ.get("PTOP_PORTABLE_BUILD", BUILD / "portable")).resolve()
PROGRAMS = PORTABLE / "work/tests/record"
USER, OTHER_USER = 1000, 1001
TERMINALS = "xterm xterm-256color screen screen-256color tmux tmux-256color linux vt100".split()


def mount(*words):
    subprocess.run(["mount", *words], check=True)


class OldRoot(SystemCase):
    ptop, capture = "/opt/ptop", "/out/capture.ptop"

    def setUp(self):
        self.root = root = Path(tempfile.mkdtemp())
        self.addCleanup(root.rmdir)
        mount("-t", "tmpfs", "-o", "mode=755", "none", root)
        self.addCleanup(subprocess.run, ["umount", "--recursive", "--lazy", root], check=True)
        for folder in "opt bin lib64 proc sys dev home tmp var/tmp var/cache out".split():
            (root / folder).mkdir(parents=True)
        (root / "lib").symlink_to("lib64")
        (libraries,) = PORTABLE.glob("toolchain/*/sysroot/lib64")
        for name in "ld-linux-*", "libc", "libm", "libdl", "libpthread", "librt":
            for library in libraries.glob(f"{name}.so.?"):
                # With the file's own name, such as libc-2.28.so, which is what ptop sees.
                shutil.copy(library.resolve(), root / "lib64")
                shutil.copy(library, root / "lib64", follow_symlinks=False)
        shutil.copy(PORTABLE / "ptop", root / "opt")
        for program in PROGRAMS.glob("*/*"):
            shutil.copy(program, root / "bin")
        for device in "null", "tty":
            (root / "dev" / device).touch()
            mount("--bind", f"/dev/{device}", root / "dev" / device)
        mount("-t", "proc", "none", root / "proc")
        mount("-t", "tmpfs", "-o", f"uid={USER},mode=700", "none", root / "home")
        mount("-t", "tmpfs", "-o", "mode=755", "none", root / "var/cache")
        mount("-t", "tmpfs", "-o", "noexec", "none", root / "out")
        for folder in "tmp", "var/tmp":
            mount("-t", "tmpfs", "none", root / folder)
        mount("-o", "remount,ro", root)

    def settings(self, user=USER, has_terminal=False, **variables):
        def enter():
            if has_terminal:
                take_terminal()
            os.chroot(self.root)
            os.chdir("/opt")
            os.umask(0)
            os.setgroups([])
            os.setgid(user)
            os.setuid(user)

        return {"preexec_fn": enter, "env": {"TERM": "xterm-256color", **variables}}

    def preload_folder(self, **changes):
        """Where the library is taken from, without the last step."""
        printed = self.record("--no-gl-frames", "--", "/bin/plain", **changes)
        library = Path(printed.strip().removeprefix("plain: ok"))
        self.assertEqual(library.name, "libptop-preload.so", self.said)
        return str(library.parents[1])

    def test_its_version_is_that_of_the_normal_build(self):
        normal = subprocess.check_output([BUILD / "ptop", "--version"], text=True)
        self.assertEqual(self.expect(self.ptop, "--version"), normal)

    def test_it_lists_the_licences(self):
        text = self.expect(self.ptop, "--licenses")
        for source in "elfutils ncurses jansson libzstd zlib xz-utils bzip2 libiberty".split():
            self.assertIn(f", from {source}=", text)
        self.assertIn("GNU LESSER GENERAL PUBLIC LICENSE", text)

    def test_it_samples_from_outside(self):
        self.check_outside_samplers("/bin/plain", "/bin/steady")

    def test_it_records_locks_allocations_and_waits(self):
        options = "--sampler", "preload", "--locks", "--allocations", "--wall", "--frequency", "500"
        self.record(*options, "--", "/bin/locks")
        self.assertGreater(self.weight_in("wait_for_hot", "hot_mutex", measure="lock-wait"), 0.5e9)
        self.assertGreater(self.weight_in("hold_hot", measure="wall"), 0.5e9)
        self.record("--allocations", "--", "/bin/leaks")
        self.assertEqual(self.weight_in("main", "leak_malloc", measure="leaked-bytes"), 1000000)
        self.assertEqual(self.weight_in(measure="leaked-bytes"), 1083399, "not those of libc")

    def test_it_records_frames_within_bounds(self):
        loop = "--", "/bin/rare_stutter", "40", "20", "1000", "60000"
        self.record("--frame-limit", "10", "--event-limit", "100000", *loop)
        self.assertEqual(len(self.ask("frames")["frames"]), 10)
        for options in ("--keep-slow-frames", "40"), ("--keep-last", "60"):
            self.record(*options, "--no-python-frames", "--no-runtime-flags", *loop)
            self.assertGreater(self.weight_in("rare_work"), 20e6)

    def test_it_follows_children_and_the_threads_of_timers(self):
        for way in "execv", "spawn":
            self.record("--sampler", "preload", "--", "/bin/starter", way, "/bin/plain")
            self.assertGreater(self.weight_in("main", "work"), 100e6)
        self.record("--sampler", "preload", "--", "/bin/unseen", "timer")
        self.assertGreater(self.weight_in("on_timer"), 50e6)

    def test_it_shows_a_recording_live_on_each_terminal(self):
        live = "record", "--live", "-o", self.capture, "--", "/bin/plain"
        self.assert_screen_shows("work", *live)
        for terminal in TERMINALS:
            for user in USER, 0:
                self.assert_screen_shows("work", self.capture, TERM=terminal, user=user)

    def test_a_url_says_that_libcurl_is_missing(self):
        self.expect(self.ptop, "summary", "http://127.0.0.1:1/a", status=2)
        self.assertIn("a URL needs libcurl", self.said)

    def test_libraries_go_where_no_other_user_can_replace_them(self):
        self.assertEqual(self.preload_folder(HOME="/home"), "/home/.cache/ptop")
        self.assertEqual(self.preload_folder(), f"/var/tmp/ptop-{USER}")
        for path in (self.root / "var/tmp").rglob("*"):
            self.assertEqual(path.stat().st_mode & 0o777, 0o755 if path.is_dir() else 0o644)

        (self.root / "home").chmod(0o777)
        self.assertEqual(self.preload_folder(HOME="/home"), f"/var/tmp/ptop-{USER}")
        taken = self.root / f"var/tmp/ptop-{USER}"
        os.chown(taken, OTHER_USER, OTHER_USER)
        self.assertEqual(self.preload_folder(), f"/tmp/ptop-{USER}")
        shutil.rmtree(taken)
        taken.symlink_to(f"/tmp/ptop-{USER}")
        self.assertEqual(self.preload_folder(), f"/tmp/ptop-{USER}")

    def test_root_shares_its_libraries_and_keeps_out_of_a_users_home(self):
        self.assertEqual(self.preload_folder(user=0, HOME="/home"), "/var/cache/ptop")
        mount("-o", "remount,ro", self.root / "var/cache")
        self.assertEqual(self.preload_folder(user=0, HOME="/home"), "/var/cache/ptop")
        mount("-o", "remount,noexec", self.root / "var/cache")
        self.assertEqual(self.preload_folder(user=0, HOME="/home"), "/var/tmp/ptop-0")
        self.assertEqual(list((self.root / "home").iterdir()), [])

    def test_a_damaged_library_is_written_again(self):
        self.preload_folder()
        (library,) = self.root.glob("var/tmp/*/*/libptop-preload.so")
        whole = library.read_bytes()
        library.write_bytes(bytes(len(whole)))
        self.preload_folder()
        self.assertEqual(library.read_bytes(), whole)

    def test_without_a_place_it_samples_from_outside(self):
        mount("-o", "remount,noexec", self.root / "var/tmp")
        self.assertEqual(self.preload_folder(), f"/tmp/ptop-{USER}")
        mount("-o", "remount,noexec", self.root / "tmp")
        self.assertEqual(self.record("--", "/bin/plain").split(), ["plain:", "ok"])
        self.assertIn("found no safe place", self.said)
        self.assertGreater(self.weight_in("main", "work"), 100e6)
        self.record("--allocations", "--", "/bin/plain", status=2)
        self.assertIn("Set XDG_CACHE_HOME", self.said)


class ThisSystem(SystemCase):
    """Its glibc is later than the one that the file was built with."""

    ptop, capture = str(PORTABLE / "ptop"), "/var/cache/capture.ptop"

    def setUp(self):
        mount("-t", "tmpfs", "-o", "mode=755", "none", "/var/cache")
        self.addCleanup(subprocess.run, ["umount", "--lazy", "/var/cache"], check=True)

    def settings(self):
        return {}

    def test_the_preload_works_here_too(self):
        self.record("--allocations", "--locks", "--", PROGRAMS / "workloads/leaks")
        self.assertEqual(self.weight_in("main", "leak_malloc", measure="leaked-bytes"), 1000000)
        self.record("--sampler", "preload", "--", PROGRAMS / "workloads/unseen", "timer")
        self.assertGreater(self.weight_in("on_timer"), 50e6)

    def test_a_library_that_changed_its_owner_is_not_passed_on(self):
        script = "printenv LD_PRELOAD; read line; printenv LD_PRELOAD || echo none"
        shell = self.start(self.ptop, "record", "-o", self.capture, "--", "sh", "-c", script)
        os.chown(shell.stdout.readline().split(":")[0], OTHER_USER, OTHER_USER)
        self.assertEqual(shell.communicate("\n")[0], "none\n")


if __name__ == "__main__":
    main()
