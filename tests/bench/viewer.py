"""Runs ptop on a terminal of 160x45, and times what each key makes it do."""

import fcntl
import os
import pty
import select
import signal
import struct
import termios
import time
from collections import namedtuple
from pathlib import Path

from figure import PTOP

NAMED = {"Esc": "\033", "Home": "\033OH"}

# In milliseconds: until the screen is finished, and the longest time in which nothing was drawn.
Answer = namedtuple("Answer", "whole silence output")


class Viewer:
    """With `cpu_time` the clock is the viewer's own, which a busy machine disturbs less."""

    def __init__(self, *arguments, cpu_time=False):
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 45, 160, 0, 0))
            settings = {"TERM": "xterm-256color", "LANG": "C.UTF-8", "ESCDELAY": "0"}
            os.execve(PTOP, [PTOP, "--no-symbolicate", *map(str, arguments)], settings)
        self.cpu_clock = ~self.pid << 3 | 2
        self.clock = self.cpu_clock if cpu_time else time.CLOCK_MONOTONIC
        while b"quit" not in self.answer("").output:
            pass

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.terminal)

    def status(self, field):
        text = Path(f"/proc/{self.pid}/status").read_text()
        return text.partition(f"\n{field}:")[2].split()[0]

    def peak_megabytes(self):
        return int(self.status("VmHWM")) * 1024 / 1e6

    def has_output(self, seconds):
        return select.select([self.terminal], [], [], seconds)[0]

    def answer(self, text, until=None):
        """It is over when the viewer has run, sleeps again, and all that it drew has been read."""
        # A short run need not move the CPU clock of a virtual machine.
        used, sleeps = time.clock_gettime(self.cpu_clock), self.status("voluntary_ctxt_switches")
        times, output = [time.clock_gettime(self.clock)], b""
        os.write(self.terminal, text.encode())
        while not (until and until in output):
            seen = time.clock_gettime(self.cpu_clock)
            has_run = not text or self.status("voluntary_ctxt_switches") != sleeps
            is_idle = has_run and self.status("State") == "S"
            if self.has_output(0.005 if is_idle else 0.001):
                output += os.read(self.terminal, 1 << 16)
                times.append(time.clock_gettime(self.clock))
            elif is_idle and time.clock_gettime(self.cpu_clock) == seen:
                break
        if not output:
            times.append(times[0] + seen - used)
        gaps = [1000 * (later - earlier) for earlier, later in zip(times, times[1:])]
        return Answer(sum(gaps), max(gaps), output)

    def press(self, key):
        """Takes a key's name, or text that is typed at once."""
        return self.answer(NAMED.get(key, key))

    def cancel(self, key):
        """The answer to Esc, pressed as soon as that is offered. None if the key ended first."""
        self.press("\f")  # takes the last notice away, so that the next is drawn
        self.answer(key, until=b"cancel")
        answer = self.press("Esc")
        return answer if b"cancelled" in answer.output else None
