"""Small Firefox Profiler files that between them have every table that ptop reads."""

import json
import struct

STRINGS = ["main", "run (https://host/a.js:3:9)[0]", "0x1010", "f(int) (in libc.so) + 12", "Tick"]
STRINGS += ["g (moz-extension://abc/b.js:1:2)", "CompositorScreenshot"]
LIBS = [{"name": "libz.so", "breakpadId": "0A1", "start": 4096, "end": 8192, "offset": 16}]
PAYLOADS = [
    {"type": "Note", "what": 1, "took": 2.5, "size": 100},
    {"type": "tracing", "interval": "start", "category": "Paint"},
    {"type": "tracing", "interval": "end", "category": "Paint"},
    {"type": "Network", "id": 1, "status": "STATUS_START", "startTime": 1, "endTime": 2},
    {"type": "Network", "id": 1, "status": "STATUS_STOP", "startTime": 2, "endTime": 3},
    {"type": "CompositorScreenshot", "windowID": "1"},
    {"type": "Native allocation", "size": 8, "memoryAddress": 64, "stack": None},
]
FIELDS = [("what", "unique-string"), ("took", "duration"), ("size", "bytes")]
META = {
    "startTime": 1000,
    "interval": 1,
    "sampleUnits": {"threadCPUDelta": "us"},
    "categories": [{"name": "Other", "color": "grey"}, {"name": "Idle", "color": "transparent"}],
    "markerSchema": [{"name": "Note", "fields": [{"key": k, "format": f} for k, f in FIELDS]}],
    "extensions": {"id": ["x@y"], "name": ["X"], "baseURL": ["moz-extension://abc/"], "length": 1},
}
SAMPLES = {"stack": [0, 1, 3, None], "time": [1, 2, 3, 4], "threadCPUDelta": [0, 5, 7, 1]}
MARKERS = {
    "name": [4, 4, 4, 0, 0, 6, 0],
    "startTime": [1, 2, None, 1, 2, 3, 3],
    "endTime": [2, None, 4, 2, 3, None, None],
    "phase": [1, 2, 3, 1, 1, 0, 0],
    "category": [0] * 7,
    "data": PAYLOADS,
}
READINGS = {"time": [1, 2], "count": [8, -3]}


def compact(document):
    return json.dumps(document, separators=(",", ":")).encode()


def by_row(columns):
    return {
        "schema": {name: i for i, name in enumerate(columns)},
        "data": list(zip(*columns.values())),
    }


def by_column(**columns):
    return {"length": len(next(iter(columns.values()))), **columns}


def gecko(version, **more):
    thread = {
        "name": "GeckoMain",
        "pid": 7,
        "tid": 8,
        "samples": by_row(SAMPLES),
        "markers": by_row(MARKERS),
        "stackTable": by_row({"prefix": [None, 0, 1, 1], "frame": [0, 1, 2, 3]}),
        "frameTable": by_row({"location": [0, 1, 2, 5], "category": [0, None, 1, 0]}),
        "stringTable": STRINGS,
    }
    return {
        "meta": {"version": version, **META},
        "libs": LIBS,
        "sources": by_row({"id": ["a"], "filename": ["a.js"]}),
        "threads": [thread],
        "counters": [{"name": "malloc", "category": "Memory", "samples": by_row(READINGS)}],
        **more,
    }


def processed(version):
    tables = {
        "stringArray": STRINGS,
        "resourceTable": by_column(name=[2], type=[1], lib=[0]),
        "funcTable": by_column(name=[0, 1], isJS=[False, True], resource=[0, -1], fileName=[3, 3]),
        "frameTable": by_column(func=[0, 1], category=[0, 1], address=[64, -1], line=[1, 2]),
        "stackTable": by_column(frame=[0, 1, 1, 0], prefix=[None, 0, 1, 1]),
    }
    if version >= 75:
        tables["sources"] = by_column(filename=[3], id=[None])
        tables["funcTable"] = by_column(name=[0, 1], flags=[4, 9], resource=[0, 0], source=[0, 0])
        tables["frameTable"] = by_column(func=[0, 1], flags=[2, 4], address=[64, 0], lib=[0, 0])
        tables["stackTable"] = by_column(frame=[0, 1, 1, 0], prefixOffset=[0, 1, 1, 2])
    allocations = by_column(time=[1, 2], stack=[1, 0], weight=[8, -8], memoryAddress=[16, 16])
    thread = {
        "name": "T",
        "samples": by_column(**SAMPLES, weight=[1, 2, 0.5, -1], weightType="tracing-ms"),
        "markers": by_column(**MARKERS),
        "jsAllocations": allocations,
        "nativeAllocations": allocations,
    }
    return {
        "meta": {"preprocessedProfileVersion": version, **META},
        "libs": LIBS,
        "counters": [{"name": "malloc", "samples": by_column(**READINGS)}],
        **({"shared": tables} if version >= 60 else {}),
        "threads": [thread if version >= 60 else {**thread, **tables}],
    }


def documents():
    yield from map(compact, [gecko(34), gecko(9), processed(49), processed(75)])
    yield compact({"meta": {"version": 27}, "threads": [], "processes": [gecko(27)]})
    yield compact({"profile": {"meta": {"version": 3}, "threads": [compact(gecko(3)).decode()]}})


def container(number_type):
    """A JSLB file whose lists of small numbers are slabs of this type."""
    json_type, slabs = 10, []

    def lift(value):
        if isinstance(value, dict):
            return {key: lift(item) for key, item in value.items()}
        if not isinstance(value, list):
            return value
        if all(type(item) is int and 0 <= item < 128 for item in value):
            layout = f"<{len(value)}{'bBhHiIfdqQ'[number_type]}"
            slabs.append((number_type, struct.pack(layout, *value)))
        else:
            slabs.append((json_type, compact([lift(item) for item in value])))
        return {"$s": len(slabs) - 1}

    slabs.append((json_type, compact(lift(processed(75)))))
    head = b"\xdc\xdfJSLB\x01\0" + struct.pack("<III", 1, len(slabs), len(slabs) - 1)
    start, body = len(head) + 12 * len(slabs), b""
    for kind, content in slabs:
        head += struct.pack("<III", kind, start + len(body), len(content))
        body += content + b"\0" * (-len(content) % 8)
    return head + body


def containers():
    return map(container, range(10))
