"""Seeds for python.c: a process in which a few objects all point at each other."""

import struct
from typing import Iterator

CODE_TYPE, THREAD, FRAME, CODE, TEXT = 0x7000, 0x1400, 0x1500, 0x1700, 0x1900


def memories() -> Iterator[bytes]:
    for minor in range(9, 15):
        words = [THREAD, minor << 16, *struct.unpack("<Q", b"xdebugpy"), 0, 0, *[8, 32, 48] * 40]
        memory = bytearray(struct.pack(f"<{len(words)}Q", *words).ljust(0x2000, b"\0"))
        struct.pack_into("<8Q", memory, THREAD, *[FRAME] * 8)
        struct.pack_into("<8Q", memory, FRAME, CODE, FRAME, 0, 0, CODE, 0, 0, CODE + 200)
        struct.pack_into("<Q", memory, (CODE_TYPE + 8) % len(memory), 1)
        struct.pack_into("<20Q", memory, CODE, 1, CODE_TYPE, *[TEXT] * 18)
        struct.pack_into(
            "<5Q32s", memory, TEXT, 1, 0, 17, 0, 0x64, b"Thread._bootstrap\xf0\x42\xe8"
        )
        yield bytes(memory)
    item = struct.pack("<IIHHHHII8s", 0, 32, 4, 1, 4, 2, 7, 3, b"mainx\0y\0")
    entry = struct.pack("<IIQQ", 1, 24, 0, 0)
    yield struct.pack("<IHH", 8 + 32 + 24, 0, 12) + item + entry
