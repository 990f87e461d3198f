"""How the time to open perf.data, JFR, Perfetto and stack dumps grows with ten times the input.

The larger files also have ten times the functions, stacks, threads and mappings.
"""

import lzma
import random
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from figure import PTOP, Figure
from topics.load import SLOW_RUNS, medians

sys.path.append(str(Path(__file__).parents[2] / "fuzz"))
import dump_seeds  # noqa: E402
import perf_seeds as perf  # noqa: E402
import perfetto_seeds as perfetto  # noqa: E402

EVENTS, DEPTH = 40_000, 8
EVENTS_A_STACK, EVENTS_A_THREAD = 20, 200


def samples(count: int) -> Iterator[tuple[int, int, list[int]]]:
    """Each is a time, a thread and a stack of function numbers."""
    pick = random.Random(1)
    functions = range(count // EVENTS_A_STACK)
    stacks = [pick.choices(functions, k=DEPTH) for _ in functions]
    for time in range(1, count + 1):
        yield time, 1 + pick.randrange(count // EVENTS_A_THREAD), pick.choice(stacks)


def perf_data(count: int) -> bytes:
    size, records = 0x1000, []
    for i in range(count // EVENTS_A_THREAD):
        body = perf.words(perf.TASK, perf.START + i * size, size, 0, 0, 0, 0, 5)
        records.append(perf.side_record(perf.MMAP2, body + b"/none/%d.so\0" % i, 1))
    for time, thread, stack in samples(count):
        calls = [perf.START + it * size * EVENTS_A_STACK // EVENTS_A_THREAD for it in stack]
        rest = (time, perf.EVENT_ID, 1000, DEPTH + 1, perf.USER_CALLS, *calls)
        records.append(perf.record(perf.SAMPLE, perf.words(calls[0], thread << 32 | 7, *rest)))
        records.append(perf.switch(time, time % 2 * perf.SLEEPS))
    return perf.as_file(perf.attributes(switches=True), b"".join(records), {})


def jfr(count: int) -> bytes:
    traces: dict[tuple[int, ...], int] = {}
    events = [
        ("jdk.ExecutionSample", bytes(8), traces.setdefault(tuple(stack), len(traces) + 1), *where)
        for *where, stack in samples(count)
    ]
    functions = range(count // EVENTS_A_STACK)
    pools = {
        "Symbol": [["a/B"], ["()V"], *([f"run{i}"] for i in functions)],
        "Class": [[1]],
        "Method": [[1, i + 3, 2] for i in functions],
        "Trace": [[0, DEPTH, *(n for it in stack for n in (it + 1, 7))] for stack in traces],
        "Thread": [[i + 1, f"worker {i}"] for i in range(count // EVENTS_A_THREAD)],
    }
    ids = {name: i for i, name in enumerate(dump_seeds.TYPES, 2)}
    return dump_seeds.packed_chunk(dump_seeds.TYPES, ids, pools, events)


def perfetto_trace(count: int) -> bytes:
    packets = [perfetto.thread(i + 1, i + 1, b"worker") for i in range(count // EVENTS_A_THREAD)]
    for time, thread, stack in samples(count):
        packets.append(
            perfetto.event(2 * time, perfetto.BEGIN, (11, thread), (23, b"f%d" % stack[0]))
        )
        packets.append(perfetto.event(2 * time + 1, perfetto.END, (11, thread)))
    return b"".join(packets)


def dump(count: int, head: str, frame: str, tail: str, title: str = "") -> bytes:
    blocks = (
        head.format(time, thread) + "".join(map(frame.format, stack)) + tail
        for time, thread, stack in samples(count)
    )
    return (title + "".join(blocks)).encode()


def goroutines(count: int) -> bytes:
    return dump(count, "goroutine {} [select]:\n", "main.f{0}()\n\t/a.go:{0} +0x1\n", "\n")


def jstack(count: int) -> bytes:
    head = '"worker {1}" #{1} tid=0x7f nid=0x{1:x} runnable\n   java.lang.Thread.State: RUNNABLE\n'
    return dump(count, head, "\tat a.B.f{0}(B.java:{0})\n", "\n", "Full thread dump VM:\n\n")


def bpftrace(count: int) -> bytes:
    return dump(count, "@[\n", "    f{}+18\n", "]: 3\n")


def packed_with_xz(count: int) -> bytes:
    return lzma.compress(bpftrace(count), preset=0)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        paths = {count: Path(name) / str(count) for count in (EVENTS, 10 * EVENTS)}
        for make in perf_data, jfr, perfetto_trace, goroutines, jstack, bpftrace, packed_with_xz:
            for count, path in paths.items():
                path.write_bytes(make(count))
            commands = {count: [PTOP, "functions", path] for count, path in paths.items()}
            small, large = medians(commands, SLOW_RUNS).values()
            size = paths[10 * EVENTS].stat().st_size / 1e6
            yield Figure(f"{make.__name__}: opening {size:.0f} MB", large.seconds * 1000, "ms")
            yield Figure("  against a tenth of it", large.seconds / small.seconds, "times", 12)
