"""Runs the fuzzer on each target in turn, and prints what it did. `make fuzz` calls it."""

import argparse
import ast
import gzip
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, NamedTuple, Optional

import dump_seeds
import firefox_seeds
import kernel_seeds
import other_seeds
import perfetto_seeds
import perf_seeds
import python_seeds
import seeds
import table_seeds

ROOT = seeds.TESTS.parent
LONGEST_INPUT = 16 << 10


class Target(NamedTuple):
    harness: str  # in main.c
    seeds: Callable
    sources: str  # patterns; their string literals are the dictionary
    sign: Optional[bytes] = None  # an expression that finds its files in a corpus


TARGETS = {
    "capture": Target(
        "text-file", seeds.captures, "importers/formats/profile_capture/*.c", rb'"phaseCatalog"'
    ),
    "firefox": Target(
        "text-file", firefox_seeds.documents, "importers/formats/firefox/*.c", rb'"libs"'
    ),
    "jslb": Target("binary-file", firefox_seeds.containers, "importers/formats/firefox/*.c"),
    "ptop": Target("native", seeds.recordings, "importers/formats/ptop/chunk.h", rb"^\x89PTOP"),
    "perf": Target(
        "text-file", other_seeds.perf_scripts, "importers/formats/perf/*.c", rb"\d: .*\w:\s"
    ),
    "perf-data": Target("binary-file", perf_seeds.recordings, "", rb"^PERFILE2"),
    "folded": Target(
        "text-file", other_seeds.folded_stacks, "importers/formats/folded/*.c", rb";.* \d+\r?\n"
    ),
    "pprof": Target(
        "binary-file", other_seeds.pprofs, "importers/formats/pprof/*.c", rb"\x32\x05count"
    ),
    "perfetto": Target("binary-file", perfetto_seeds.traces, "importers/formats/perfetto/*.c"),
    "trace": Target(
        "text-file",
        other_seeds.traces,
        "importers/formats/trace_event/*.c importers/formats/v8/*.c",
        rb'"ph"',
    ),
    "cpuprofile": Target(
        "text-file", other_seeds.cpuprofiles, "importers/formats/v8/*.c", rb'"functionName"'
    ),
    "speedscope": Target(
        "text-file", other_seeds.speedscopes, "importers/formats/speedscope/*.c", rb'"profiles"'
    ),
    "jfr": Target("binary-file", dump_seeds.jfr_files, "importers/formats/jfr/*.c", rb"^FLR\0"),
    "stack-dump": Target(
        "text-file",
        dump_seeds.stack_dumps,
        "importers/formats/stack_dump/*.c",
        rb"goroutine | nid=|@\[",
    ),
    "source": Target(
        "source",
        seeds.sources,
        "importers/io/*.c importers/io/compression/*.c",
        rb"^(\x1f\x8b|\x28\xb5)",
    ),
    "text": Target(
        "text",
        seeds.texts,
        "importers/formats/firefox/link/*.c core/query/query.c core/query/transform.h tui/config/*.c tui/cli/opt*.c",
    ),
    "kernel": Target("kernel", kernel_seeds.answers, ""),
    "collector": Target("collector", seeds.rings, ""),
    "python": Target("python", python_seeds.memories, "core/python/writer.c"),
    "tables": Target("tables", table_seeds.tables, "importers/symbols/go/go_table.c"),
}


def dictionary(target):
    words = set()
    for path in seeds.paths(ROOT, target.sources.split()):
        text = re.sub(rb"#include.*", b"", path.read_bytes())
        for literal in re.findall(rb'"((?:[ !#-\[\]-~]|\\[ntr"\\]){1,32})"', text):
            word = ast.literal_eval(f'b"{literal.decode()}"')
            if word.count(b" ") < 2:
                words |= {word, b'"%s":' % word} if word.isalpha() else {word}
    return "".join('"%s"\n' % "".join(f"\\x{byte:02x}" for byte in w) for w in sorted(words))


