"""What --allocations costs a Python that takes every object from malloc, beside heaptrack."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from figure import BUILD, PTOP, Figure, Skipped

PROGRAM = [sys.executable, str(Path(__file__).parent.parent / "programs/allocate.py")]
ROUNDS = 5


def cpu_time_so_far():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_time(command):
    """Of the command and of all that it waits for."""
    before = cpu_time_so_far()
    environment = {**os.environ, "PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0"}
    subprocess.run(command, env=environment, capture_output=True, check=True)
    return cpu_time_so_far() - before


def count_allocations(capture):
    command = [PTOP, "counters", capture, "--measure", "alloc-count", "--json"]
    answer = json.loads(subprocess.check_output(command))
    if answer["completeness"]["status"] != "complete":
        sys.exit(
            f"The recording is not whole, so its figures would mislead: {answer['completeness']}"
        )
    return answer["ptop"]["selection"]["weight"]


def figures():
    if not (BUILD / "libptop-allocations.so").exists():
        raise Skipped("there is no sampler for this system")
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder) / "capture.ptop"
        record = [PTOP, "record", "--allocations", "--force", "-o", capture]
        ways = {"frames": [*record, "--"], "ptop": [*record, "--no-python-frames", "--"]}
        if shutil.which("heaptrack"):
            ways["heaptrack"] = ["heaptrack", "-o", Path(folder) / "peer"]
        ratios = {name: [] for name in ways}
        for _ in range(ROUNDS):
            alone = cpu_time(PROGRAM)
            for name, launcher in ways.items():
                ratios[name].append(cpu_time([*launcher, *PROGRAM]) / alone)
            count = count_allocations(capture)
        yield Figure("allocations of python", count / 1e6, "million", at_least=2)
        yield Figure(
            "CPU time with --allocations, collector included",
            statistics.median(ratios["ptop"]),
            "times",
            at_most=2.5,
        )
        yield Figure("  with Python's frames too", statistics.median(ratios["frames"]), "times")
        if "heaptrack" in ratios:
            yield Figure("  with heaptrack", statistics.median(ratios["heaptrack"]), "times")
        yield Figure("size of the capture", capture.stat().st_size / count * 1000, "B/1000")
