"""Small Perfetto traces, which between them use each feature that ptop reads."""

import struct
import zlib

from other_seeds import message, varint
from seeds import zstd_of

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
CLEARED, NEEDS_STATE = (13, 1), (13, 2)


def packet(*fields, sequence=1):
    return message((1, message((10, sequence), *fields)))


def real(number, value):
    return varint(number << 3 | 1) + struct.pack("<d", value)


def event(time, kind, *fields, more=(), raw=b"", sequence=1):
    body = message((9, kind), *fields) + raw
    return packet((8, time), (11, body), *more, sequence=sequence)


def track(uuid, *fields):
    return packet((60, message((1, uuid), *fields)), sequence=9)


def thread(uuid, tid, name):
    return track(uuid, (4, message((1, 7), (2, tid), (5, name))))


def interned(*entries):
    return 12, message(*((table, message((1, i), (2, text))) for table, i, text in entries))


def snapshot(*clocks):
    return 6, message(*((1, message(*enumerate(clock, 1))) for clock in clocks))


def game():
    """Clock 64 counts microseconds from the last packet; it is tied to boot time through clock 3.
    The tracks are described last."""
    defaults = 59, message((58, 64), (11, message((11, 2), (31, 5))))
    names = interned((1, 1, b"gfx"), (2, 1, b"frame"), (2, 2, b"draw"), (3, 1, b"n"), (29, 1, b"v"))
    array = message((10, b"list"), (12, message((2, 1))), (12, real(5, 0.5)))
    older_array = message((1, 2), (4, message((5, 4))))
    notes = [
        (4, message((1, 1), (4, 2**64 - 3))),
        (4, message((10, b"text"), (17, 1))),
        (4, message((10, b"nested"), (11, array))),
        (4, message((10, b"json"), (9, b"{ oops"))),
        (4, message((10, b"older"), (8, message((1, 1), (2, b"k"), (3, older_array))))),
    ]
    return [
        packet(snapshot((6, 1_000_000), (3, 0)), sequence=9),
        track(5, (2, b"faults"), (5, 2), (8, message((4, 10), (5, 1)))),
        packet(CLEARED, defaults, names, snapshot((3, 5000), (64, 70, 1, 1000))),
        event(10, BEGIN, (10, 1), (3, 1), (12, 1), more=[NEEDS_STATE]),
        event(5, BEGIN, (10, 2)),
        event(1, BEGIN, (23, b"load"), (22, b"net"), (11, 3)),
        event(19, END, (12, 2)),
        event(1_050_000, INSTANT, (23, b"tick"), *notes, more=[(58, 6)]),
        event(30, END),
        event(1, END, (11, 3)),
        event(1, COUNTER, (11, 4), (30, 4096)),
        event(1, COUNTER, (11, 4), raw=real(44, 8192.0)),
        track(1, (3, message((1, 7), (6, b"game")))),
        thread(2, 8, b"main"),
        track(3, (2, b"loads"), (5, 2)),
        track(4, (2, b"heap"), (5, 1), (8, message((3, 3)))),
    ]


def legacy():
    def old(delta, phase, name, *fields, notes=()):
        inner = message((2, ord(phase)), *fields)
        return packet((11, message((1, delta), (23, name), (6, inner), *notes)))

    return [
        packet(CLEARED, (44, message((1, 7), (2, 8), (5, b"old"), (6, 100)))),
        old(1, "X", b"whole", (3, 9)),
        old(1, "b", b"fetch", (10, 5)),
        old(1, "X", b"elsewhere", (3, 2), (19, 9)),
        old(3, "e", b"fetch", (10, 5)),
        old(1, "C", b"pool", notes=[(4, message((10, b"used"), (3, 6)))]),
        old(1, "s", b"flow"),
    ]


def deflated(packets):
    return message((1, message((50, zlib.compress(b"".join(packets))))))


def zstd_packed(packets):
    return message((1, message((133, zstd_of(b"".join(packets))))))


def traces():
    yield from (b"".join(game()), b"".join(legacy()), deflated(game()), zstd_packed(legacy()))
    yield event(1, BEGIN, (23, b"a"), (11, 1)) + event(2, END, more=[(42, 1), NEEDS_STATE])
