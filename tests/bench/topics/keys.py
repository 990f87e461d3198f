"""How long a key makes the user wait, from the key to the last byte of its screen.

CAPTURES names more files to measure, with spaces between them. CPU_TIME=1 counts the viewer's own
time, for a busy machine. The peer is profiler-cli.
"""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from figure import BUILD, PTOP, Figure
from profiler_cli import numbers_from
from topics.load import TIMES_FASTER_THAN_PROFILER_CLI, inspect, make_input, write_to
from viewer import Viewer

ROUNDS, TOURS, STEPS = 5, 3, 60
CPU_TIME = bool(os.environ.get("CPU_TIME"))
ALL_THREADS = ":thread\r"
BREADCRUMB = "›".encode()  # drawn when a transform was not refused

# Keys that do work in each view. Each line ends with the query as it was.
TOUR = {
    "Tree": "2 j j m d u u i j m u i J J J I I Home * G m u /update_1\r n Esc &update_1\r u t Esc",
    "Flame": "3 j + m u i j i 0",
    "Functions": "4 j o o o m u s Esc",
    "Timeline": "5 j + ] I u 0",
    "Markers": "6 j o o a a /task\r Esc",
    "Frames": "1 j o x Esc 7",
}
COMPARING = "2 j m u i i % o 3 | 4 o 1 b"

# What is typed before Enter, for each step of a query. Each is undone before the next.
QUERY_STEPS = {
    "own code": [":own-code"],
    "pattern": [":merge-function /^[a-m].*e|::/", ":drop-function /alloc|upd/", "&/^[a-m].*e|::/"],
    "split": [":split-by thread", ":split-by process"],
    "group": [":group-by file", ":group-by library", ":group-by package"],
    "merge inlined": [":merge-inlined"],
}
LABEL_STEPS = {"label": [":label tid!=/1$/"], "split by label": [":split-by label:tid"]}


def keys_of(line):
    return line.split(" ")


def median_answers(rounds):
    """For each key of the rounds, the median time and the median longest silence."""
    return [
        (median(answer.whole for answer in answers), median(answer.silence for answer in answers))
        for answers in zip(*rounds)
    ]


def transform_round(viewer):
    """Only the latest step back is kept ready, so the second undo and the inversion start afresh."""
    kinds = ["transform", "transform", "undo", "undo", "invert", "invert"]
    for number, (kind, key) in enumerate(zip(kinds, "mduuii")):
        yield kind, number, viewer.press(key)
    for key in "fFSgMcCrR":
        answer = viewer.press(key)
        if BREADCRUMB in answer.output:
            yield "transform", key, answer
            yield "undo", key, viewer.press("u")


def slowest_of_each_kind(viewer):
    viewer.press("2")
    times = defaultdict(lambda: defaultdict(list))
    for _ in range(ROUNDS):
        for kind, key, answer in transform_round(viewer):
            times[kind][key].append(answer.whole)
    return {kind: max(map(median, of_key.values())) for kind, of_key in times.items()}


def time_query_steps(viewer, steps):
    """The slowest line of each kind: the first time, when it has functions to classify, and later."""
    viewer.press("2")
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for line in (line for lines in steps.values() for line in lines):
            viewer.press(line)
            answer = viewer.press("\r")
            if BREADCRUMB not in answer.output:
                raise RuntimeError(f"{line} was refused")
            times[line].append(answer.whole)
            viewer.press("u")
    for kind, lines in steps.items():
        yield f"first {kind}", max(times[line][0] for line in lines)
        yield kind, max(median(times[line][1:]) for line in lines)


def query_steps(name, path, steps):
    with Viewer("--thread", f"#{inspect(path)[1]}", path, cpu_time=CPU_TIME) as viewer:
        for kind, milliseconds in time_query_steps(viewer, steps):
            yield Figure(f"{name}: {kind}, busiest thread", milliseconds, "ms", at_most=16)
    with Viewer(path, cpu_time=CPU_TIME) as viewer:
        viewer.press(ALL_THREADS)
        for kind, milliseconds in time_query_steps(viewer, steps):
            yield Figure(f"{name}: {kind}, all threads", milliseconds, "ms", at_most=100)


def label_steps(name, path, folder):
    """Written as pprof, a capture of several threads has them as labels."""
    labelled = folder / "labelled.pb"
    convert = [PTOP, "convert", "--no-symbolicate", "--force", path, "-o", labelled]
    subprocess.run(convert, check=True, stderr=subprocess.DEVNULL)
    if b"tid" in subprocess.run([PTOP, "labels", labelled], check=True, capture_output=True).stdout:
        yield from query_steps(f"{name} as pprof", labelled, LABEL_STEPS)


def every_step(name, path, folder):
    yield from transforming(name, path)
    yield from query_steps(name, path, QUERY_STEPS)
    yield from label_steps(name, path, folder)


