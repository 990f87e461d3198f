"""Converts the cases of each corpus folder given, reads them back, and compares the stacks.

A file's first case is written in every format; each other, with its query, in one format by turns.
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

PTOP = Path(sys.argv[1])
EXACT = ("ptop", "firefox", "pprof")
# What convert says when names or weights will come back different.
EXCUSES = {"pprof": "rounded", "folded": "has become a colon", "trace-event": "will seem to"}


def stacks(*arguments):
    run = subprocess.run([PTOP, "stacks", "--json", *arguments], capture_output=True, check=True)
    return {tuple(row["stack"]): row["weight"] for row in json.loads(run.stdout)}


def differ(left, right, slack=1e-9):
    return any(
        not math.isclose(left.get(key, 0), right.get(key, 0), rel_tol=1e-12, abs_tol=slack)
        for key in left.keys() | right.keys()
    )


def check(source, query, name, expected, output):
    """Gives the outcome in a few words, which start with FAULT if it is one."""
    command = [PTOP, "convert", source, *query, "--to", name, "-o", output, "--force", "--json"]
    run = subprocess.run(command, capture_output=True, check=False)
    if run.returncode:
        code = json.loads(run.stderr)["error"]["code"]
        is_fair = code == "profile-artifact-incompatible" and name not in EXACT
        return "refused" if is_fair else f"FAULT: {run.stderr}"
    if name == "folded" and not expected:
        return "equal"
    actual = stacks(output, "--no-symbolicate")
    if not differ(expected, actual):
        return "equal"
    report = json.loads(run.stdout)
    notes = " ".join(report["notes"])
    if "samples have become spans" in notes:
        # Each sample's length is rounded to the nanosecond.
        scale = sum(actual.values()) / sum(expected.values())
        if not differ({key: weight * scale for key, weight in expected.items()}, actual, slack=100):
            return "in proportion"
    elif name == "trace-event" and not differ(stacks(source, "--measure=zones"), actual):
        return "equal in their spans"
    return "changed, as told" if name in EXCUSES and EXCUSES[name] in notes else "FAULT"


def cases():
    for folder in map(Path, sys.argv[2:]):
        for line in (folder / "cases.jsonl").read_text().splitlines():
            case = json.loads(line)
            if "file" in case and not case.get("refused"):
                yield folder / case["file"], case.get("args", [])


def main():
    tally, seen = {}, set()
    with tempfile.TemporaryDirectory() as scratch:
        for number, (source, query) in enumerate(cases()):
            jobs = [(query, [EXACT[number % len(EXACT)]])] if query else []
            if source not in seen:
                jobs.append(([], [*EXACT, "folded", "trace-event", "profile-capture"]))
                seen.add(source)
            for arguments, names in jobs:
                expected = stacks(source, *arguments)
                for name in names:
                    outcome = check(source, arguments, name, expected, Path(scratch) / "output")
                    tally[name, outcome] = tally.get((name, outcome), 0) + 1
                    if outcome.startswith("FAULT"):
                        print(f"{source} {' '.join(arguments)} as {name}: {outcome}", flush=True)
    for (name, outcome), count in sorted(tally.items()):
        print(f"{count:5} {name}: {outcome}")
    return not tally or any(outcome.startswith("FAULT") for _, outcome in tally)


if __name__ == "__main__":
    sys.exit(main())
