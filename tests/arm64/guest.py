"""Boots an emulated ARM64 machine that has the cross build, and runs a shell command there.

Usage, after `make build-arm64`: guest.py COMMAND
The command runs as root, in a copy of this checkout at the same path. QEMU_CPU chooses another
processor, and GUEST_KERNEL another kernel image.
"""

import os
import shlex
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import BinaryIO, Iterator

CHECKOUT = Path(__file__).resolve().parents[2]
ARM64 = Path(os.environ.get("PTOP_BUILD", "build")).resolve() / "arm64"
ROOT, BUILD = ARM64 / "root", ARM64 / "build"
# With pointer authentication, by an algorithm that is quick to emulate. Where there is SVE, perf 6.1
# cannot copy stacks for a software clock.
CPU = os.environ.get("QEMU_CPU", "max,pauth-impdef=on,sve=off,sme=off")
KERNEL = os.environ.get("GUEST_KERNEL", ARM64 / "kernel")
FROM_ROOT = """bin/busybox lib/ld-* lib/*/*.so* usr/lib/*/*.so* usr/bin/perf usr/bin/python3*
    usr/lib/python3*/**/*""".split()
FROM_BUILD = ["ptop", "*.so", "prebuilt/*", "tests/record/*/*"]
FROM_CHECKOUT = ["tests/**/*.py", "schema/*"]
INIT = """#!/bin/busybox sh
/bin/busybox mkdir -p /proc /sys /dev /tmp
/bin/busybox --install -s /bin
chmod 1777 /tmp
mount -t proc proc /proc && mount -t sysfs sys /sys && mount -t devtmpfs dev /dev
export PATH=/usr/bin:/bin HOME=/tmp LANG=C.UTF-8 PTOP_BUILD={build}
cd {checkout} && sh -c {command} </dev/null
echo "status $?"
poweroff -f
"""


def files() -> Iterator[tuple[Path, Path]]:
    """Each file, and its path in the guest."""
    for folder, patterns in (ROOT, FROM_ROOT), (BUILD, FROM_BUILD), (CHECKOUT, FROM_CHECKOUT):
        for pattern in patterns:
            for path in folder.glob(pattern):
                if path.is_symlink() or path.is_file():
                    yield path, path.relative_to(ROOT if folder == ROOT else "/")


def add(archive: BinaryIO, name: object, mode: int, data: bytes = b"", time: float = 0) -> None:
    """One entry, in the format that cpio calls newc."""
    spelled = f"{name}\0".encode()
    fields = [0, mode, 0, 0, 1, int(time), len(data), 0, 0, 0, 0, len(spelled), 0]
    for part in (b"070701" + b"".join(b"%08x" % field for field in fields) + spelled, data):
        archive.write(part + bytes(-len(part) % 4))


def pack(archive: BinaryIO, command: str) -> None:
    folders = set()
    for path, name in files():
        for folder in reversed(name.parents[:-1]):
            if folder not in folders:
                folders.add(folder)
                add(archive, folder, stat.S_IFDIR | 0o755)
        data = os.readlink(path).encode() if path.is_symlink() else path.read_bytes()
        add(archive, name, path.lstat().st_mode, data, path.lstat().st_mtime)
    words = {"build": BUILD, "checkout": CHECKOUT, "command": command}
    init = INIT.format(**{key: shlex.quote(str(word)) for key, word in words.items()})
    add(archive, "init", stat.S_IFREG | 0o755, init.encode())
    add(archive, "TRAILER!!!", 0)
    archive.flush()


def boot(command: str) -> Iterator[str]:
    """The lines of the console. One says "status N" when the command has ended."""
    with tempfile.NamedTemporaryFile() as archive:
        pack(archive, command)
        options = "console=ttyAMA0 quiet panic=-1 sysctl.kernel.perf_event_paranoid=2"
        words = ["qemu-system-aarch64", "-M", "virt", "-cpu", CPU, "-m", "2G"]
        # The guest's clock counts instructions, so the load of the host does not skew samples.
        words += ["-icount", "shift=2,sleep=off"]
        words += ["-nographic", "-nic", "none", "-no-reboot", "-kernel", KERNEL]
        words += ["-initrd", archive.name, "-append", options]
        with subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, errors="replace"
        ) as machine:
            try:
                yield from (line.rstrip() for line in machine.stdout)
            finally:
                machine.kill()


if __name__ == "__main__":
    for line in boot(sys.argv[1]):
        print(line, flush=True)
