"""Opening a perf.data of the C++ compiler with DWARF stacks, against perf report.

ptop finds inlined frames and lines, and perf is told not to.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from figure import PTOP, Figure, Skipped
from topics.load import SLOW_RUNS, cost_of, medians

SOURCE = (
    '#include <regex>\nbool f(const char *s) { return std::regex_match(s, std::regex("a")); }\n'
)


def figures():
    with tempfile.TemporaryDirectory() as name:
        source, data = Path(name) / "work.cpp", Path(name) / "perf.data"
        source.write_text(SOURCE)
        record = ["perf", "record", "-q", "-N", "-e", "cpu-clock", "--call-graph", "dwarf"]
        try:
            cost_of([*record, "-o", data, "--", "c++", "-O2", "-c", source, "-o", os.devnull])
        except (OSError, subprocess.CalledProcessError):
            raise Skipped("perf cannot record the C++ compiler here")
        report = ["perf", "report", "--stdio", "--no-inline", "-i", data]
        costs = medians({"peer": report, "ours": [PTOP, "functions", data]}, SLOW_RUNS)
        size, ours = data.stat().st_size / 1e6, costs["ours"]
    yield Figure(f"opening {size:.0f} MB", ours.seconds * 1000, "ms")
    share = 100 * ours.seconds / costs["peer"].seconds
    yield Figure("time, against perf report --no-inline", share, "%", at_most=100 / 3)
    yield Figure("memory, against the file's size", 100 * ours.megabytes / size, "%", at_most=100)
