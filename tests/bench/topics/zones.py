"""What a zone costs the program, how many the collector keeps up with, and ForgeaX's gate.

TRACY names the prefix in which Tracy's client is installed; without it Tracy is left out.
"""

import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from figure import BUILD, PTOP, Figure, Skipped

PROGRAMS = Path(__file__).parent.parent / "programs"
RUNS = 5


def pairs(*command):
    printed = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, check=True
    ).stdout
    return [tuple(map(float, line.split())) for line in printed.splitlines()]


def build_ours(folder, source=PROGRAMS / "zones.c"):
    compiler = shlex.split(os.environ.get("CC", "cc"))
    subprocess.check_call(
        [
            *compiler,
            "-O2",
            "-Irecord/include",
            source,
            f"-L{BUILD}",
            "-lptop",
            f"-Wl,-rpath,{BUILD}",
            "-o",
            folder / source.stem,
        ]
    )
    return folder / source.stem


def tracy_command(folder):
    prefix = Path(os.environ.get("TRACY", "/usr"))
    protocol = prefix / "include/tracy/common/TracyProtocol.hpp"
    if not protocol.exists():
        return None
    subprocess.check_call(
        [
            "c++",
            "-O2",
            "-DTRACY_ENABLE",
            f"-I{prefix}/include/tracy",
            PROGRAMS / "tracy_zones.cpp",
            f"-L{prefix}/lib",
            "-lTracyClient",
            f"-Wl,-rpath,{prefix}/lib",
            "-o",
            folder / "tracy",
        ]
    )
    version = re.search(r"ProtocolVersion = (\d+)", protocol.read_text())[1]
    return [
        "unshare",
        "--map-root-user",
        "-n",
        sys.executable,
        PROGRAMS / "tracy_sink.py",
        folder / "tracy",
        version,
    ]


def ratio(rounds):
    return statistics.median(zone / bare for zone, bare in rounds)


def costs(program, folder):
    tracy = tracy_command(folder)
    ours, theirs = [], []
    for _ in range(RUNS):
        ours += pairs(PTOP, "record", "-F", "1", "-o", os.devnull, "--", program, "cost")
        theirs += pairs(*tracy) if tracy else []
    yield Figure(
        "a zone while nobody listens",
        statistics.median(zone for zone, _ in pairs(program, "cost")),
        "ns",
        at_most=1.5,
    )
    yield Figure("a recorded zone", statistics.median(zone for zone, _ in ours), "ns")
    yield Figure("  against two bare reads of the counter", 100 * ratio(ours), "%", at_most=115)
    if tracy:
        yield Figure(
            "  against a zone of Tracy's connected client",
            100 * ratio(ours) / ratio(theirs),
            "%",
            at_most=100,
        )
    else:
        print("    Tracy's client was not found: set TRACY to its prefix")


def resident_megabytes(pid):
    """None once the process has let go of its memory."""
    found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return found and int(found[1]) / 1024


def flood(program, capture):
    command = [PTOP, "record", "-o", capture, "--", program, "flood"]
    recorder = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    sizes = []
    while recorder.poll() is None:
        sizes.append(resident_megabytes(recorder.pid) or 0)
        time.sleep(0.1)
    rate = recorder.communicate()[0]
    zones = count_spans(capture)
    yield Figure("zones a second, for 5 s", float(rate) / 1e6, "million", at_least=20)
    yield Figure("  dropped", 100_000_000 - zones, at_most=0)
    half = len(sizes) // 2
    early, late = statistics.median(sizes[:half]), statistics.median(sizes[half:])
    yield Figure("  the collector's memory at its highest", max(sizes), "MB")
    yield Figure(
        "  its median in the second half against the first", 100 * late / early, "%", at_most=150
    )
    yield Figure("  on disk", capture.stat().st_size / zones, "B each", at_most=5)


def varied(program, capture):
    pairs(PTOP, "record", "-F", "1", "-o", capture, "--", program, "vary")
    size = capture.stat().st_size / count_spans(capture)
    return Figure("zones of random names and lengths, on disk", size, "B each")


def count_spans(capture):
    threads = json.loads(
        subprocess.check_output([PTOP, "threads", capture, "--measure", "zones", "--json"])
    )["threads"]
    return sum(thread["eventCount"] for thread in threads)


def figures():
    if not (BUILD / "libptop-preload.so").exists():
        raise Skipped("there is no sampler for this processor")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        program = build_ours(folder)
        yield from costs(program, folder)
        yield from flood(program, folder / "flood.ptop")
        yield varied(program, folder / "varied.ptop")
        rises = [100 * (on - off) / off for off, on in pairs(program, "gate")]
        yield Figure(
            "rise in p95 frame time, ten phases in 100 us", statistics.median(rises), "%", at_most=2
        )
