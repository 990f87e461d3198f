"""How many zones go through a pipe, and how soon an event or a key shows on the screen."""

import itertools
import json
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from figure import BUILD, PTOP, Figure, Skipped
from topics.zones import PROGRAMS, build_ours

PROMPTED = PROGRAMS.parents[1] / "record/instrumented/prompted.c"
ZONES, EVENTS, DEFAULT_LIMIT_MIB, PATIENCE_S = 100_000_000, 30, 512, 60


class Screen:
    """Asking tmux takes some milliseconds, which count against ptop."""

    def __init__(self, folder):
        self.command = ["tmux", "-u", "-S", folder / "socket", "-f", os.devnull]

    def tmux(self, *words):
        return subprocess.check_output([*self.command, *words], encoding="utf-8")

    def seconds_until(self, text, key=None):
        start = time.monotonic()
        if key:
            self.tmux("send-keys", key)
        while text not in self.tmux("capture-pane", "-p"):
            if time.monotonic() > start + PATIENCE_S:
                raise TimeoutError(f"the viewer never showed {text}")
            time.sleep(0.005)
        return time.monotonic() - start

    def viewer_file(self, name):
        return Path("/proc", self.tmux("display", "-p", "#{pane_pid}").strip(), name).read_text()


@contextmanager
def viewer(folder, source):
    screen = Screen(folder)
    line = f"XDG_CONFIG_HOME=/dev/null exec {shlex.quote(PTOP)} --measure zones {source}"
    screen.tmux("new-session", "-d", "-x", "100", "-y", "50", "-c", folder, "sh", "-c", line)
    try:
        yield screen
    finally:
        screen.tmux("kill-server")


def start_stream(program, output):
    """The program's own output, its rate, goes to the recorder's standard error."""
    command = [PTOP, "record", "-o", output, "--", program, "stream"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def rate_in(printed):
    return float(re.search(rb"^[\d.]+$", printed, re.MULTILINE)[0]) / 1e6


def to_a_command(program):
    recorder = start_stream(program, "-")
    command = [PTOP, "threads", "-", "--measure", "zones", "--json"]
    reader = subprocess.Popen(command, stdin=recorder.stdout, stdout=subprocess.PIPE)
    recorder.stdout.close()
    rate = rate_in(recorder.stderr.read())
    recorder.wait()
    ended = time.monotonic()
    threads = json.loads(reader.communicate()[0])["threads"]
    yield Figure("zones a second through a pipe to a command", rate, "million", at_least=15)
    yield Figure("  dropped", ZONES - sum(thread["eventCount"] for thread in threads), at_most=0)
    yield Figure("  from the end to its answer on 100 million", time.monotonic() - ended, "s")


def to_the_viewer(program, folder):
    os.mkfifo(folder / "pipe")
    with viewer(folder, "- <pipe") as screen:
        recorder = start_stream(program, folder / "pipe")
        screen.seconds_until("[2 Tree]")
        waits = []
        for key, tab in itertools.cycle((("3", "[3 Flame]"), ("2", "[2 Tree]"))):
            with suppress(subprocess.TimeoutExpired):
                printed, told = recorder.communicate(timeout=random.uniform(0.3, 0.7))
                break
            waits.append(screen.seconds_until(tab, key))
        behind = screen.seconds_until("ended")
        peak = int(re.search(r"VmHWM:\s+(\d+)", screen.viewer_file("status"))[1]) / 1024
    yield Figure("zones a second through a pipe to the viewer", rate_in(printed), "million")
    print(f"    the recorder dropped {'some' if b'overflow' in told else 'none'}")
    yield Figure("  the viewer's memory at its highest", peak, "MiB", at_most=DEFAULT_LIMIT_MIB)
    yield Figure("  from a key to the screen, median", 1000 * statistics.median(waits), "ms")
    yield Figure("  and at worst", 1000 * max(waits), "ms")
    yield Figure("  from the end to the screen", 1000 * behind, "ms")


def cpu_seconds(screen):
    ticks = screen.viewer_file("stat").rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def delays(program, folder):
    """Events come in pairs, since the second has to wait for the next flush."""
    command = [PTOP, "record", "-o", "events.ptop", "--", program]
    with subprocess.Popen(
        command, cwd=folder, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as recorder:
        os.write(recorder.stdin.fileno(), b"start 1\n")
        while not (folder / "start").exists():
            time.sleep(0.01)
        with viewer(folder, "events.ptop") as screen:
            screen.seconds_until("start")
            waits = []
            for number in range(EVENTS):
                time.sleep(0 if number % 2 else random.uniform(0, 0.3))
                os.write(recorder.stdin.fileno(), f"event-{number:02} 1\n".encode())
                waits.append(screen.seconds_until(f"event-{number:02}"))
            before = cpu_seconds(screen)
            time.sleep(5)
            idle = (cpu_seconds(screen) - before) / 5
    yield Figure("from an event to the screen, median", 1000 * statistics.median(waits), "ms")
    yield Figure("  and at worst", 1000 * max(waits), "ms", at_most=500)
    yield Figure("CPU of a live view of an idle program", 100 * idle, "%", at_most=1)


def figures():
    if not (BUILD / "libptop-preload.so").exists():
        raise Skipped("there is no sampler for this processor")
    if not shutil.which("tmux"):
        raise Skipped("tmux is not installed")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        zones = build_ours(folder)
        yield from to_a_command(zones)
        yield from to_the_viewer(zones, folder)
        yield from delays(build_ours(folder, PROMPTED), folder)
