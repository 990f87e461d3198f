"""Writes a made-up capture to standard output: write_input.py FORMAT MEGABYTES.

The shapes follow real files. Most of a browser's threads wait, markers are a third of its file, and
every frame of a game has the same phases.
"""

import itertools
import json
import random
import sys

FUNCTIONS = [f"engine::system{i % 37}::update_{i}" for i in range(2000)]
SAMPLES_PER_THREAD = 20_000


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def call_tree(size):
    """The parent and the function of each node. Parents come first."""
    return [(None, 0)] + [
        (random.randrange(node // 2, node), random.randrange(len(FUNCTIONS)))
        for node in range(1, size)
    ]


def path_to(tree, node):
    """The functions, leaf first."""
    while node is not None:
        node, function = tree[node]
        yield function


def table(columns, rows):
    return {"schema": {name: i for i, name in enumerate(columns.split())}, "data": rows}


def gecko_marker(time):
    name = random.randrange(50)
    if random.random() < 0.6:
        return [name, time, 0, 0, 1, {"type": "Text", "name": f"task {random.randrange(9999)}"}]
    backtrace = {
        "name": "",
        "registerTime": None,
        "samples": table("stack time eventDelay", [[random.randrange(100), time]]),
        "markers": table("name startTime endTime phase category data", []),
        "tid": 1,
        "pid": 1,
    }
    end = round(time + random.random(), 6)
    return [name, time, end, 1, 1, {"type": "Text", "name": "Layout", "stack": backtrace}]


def gecko_thread(busy_share):
    tree = call_tree(1500)
    times = [round(1000 + i + random.random() / 4, 6) for i in range(SAMPLES_PER_THREAD)]
    samples = [
        (
            [random.randrange(len(tree)), time, 0, None, random.randrange(1_000_000)]
            if random.random() < busy_share
            else [15, time, None, None, 0]
        )
        for time in times
    ]
    markers = [gecko_marker(time) for time in times[::10]]
    return {
        "name": "Worker",
        "processType": "default",
        "registerTime": 0,
        "unregisterTime": None,
        "pid": 1,
        "samples": table("stack time eventDelay argumentValues threadCPUDelta", samples),
        "markers": table("name startTime endTime phase category data", markers),
        "stackTable": table("prefix frame", [(parent, frame % 200) for parent, frame in tree]),
        "frameTable": table(
            "location relevantForJS innerWindowID implementation line column category subcategory",
            [[i, False, 0, None, None, None, 1, 0] for i in range(200)],
        ),
        "stringTable": random.sample(FUNCTIONS, 200),
    }


def gecko():
    meta = {
        "version": 34,
        "startTime": 0,
        "shutdownTime": None,
        "interval": 1,
        "processType": 0,
        "product": "Firefox",
        "stackwalk": 1,
        "sampleUnits": {"time": "ms", "eventDelay": "ms", "threadCPUDelta": "ns"},
        "categories": [
            {"name": name, "color": color, "subcategories": ["Other"]}
            for name, color in (("Idle", "transparent"), ("Other", "grey"))
        ],
        "markerSchema": [
            {"name": "Text", "display": [], "data": [{"key": "name", "format": "string"}]}
        ],
    }
    sources = table("id filename startLine startColumn sourceMapURL", [])
    head = {"libs": [], "meta": meta, "sources": sources, "pausedRanges": [], "processes": []}
    threads = [compact(gecko_thread(share))[1:] for share in (0.9, 0.2, 0.02, 0, 0, 0, 0, 0)]
    items = (f'{{"tid":{tid},{rest}' for tid, rest in enumerate(itertools.cycle(threads), 1))
    return compact(head)[:-1] + ',"threads":[', items, lambda count: "]}"


def capture():
    phases = [f"update-{i}" for i in range(11)]

    def records():
        for frame in itertools.count(1):
            start = time = frame * 16_667
            common = f'{{"kind":"phase","source":"app","frameId":{frame},"phase":'
            spans = []
            for phase in phases:
                end = time + random.randrange(100, 1400)
                spans.append((f'"{phase}","parentSource":"app","parentPhase":"frame"', time, end))
                time = end
            yield ",".join(
                f'{common}{name},"startMicros":{a},"endMicros":{b},"durationMicros":{b - a}}}'
                for name, a, b in [*spans, ('"frame"', start, time)]
            )

    def tail(frames):
        count = frames * (len(phases) + 1)
        told = {"status": "complete", "retainedEventCount": count, "droppedEventCount": 0}
        return f'],"completeness":{compact(told)}}}'

    head = {
        "schemaVersion": "1.0",
        "captureId": "capture-0001",
        "timeUnit": "microseconds",
        "frameLimit": 10**9,
        "eventLimit": 10**10,
        "phaseCatalog": {"app": ["frame", *phases], "render": []},
    }
    return compact(head)[:-1] + ',"records":[', records(), tail


def trace():
    """Each span is written as it ends, and one in four has args."""

    def tasks():
        for task in itertools.count():
            start = time = 433_087_536_369 + task * 500
            common = f'{{"pid":96624,"tid":{40451 + task % 4},"ph":"X","cat":"toplevel","name":'
            events = []
            for name in random.sample(FUNCTIONS[:200], 3):
                length = random.randrange(1, 100)
                events.append(f'{common}"{name}","ts":{time},"dur":{length},"args":{{}}}}')
                time += length
            args = f'{{"src_file":"../../base/task/runner.cc","id":{task}}}'
            events.append(f'{common}"RunTask","ts":{start},"dur":{time - start},"args":{args}}}')
            yield ",\n".join(events)

    return '{"traceEvents":[', tasks(), lambda count: "]}"


def speedscope():
    tree = call_tree(5000)
    nodes = (node for node in random.choices(range(len(tree)), k=5000) for _ in range(4))
    samples = [list(path_to(tree, node))[::-1] for node in nodes]
    thread = {"type": "sampled", "name": "Thread", "unit": "seconds", "startValue": 0}
    thread.update(endValue=len(samples) / 100, samples=samples, weights=[0.01] * len(samples))
    frames = compact([{"name": name, "file": "game.py", "line": 1} for name in FUNCTIONS])
    tail = f'],"shared":{{"frames":{frames}}}}}'
    return '{"profiles":[', itertools.repeat(compact(thread)), lambda count: tail


def call_chains(count):
    """Each grows out of an earlier one's root, as those of a real program do."""
    frames = [
        f"\t{0x400000 + 64 * i:16x} engine::Stage{i % 5000}::run+0x{i % 251:x}"
        f" (/opt/game/libengine{i % 10}.so)\n"
        for i in range(20_000)
    ]
    paths = [random.sample(frames, 20)]
    while len(paths) < count:
        leaves = random.sample(frames, random.randint(1, 8))
        paths.append(leaves + random.choice(paths)[-random.randint(12, 24) :])
    return ["".join(path) for path in paths]


def perf():
    """So many paths, all as likely, that a third of the samples in 200 MB bring a new one."""
    chains = call_chains(50_000)
    samples = (
        f"game {1000 + i % 16:7} [{i % 8:03}] {100 + i / 4000:12.6f}:     250000 cpu-clock: \n"
        f"{random.choice(chains)}"
        for i in itertools.count(1)
    )
    return "", samples, lambda count: "\n"


def main(name, megabytes):
    random.seed(1)
    writers = {writer.__name__: writer for writer in (gecko, capture, trace, speedscope, perf)}
    head, items, tail = writers[name]()
    separator = "\n" if name == "perf" else ","
    written = sys.stdout.write(head)
    for count, item in enumerate(items, 1):
        written += sys.stdout.write(separator + item if count > 1 else item)
        if written >= float(megabytes) * 1e6:
            sys.stdout.write(tail(count))
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
