"""That a screen of the timeline costs little more for a capture with a hundred times the events."""

import subprocess

from figure import BUILD, Figure

SMALL, LARGE = 200_000, 20_000_000


def milliseconds(spans):
    """To index the capture, and to read 140 columns of its 28 tracks."""
    output = subprocess.run(
        [BUILD / "tests/bench/programs/timeline", str(spans)],
        check=True,
        capture_output=True,
        text=True,
    ).stdout
    return [float(nanoseconds) / 1e6 for nanoseconds in output.split()]


def figures():
    _, small_screen = milliseconds(SMALL)
    indexing, large_screen = milliseconds(LARGE)
    yield Figure("Indexing 20 million spans and 2 million samples", indexing, "ms")
    yield Figure("A screen of 200,000 spans", small_screen, "ms")
    yield Figure("A screen of 20 million spans", large_screen, "ms")
    yield Figure(
        "A screen's cost for 100 times the events", large_screen / small_screen, "times", at_most=10
    )
