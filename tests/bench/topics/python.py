"""What Python's frames cost at 1 kHz, launched and attached, beside py-spy if it is on the PATH."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Iterator

from figure import BUILD, PTOP, Figure, Skipped
from topics.recorder import NATIVE_ONLY, recorded, start, time_slice

SHARES = Path(__file__).parents[2] / "record/workloads/shares.py"
STARTS, SLICES_A_START, SECONDS = 12, 15, 10
TRUE_CHAINS = {"", "a1", "a1 a2", "a1 a2 a3", "b1", "b1 b2", "b1 b2 b3"}
SLICES = f"""
import os, sys, time
sys.path.insert(0, {str(SHARES.parent)!r})
import shares
os.sched_setaffinity(0, {{max(os.sched_getaffinity(0))}})
def work():
    for _ in range(40):
        sorted(range(10), key=shares.key)
        sum(shares.producer())
for _ in sys.stdin:
    begin = time.perf_counter_ns()
    work()
    print(time.perf_counter_ns() - begin, flush=True)
"""


def launched(folder: Path) -> Iterator[Figure]:
    """The processes take turns on one core."""
    slicer = [sys.executable, "-B", "-c", SLICES]
    rounds = []
    for _ in range(STARTS):
        commands = [
            slicer,
            NATIVE_ONLY + recorded(folder / "native.ptop", slicer),
            recorded(folder / "python.ptop", slicer),
        ]
        with ExitStack() as stack:
            processes = [stack.enter_context(start(command)) for command in commands]
            for turn in range(-1, SLICES_A_START):
                ns = {i % 3: time_slice(processes[i % 3]) for i in range(turn, turn + 3)}
                rounds += [(100 * (ns[1] / ns[0] - 1), 100 * (ns[2] - ns[1]) / ns[0])] * (turn >= 0)
    native, more = map(statistics.median, zip(*rounds))
    yield Figure("launched: overhead with native frames only", native, "%")
    yield Figure("  more with Python's frames", more, "points", at_most=1)


def cpu_seconds(*command: str) -> float:
    profiler = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, profiler.returncode, usage = os.wait4(profiler.pid, 0)
    if profiler.returncode:
        raise Skipped(f"{command[0]} could not attach")
    return usage.ru_utime + usage.ru_stime


def false_share(stacks: list[tuple[list[str], float]]) -> float:
    chains = [
        (" ".join(name for name in names if name[1:] in ("1", "2", "3")), w) for names, w in stacks
    ]
    return (
        100 * sum(w for chain, w in chains if chain not in TRUE_CHAINS) / sum(w for _, w in chains)
    )


def attached(folder: Path) -> Iterator[Figure]:
    capture, folded = str(folder / "attached.ptop"), folder / "py-spy.txt"
    with subprocess.Popen([sys.executable, SHARES, "calls", "1000"]) as target:
        try:
            pid, seconds = str(target.pid), str(SECONDS)
            ours = cpu_seconds(PTOP, "record", "-p", pid, "--duration", seconds, "-o", capture)
            stacks = json.loads(subprocess.check_output([PTOP, "stacks", capture, "--json"]))
            yield Figure("attached: CPU time of ptop", 100 * ours / SECONDS, "% core")
            false = false_share([(entry["stack"], entry["weight"]) for entry in stacks])
            yield Figure("  false stacks in 1,000, on calls of 1 us", 10 * false, at_most=2)
            if not shutil.which("py-spy"):
                raise Skipped("py-spy is not on the PATH")
            options = f"--nonblocking --rate 1000 --format raw --duration {seconds} --pid {pid}"
            theirs = cpu_seconds("py-spy", "record", *options.split(), "-o", str(folded))
        finally:
            target.kill()
    lines = [line.rpartition(" ") for line in folded.read_text().splitlines()]
    yield Figure("  CPU time, of py-spy --nonblocking's", 100 * ours / theirs, "%", at_most=50)
    false = false_share([([f.split(" ")[0] for f in s.split(";")], int(n)) for s, _, n in lines])
    yield Figure("  py-spy's false stacks in 1,000", 10 * false)


def figures() -> Iterator[Figure]:
    if not (BUILD / "libptop-preload.so").exists():
        raise Skipped("there is no sampler for this system")
    with tempfile.TemporaryDirectory() as folder:
        yield from launched(Path(folder))
        yield from attached(Path(folder))
