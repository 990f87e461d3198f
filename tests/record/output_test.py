"""The file of a recording: who may read it, and in which format it is."""

import os
import stat
import unittest

from record_case import LIBRARY, PTOP, RecordCase, needs_sampler

PROGRAM = ["sh", "-c", "exit 3", "hunter2"]
# Only root can give a file away.
SUDO = {**os.environ, "SUDO_UID": "1234", "SUDO_GID": "567"}
OWNER = (1234, 567) if os.geteuid() == 0 else (os.geteuid(), os.getegid())


@needs_sampler
class Output(RecordCase):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))

    def record(self, *options, status=3):
        return self.expect(PTOP, "record", *options, "--", *PROGRAM, status=status, env=SUDO)

    def assert_private(self, name):
        status = (self.folder / name).stat()
        self.assertEqual(stat.S_IMODE(status.st_mode), 0o600)
        self.assertEqual((status.st_uid, status.st_gid), OWNER)

    def test_a_new_capture_is_private(self):
        self.record()
        self.assert_private("sh.ptop")

    def test_a_file_that_was_there_becomes_private(self):
        for content in [b"", b"old"]:
            self.capture.write_bytes(content)
            self.capture.chmod(0o666)
            self.record("-o", self.capture, "--force")
            self.assert_private(self.capture)

    def test_under_a_bare_preload(self):
        variables = [f"LD_PRELOAD={LIBRARY}", "PTOP_OUTPUT=a.json"]
        self.expect("env", *variables, *PROGRAM, status=3, env=SUDO)
        self.wait_until((self.folder / "a.json").exists)
        self.assert_private("a.json.ptop")
        self.assert_private("a.json")

    def test_the_extension_names_the_format_and_the_capture_is_kept(self):
        self.assertIn("wrote a.svg: a flame graph", self.record("-o", "a.svg").stderr)
        self.assertIn("<svg", (self.folder / "a.svg").read_text())
        self.assertIn("hunter2", self.expect(PTOP, "summary", "a.svg.ptop").stdout)
        self.record("-o", "a.json")
        self.assertNotIn("hunter2", (self.folder / "a.json").read_text())

    def test_a_file_in_the_way_is_found_before_the_program_runs(self):
        (self.folder / "a.svg").write_text("old")
        self.assertIn("a.svg already exists", self.record("-o", "a.svg", status=2).stderr)
        self.assertEqual(os.listdir(self.folder), ["a.svg"])


if __name__ == "__main__":
    unittest.main()
