"""Presses Tab in each shell, and reads the line that results."""

import shutil
import subprocess
import unittest
from pathlib import Path

from tmux_case import BUILD, PTOP, SessionCase

SCRIPTS = Path("tui/cli/shell").resolve()
COMPLETIONS = {
    "ptop summ": "ptop summary x",
    "ptop tree --inv": "ptop tree --invert x",
    "ptop tree -t drop-": "ptop tree -t drop-function=x",
    "ptop functions --sort to": "ptop functions --sort total x",
    "ptop functions --sort=to": "ptop functions --sort=total x",
    "ptop --implementation n": "ptop --implementation native x",
    "ptop convert --to ppr": "ptop convert --to pprof x",
    "ptop tree spac": "ptop tree spaced\\ name.ptop x",
    "ptop spac": "ptop spaced\\ name.ptop x",
    "ptop source --source-dir s": "ptop source --source-dir sources/x",
    "ptop top --ho": "ptop top --host x",
    "ptop record --wal": "ptop record --wall x",
    "ptop record -F 99 -- ./peculi": "ptop record -F 99 -- ./peculiar x",
    "ptop record ./peculiar --wal": "ptop record ./peculiar --walx",
    "ptop validate --inv": "ptop validate --invx",
}


class ShellTest(SessionCase):
    def setUp(self):
        super().setUp()
        self.work = self.folder / "work"
        (self.work / "sources").mkdir(parents=True)
        (self.work / "spaced name.ptop").touch()
        (self.work / "peculiar").touch(mode=0o755)

    def see_line(self, wanted):
        self.wait_until(lambda: wanted in map(str.rstrip, self.screen().splitlines()))

    def check(self, shell, *arguments):
        if not shutil.which(shell):
            self.skipTest(f"{shell} is not installed")
        variables = [
            f"HOME={self.folder}",
            f"PATH={BUILD}:/usr/bin:/bin",
            "TERM=screen",
            "LC_ALL=C.UTF-8",
        ]
        self.open_session(
            "env", "-i", *variables, shutil.which(shell), *arguments, folder=self.work
        )
        for typed, completed in COMPLETIONS.items():
            with self.subTest(typed):
                self.press("C-u", "C-l")
                self.press("-l", typed + "\tx")
                self.see_line("ready:" + completed)

    def test_each_choice_is_offered_once(self):
        for words in (["convert", "--to"], ["compare", "--mode"], ["functions", "--sort"], []):
            lines = subprocess.check_output([PTOP, "--complete", *words, ""]).splitlines()
            self.assertGreater(len(lines), 3)
            self.assertEqual(len(lines), len(set(lines)), lines)

    def test_bash(self):
        (self.folder / "rc").write_text(f"PS1=ready:; HISTFILE=; . '{SCRIPTS}/ptop.bash'\n")
        self.check("bash", "--rcfile", self.folder / "rc")

    def test_zsh(self):
        shutil.copy(SCRIPTS / "ptop.zsh", self.folder / "_ptop")
        (self.folder / ".zshrc").write_text(
            "PS1=ready:; bindkey -e; fpath=(~ $fpath); autoload compinit; compinit -u -D\n"
        )
        self.check("zsh", "-d")

    def test_fish(self):
        setup = (
            "function fish_prompt; echo -n ready:; end; set fish_autosuggestion_enabled 0; "
            f"source '{SCRIPTS}/ptop.fish'"
        )
        self.check("fish", "--no-config", "-C", setup)


if __name__ == "__main__":
    unittest.main()
