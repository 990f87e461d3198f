"""Finds the processes that a suite has started, so that it never looks into any other."""

import ctypes
import os
from collections import defaultdict
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """From now on a daemon that this process starts stays among its descendants."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)):
        raise OSError(ctypes.get_errno(), "cannot become a subreaper")


def descendants() -> list[Path]:
    """Their folders in /proc. Adopted daemons that have ended are reaped, as init would do."""
    children = defaultdict(list)
    for process in Path("/proc").glob("[0-9]*"):
        try:
            fields = (process / "stat").read_bytes().rpartition(b")")[2].split()
            state, parent, session = fields[0], int(fields[1]), int(fields[3])
        except (OSError, IndexError):
            continue
        if state == b"Z" and parent == os.getpid() and session != os.getsid(0):
            os.waitpid(int(process.name), os.WNOHANG)
        children[parent].append(process)
    found = children.pop(os.getpid(), [])
    for process in found:
        found += children.pop(int(process.name), [])
    return found
