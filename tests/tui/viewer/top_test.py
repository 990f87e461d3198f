"""ptop top in a terminal. Each test has a pid namespace, so it sees only what the test started."""

import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
import unittest

from tmux_case import BUILD, PTOP, SHELL, SessionCase, needs_sampler

WORKLOADS = BUILD / "tests/record/workloads"
APART = ["unshare", "--pid", "--kill-child", "--mount-proc", *["-r"] * (os.geteuid() != 0)]
AS_NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"
DEEP_PYTHON = """def bottom():
    while True: sum(range(1000))
def down(n):
    return list(map(down, [n - 1])) if n else bottom()
down(200)
"""


@needs_sampler
class Case(SessionCase):
    def setUp(self):
        super().setUp()
        if subprocess.run([*APART, "true"], capture_output=True).returncode != 0:
            self.skipTest("unshare is refused")
        self.folder.chmod(0o777)
        (self.folder / "scratch").mkdir()
        for program in (PTOP, WORKLOADS / "shifts", WORKLOADS / "without_perf"):
            shutil.copy(program, self.folder)
        self.open_session(*APART, *SHELL, folder=self.folder)
        self.enter("export TMPDIR=$PWD/scratch ESCDELAY=0; stty -g >before")

    def hang_up(self):
        """The namespace ends with its shell, which ends with unshare."""
        os.kill(int(self.tmux("display", "-p", "#{pane_pid}")), 9)
        super().hang_up()

    def rows(self):
        return [row for row in self.screen().splitlines() if re.match(r" *\d+ \S+ +[A-Z] ", row)]

    def see_row(self, pattern):
        self.wait_until(lambda: any(re.search(pattern, row) for row in self.rows()))

    def see_commands(self, *commands):
        def shown():
            return [row[row.rindex("  ") + 2 :] for row in self.rows()]

        self.wait_until(lambda: shown() == list(commands))

    def see_function(self, name):
        self.see_row(f"{name}|perf is refused")
        if "perf is refused" in self.screen():
            self.skipTest("perf events are refused")

    def filter(self, text):
        self.press("F4", "C-u")
        self.enter(text)
        self.see(f"filter: {text}")

    def quit(self, key="q", status=0):
        """Leaves the terminal as it was, and no process or file behind."""
        self.press(key)
        self.wait_until(lambda: "FUNCTION" not in self.screen())
        self.wait_until(lambda: self.screen().rstrip().endswith("ready:"))
        self.enter("s=$?; stty -g | cmp - before && ! grep -x ptop /proc/*/comm && echo sane-$s")
        self.see(f"sane-{status}")
        self.assertEqual(os.listdir(self.folder / "scratch"), [])

    def watch_and_return(self):
        self.filter("shifts")
        self.press("Enter")
        self.see("[2 Tree]")
        self.see("first_shift")
        self.assertRegex(self.screen().splitlines()[0], r"shifts \(\d+\)")
        self.press("Escape")
        self.see("writes what was seen")


