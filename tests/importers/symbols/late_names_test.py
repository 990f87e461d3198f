"""Records a stripped program, and names its functions when the capture is opened."""

import ctypes.util
import http.server
import os
import pty
import select
import signal
import subprocess
import sys
import threading
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
sys.path.append(str(TESTS / "record"))
from record_case import CC, LIBRARY, PATIENCE_S, PTOP, RecordCase, needs_sampler

BUILD_ID = "0123456789abcdef0123456789abcdef01234567"
PROGRAM = """#include <time.h>
static void spin(void) {
    while (clock() < CLOCKS_PER_SEC / 4)
        for (volatile int i = 0; i < 1000000; i++) {}
}
int main(void) { spin(); }
"""
needs_client = unittest.skipUnless(ctypes.util.find_library("debuginfod"), "no libdebuginfod")


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.server.body is None:
            self.server.is_over.wait()
        elif BUILD_ID in self.path:
            self.send_response(200)
            self.send_header("Content-Length", str(len(self.server.body)))
            self.end_headers()
            self.wfile.write(self.server.body)
        else:
            self.send_error(404)

    def log_message(self, *_):
        pass


@needs_sampler
class LateNamesTest(RecordCase):
    def setUp(self):
        super().setUp()
        (self.folder / "app.c").write_text(PROGRAM)
        self.debug_file = self.folder / f"debug/.build-id/01/{BUILD_ID[2:]}.debug"
        self.debug_file.parent.mkdir(parents=True)
        self.expect(*CC, "-g", f"-Wl,--build-id=0x{BUILD_ID}", "app.c", "-o", "app")
        self.expect("objcopy", "--only-keep-debug", "app", self.debug_file)
        self.expect("objcopy", "--strip-all", "app")

    def serve(self, **variables):
        """Starts a server that stalls until it is given a body. Returns an environment for it."""
        self.server = server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.asked, server.body, server.is_over = [], None, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for step in (server.server_close, server.shutdown, server.is_over.set):
            self.addCleanup(step)
        return {
            **os.environ,
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
            "DEBUGINFOD_CACHE_PATH": str(self.folder / "cache"),
            "no_proxy": "127.0.0.1",
            **variables,
        }

    def record(self, **settings):
        return self.expect(PTOP, "record", "--force", "-o", self.capture, "./app", **settings)

    def stacks(self, *options, **settings):
        return self.expect(PTOP, "stacks", self.capture, *options, **settings)

    def test_a_debug_file_names_a_capture_from_another_machine(self):
        self.record()
        (self.folder / "app").unlink()
        self.assertIn(";app+0x", self.stacks().stdout)
        named = self.stacks("--symbol-dir", "debug")
        self.assertIn(";main;spin ", named.stdout)
        self.assertNotIn("lacks symbols", named.stderr)
        self.assertNotIn("spin", self.stacks("--symbol-dir=debug", "--no-symbolicate").stdout)
        (spin,) = self.ask("source", "--symbol-dir=debug", "--function=spin")["functions"]
        self.assertEqual(max(spin["lines"], key=lambda row: row["self"])["line"], 4)

    def test_the_file_that_lacks_symbols_is_named_once(self):
        self.assertEqual(self.record().stderr.count("app lacks symbols"), 1)
        self.expect(PTOP, "convert", self.capture, "-o", "copy.ptop")
        for self.capture in (self.capture, self.folder / "copy.ptop"):
            said = " ".join(self.stacks().stderr.split())
            self.assertEqual(said.count("app lacks symbols"), 1)
            self.assertRegex(said, f"--symbol-dir.*{BUILD_ID}")
            self.assertNotIn("lacks symbols", self.stacks("--symbol-dir=debug").stderr)

    @needs_client
    def test_recording_asks_no_server(self):
        environment = self.serve()
        self.server.body = b""
        self.record(env=environment)
        self.capture.unlink()
        preload = {"LD_PRELOAD": str(LIBRARY), "PTOP_OUTPUT": str(self.capture)}
        self.expect("./app", env={**environment, **preload})
        self.wait_until(self.has_capture)
        self.assertIn(";app+0x", self.stacks().stdout)
        self.assertEqual(self.server.asked, [])

    @needs_client
    def test_a_stalled_server_is_asked_once_and_may_recover(self):
        self.record()
        environment = self.serve(DEBUGINFOD_TIMEOUT="2")
        stalled = self.stacks(env=environment)
        self.assertIn("timed out", stalled.stderr)
        self.assertIn(";app+0x", stalled.stdout)
        self.assertEqual(len(set(self.server.asked)), 1)
        self.server.body = self.debug_file.read_bytes()
        environment["DEBUGINFOD_TIMEOUT"] = str(PATIENCE_S)
        self.assertIn(";main;spin ", self.stacks(env=environment).stdout)
        self.assertIn("spin", self.record(env=environment).stderr)  # from the cache

    @needs_client
    def test_the_wait_is_shown_and_can_be_interrupted(self):
        self.record()
        environment = self.serve(TERM="xterm", DEBUGINFOD_TIMEOUT=str(PATIENCE_S))
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        process = self.start(
            PTOP,
            "stacks",
            self.capture,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=terminal,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        shown = b""
        while b"Asking debuginfod" not in shown:
            self.assertIsNone(process.poll())
            if select.select([screen], [], [], 0.1)[0]:
                shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        self.finish(process, -signal.SIGINT)


if __name__ == "__main__":
    unittest.main()
