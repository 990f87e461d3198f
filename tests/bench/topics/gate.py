"""How often `compare --fail-if-slower 5` is right, on ten real runs against ten."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from figure import PTOP, Figure

TRIES, RUNS, ROUNDS = 20, 10, 100
SOURCE = """
#include <stdlib.h>
int main(int count, char **words) {
    volatile unsigned long state = 1;
    for (long i = atol(words[1]) * 500000; i > 0; i--)
        state = state * state % 1000003 + 1;
}
"""


def figures() -> Iterator[Figure]:
    work = {"before": ROUNDS, "same": ROUNDS, "more": ROUNDS * 11 // 10}
    failures = {"same": 0, "more": 0}
    with tempfile.TemporaryDirectory() as name:
        program = Path(name) / "work"
        compiler = shlex.split(os.environ.get("CC", "cc"))
        subprocess.run(
            [*compiler, "-O2", "-xc", "-", "-o", program], input=SOURCE.encode(), check=True
        )
        runs = {side: [Path(name) / f"{side}{i}" for i in range(RUNS)] for side in work}
        for _ in range(TRIES):
            for i in range(RUNS):
                for side, rounds in work.items():
                    record = [PTOP, "record", "--force", "-o", runs[side][i], program, str(rounds)]
                    subprocess.run(record, capture_output=True, check=True)
            for side in failures:
                gate = [
                    PTOP,
                    "compare",
                    "--fail-if-slower",
                    "5",
                    *runs["before"],
                    "--vs",
                    *runs[side],
                ]
                failures[side] += subprocess.run(gate, capture_output=True).returncode == 3
    yield Figure("the same work passes", TRIES - failures["same"], f"of {TRIES}", at_least=19)
    yield Figure("a tenth more work fails", failures["more"], f"of {TRIES}", at_least=19)
