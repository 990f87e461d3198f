"""Runs the benchmarks: every topic in topics/, or those that are named.

A topic is a module whose figures() yields a Figure for each thing that it measures.
Exits with 1 if a figure misses its target.
"""

import importlib
import sys
from pathlib import Path

from figure import Skipped


def report(topic):
    """Prints a topic's figures as they come, and says whether all met their targets."""
    print(topic)
    all_met = True
    try:
        for figure in importlib.import_module(f"topics.{topic}").figures():
            print(f"  {figure}", flush=True)
            all_met &= figure.is_met()
    except Skipped as reason:
        print(f"  skipped: {reason}")
    return all_met


def main(asked):
    topics = sorted(path.stem for path in (Path(__file__).parent / "topics").glob("*.py"))
    for topic in asked:
        if topic not in topics:
            sys.exit(f"There is no benchmark {topic}. The topics are: {', '.join(topics)}.")
    results = [report(topic) for topic in asked or topics]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
