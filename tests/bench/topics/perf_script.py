"""How fast perf script's text is read, against a count of its lines."""

import random
import statistics
import subprocess
import tempfile
import time

from figure import PTOP, Figure

BYTES, RUNS = 200_000_000, 5
FUNCTIONS, CALL_PATHS, THREADS = 5_000, 50_000, 16


def call_chains(rng):
    """Each grows out of an earlier one's root, as those of a real program do."""
    frames = [
        f"\t{0x400000 + 64 * i:16x} engine::Stage{i % FUNCTIONS}::run+0x{i % 251:x}"
        f" (/opt/game/libengine{i % 10}.so)\n"
        for i in range(4 * FUNCTIONS)
    ]
    paths = [rng.sample(frames, 20)]
    while len(paths) < CALL_PATHS:
        paths.append(
            rng.sample(frames, rng.randint(1, 8)) + rng.choice(paths)[-rng.randint(12, 24) :]
        )
    return ["".join(path) for path in paths]


def write_text(out):
    rng = random.Random(1)
    chains = call_chains(rng)
    written = sample = 0
    while written < BYTES:
        sample += 1
        written += out.write(
            f"game {1000 + sample % THREADS:7} [{sample % 8:03}] {100 + sample / 4000:12.6f}:"
            f"     250000 cpu-clock: \n{rng.choice(chains)}\n"
        )
    out.flush()


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def figures():
    with tempfile.NamedTemporaryFile("w") as text:
        write_text(text)
        runs = [
            (seconds(PTOP, "validate", text.name), seconds("wc", "-l", text.name))
            for _ in range(RUNS)
        ]
    ours, bare = map(statistics.median, zip(*runs))
    yield Figure("Reading 200 MB of perf script text", BYTES / ours / 1e6, "MB/s", at_least=500)
    yield Figure("That against wc -l", ours / bare, "times")
