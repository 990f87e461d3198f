"""Inputs for the fuzzer to start from."""

import gzip
import lzma
import shutil
import struct
from pathlib import Path

from firefox_seeds import compact

TESTS = Path(__file__).resolve().parent.parent


def paths(folder, patterns):
    """A pattern that finds nothing is an error, so that moving a file cannot weaken the fuzzing."""
    for pattern in patterns:
        found = sorted(folder.glob(pattern))
        if not found:
            raise FileNotFoundError(folder / pattern)
        yield from found


def files(*patterns):
    return [path.read_bytes() for path in paths(TESTS, patterns)]


def captures():
    return files("end_to_end/data/game.json", "end_to_end/data/overflow.json")


def block(table, *cells):
    """One row of a .ptop table, with numbers below 128 and short texts."""
    body = b"\1"
    for column, cell in enumerate(cells):
        is_text = isinstance(cell, bytes)
        coded = bytes([len(cell)]) + cell if is_text else bytes([cell])
        body += bytes([column, 3 if is_text else 0, len(coded)]) + coded
    return bytes([table, len(body)]) + body


def program():
    """Two processes, and a sample in a function whose code is there. See ptop-formats(5)."""
    rows = [(0, text) for text in (b"f", b"7", b"8", b"cc 'a b.c' -o x")]
    rows += [(2, 1), (4, 1, 1), (5, 1, 16, 1, 3, 0, 1), (6, 1, 1), (7, 1)]
    rows += [(23, 0, 2, 0, 1, 4, 0, 9), (23, 1, 3, 2, 1, 4, 1), (11, 0, 3, 3, 1, 1, 0, 2)]
    rows += [(24, 0, 1, 1, 3), (24, 1, 1, 1, 4), (25, 1, 16, 0, 62, 1, b"\x90\xc3")]
    rows += [(26, 0, 0, 2), (27, 32, 0, 1), (12, 5, 0, 0, 1, 1)]
    return b"".join(block(*row) for row in rows)


def recordings():
    return [*files("importers/formats/ptop/*.ptop"), program()]


def zstd_of(data):
    """A frame of one raw block."""
    return b"\x28\xb5\x2f\xfd\0\x50" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def sources():
    text = "main;caf\u00e9;\U0001f422 1\r\n" * 3
    for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
        plain = ("\ufeff" + text).encode(encoding)
        packed = gzip.compress(plain, mtime=0)
        yield from (plain, packed + packed + b"\0\0", zstd_of(plain), zstd_of(packed))
    yield (lzma.compress(text.encode(), preset=0) + bytes(4)) * 2
    yield b"\x50\x2a\x4d\x18\1\0\0\0x" + zstd_of(b"after a skippable frame")


def texts():
    transforms = "f-combined-0w2~f-js-10-i~mcn-cpp-01~ffs-js-1~mf-2~df-0~cfs-1~rec-1~drec-cpp-1"
    for link in (
        f"public/abc/calltree/?transforms={transforms}&v=17",
        "public/abc/?transforms=fg-0~cr-cpp-0-3~ff-3~fs-m-a%20c~irec-js-1&thread=0&v=8",
        "public/abc/?range=1m2~1u2000&search=a%2Cb+c&invertCallstack&implementation=js&v=10",
        "from-url/https%3A%2F%2Fu:p@host.example:1%2Fa/?range=0.1_0.2&ctSummary=js-allocations&v=4",
    ):
        yield f"link\nhttps://profiler.firefox.com/{link}".encode()
    for words in (
        "tree a --thread #0 --thread=1:2 --range 0.5,3 --search run --invert --measure cpu",
        "stacks a -t focus-subtree@js=0x40;run -t merge-function=run@a.js#1 --limit 5",
        "compare a b -t marker-search=name:slow,-type:x -t stack-prefix=r\\;n --fail-if-slower 5",
        "frame a --frame-marker Tick --frame-id 1 --budget 8.33 --json",
        "record -F 99 --delay 1s -o a -- b",
        "recrod --host me@[::1]:22 -g -p 1 sleep 5",
    ):
        yield f"arguments {words}".replace(" ", "\n").encode()
    yield "config\n# note\nkey invert F5 \u00e9 Ctrl-A\r\ncolor cursor bold white on 24\n".encode()
    yield b"proc\ncpu  9 0 5 5 0 0 0 0\nMemTotal: 8 kB\n1 (a) R" + b" 1" * 50
    yield b"relay\n\0\4\x0b\0n2 a.svg\0ab\5\0\0\0\1\1\0\0\3\0\0\0\4\x0a\4\0\0\1\0\0"
    yield b"jit-map\n1000 20 run a.js:1\n0x1010 0x8 later\r\nffff0 1 x\n"
    yield b"objdump\n 1000:\tcall *0x2(%rip)  # 0x20\n 1006:\tjne\t0x1000 <.text>\n 1008: bl 0x4\n"
    yield b"jit-name\nJS:*get a file:///a b.js:1:2"
    yield b"jit-name\nint[] a.B$$Lambda/0x10.run(int, long)"
    yield b"hotspot\n\xff\x00\xc8\x00\x01\x02\x22\xff\x50\x01\x00"
    library = {
        "debug_id": "01234567-89ab-cdef-0123-456789abcdef",
        "symbol_table": [{"rva": 64, "symbol": 1}],
        "known_addresses": [[64, 0]],
    }
    yield b"sidecar\n" + compact({"string_table": ["UNKNOWN", "main"], "data": [library]})


