"""What the tests of ptop convert share."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "end_to_end"))
import schemas  # noqa: E402

BUILD = schemas.BUILD.resolve()
GAME, OVERFLOW, BROWSER = schemas.GAME, schemas.OVERFLOW, schemas.BROWSER
SPECIMEN = Path(__file__).resolve().parents[1] / "formats" / "ptop" / "version-1.ptop"
validator = schemas.validator

ODD_NAMES = [
    '</title></text><script>alert("x")</script>',
    "]]> &amp; <!-- 'q' \\",
    "#first;second 3",
    "line\nfeed\r\ttab",
    "\x1b[2J\x7f\x9b\u202e\u2028\uffff",
    "na\u00efve \u6f22\u5b57 \U0001f422",
]


def event(name, start, duration, **more):
    return {"ph": "X", "name": name, "ts": start, "dur": duration, "pid": 1, "tid": 1, **more}


class Converting(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def ptop(self, *arguments, status=0, **options):
        run = subprocess.run(
            [BUILD / "ptop", *map(os.fspath, arguments)],
            cwd=self.folder,
            capture_output=True,
            timeout=240,
            check=False,
            **options,
        )
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def convert(self, source, name, *more):
        """Leaves what was said on standard error in `self.said`."""
        self.said = self.ptop("convert", source, "-o", name, "--force", *more).stderr.decode()
        return self.folder / name

    def result(self, command, *arguments):
        return json.loads(self.ptop(command, "--json", *arguments).stdout)

    def stacks(self, *arguments):
        return {tuple(row["stack"]): row["weight"] for row in self.result("stacks", *arguments)}

    def odd_source(self):
        """The last name is not UTF-8 in the file."""
        events = [event(name, 10 * i, 5) for i, name in enumerate([*ODD_NAMES, "caf%"])]
        events.append({"ph": "i", "name": "m", "ts": 1, "pid": 1, "tid": 1, "args": {"k": "caf%"}})
        return self.file("odd <&>.json", json.dumps(events).encode().replace(b"%", b"\xe9"))
