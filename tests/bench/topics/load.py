"""How fast a large capture opens, against each peer that is installed.

CAPTURES names more files to measure, plain or .zst, with spaces between them. MEGABYTES is the size
of the made-up ones, 200 unless it is set. The peers are profiler-cli, zstd, stackcollapse-perf.pl,
perf script and, on x86-64, a bare SSE2 scan.
"""

import json
import os
import platform
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

from figure import PTOP, Figure
from profiler_cli import numbers_from

PROGRAMS = Path(__file__).parent.parent / "programs"
RUNS, SLOW_RUNS = 7, 3
TIMES_FASTER_THAN_PROFILER_CLI = {"Gecko": 15, "Firefox processed": 8}

Cost = namedtuple("Cost", "seconds megabytes")


def cost_of(command, **options):
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def median_of(costs):
    return Cost(*map(statistics.median, zip(*costs)))


def medians(commands, runs=RUNS):
    """The commands take turns, so that a busy moment slows them all."""
    turns = [[cost_of(command) for command in commands.values()] for _ in range(runs)]
    return dict(zip(commands, map(median_of, zip(*turns))))


def write_to(path, command):
    with path.open("wb") as out:
        subprocess.run(command, stdout=out, check=True)
    return path


def make_input(folder, kind, megabytes):
    path = folder / f"{kind}-{megabytes:g}"
    if kind != "processed":
        return write_to(path, [sys.executable, PROGRAMS / "write_input.py", kind, str(megabytes)])
    gecko = make_input(folder, "gecko", megabytes)
    cost_of([PTOP, "convert", gecko, "-o", path, "--to", "firefox"], stderr=subprocess.DEVNULL)
    gecko.unlink()
    return path


def build_scan(folder):
    if platform.machine() != "x86_64":
        return None
    compiler = shlex.split(os.environ.get("CC", "cc"))
    subprocess.check_call([*compiler, "-O2", PROGRAMS / "scan.c", "-o", folder / "scan"])
    return folder / "scan"


def inspect(path):
    """The capture's format, and the position of its busiest thread."""
    command = [PTOP, "threads", "--no-symbolicate", "--json", "--limit", "0", path]
    told = json.loads(subprocess.check_output(command))
    busiest = max(told["threads"], key=lambda row: (row.get("cpuNanos", 0), row["busyWeight"]))
    return told["ptop"]["capture"]["format"], busiest["index"]


def opening(path, format_name, thread):
    if format_name == "ProfileCapture":
        return [PTOP, "summary", path]
    return [PTOP, "functions", "--no-symbolicate", "--thread", f"#{thread}", path]


def profiler_cli_cost(path, thread):
    script = """date +%s%N && load_and_list "$@" >/dev/null &&
        date +%s%N && awk '/^VmHWM/ { print $2 }' /proc/[0-9]*/status"""
    numbers = numbers_from(script, path, thread)
    if not numbers:
        return None
    start, end, *kibibytes = numbers
    return Cost((end - start) / 1e9, max(kibibytes) * 1024 / 1e6)


def against_profiler_cli(name, path, format_name, thread, ours):
    costs = [profiler_cli_cost(path, thread) for _ in range(SLOW_RUNS)]
    if not all(costs):
        print(f"  {name}: profiler-cli failed, and is left out")
        return
    peer = median_of(costs)
    target = TIMES_FASTER_THAN_PROFILER_CLI[format_name]
    faster, smaller = peer.seconds / ours.seconds, peer.megabytes / ours.megabytes
    yield Figure(f"{name}: faster than profiler-cli", faster, "times", at_least=target)
    yield Figure(f"{name}: less memory than profiler-cli", smaller, "times", at_least=5)


