"""A small file of every kind that ptop reads. As a program, puts them into a folder."""

import gzip
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "fuzz"))

import dump_seeds
import firefox_seeds
import other_seeds
import seeds


def write_samples(folder):
    capture = seeds.captures()[0]
    kinds = {
        "capture": seeds.captures(),
        "firefox": firefox_seeds.documents(),
        "jslb": [firefox_seeds.container(4)],
        "ptop": seeds.recordings()[:-1],  # the last is only the blocks of a file
        "perf": other_seeds.perf_scripts(),
        "folded": other_seeds.folded_stacks(),
        "pprof": other_seeds.pprofs(),
        "trace": other_seeds.traces(),
        "cpuprofile": other_seeds.cpuprofiles(),
        "speedscope": other_seeds.speedscopes(),
        "jfr": dump_seeds.jfr_files()[:1],
        "stack-dump": dump_seeds.stack_dumps(),
        "packed": [gzip.compress(capture), seeds.zstd_of(capture.decode().encode("utf-16"))],
    }
    for kind, contents in kinds.items():
        for number, content in enumerate(contents):
            (Path(folder) / f"{kind}-{number}").write_bytes(content)
    return sorted(Path(folder).iterdir())


if __name__ == "__main__":
    write_samples(sys.argv[1])
