"""Valid files with very many of one thing, on which a quadratic step or a recursion would not end."""

import json
from pathlib import Path

from samples import other_seeds

event, message, varint = other_seeds.event, other_seeds.message, other_seeds.varint

MANY = 100_000
EACH = range(MANY)
NAMES = [f"f{i}" for i in EACH]


def table(**columns):
    return {"length": len(next(iter(columns.values()))), **columns}


def firefox(meta=None, top=None, **parts):
    thread = {
        "name": "main",
        "stringArray": NAMES,
        "funcTable": table(name=[0]),
        "frameTable": table(func=[0]),
        "stackTable": table(frame=[0], prefix=[None]),
        "samples": table(stack=[0], time=[0]),
        **parts,
    }
    meta = {"preprocessedProfileVersion": 49, "interval": 1, **(meta or {})}
    return {"meta": meta, "threads": [thread], **(top or {})}


def calls(prefix, functions, sampled):
    return firefox(
        funcTable=functions,
        frameTable=table(func=list(range(functions["length"]))),
        stackTable=table(frame=[i % functions["length"] for i in EACH], prefix=prefix),
        samples=table(stack=sampled, time=list(range(len(sampled)))),
    )


def markers(names, phase, data=None):
    times = list(EACH)
    ends = [2 * MANY - time for time in times]
    data = data or [None] * MANY
    return table(name=names, startTime=times, endTime=ends, phase=phase, data=data)


def capture(catalog, records):
    """Each record is a frame, a phase, its parent or None, a start and an end."""
    return {
        "schemaVersion": "1.0",
        "captureId": "capture-0001",
        "timeUnit": "microseconds",
        "frameLimit": MANY,
        "eventLimit": len(records),
        "phaseCatalog": {"app": catalog, "render": []},
        "records": [
            {"kind": "phase", "source": "app", "frameId": frame, "phase": phase}
            | ({"parentPhase": parent} if parent else {})
            | {"startMicros": start, "endMicros": end, "durationMicros": end - start}
            for frame, phase, parent, start, end in records
        ],
        "completeness": {
            "status": "complete",
            "retainedEventCount": len(records),
            "droppedEventCount": 0,
        },
    }


def gecko(locations, meta=None, libs=()):
    thread = {
        "stringTable": locations,
        "frameTable": {"schema": {"location": 0}, "data": [[i] for i in EACH]},
        "stackTable": {"schema": {"frame": 0, "prefix": 1}, "data": [[i, None] for i in EACH]},
        "samples": {"schema": {"stack": 0, "time": 1}, "data": [[i, i] for i in EACH]},
    }
    return {"meta": {"version": 27, **(meta or {})}, "libs": list(libs), "threads": [thread]}


def lines(rows):
    return "".join(f"{row}\n" for row in rows).encode()


def v8(parents):
    """Node 1 is the root, and only the last node is sampled."""
    nodes = [{"id": 1, "callFrame": {"functionName": "(root)"}}]
    nodes += [
        {"id": i + 2, "callFrame": {"functionName": NAMES[i]}, "parent": parents[i]} for i in EACH
    ]
    return {"nodes": nodes[::-1], "startTime": 0, "samples": [MANY + 1], "timeDeltas": [1]}


def speedscope(*profiles):
    common = {"name": "main", "unit": "none", "startValue": 0, "endValue": 1}
    frames = [{"name": name} for name in NAMES]
    return {"shared": {"frames": frames}, "profiles": [common | it for it in profiles]}


def pprof(samples, step=1):
    """Each sample is a list of indexes into the names, root first."""
    ids = [varint((i + 1) * step) for i in EACH]
    fields = [(1, message((1, 1), (2, 1))), (6, b""), (6, b"count")]
    for i in EACH:
        fields += [(6, NAMES[i].encode()), (5, b"\x08" + ids[i] + message((2, i + 2)))]
        fields += [(4, b"\x08" + ids[i] + message((4, b"\x08" + ids[i])))]
    fields += [(2, message((1, b"".join(ids[i] for i in reversed(it))), (2, 1))) for it in samples]
    return message(*fields)


CHAIN = [None, *range(MANY - 1)]
PARENTS = [None, *NAMES]

# Stacks 100,000 deep.
DEEP = {
    "deep": lambda: calls(CHAIN, table(name=list(EACH)), [MANY - 1, MANY - 1]),
    "deep-recursion": lambda: calls(CHAIN, table(name=[0, 1]), [MANY - 1, MANY - 1]),
    "deep-phases": lambda: capture(NAMES, [(1, NAMES[i], PARENTS[i], 0, 1) for i in EACH]),
    "deep-folded": lambda: lines([";".join(NAMES) + " 1"]),
    "deep-perf": lambda: lines(["a 1 1.0: cycles:", *(f"\t1 {name} (x)" for name in NAMES[::-1])]),
    "deep-pprof": lambda: pprof([EACH]),
    "deep-trace": lambda: [event("X", NAMES[i], 0, dur=1) for i in EACH],
    "deep-cpuprofile": lambda: v8(range(1, MANY + 1)),
    "deep-speedscope": lambda: speedscope(
        {"type": "sampled", "samples": [list(EACH)], "weights": [1]}
    ),
}