def measure(name, path, packed, scan, tenth=None):
    format_name, thread = inspect(path)
    with path.open("rb") as file:
        is_json = file.read(64).lstrip()[:1] in (b"{", b"[")
    commands = {"plain": opening(path, format_name, thread)}
    if scan and is_json:
        commands["load"] = [PTOP, "validate", "--no-symbolicate", path]
        commands["scan"] = [scan, path]
    if packed:
        commands["packed"] = opening(packed, format_name, thread)
        commands["zstd"] = ["zstd", "-tq", packed]
    if tenth:
        commands["tenth"] = opening(tenth, *inspect(tenth))
    costs = medians(commands)
    ours, size = costs["plain"], path.stat().st_size / 1e6

    is_perf = format_name.startswith("perf")
    memory_limit = 100 * size / 177 if format_name == "ProfileCapture" and size > 100 else None
    yield Figure(f"{name}: opening {size:.0f} MB", ours.seconds * 1000, "ms")
    yield Figure(f"{name}: speed", size / ours.seconds, "MB/s", at_least=500 if is_perf else None)
    yield Figure(f"{name}: peak memory", ours.megabytes, "MB", at_most=memory_limit)
    if "scan" in costs:
        ratio = costs["load"].seconds / costs["scan"].seconds
        yield Figure(f"{name}: loading, against a bare scan", ratio, "times", at_most=2.5)
    if packed:
        share = 100 * costs["packed"].seconds / (ours.seconds + costs["zstd"].seconds)
        yield Figure(f"{name}: .zst, against plain plus zstd -t", share, "%", at_most=100)
    if tenth:
        longer, larger = (whole / part for whole, part in zip(ours, costs["tenth"]))
        yield Figure(f"{name}: time for ten times the input", longer, "times", at_most=12)
        yield Figure(f"{name}: memory for ten times the input", larger, "times", at_most=11)
    if format_name in TIMES_FASTER_THAN_PROFILER_CLI and shutil.which("profiler-cli"):
        yield from against_profiler_cli(name, path, format_name, thread, ours)
    if is_perf and shutil.which("stackcollapse-perf.pl"):
        peer = medians({"peer": ["stackcollapse-perf.pl", path]}, SLOW_RUNS)["peer"]
        ratio = peer.seconds / ours.seconds
        yield Figure(f"{name}: faster than stackcollapse-perf.pl", ratio, "times")


def against_perf_script(folder):
    """Reading the text of a real recording, against printing it."""
    data, text = folder / "perf.data", folder / "perf.txt"
    work = [sys.executable, PROGRAMS / "write_input.py", "trace", "400"]
    record = ["perf", "record", "-q", "-N", "-g", "-F", "20000", "-o", data, "--", *work]
    try:
        cost_of(record, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        print("  perf cannot record here, and is left out")
        return
    script = ["perf", "script", "-i", data]
    write_to(text, script)
    costs = medians({"peer": script, "ours": opening(text, *inspect(text))}, SLOW_RUNS)
    size, seconds = text.stat().st_size / 1e6, costs["ours"].seconds
    name = f"{size:.0f} MB from perf"
    yield Figure(f"{name}: speed", size / seconds, "MB/s")
    yield Figure(f"{name}: faster than perf script", costs["peer"].seconds / seconds, "times")


def pack(path, folder):
    return write_to(folder / "input.zst", ["zstd", "-cq", path]) if shutil.which("zstd") else None


def figures():
    megabytes = float(os.environ.get("MEGABYTES", 200))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scan = build_scan(folder)
        for path in map(Path, shlex.split(os.environ.get("CAPTURES", ""))):
            if path.suffix == ".zst":
                plain, packed = write_to(folder / "input", ["zstd", "-dcq", path]), path
            else:
                plain, packed = path, pack(path, folder)
            yield from measure(path.name.partition(".")[0], plain, packed, scan)
        for kind in ("gecko", "processed", "capture", "trace", "speedscope", "perf"):
            whole, tenth = (make_input(folder, kind, size) for size in (megabytes, megabytes / 10))
            yield from measure(kind, whole, pack(whole, folder), scan, tenth)
            whole.unlink()
            tenth.unlink()
        yield from against_perf_script(folder)
