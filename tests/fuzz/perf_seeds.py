"""Made-up perf.data files, as seeds and for tests."""

import struct
from typing import Iterator

from seeds import padded, zstd_of

LOST, COMM, FORK, SAMPLE, MMAP2, ATTRIBUTES, FEATURE, PACKED = 2, 3, 7, 9, 10, 64, 80, 81
EXIT, LOST_SAMPLES, SWITCH = 4, 13, 14
SLEEPS, IS_PREEMPTED = 1 << 13, 3 << 13
IP, TID, TIME, READ, CALLS, ID, PERIOD, RAW, BRANCHES, REGISTERS, STACK = (
    1 << bit for bit in (0, 1, 2, 4, 5, 6, 8, 10, 11, 12, 13)
)
USUAL = IP | TID | TIME | ID | PERIOD | CALLS
KERNEL, USER = 1, 2
KERNEL_CALLS, USER_CALLS = 2**64 - 128, 2**64 - 512
BUILD_IDS, ARCHITECTURE, COMMAND, EVENT_NAMES = 2, 6, 11, 12
TASK, EVENT_ID, START = 7 << 32 | 7, 5, 0x400000


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def string(text: bytes) -> bytes:
    return struct.pack("<I", len(text) + 1) + text + b"\0"


def record(kind: int, body: bytes, misc: int = USER) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def side_record(kind: int, body: bytes, time: int, misc: int = USER) -> bytes:
    return record(kind, padded(body) + words(TASK, time, EVENT_ID), misc)


def mapping(path: bytes, time: int, misc: int = USER) -> bytes:
    return side_record(MMAP2, words(TASK, START, 0x10000, 0, 0, 0, 0, 5) + path + b"\0", time, misc)


def sample(time: int, period: int, *rest: int) -> bytes:
    return record(SAMPLE, words(START + 0x10, TASK, time, EVENT_ID, period, *rest))


def switch(time: int, how: int = 0) -> bytes:
    return side_record(SWITCH, b"", time, how)


def attributes(fields: int = USUAL, branches: int = 0, switches: bool = False) -> bytes:
    """Of cpu-clock. What it reads is a group with ids."""
    head = struct.pack("<II5Q", 1, 128, 0, 1000, fields, 12, 1 << 18 | switches << 26)
    return (head + words(0, 0, 0, branches, 0xFF0FFF)).ljust(128, b"\0")


def as_pipe(event: bytes, records: bytes, features: dict[int, bytes]) -> bytes:
    head = b"PERFILE2" + words(16) + record(ATTRIBUTES, event + words(EVENT_ID))
    return head + b"".join(record(FEATURE, words(n) + b) for n, b in features.items()) + records


def as_file(event: bytes, records: bytes, features: dict[int, bytes]) -> bytes:
    bits = sum(1 << number for number in features)
    head = b"PERFILE2" + words(104, 144, 112, 144, 256, len(records), 0, 0, bits, 0, 0, 0)
    table, sections = b"", b""
    for _, section in sorted(features.items()):
        table += words(256 + len(records) + 16 * len(features) + len(sections), len(section))
        sections += section
    return head + words(EVENT_ID) + event + words(104, 8) + records + table + sections


def recordings() -> Iterator[bytes]:
    features = {
        BUILD_IDS: record(0, bytes(4) + bytes(range(1, 25)) + b"/none/app\0\0\0"),
        ARCHITECTURE: string(b"x86_64"),
        COMMAND: struct.pack("<I", 1) + string(b"perf"),
        EVENT_NAMES: struct.pack("<III", 1, 0, 1) + string(b"cpu-clock:u") + words(EVENT_ID),
    }
    life = side_record(COMM, words(TASK) + b"app\0", 1) + mapping(b"/none/app", 2)
    life += mapping(b"/bin/true", 6) + mapping(b"[kernel.kallsyms]_text", 0, KERNEL)
    life += side_record(FORK, words(TASK + 1, TASK + 1, 3), 3) + side_record(LOST, words(5, 2), 4)
    calls = (3, USER_CALLS, START + 0x2400, START + 0x2500)
    copy = (0, 2, *[0x7000] * 8, START + 0x2400, *range(11), 16, START + 0x2500, 0, 16)
    for fields, rest in (
        (USUAL, calls),
        (USUAL | REGISTERS | STACK, copy),
        (USUAL | READ | RAW | BRANCHES, (1, 90, EVENT_ID, *calls, 4, 1, 1, 2, 3)),
    ):
        records = life + sample(5, 100, *rest) + sample(9, 200, *rest)
        yield as_file(attributes(fields), records, features)
        yield as_pipe(attributes(fields), records, features)
        yield as_pipe(attributes(fields), records, {**features, ARCHITECTURE: string(b"aarch64")})
    turns = switch(4) + sample(5, 1, *calls) + switch(6, SLEEPS) + switch(1 << 26)
    turns += switch(1 << 27, IS_PREEMPTED) + switch(1 << 28)
    turns += side_record(EXIT, words(TASK, TASK, 0), 1 << 29)
    yield as_pipe(attributes(switches=True), life + turns, {})
    yield as_pipe(
        attributes(), record(PACKED, zstd_of(life + sample(5, 1, 2, KERNEL_CALLS, 9))), {}
    )
