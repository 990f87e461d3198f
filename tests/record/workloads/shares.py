"""shares: spends its CPU time in known shares, on CPython 3.9 and later.

Usage: python3 shares.py [shares|calls|entries] [SECONDS]   (default: shares, 2)
Right answer for "shares", as total time under <module> > main:
  40 %  pure
  20 %  sorter > (sorted, in C) > key
  20 %  squeeze > (zlib's deflate, in C, without the GIL)
  10 %  consumer > (sum, in C) > producer, a generator
  10 %  calls
A second thread sleeps in dozer, and has no CPU time.
"calls" runs only the last: chains a1 > a2 > a3 and b1 > b2 > b3 that last
about a microsecond each, so the two take equal time. Any other order of
those functions is a false stack, read while it changed.
"entries" enters the interpreter from C, grows its frame stack and frees code
objects, all as fast as it can: a walker that trusts its pointers crashes.
Last line: "shares: ok".
"""
import random
import sys
import threading
import time
import zlib

cpu = time.thread_time
TEXT = bytes(random.Random(1).choices(b"abcdefgh", k=2000))
DEFLATER = zlib.compressobj(9)


def pure(end):
    while cpu() < end:
        x = 1
        for i in range(4000):
            x = (x * 31 + i) & 0xFFFF


def key(x):
    for i in range(400):
        x = (x * 31 + i) & 0xFFFF
    return x


def sorter(end):
    while cpu() < end:
        sorted(range(10), key=key)


def squeeze(end):
    while cpu() < end:
        DEFLATER.compress(TEXT)


def producer():
    for x in range(10):
        for i in range(400):
            x = (x * 31 + i) & 0xFFFF
        yield x


def consumer(end):
    while cpu() < end:
        sum(producer())


def a3(x):
    return (x * 31 + 1) % 251


def a2(x):
    return a3(x) + a3(x + 1)


def a1(x):
    return a2(x) + a2(x + 1)


def b3(x):
    return (x * 31 + 1) % 251


def b2(x):
    return b3(x) + b3(x + 1)


def b1(x):
    return b2(x) + b2(x + 1)


def calls(end):
    while cpu() < end:
        for i in range(200):
            a1(i)
            b1(i)


def recurse(n):
    return n and recurse(n - 1)


def entries(end):
    while cpu() < end:
        sum(map(a3, range(1000)))
        sum(x for x in range(1000))
        recurse(400)
        exec("def f(x): return x\nsum(map(f, range(100)))", {})


def dozer():
    time.sleep(3600)


def main(mode="shares", seconds="2"):
    threading.Thread(target=dozer, daemon=True).start()
    parts = [(pure, 40), (sorter, 20), (squeeze, 20), (consumer, 10), (calls, 10)]
    if mode != "shares":
        parts = [({"calls": calls, "entries": entries}[mode], 100)]
    end = cpu()
    for _ in range(round(float(seconds) * 10)):
        for part, milliseconds in parts:
            end += milliseconds / 1000
            part(end)
    print("shares: ok")


if __name__ == "__main__":
    main(*sys.argv[1:])
