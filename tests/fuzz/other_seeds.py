"""Small files of the other profilers, which between them use each feature that ptop reads."""

from firefox_seeds import compact


def perf_scripts():
    yield b"""# cmdline : perf record
my game 10/11 [001] 5.000250: 250000 cycles:u:
\t    40a1 (anonymous namespace)::draw(int)+0x1f (inlined)
\t    40a1 _ZN3foo3barEv+0x1f (/opt/my game (deleted))
  main.c:40
\tffffff81 [unknown] ([kernel.kallsyms])

my game 10/12 [000] 5.001500: 1 kmem:kfree: call_site=ffffff ptr=(nil)
\t    4100 main (/opt/game)
"""
    yield b"  dd 7 3.5: 10 cpu-clock:  7f10 read+0x1 (/lib/libc.so.6)\n" * 2
    yield b"a 1 cycles:\n\t1 f (x)\n\t2 g (x)\n\n"


def folded_stacks():
    yield "# note 1\nmain;stage 2 4\nmain;caf\u00e9_[k] 1.5\r\nno count\nmain;f (a.py:3) 2".encode()


def cpuprofile_nodes():
    def node(number, name, **links):
        frame = {"functionName": name, "url": "file:///a.js", "lineNumber": 1, "columnNumber": 2}
        return {"id": number, "callFrame": frame, **links}

    return [
        node(1, "(root)", children=[2, 4]),
        node(2, "main", children=[3], parent=1),
        node(3, "", parent=2, positionTicks=[{"line": 3, "ticks": 1}]),
        node(4, "(idle)", parent=1),
    ]


def cpuprofile():
    samples = {"samples": [2, 3, 4], "timeDeltas": [1000, -5, 1500.5]}
    return {"nodes": cpuprofile_nodes(), "startTime": 10, "endTime": 4000, **samples}


def cpuprofiles():
    yield compact(cpuprofile())
    leaf = {"id": 2, "functionName": "main", "url": "a.js", "lineNumber": 1, "children": []}
    head = {"id": 1, "functionName": "(root)", "children": [leaf]}
    yield compact({"head": head, "startTime": 1.5, "samples": [2, 2], "timestamps": [15, 20]})


def event(phase, name, time, **more):
    return {"ph": phase, "name": name, "cat": "c", "ts": time, "pid": 1, "tid": 2, **more}


def traces():
    events = [
        event("M", "thread_name", 0, args={"name": "main"}),
        event("M", "process_name", 0, args={"name": "game"}),
        event("X", "inner", 2.5, dur=1.25, args={"n": 1}),
        event("B", "outer", 1),
        event("i", "tick", 2, s="g", args={"why": "late"}),
        event("C", "heap", 2, args={"used": 1.5, "free": 7}),
        event("b", "load", 1, id="0x1"),
        event("e", "load", 3, id="0x1"),
        event("E", "outer", 9),
        event("B", "open", 10),
    ]
    yield compact({"traceEvents": events, "displayTimeUnit": "ns", "metadata": {"a": "b"}})
    yield compact(events)[:-1] + b","
    chunk = {"cpuProfile": {"nodes": cpuprofile_nodes(), "samples": [2, 3]}, "timeDeltas": [1, 2]}
    yield compact(
        [
            event("P", "Profile", 1, id="0x1", args={"data": {"startTime": 1}}),
            event("P", "ProfileChunk", 2, id="0x1", args={"data": chunk}),
            event("I", "CpuProfile", 3, args={"data": {"cpuProfile": cpuprofile()}}),
            events[2],
        ]
    )


def speedscopes():
    common = {"name": "main", "unit": "milliseconds", "startValue": 0, "endValue": 9.5}
    edges = [("O", 0, 0), ("O", 1, 1.5), ("C", 1, 4), ("C", 0, 9.5)]
    events = [{"type": kind, "frame": frame, "at": at} for kind, frame, at in edges]
    profiles = [
        {"type": "sampled", **common, "samples": [[0, 1], [], [0]], "weights": [1.5, 1, 2]},
        {"type": "evented", **common, "events": events},
    ]
    frames = [{"name": "main"}, {"name": "draw", "file": "a.py", "line": 3, "col": 1}]
    schema = "https://www.speedscope.app/file-format-schema.json"
    yield compact({"$schema": schema, "profiles": profiles, "shared": {"frames": frames}})


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(*fields):
    """Protocol buffers, from pairs of a field's number and an integer or bytes."""
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def pprofs():
    strings = b" samples count cpu nanoseconds main draw a.go /bin/app thread".split(b" ")
    lines = [(4, message((1, function), (2, 7))) for function in (2, 1)]
    yield message(
        (1, message((1, 1), (2, 2))),
        (1, message((1, 3), (2, 4))),
        (2, message((1, b"\2\1"), (2, b"\1\x7f"), (3, message((1, 9), (2, 5))))),
        (2, message((1, 3), (1, 1), (2, 2), (2, 1500000), (3, message((1, 9), (3, 4))))),
        (3, message((1, 1), (2, 4096), (3, 8192), (4, 16), (5, 8), (6, 2))),
        (4, message((1, 1), (2, 1), (3, 4100), lines[1])),
        (4, message((1, 2), (2, 1), (3, 4200), *lines)),
        (4, message((1, 3), (2, 1), (3, 4300))),
        (5, message((1, 1), (2, 5), (3, 5), (4, 7), (5, 1))),
        (5, message((1, 2), (2, 6), (4, 7))),
        *((6, text) for text in strings),
        (9, 1000),
        (10, 2000),
        (11, message((1, 3), (2, 4))),
        (12, 100),
        (13, 5),
        (14, 3),
    )
