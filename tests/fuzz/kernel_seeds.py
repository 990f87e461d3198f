"""Seeds for kernel.c."""

import struct
import sys
from typing import Iterator

LOST, COMM, EXIT, FORK, SAMPLE, MMAP2 = 2, 3, 4, 7, 9, 10
IDS, KERNEL_CONTEXT = 11 << 32 | 10, 2**64 - 128
IDENTITY = (IDS, 5000, 77)


def record(kind: int, *words: int) -> bytes:
    return b"records\n" + struct.pack(f"<IHH{len(words)}Q", kind, 0, 0, *words)


def answers() -> Iterator[bytes]:
    yield b"kallsyms\nffffffff81000100 T vfs_read\n0 t hidden\nffffffffc0001000 w read\t[ext4]\n"
    yield b"stat\n12 (a) b) R " + " ".join(map(str, range(4, 53))).encode() + b"\n"
    yield b"program\n#! /bin/sh -e\n"
    with open(sys.executable, "rb") as program:
        yield b"program\n" + program.read(1024)
    name = int.from_bytes(b"/bin/cat", "little")
    yield record(SAMPLE, *IDENTITY, 2, KERNEL_CONTEXT, 10, 2, *range(17), 16, 1, 2, 16)
    yield record(MMAP2, IDS, 4096, 512, 0, 0, 0, 0, 0, name, 0, *IDENTITY)
    yield record(COMM, IDS, name, 0, *IDENTITY)
    for kind in (LOST, EXIT, FORK):
        yield record(kind, IDS, IDS, 1, *IDENTITY)