def forms_of(path):
    """The file as it is, unpacked, and cut down to a size that the fuzzer takes."""
    data = path.read_bytes()
    if len(data) > 4 * LONGEST_INPUT and path.suffix in (".gz", ".zst"):
        return
    yield data
    if path.suffix == ".gz":
        data = gzip.decompress(data)
    elif path.suffix == ".zst":
        data = subprocess.run(["zstd", "-dc", path], capture_output=True, check=True).stdout
    try:
        yield firefox_seeds.compact(json.loads(data))
    except ValueError:
        yield data[: LONGEST_INPUT // 4]


def corpus_seeds(target, folders):
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if target.sign and path.is_file() and path.suffix not in (".md", ".jsonl"):
            yield from (form for form in forms_of(path) if re.search(target.sign, form))


def prepare(name, folder, options):
    target = TARGETS[name]
    if options.runs:
        shutil.rmtree(folder, ignore_errors=True)
    (folder / "inputs").mkdir(parents=True, exist_ok=True)
    for seed in [*target.seeds(), *corpus_seeds(target, options.corpus)]:
        if len(seed) <= LONGEST_INPUT:
            (folder / "inputs" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    (folder / "words").write_text(dictionary(target) or '"\\x00"\n')


def fuzz(name, options):
    folder = options.build / "targets" / name
    prepare(name, folder, options)
    command = [options.build / "fuzzer", folder / "inputs", f"-dict={folder}/words"]
    command += [f"-artifact_prefix={folder}/", f"-max_len={LONGEST_INPUT}", "-timeout=60"]
    command += ["-print_final_stats=1", "-print_funcs=0", "-reload=0", "-close_fd_mask=2"]
    if options.runs:
        # Traced comparisons hold addresses, which would make each run differ.
        command += [f"-runs={options.runs}", "-seed=1", "-use_cmp=0"]
    else:
        command += [f"-max_total_time={options.seconds}", "-entropic_scale_per_exec_time=1"]
    # A zstd frame may ask for a window of 2 GiB, which is only touched as it fills.
    most_megabytes = 2200 if name in ("perfetto", "perf-data") else 1024
    environment = {
        "ASAN_OPTIONS": f"allocator_may_return_null=1:max_allocation_size_mb={most_megabytes}"
        ":quarantine_size_mb=16:malloc_context_size=8",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        **os.environ,
        "PTOP_FUZZ_HARNESS": TARGETS[name].harness,
    }
    if name in ("source", "perfetto", "perf-data"):
        command += ["-malloc_limit_mb=4096"]
    started, before = time.monotonic(), os.times()
    with open(folder / "log", "wb") as log:
        status = subprocess.run(command, env=environment, stdout=log, stderr=log).returncode
    wall, cpu = time.monotonic() - started, sum(os.times()[2:4]) - sum(before[2:4])
    log = (folder / "log").read_text(errors="replace")
    runs = (re.findall(r"number_of_executed_units: (\d+)", log) or ["0"])[-1]
    edges = (re.findall(r"cov: (\d+)", log) or ["0"])[-1]
    print(f"{name:12}{wall:8.0f}{cpu:8.0f}{runs:>12}{edges:>8}  {'FAILED' if status else 'ok'}")
    if status:
        print(re.split(r"(?m)^#\d+\t.*\n", log)[-1][:4000])
        print(f"To repeat: PTOP_FUZZ_HARNESS={TARGETS[name].harness} {command[0]} FILE")
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of the fuzzer")
    parser.add_argument("targets", nargs="*", help="FUZZ_TARGETS: " + ", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="FUZZ_SECONDS: goes on from before")
    parser.add_argument("--runs", type=int, help="FUZZ_RUNS: starts afresh, with a fixed seed")
    parser.add_argument(
        "--corpus", type=Path, action="append", default=[], help="FUZZ_CORPUS: more profiles"
    )
    options = parser.parse_args()
    if set(options.targets) - set(TARGETS):
        parser.error("the targets are " + ", ".join(TARGETS))
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{'target':12}{'wall s':>8}{'CPU s':>8}{'inputs':>12}{'edges':>8}")
    return 0 if all([fuzz(name, options) for name in options.targets or TARGETS]) else 1


if __name__ == "__main__":
    sys.exit(main())