def profiler_cli_milliseconds(path, thread):
    """It merges another function each time, and lists what is left."""
    script = f"""set -e; profiler-cli load "$1" >/dev/null
        profiler-cli thread samples --thread "t-$2" | grep -o 'f-[0-9][0-9]*' | awk '!seen[$0]++' |
        head -n {ROUNDS} | while read -r name; do
            start=$(date +%s%N)
            profiler-cli thread samples --thread "t-$2" --merge "$name" >/dev/null
            echo $(($(date +%s%N) - start))
        done"""
    nanoseconds = numbers_from(script, path, thread)
    return median(nanoseconds) / 1e6 if nanoseconds else None


def step_sizes(viewer, view):
    viewer.press(view)
    return [len(viewer.press(key).output) for key in "j" * STEPS + "k" * STEPS]


def transforming(name, path):
    format_name, thread = inspect(path)
    with Viewer("--thread", f"#{thread}", path, cpu_time=CPU_TIME) as viewer:
        alone = slowest_of_each_kind(viewer)
        viewer.press(ALL_THREADS)
        merged = slowest_of_each_kind(viewer)
    with Viewer(path, cpu_time=CPU_TIME) as viewer:
        sizes = [size for view in ("1", "2*", *"3456") for size in step_sizes(viewer, view) if size]
    for kind, milliseconds in alone.items():
        yield Figure(f"{name}: {kind}, busiest thread", milliseconds, "ms", at_most=16)
    for kind, milliseconds in merged.items():
        yield Figure(f"{name}: {kind}, all threads", milliseconds, "ms", at_most=100)
    yield Figure(f"{name}: the median step of the cursor", median(sizes), "bytes", at_most=1000)
    yield Figure(f"{name}: the largest step", max(sizes), "bytes", at_most=1000)
    share = 100 * sum(size >= 1000 for size in sizes) / len(sizes)
    yield Figure(f"{name}: steps of a kilobyte or more", share, "%")
    if format_name in TIMES_FASTER_THAN_PROFILER_CLI and shutil.which("profiler-cli"):
        peer = profiler_cli_milliseconds(path, thread)
        if peer:
            ratio = peer / alone["transform"]
            yield Figure(f"{name}: transform, faster than profiler-cli", ratio, "times")
        else:
            print(f"  {name}: profiler-cli failed, and is left out")


def tour(paths, keys):
    """Each round has a viewer of its own, since the first use of a view costs most."""
    rounds, megabytes = [], []
    for _ in range(TOURS):
        with Viewer(*paths, cpu_time=CPU_TIME) as viewer:
            viewer.press(ALL_THREADS)
            rounds.append([viewer.press(key) for key in keys])
            megabytes.append(viewer.peak_megabytes())
    return median_answers(rounds), median(megabytes)


def waiting(name, answers):
    yield Figure(f"{name}: the slowest key", max(whole for whole, _ in answers), "ms")
    silence = max(silence for _, silence in answers)
    yield Figure(f"{name}: the longest without progress", silence, "ms", at_most=50)


def cancelling(name, path, before, key):
    with Viewer(path, cpu_time=CPU_TIME) as viewer:
        viewer.press(before)
        answers = [viewer.cancel(key) for _ in range(ROUNDS)]
    if all(answers):
        milliseconds = median(answer.whole for answer in answers)
        yield Figure(f"{name}: from Esc to the screen as it was", milliseconds, "ms", at_most=50)
    else:
        print(f"  {name}: the key ended before it could be cancelled")


def make_large(folder, kind, count, seed=1):
    program = BUILD / "tests/bench/programs/large_capture"
    return write_to(folder / f"{kind}-{count}-{seed}.ptop", [program, kind, str(count), str(seed)])


def at_scale(folder, name, kind, count, slow_key):
    keys = [key for line in TOUR.values() for key in keys_of(line)]
    path = make_large(folder, kind, count)
    answers, megabytes = tour([path], keys)
    yield from waiting(name, answers)
    yield from cancelling(name, path, "2", slow_key)

    small_answers, small_megabytes = tour([make_large(folder, kind, count // 10)], keys)
    longer = sum(whole for whole, _ in answers) / sum(whole for whole, _ in small_answers)
    yield Figure(f"{name}: time against a tenth of them", longer, "times", at_most=12)
    larger = megabytes / small_megabytes
    yield Figure(f"{name}: memory against a tenth of them", larger, "times", at_most=11)

    pair = [path, make_large(folder, kind, count, seed=2)]
    yield from waiting(f"{name}, twice", tour(pair, keys_of(COMPARING))[0])


def figures():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path in map(Path, shlex.split(os.environ.get("CAPTURES", ""))):
            if path.suffix == ".zst" and shutil.which("profiler-cli"):
                plain = write_to(folder / "input.json", ["zstd", "-dcq", path])
            else:
                plain = path
            yield from every_step(path.name.partition(".")[0], plain, folder)
        for kind in ("gecko", "capture"):
            yield from every_step(kind, make_input(folder, kind, 200), folder)
        yield from at_scale(folder, "1M call nodes", "calls", 1_000_000, "m")
        yield from at_scale(folder, "20M spans", "spans", 20_000_000, "5")
