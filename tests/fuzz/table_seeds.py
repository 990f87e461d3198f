"""Seeds for tables.c."""

import struct
from typing import Iterator

HEADER_BYTES = 72


def cells(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def go_table(has_start_lines: bool) -> bytes:
    """One function of 48 bytes, with a call inlined into its second 16."""
    call = cells(0, 10, 4, 7) if has_start_lines else cells(0, 0, 0, 10, 4)
    names = b"main.main\0main.inlined\0runtime.asyncPreempt\0"
    values = b"\0" + b"\2\x30\0" + b"\0\x10\2\x10\1\x10\0"
    record = cells(0, 0, 0, 0, 1, 1, 1, 3, 0) + cells(3) * has_start_lines
    record += cells(4 << 24, 0, 0, 4) + cells(0, 0, 0, HEADER_BYTES)
    parts = [names, cells(0), b"a.go\0", values, cells(0, 12, 48) + record]
    offsets = [HEADER_BYTES + len(call) + len(b"".join(parts[:i])) for i in range(len(parts))]
    header = struct.pack("<I2xBB8Q", 0xFFFFFFF0 + has_start_lines, 1, 8, 1, 1, 0, *offsets)
    return header + call + b"".join(parts)


def tables() -> Iterator[bytes]:
    yield go_table(False)
    yield go_table(True)
    for version in (2, 5):
        slots = struct.pack("<2Q", 0, 1) + cells(0, 1)
        yield cells(version, 4, 1, 2) + slots + cells(1, 3, 6, 8) + cells(0, 4, 8, 12, 4, 4, 4, 4)
    yield b"\1\0\2\0\1\3\1\x80\1\4\1\2\5" + bytes(8) + b"\6" + bytes(16) + b"\7" + bytes(
        8
    ) + b"\1\0"
    yield struct.pack("<6Q", 2**64 - 1, 4096, 1, 2, 0, 0)
