"""libcurl is loaded only for a URL, under any of its names."""

import http.server
import os
import re
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

PTOP = Path(os.environ.get("PTOP_BUILD", "build")).resolve() / "ptop"
NAMES = ("libcurl.so.4", "libcurl-gnutls.so.4", "libcurl-nss.so.4")
CAPTURE = "main;work 3\n"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(CAPTURE.encode())

    def log_message(self, *_):
        pass


class Libcurl(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}/a.folded"

    def stacks(self, source, **variables):
        variables |= {"LD_LIBRARY_PATH": str(self.folder), "no_proxy": "*"}
        return subprocess.run(
            [PTOP, "stacks", source],
            input=CAPTURE,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
        )

    def hide_libcurl(self):
        """The loader gives up at a file that is no library."""
        for name in NAMES:
            (self.folder / name).touch()

    def test_only_a_url_needs_it(self):
        self.hide_libcurl()
        self.assertEqual(self.stacks("-").stdout, CAPTURE)
        done = self.stacks(self.url)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, "a URL needs libcurl, which cannot be loaded: .*libcurl.so.4")
        self.assertIn("Install libcurl", done.stderr)

    def test_the_name_of_the_gnutls_build_is_enough(self):
        log = self.stacks(self.url, LD_DEBUG="libs").stderr
        if "find library" not in log:
            self.skipTest("this loader does not say what it loads")
        library = re.search(r"calling init: (\S*/libcurl\S*)", log)[1]
        self.hide_libcurl()
        (self.folder / NAMES[1]).unlink()
        (self.folder / NAMES[1]).symlink_to(library)
        self.assertEqual(self.stacks(self.url).stdout, CAPTURE)


if __name__ == "__main__":
    unittest.main()
