"""What --locks adds to a lock and unlock that nobody else wants, and that nothing does without."""

import os
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

from figure import BUILD, PTOP, Figure, Skipped

SOURCE = Path(__file__).parent.parent / "programs/lock_pairs.c"
RUNS = 5
CASES = {
    "a mutex": ("mutex", "threaded"),
    "a mutex, with one thread": ("mutex", "alone"),
    "an rwlock for reading": ("read", "threaded"),
    "an rwlock for writing": ("write", "threaded"),
}


def rounds(options, *command):
    """Pairs of the time as recorded, and of libc's own in the same process."""
    record = [PTOP, "record", *options, "-o", os.devnull, "--", *command]
    printed = "".join(
        subprocess.run(record, capture_output=True, text=True, check=True).stdout
        for _ in range(RUNS)
    )
    return [tuple(map(float, line.split())) for line in printed.splitlines()]


def added(pairs):
    return statistics.median(usual - bare for usual, bare in pairs)


def figures():
    if not (BUILD / "libptop-locks.so").exists():
        raise Skipped("there is no sampler for this processor")
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "lock_pairs"
        compiler = shlex.split(os.environ.get("CC", "cc"))
        subprocess.check_call(
            [*compiler, "-O2", "-D_GNU_SOURCE", SOURCE, "-pthread", "-ldl", "-o", program]
        )
        for name, arguments in CASES.items():
            on = rounds(["--locks"], program, *arguments)
            yield Figure(f"lock and unlock {name}", statistics.median(b for _, b in on), "ns")
            yield Figure("  added by --locks", added(on), "ns", at_most=5)
            off = rounds([], program, *arguments)
            yield Figure("  added without the option", added(off), "ns", at_most=0.3)
