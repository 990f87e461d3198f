"""What it costs to start ptop, against a program that does nothing."""

import os
import shlex
import statistics
import subprocess
import tempfile
from typing import Iterator

from figure import BUILD, PTOP, Figure

RUNS = 500


def cpu_milliseconds(program: str) -> float:
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    pid = os.posix_spawn(program, [program, "--version"], os.environ, file_actions=silence)
    _, status, usage = os.wait4(pid, 0)
    assert status == 0, f"{program} failed"
    return 1e3 * (usage.ru_utime + usage.ru_stime)


def figures() -> Iterator[Figure]:
    """The programs take turns, so that a change of load meets them all."""
    programs = {"ptop --version": PTOP}
    if (BUILD / "portable/ptop").exists():
        programs["the portable ptop --version"] = str(BUILD / "portable/ptop")
    with tempfile.TemporaryDirectory() as folder:
        empty = f"{folder}/empty"
        compiler = shlex.split(os.environ.get("CC", "cc"))
        source = "int main(void) { return 0; }"
        subprocess.run([*compiler, "-xc", "-", "-o", empty], input=source, text=True, check=True)
        runs = [[cpu_milliseconds(p) for p in (empty, *programs.values())] for _ in range(RUNS)]
    floor, *medians = map(statistics.median, zip(*runs))
    yield Figure("CPU time of an empty program", 1e3 * floor, "us")
    for name, median in zip(programs, medians):
        yield Figure(f"{name}, against that", median / floor, "times", at_most=3)