class Sampling(Case):
    def test_plain_ptop_follows_a_process_from_function_to_function(self):
        self.enter("./shifts & (until [ -e go ]; do sleep 0.2; done; kill -USR1 $!) & ./ptop")
        self.see_function(r"first_shift .*shifts$")
        (self.folder / "go").touch()
        self.see_function("second_shift")
        self.assertEqual(sum("ptop" in row for row in self.rows()), 1, "helpers are not listed")
        self.quit()

    def test_short_threads_and_deep_python_stacks_are_named(self):
        (self.folder / "deep.py").write_text(DEEP_PYTHON)
        self.enter(f"./shifts threads & {shlex.quote(sys.executable)} deep.py & ./ptop")
        self.see_function("(short_shift|burn_us)")
        self.see_function("bottom +deep.py:2")
        self.quit()

    def test_what_was_watched_is_written_to_a_new_private_file(self):
        (self.folder / "shifts.ptop").write_text("precious")
        self.enter("umask 0; ./shifts & ./ptop top")
        self.see("FUNCTION")
        self.press("w")
        self.see("nothing to write")
        self.see_function("first_shift")
        self.watch_and_return()
        self.press("w")
        self.see("to shifts.2.ptop")
        written = self.folder / "shifts.2.ptop"
        self.assertEqual(stat.S_IMODE(written.stat().st_mode), 0o600)
        self.assertEqual((self.folder / "shifts.ptop").read_text(), "precious")
        summary = subprocess.check_output([PTOP, "summary", written], text=True)
        self.assertRegex(summary, r"(?s)\bcomplete\b.*first_shift")
        self.see_function("first_shift")
        self.quit("C-c", 130)

    @unittest.skipUnless(os.geteuid() == 0, "a dump needs the rights of a debugger")
    def test_d_shows_each_stack_in_a_page_that_scrolls(self):
        calls = "".join(f"def f{n}(): f{n + 1}()\n" for n in range(200))
        script = f"import time\n{calls}def f200(): open('ready', 'w'); time.sleep(999)\nf0()\n"
        (self.folder / "hung.py").write_text(script)
        self.enter(f"{shlex.quote(sys.executable)} hung.py & ./ptop")
        self.wait_until((self.folder / "ready").exists)
        self.see_row("hung.py")
        self.filter("hung.py")
        self.press("d")
        self.see("hung.py:202")
        self.assertIn("sleeping", self.screen())
        self.assertNotIn("<module>", self.screen())
        self.press("End")
        self.see("<module>")
        self.press("d")
        self.see("hung.py:202")
        self.press("Escape")
        self.see("FUNCTION")
        self.quit()

    def test_without_perf_nothing_is_sampled_until_enter(self):
        self.enter("./shifts & ./without_perf ./ptop top")
        self.see_row(r"\(perf is refused\) +shifts")
        self.see("seccomp filter")
        if os.geteuid() == 0:
            self.watch_and_return()
        self.quit()

    @unittest.skipUnless(os.geteuid() == 0, "it takes root to be two users")
    def test_a_user_samples_their_own_and_is_told_why_not_the_others(self):
        self.enter(f"sleep 999 & {AS_NOBODY} sh -c './shifts & ./shifts private & exec ./ptop'")
        self.see_function(r"nobody .*first_shift .* shifts$")
        self.see_row(r"\(protected\) +shifts private")
        self.see_row(r"root .*\(another user's\) +sleep 999")
        self.see_row(r"\(ptop itself\) +ptop")
        self.filter("sleep 999")
        self.press("Enter")
        self.see("needs sudo")
        self.quit()


class Listing(Case):
    def test_sort_filter_search_and_tree(self):
        self.enter("sleep 991 & sh -c 'sleep 993 & wait' & sleep 0.1; sleep 992 & ./ptop top")
        self.see("FUNCTION")
        for word in ("CPU", "Mem", "Load", "Tasks"):
            self.assertIn(word, self.screen())
        parent = "sh -c sleep 993 & wait"
        self.filter("SLEEP 99")
        self.press("F6", "End", "Enter")
        self.see_commands(parent, "sleep 991", "sleep 992", "sleep 993")
        self.press("I")
        self.see_commands("sleep 993", "sleep 992", "sleep 991", parent)
        self.press("I", "F5")
        self.see_commands(parent, "└ sleep 993", "sleep 991", "sleep 992")
        self.press("-")
        self.see_commands("+ " + parent[:20] + "…", "sleep 991", "sleep 992")
        self.press("/", "9", "9", "2", "Enter")
        self.wait_until(lambda: self.screen().splitlines()[-2].startswith(" sleep 992"))
        self.press("Escape")
        self.see_row("ptop top")
        self.press("?")
        self.see("Reverse the order")
        self.press("q")
        self.see("Uptime")
        self.quit("F10")

    def test_a_command_line_stays_text(self):
        self.enter(r"(exec -a $'a\e]2;x\a\e[2J\nb\xff' sleep 999) & ./ptop top")
        self.see_row(re.escape("a?]2;x??[2J b? 999"))
        self.assertNotEqual(self.tmux("display", "-p", "#{pane_title}").strip(), "x")
        self.tmux("resize-window", "-x", "9", "-y", "3")
        self.press("F5", "F6", "Escape", "?", "Escape")
        self.tmux("resize-window", "-x", "160", "-y", "45")
        self.see("TIME+")
        self.quit()

    def test_without_a_screen_there_is_help_or_an_error(self):
        self.enter("echo help-$(./ptop | grep -c ^Commands:); ./ptop top | cat")
        self.see("help-1")
        self.see("top has no screen")


if __name__ == "__main__":
    unittest.main()
