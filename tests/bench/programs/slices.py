"""slices.py WORK CORE: for each line of input, does one fixed piece of work on that core.

Answers with the nanoseconds that the piece took, and the CPU nanoseconds of the process so far.
"""

import ast
import os
import sys
import time
import zlib
from pathlib import Path

SOURCE = Path(ast.__file__).read_bytes()
TREE = ast.parse(SOURCE)
WORK = {
    "deflate": lambda: [zlib.compress(SOURCE) for _ in range(5)],
    "python": lambda: ast.dump(TREE),
}


def main(work, core):
    os.sched_setaffinity(0, {int(core)})
    for _ in sys.stdin:
        start = time.perf_counter_ns()
        WORK[work]()
        print(time.perf_counter_ns() - start, time.process_time_ns(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
