"""JFR files and stack dumps, which between them use each feature that ptop reads."""

import struct

from other_seeds import varint

GOROUTINES = b"""12:00:01 serving; port 80
panic: boom

goroutine 7 gp=0xc0 m=0 [running, locked to thread]:
panic({0x4a, 0x4b?})
\t/go/panic.go:8 +0x1d fp=0xc0 sp=0xb0 pc=0x43
main.(*T[...]).step(...)
a line of the log (late)x
\t/my app/main.go:12
...5 frames elided...
main.run()
\t/my app/main.go:30 +0x2
created by main.main in goroutine 1
\t/my app/main.go:40 +0x3

goroutine 1 [chan receive, 2 minutes]:
main.main()
\t/my app/main.go:41 +0x3
exit status 2
"""
GO_PROFILE = b"""goroutine profile: total 5
4 @ 0x43 0x44
# labels: {"user":"ann"}
#\t0x42\tmain.wait+0xe\t\tmain.go:25
#\t0x43\tmain.main+0x1\tmain.go:3

1 @ 0x43
#\t0x43\tmain.main+0x1\tmain.go:4
"""
JSTACK = b"""Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):

"pool "a" 1" #1 prio=5 tid=0x7f nid=0x14 waiting for monitor entry  [0x7f]
   java.lang.Thread.State: BLOCKED (on object monitor)
\tat a.B.take(B.java:7)
\t- waiting to lock <0x68> (a java.lang.Object)
\tat a.B$$Lambda$1/0x0000000800c01000.run(Unknown Source)
\tat java.lang.Thread.run(java.base@17/Thread.java:840)

"VM Thread" os_prio=0 tid=0x7e nid=0x15 runnable

Java stack information for the threads listed above:
"pool "a" 1":
\tat a.B.take(B.java:7)

"""
BPFTRACE = b"""Attaching 2 probes...
@[
    vfs_read+18
,
    operator+(a, b)+0x1f
    main+41
, app]: 30
@bytes[app,
\t7f00a1b2 read+7 (/lib/libc.so.6)
]: 4096
"""
BCC = b"""Sampling at 49 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.

    ffffffff81a0 vfs_write
    --
    b'write'
    -                my app (900)
        4
"""
DTRACE = b"""CPU     ID                    FUNCTION:NAME
  0  64091                        :tick-60s

              libc.so.1`read+0x15
              app`main+0x2a
               12
"""


def stack_dumps():
    return [GOROUTINES, GO_PROFILE, JSTACK, BPFTRACE, BCC, DTRACE]


# A star marks a constant, and brackets an array.
EVENT = "startTime:long duration:long eventThread:*Thread stackTrace:*Trace"
TYPES = {
    "long": "",
    "boolean": "",
    "double": "",
    "java.lang.String": "",
    "Symbol": "string:java.lang.String",
    "Class": "name:*Symbol",
    "Method": "type:*Class name:*Symbol descriptor:*Symbol",
    "Frame": "method:*Method lineNumber:long",
    "Trace": "truncated:boolean frames:[Frame",
    "Thread": "osThreadId:long javaName:java.lang.String",
    "jdk.ExecutionSample": "extra:double stackTrace:*Trace startTime:long sampledThread:*Thread",
    "profiler.WallClockSample": f"{EVENT} state:*Symbol samples:long",
    "jdk.ObjectAllocationInNewTLAB": f"{EVENT} objectClass:*Class tlabSize:long",
    "jdk.JavaMonitorEnter": f"{EVENT} monitorClass:*Class address:long",
    "jdk.ThreadPark": f"{EVENT} parkedClass:*Class",
    "jdk.GarbageCollection": f"{EVENT} name:java.lang.String cause:*Symbol",
    "jdk.ActiveSetting": "id:long name:java.lang.String value:java.lang.String",
}


def coded(*values):
    """A text takes the form that Java's own events use: UTF-16 units."""

    def one(value):
        if isinstance(value, str):
            units = memoryview(value.encode("utf-16-le")).cast("H")
            return b"\4" + coded(len(units), *units)
        return varint(value) if isinstance(value, int) else value

    return b"".join(map(one, values))


def event(*values):
    body = coded(*values)
    size = len(body) + 4
    return bytes([*(size >> bits & 127 | 128 for bits in (0, 7, 14)), size >> 21]) + body


def metadata(types, ids):
    words = {}

    def element(tag, children, attributes):
        texts = (tag, *(str(it) for pair in attributes.items() for it in pair))
        first, *rest = (words.setdefault(text, len(words)) for text in texts)
        return coded(first, len(attributes), *rest, len(children), *children)

    def field(text):
        name, kind = text.split(":")
        marks = {"*": {"constantPool": "true"}, "[": {"dimension": 1}}.get(kind[0], {})
        return element("field", [], {"name": name, "class": ids[kind.lstrip("*[")], **marks})

    classes = [
        element("class", list(map(field, fields.split())), {"name": name, "id": ids[name]})
        for name, fields in types.items()
    ]
    root = element("root", [element("metadata", classes, {})], {})
    return event(0, 0, 0, 0, len(words), *words, root)


def jfr_chunk(first_id=2, method="run", **other_types):
    """A tick is a microsecond."""
    types = TYPES | other_types
    ids = {name: first_id + i for i, name in enumerate(types)}
    symbols = ["a/B", method, "()V", "libc.so", "_ZN1n4readEv", "()L;", "[[B", "STATE_SLEEPING"]
    pools = {
        "Symbol": [[text] for text in symbols],
        "Class": [[1], [4], [7]],
        "Method": [[1, 2, 3], [2, 5, 6]],
        "Trace": [[0, 1, 1, 7], [1, 2, 2, 0, 1, 9]],
        "Thread": [[40, b"\3\7m\xed\xa0\xbd\xed\xb0\xa2"]],
    }
    events = [
        ("jdk.ExecutionSample", bytes(8), 1, 100, 1),
        ("jdk.ExecutionSample", bytes(8), 2, 200, 1),
        ("profiler.WallClockSample", 300, 0, 1, 1, 8, 5),
        ("jdk.ObjectAllocationInNewTLAB", 400, 0, 1, 1, 3, 4096),
        ("jdk.JavaMonitorEnter", 500, 30, 1, 1, 1, 64),
        ("jdk.ThreadPark", 600, 20, 1, 1, 0),
        ("jdk.GarbageCollection", 700, 10, 0, 0, "G1New", 2),
        ("jdk.ActiveSetting", ids["jdk.ExecutionSample"], "period", "20 ms"),
    ]
    return packed_chunk(types, ids, pools, events)


def packed_chunk(types, ids, pools, events):
    constants = [
        coded(ids[name], len(rows), *(coded(key, *row) for key, row in enumerate(rows, 1)))
        for name, rows in pools.items()
    ]
    body = b"".join(event(ids[name], *values) for name, *values in events)
    pool = event(1, 0, 0, 0, 0, len(constants), *constants)
    tail = metadata(types, ids)
    start = 68 + len(body)
    offsets = (start + len(pool) + len(tail), start, start + len(pool))
    header = struct.pack(">4sHH7QI", b"FLR", 2, 1, *offsets, 10**18, 10**6, 0, 10**6, 1)
    return header + body + pool + tail


def jfr_files():
    return [jfr_chunk(), jfr_chunk() + jfr_chunk(200, "other")]
