"""What attaching costs against perf record, and how soon it shows a live screen."""

import json
import os
import shlex
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from figure import PTOP, Figure, Skipped
from topics.live import Screen
from topics.recorder import SLICES

TURNS, SCREENS = 7, 9
STACK_BYTES = 32 << 10  # PTOP_PERF_STACK_BYTES
SETTLING_S = 0.5


@contextmanager
def started(*command: object) -> Iterator[subprocess.Popen]:
    """It gets Ctrl-C at the end."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def build_target(folder: Path) -> Path:
    compiler = shlex.split(os.environ.get("CC", "cc"))
    source, program = SLICES.with_name("interruptions.c"), folder / "interruptions"
    subprocess.check_call([*compiler, "-O2", "-g", "-D_GNU_SOURCE", source, "-o", program])
    return program


def recorders(pid: int, folder: Path) -> dict[str, list[object]]:
    """Both see the kernel if the user may, and have the same clock, rate and copy of the stack."""
    perf = ["perf", "record", "-e", "task-clock", "-c", 10**6, "--no-buildid-cache"]
    return {
        "ptop": [PTOP, "record", "--force", "-F", 1000, "-o", folder / "ptop", "-p", pid],
        "perf": [*perf, f"--call-graph=dwarf,{STACK_BYTES}", "-o", folder / "perf", "-p", pid],
    }


def lost_time(target: subprocess.Popen) -> float:
    """In percent of one second."""
    print(file=target.stdin, flush=True)
    return float(target.stdout.readline())


def count_samples(folder: Path) -> dict[str, int]:
    summary = json.loads(subprocess.check_output([PTOP, "summary", folder / "ptop", "--json"]))
    script = ["perf", "script", "-i", folder / "perf", "-F", "tid"]
    lines = subprocess.run(script, capture_output=True, check=True).stdout.split()
    return {"ptop": summary["completeness"]["retainedEventCount"], "perf": len(lines)}


def cost(program: Path, folder: Path) -> Iterator[Figure]:
    losses = {"alone": [], "ptop": [], "perf": []}
    with started(program, max(os.sched_getaffinity(0))) as target:
        for _ in range(TURNS):
            losses["alone"].append(lost_time(target))
            for name, command in recorders(target.pid, folder).items():
                with started(*command) as recorder:
                    time.sleep(SETTLING_S)
                    losses[name].append(lost_time(target))
                    if recorder.poll() is not None:
                        raise Skipped(f"{name} cannot attach here")
    alone, ours, theirs = map(statistics.median, losses.values())
    yield Figure("time that attaching takes from the target", ours - alone, "%")
    yield Figure("  perf record --call-graph dwarf", theirs - alone, "%")
    yield Figure("  against perf", 100 * (ours - alone) / (theirs - alone), "%", at_most=110)
    each = {name: (folder / name).stat().st_size / n for name, n in count_samples(folder).items()}
    yield Figure(
        "fewer bytes a sample than perf", each["perf"] / each["ptop"], "times", at_least=100
    )


def first_screen(folder: Path, words: str) -> float:
    """In milliseconds, until the screen names the function that runs."""
    screen = Screen(folder)
    line = (
        f"XDG_CONFIG_HOME=/dev/null exec {shlex.quote(PTOP)} record --live --force -o live {words}"
    )
    screen.tmux("new-session", "-d", "-c", folder, "sh", "-c", f"echo ready; read x; {line}")
    try:
        screen.seconds_until("ready")
        return 1000 * screen.seconds_until("watch_clock", key="Enter")
    finally:
        screen.tmux("kill-server")


def live(program: Path, folder: Path) -> Iterator[Figure]:
    core = max(os.sched_getaffinity(0))

    def median_for(words: str) -> float:
        folders = [Path(tempfile.mkdtemp(dir=folder)) for _ in range(SCREENS)]
        return statistics.median(first_screen(each, words) for each in folders)

    with started(program, core) as target:
        yield Figure("from -p to the first live screen", median_for(f"-p {target.pid}"), "ms", 500)
    yield Figure("  for a program that ptop starts", median_for(f"{program} {core}"), "ms", 500)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = build_target(folder)
        yield from live(program, folder)
        if not shutil.which("perf"):
            raise Skipped("the rest needs perf")
        yield from cost(program, folder)