# What follows is laid out as in core/zones/words.h, record/target/protocol.h,
# record/target/*/records.h and collector.c.
BEGIN, END, CLOCK, NAME, ARGUMENT, TEXT, PHASE, FRAME, PLOT, MESSAGE, SKIP, GAP = range(1, 13)
THREAD, RECORDS, IMAGE_END, EVENTS, EVENTS_END, LANE, SWEEP = range(7)
SAMPLE, MODULES, FORK, UNLOAD, LOCKS, GL, EXIT, COMMAND = range(1, 9)
TIME, RETURNS, COPY, ALLOCATED, FREED, MOVING, KEPT = range(1, 8)


def padded(data):
    return data + b"\0" * (-len(data) % 8)


def entry(kind, content=b"", image=1):
    return struct.pack("<BBBBI", kind, image, image, 0, len(content) // 8) + content


def word(kind, value=0, ticks=0, more=b""):
    return struct.pack("<II", value << 4 | kind, ticks) + padded(more)


def events():
    words = word(CLOCK, more=struct.pack("<qd", 5000, 2))
    words += word(NAME, 4, 1, b"draw") + word(NAME, 4, 2, b"sort")
    for at in (0, 100):
        words += word(FRAME, 0, at, bytes(8)) + word(BEGIN, 1, at + 1) + word(PHASE, 1)
        words += word(BEGIN, 2, at + 2) + word(ARGUMENT, more=b"\7") + word(TEXT, 1, 0, b"t")
        words += word(END, 2, at + 5) + word(PLOT, 2, at + 6, struct.pack("<d", 1.5))
        words += word(MESSAGE, 2, at + 7, b"hi") + word(END, 1, at + 9)
    words += word(SKIP, 2, 200, struct.pack("<II", 1, 1) + b"no")
    return words + word(BEGIN, 1, 201) + word(GAP, 1, 202)


def record(kind, body):
    return struct.pack("<II", kind, 8 + len(body)) + body


def modules(path, start):
    path = padded(path.encode() + b"\0")
    module = struct.pack("<IIQQQ32x", 64 + len(path), 0, start, start + 0x10000, start) + path
    return record(MODULES, struct.pack("<qQ", 1, 1) + module)


def sample(pc):
    top = 0x7000
    stack = struct.pack("<8Q", pc + 9, pc + 99, top + 32, pc + 999, 0, pc, pc + 50, 0)
    registers = [0] * 6 + [top + 16, top] + [0] * 8 + [pc]
    head = struct.pack("<qQqQQ17Q", 6000, 1000, 1, top, len(stack), *registers)
    return record(SAMPLE, head + stack)


def lock_waits(pc):
    def lock(event, start, end):
        return struct.pack("<HHIQqqQiI3Q", event, 0, 1, 0x5000, start, end, 0, 1, 0, pc, 0, 0)

    with_stacks = [lock(0, 10, 0), lock(1, 30, 40), lock(2, 10, 20), lock(0, 50, 0)]
    bodies = [body + sample(pc) for body in with_stacks]
    bodies.insert(1, lock(3, 10, 20))
    return b"".join(record(LOCKS, body) for body in bodies)


def allocations(pc):
    lane = record(TIME, struct.pack("<q", 7000))
    lane += record(RETURNS, struct.pack("<Ii2Q", 1, 1, pc, pc + 9))
    lane += record(COPY, struct.pack("<Ii", 0, 1) + sample(pc))
    for order, kind in zip((1, 0, 2, 3, 4), (ALLOCATED, ALLOCATED, MOVING, KEPT, FREED)):
        size = struct.pack("<Q", 100) if kind == ALLOCATED else b""
        lane += record(kind, struct.pack("<IIQ", order, min(order, 1), 64 << (order > 0)) + size)
    return lane


def rings():
    yield entry(THREAD) + entry(RECORDS, lock_waits(0x1000)) + entry(IMAGE_END)
    yield entry(THREAD) + entry(LANE, allocations(0x1000)) + entry(SWEEP) * 2 + entry(IMAGE_END)
    yield entry(THREAD) + entry(EVENTS, events()) + entry(EVENTS_END)
    start = 0x400000
    for path in (shutil.which("true"), "/nowhere/a.so", "linux-vdso.so.1"):
        child = record(FORK, struct.pack("<qI4x", 1, 1)) + sample(start + 0x2030)
        parent = modules(path, start) + sample(start + 0x2400) + sample(start + 0x3000)
        parent += record(UNLOAD, struct.pack("<q", 6500))
        parent += record(COMMAND, struct.pack("<qiI", 5000, 1, 8) + b"cc\0a'.c\0")
        yield entry(THREAD) + entry(RECORDS, parent) + entry(RECORDS, child, 2) + entry(IMAGE_END)
