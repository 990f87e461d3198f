"""Memory and file size under the flight recorder, over FLIGHT_SECONDS, which is 600 by default."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator

from figure import BUILD, PTOP, Figure, Skipped

STUTTER = BUILD / "tests/record/instrumented/rare_stutter"
SECONDS = int(os.environ.get("FLIGHT_SECONDS", 600))
# Sixty frames a second with no rest between them, and a stutter of 150 ms about once a minute.
LOOP = [STUTTER, "0", "3600", "16667", "150000"]


def resident_megabytes(process: subprocess.Popen) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("\nRssAnon:")[2].split()[0]) * 1024 / 1e6


def figures() -> Iterator[Figure]:
    """All three record one loop. Two of them attach, so the full file has no frames or zones."""
    if not (BUILD / "libptop-preload.so").exists():
        raise Skipped("there is no sampler for this system")
    with tempfile.TemporaryDirectory() as folder:

        def record(name: str, *words: object) -> subprocess.Popen:
            command = [PTOP, "record", "-o", f"{folder}/{name}", *map(str, words)]
            return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

        slow = record("--keep-slow-frames 100", "--keep-slow-frames", 100, *LOOP)
        slow.stdout.readline()
        children = Path(f"/proc/{slow.pid}/task/{slow.pid}/children").read_text().split()
        (loop,) = (c for c in children if Path(f"/proc/{c}/comm").read_text() == "rare_stutter\n")
        full = record("full", "-p", loop)
        kept = {
            "--keep-last 10": record("--keep-last 10", "--keep-last", 10, "-p", loop),
            "--keep-slow-frames 100": slow,
        }
        time.sleep(SECONDS / 10)
        early = {name: resident_megabytes(recorder) for name, recorder in kept.items()}
        time.sleep(SECONDS * 9 / 10)
        late = {name: resident_megabytes(recorder) for name, recorder in kept.items()}
        for recorder in (full, *kept.values()):
            recorder.terminate()
            recorder.communicate()
        size = {name: (Path(folder) / name).stat().st_size for name in (*kept, "full")}
    yield Figure(f"a full recording of {SECONDS} s", size["full"] / 1e3, "kB")
    for name in kept:
        yield Figure(
            f"{name}: file, of the full one", 100 * size[name] / size["full"], "%", at_most=5
        )
        yield Figure("  memory after a tenth of the time", early[name], "MB")
        yield Figure("  growth from then on", 100 * (late[name] / early[name] - 1), "%", at_most=10)
