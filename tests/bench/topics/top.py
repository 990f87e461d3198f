"""What ptop top costs, with its helpers, in a pid namespace that holds only what is started here."""

import fcntl
import json
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

from figure import BUILD, PTOP, Figure, Skipped

APART = ["unshare", "--pid", "--kill-child", "--mount-proc", *["-r"] * (os.geteuid() != 0)]
SLEEPERS, SETTLING_S, MEASURED_S = 200, 4, 10


def usage(top):
    """The CPU seconds and the megabytes of the process and its children."""
    pids = [top, *map(int, Path(f"/proc/{top}/task/{top}/children").read_text().split())]
    rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids]
    return (
        sum(time.clock_gettime(~pid << 3 | 2) for pid in pids),
        sum(int(text.partition("\nPss:")[2].split()[0]) for text in rollups) / 1000,
    )


def read_for(terminal, seconds):
    end, output = time.monotonic() + seconds, b""
    while select.select([terminal], [], [], max(0, end - time.monotonic()))[0]:
        output += os.read(terminal, 1 << 16)
    return output


def measure(busy):
    """Runs as the first process of the namespace, so all that it starts ends with it."""
    for words in [["sleep", "999"]] * SLEEPERS + [["sh", "-c", "while :; do :; done"]] * busy:
        subprocess.Popen(words)
    top, terminal = pty.fork()
    if top == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 45, 160, 0, 0))
        os.execve(PTOP, [PTOP, "top"], {"TERM": "xterm-256color", "LANG": "C.UTF-8"})
    assert b"sleep 999" in read_for(terminal, SETTLING_S)
    start, (before, _) = time.monotonic(), usage(top)
    read_for(terminal, MEASURED_S)
    after, megabytes = usage(top)
    print(json.dumps([100 * (after - before) / (time.monotonic() - start), megabytes]))


def figures():
    if subprocess.run([*APART, "true"], capture_output=True).returncode != 0:
        raise Skipped("unshare is refused")

    def run(busy):
        words = [*APART, sys.executable, "-B", "-c", f"import topics.top as t; t.measure({busy})"]
        settings = {"PTOP_BUILD": str(BUILD), "PYTHONPATH": str(Path(__file__).parent.parent)}
        return json.loads(subprocess.check_output(words, env={**os.environ, **settings}))

    for name, busy, most in (
        (f"{SLEEPERS} sleeping processes", 0, 2),
        ("and 2 busy ones", 2, None),
    ):
        percent, megabytes = run(busy)
        yield Figure(f"{name}, of a core", percent, "%", at_most=most)
        yield Figure("  memory", megabytes, "MB")
