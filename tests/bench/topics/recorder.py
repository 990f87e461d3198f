"""What sampling at 1 kHz costs, how many samples it yields, and how large they are on disk."""

import json
import os
import shlex
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from figure import BUILD, PTOP, Figure, Skipped

SLICES = Path(__file__).parent.parent / "programs/slices.py"
# Two processes of one program differ by their memory layout, so new ones are started many times.
STARTS, SLICES_A_START = 20, 15
SHORT_PROCESSES, SCRIPT_RUNS = 400, 21
HEADER_BYTES, HEAD_BYTES = 20, 16
# The workloads stand for native programs. The topic python adds what Python's frames cost.
NATIVE_ONLY = ["env", "PTOP_NO_PYTHON_FRAMES=1"]


def recorded(capture, command, *options):
    capture.unlink(missing_ok=True)
    return [PTOP, "record", "-F", "1000", *options, "-o", str(capture), "--", *command]


def slicer(work):
    return [sys.executable, str(SLICES), work, str(max(os.sched_getaffinity(0)))]


def start(command):
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env={**os.environ, "PYTHONHASHSEED": "0"},
    )


def time_slice(process):
    print(file=process.stdin, flush=True)
    return int(process.stdout.readline().split()[0])


def count_samples(capture):
    summary = json.loads(subprocess.check_output([PTOP, "summary", str(capture), "--json"]))
    completeness = summary["completeness"]
    if completeness["status"] != "complete" or not completeness["retainedEventCount"]:
        sys.exit(f"The recording is not whole, so its figures would mislead: {completeness}")
    return completeness["retainedEventCount"]


def with_empty_handler(folder):
    """The words that start a command under it. None where perf is refused."""
    library, source = folder / "empty_handler.so", SLICES.with_name("empty_handler.c")
    compiler = shlex.split(os.environ.get("CC", "cc"))
    subprocess.check_call([*compiler, "-O2", "-shared", "-fPIC", source, "-o", library])
    words = ["env", f"LD_PRELOAD={library}"]
    return words if subprocess.call([*words, "true"]) == 0 else None


def overhead(work, capture):
    """The processes take turns on one core, and each is set against the first."""
    floor = with_empty_handler(capture.parent)
    rounds = []
    for _ in range(STARTS):
        commands = [slicer(work), NATIVE_ONLY + recorded(capture, slicer(work)), slicer(work)]
        commands += [floor + slicer(work)] if floor else []
        with ExitStack() as stack:
            processes = [stack.enter_context(start(command)) for command in commands]
            for process in processes:
                time_slice(process)
            count = len(processes)
            for turn in range(SLICES_A_START):
                ns = {
                    i % count: time_slice(processes[i % count]) for i in range(turn, turn + count)
                }
                rounds.append([100 * (ns[i] / ns[0] - 1) for i in range(1, count)])
        count_samples(capture)
    on, control, *least = map(statistics.median, zip(*rounds))
    yield Figure(f"overhead on {work}, median of {len(rounds)} slices", on, "%")
    yield Figure("  control: not recorded either", control, "%")
    if least:
        yield Figure("  the same signal with an empty handler", least[0], "%")
        above = statistics.median(row[0] - row[2] for row in rounds)
        yield Figure("  the preload above that", above, "points", at_most=1.5)


def wall_overhead(work, capture):
    """Both processes are recorded, and take turns on one core."""
    with_wall, points = capture.with_name("wall.ptop"), []
    for _ in range(STARTS):
        commands = [recorded(capture, slicer(work)), recorded(with_wall, slicer(work), "--wall")]
        with ExitStack() as stack:
            processes = [stack.enter_context(start(command)) for command in commands]
            for process in processes:
                time_slice(process)
            for turn in range(SLICES_A_START):
                ns = {i % 2: time_slice(processes[i % 2]) for i in (turn, turn + 1)}
                points.append(100 * (ns[1] / ns[0] - 1))
        count_samples(with_wall)
    added = statistics.median(points)
    yield Figure("  what --wall, with thread states, adds", added, "points", at_most=2)


def seconds_of_script(prefix):
    """The shell reads the clock itself, which leaves out the start and the end of ptop."""
    loop = f"for ((i = 0; i < {SHORT_PROCESSES}; i++)); do {shutil.which('true')}; done"
    command = [*prefix, "bash", "-c", f"echo $EPOCHREALTIME; {loop}; echo $EPOCHREALTIME"]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    first, last = map(float, done.stdout.replace(",", ".").split())
    return last - first, time.perf_counter() - start


def short_processes(capture):
    ratios = []
    for _ in range(SCRIPT_RUNS):
        alone, under = seconds_of_script([]), seconds_of_script(recorded(capture, []))
        ratios.append([100 * with_ptop / without for with_ptop, without in zip(under, alone)])
        count_samples(capture)
    script, whole = map(statistics.median, zip(*ratios))
    name = f"a script of {SHORT_PROCESSES} short processes, against alone"
    yield Figure(name, script, "%", at_most=150)
    yield Figure("  with the start and the end of ptop", whole, "%")


def size(name, capture):
    data, sizes, offset = capture.read_bytes(), Counter(), HEADER_BYTES
    while offset < len(data):
        kind, body = struct.unpack_from("<4sI", data, offset)
        sizes[kind] += HEAD_BYTES + body
        offset += HEAD_BYTES + body
    samples = count_samples(capture)
    yield Figure(
        f"size of {samples} samples of {name}, before symbols",
        (len(data) - sizes[b"SYMS"]) / samples,
        "B each",
        at_most=40,
    )
    yield Figure("  with addresses, names and lines", len(data) / samples, "B each")


def python_figures(capture):
    run = subprocess.run(
        recorded(capture, slicer("python")),
        input="\n" * 300,
        capture_output=True,
        text=True,
        check=True,
    )
    cpu_seconds = int(run.stdout.split()[-1]) / 1e9
    yield Figure(
        "samples per CPU second of python", count_samples(capture) / cpu_seconds, at_least=950
    )
    yield from size("python", capture)


def compiler_figures(capture):
    sources = sorted(str(path.resolve()) for path in Path("core").rglob("*.c"))
    command = [
        *shlex.split(os.environ.get("CC", "cc")),
        "-O2",
        "-g",
        "-S",
        "-D_GNU_SOURCE",
        f"-I{Path.cwd()}",
        *sources,
    ]
    subprocess.run(recorded(capture, command), cwd=capture.parent, capture_output=True, check=True)
    yield from size("the C compiler", capture)


def figures():
    if not (BUILD / "libptop-preload.so").exists():
        raise Skipped("there is no sampler for this system")
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder) / "capture.ptop"
        for work in ("deflate", "python"):
            yield from overhead(work, capture)
            yield from wall_overhead(work, capture)
        yield from short_processes(capture)
        yield from python_figures(capture)
        yield from compiler_figures(capture)