WIDE = {
    "perf-threads": lambda: lines(f"a{i} {i}/{i} 1.0: cycles:\n\t1 f0 (lib{i})\n" for i in EACH),
    "perf-brackets": lambda: lines(
        [
            "a 1 1.0: cycles:\n\t1 f0 (x)",
            *(f"\t1 {x * 5 * MANY} (x)" for x in "()+ "),
            "",
            *(x * 5 * MANY for x in ("1 ", "a: ", "[1] ", "1.0: ")),
        ]
    ),
    "pprof-sparse-ids": lambda: pprof(([i] for i in EACH), step=1 << 32),
    "trace-threads": lambda: [event("X", "f0", 0, dur=1, pid=i, tid=i) for i in EACH],
    "trace-strays": lambda: [event(phase, phase + NAMES[i], i) for phase in "BE" for i in EACH],
    "trace-overlaps": lambda: [event("X", "f0", i, dur=MANY) for i in EACH],
    "trace-async-markers": lambda: [event(it, it + NAMES[i], i, id=1) for it in "be" for i in EACH],
    "trace-counters": lambda: [event("C", "f0", 0, args=dict.fromkeys(NAMES, 1))],
    "trace-profiles": lambda: [
        event("P", name, 0, id=i, args={"data": {"cpuProfile": other_seeds.cpuprofile()}})
        for i in EACH[::5]
        for name in ("Profile", "ProfileChunk")
    ],
    "speedscope-profiles": lambda: speedscope(
        *({"type": "sampled", "name": NAMES[i], "samples": [[i]], "weights": [1]} for i in EACH)
    ),
    "sampled-at-each-depth": lambda: calls(CHAIN, table(name=list(EACH)), list(EACH)),
    "roots": lambda: calls([None] * MANY, table(name=list(EACH)), list(EACH)),
    "namesakes": lambda: calls(
        [None] * MANY, table(name=[0] * MANY, lineNumber=list(EACH)), list(EACH)
    ),
    "threads": lambda: firefox(
        top={"threads": [firefox(stringArray=["f0"], pid=i, tid=i)["threads"][0] for i in EACH]}
    ),
    "counters": lambda: firefox(
        top={"counters": [{"name": name, "samples": table(time=[0], count=[1])} for name in NAMES]}
    ),
    "categories": lambda: firefox({"categories": [{"name": name} for name in NAMES[:65000]]}),
    "nested-markers": lambda: firefox(markers=markers(list(EACH), [1] * MANY)),
    "open-markers": lambda: firefox(markers=markers(list(EACH), [2, 3] * (MANY // 2))),
    "marker-schemas": lambda: firefox(
        {"markerSchema": [{"name": name, "fields": [{"key": "a"}]} for name in NAMES]},
        markers=markers([0] * MANY, [1] * MANY, [{"type": name, "a": 1} for name in NAMES]),
    ),
    "marker-fields": lambda: firefox(
        {"markerSchema": [{"name": "T", "fields": [{"key": name} for name in NAMES]}]},
        markers=markers([0] * MANY, [1] * MANY, [{"type": "T", name: 1} for name in NAMES]),
    ),
    "libraries": lambda: gecko(
        [hex(16 * i) for i in EACH],
        libs=({"name": NAMES[i], "start": 16 * i, "end": 16 * i + 16} for i in EACH),
    ),
    "extensions": lambda: gecko(
        [f"f0 (moz-extension://{name}/a.js:1:2)" for name in NAMES],
        {
            "extensions": table(
                id=NAMES, name=NAMES, baseURL=[f"moz-extension://{n}/" for n in NAMES]
            )
        },
    ),
    "long-names": lambda: firefox(
        stringArray=["f0", "<" * 10 * MANY, "a::" * 5 * MANY, "(" * 10 * MANY, "_Z" + "P" * MANY],
        funcTable=table(name=[0, 1, 2, 3, 4]),
        frameTable=table(func=[0, 1, 2, 3, 4]),
        stackTable=table(frame=[0, 1, 2, 3, 4], prefix=[None, 0, 0, 0, 0]),
        samples=table(stack=[1, 2, 3, 4], time=[0, 1, 2, 3]),
    ),
    "long-locations": lambda: gecko([x * 5 * MANY for x in (" (in ", " (", ":1", "[1]")] + NAMES),
    "phases": lambda: capture(NAMES, [(1, NAMES[i], None, i, i + 1) for i in EACH]),
    "phases-in-frames": lambda: capture(NAMES, [(i + 1, NAMES[i], None, i, i + 1) for i in EACH]),
    "orphans": lambda: capture(NAMES, [(i, NAMES[i], NAMES[i - 1], i, i + 1) for i in EACH[1:]]),
    "overlapping-frames": lambda: capture(["f0"], [(i + 1, "f0", None, 0, MANY) for i in EACH]),
}


def write_shapes(folder, shapes):
    for name, make in shapes.items():
        content = make()
        path = Path(folder) / name
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        yield path
