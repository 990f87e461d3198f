"""The stacks that Go, the JVM, bpftrace, bcc and DTrace print."""

import sys
import unittest
from pathlib import Path

from converting import Converting

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "fuzz"))
import dump_seeds as seeds  # noqa: E402

PANIC = ("main.run", "main.(*T[...]).step", "panic")
BLOCKED = ("java.lang.Thread.run", "a.B$$Lambda$1.run", "a.B.take")
ANSWERS = {
    seeds.GOROUTINES: {PANIC: 1, ("main.main",): 1},
    seeds.GO_PROFILE: {("main.main", "main.wait"): 4, ("main.main",): 1},
    b"goroutine profile: total 2\n2 @ 0x43\n": {("[unknown]",): 2},
    seeds.JSTACK: {BLOCKED: 1},
    seeds.JSTACK * 3: {BLOCKED: 3},
    seeds.BPFTRACE: {("main", "operator+(a, b)", "vfs_read"): 30},
    seeds.BCC: {("write", "vfs_write"): 4},
    seeds.DTRACE: {("app`main", "libc.so.1`read"): 12},
}


class StackDumps(Converting):
    def read(self, text, *more):
        return self.stacks(self.file("dump", text), *more)

    def test_each_dialect_is_found_however_it_was_saved(self):
        for text, answer in ANSWERS.items():
            for form in (text, text.replace(b"\n", b"\r\n"), text.expandtabs(), text.rstrip()):
                with self.subTest(form):
                    self.assertEqual(self.read(form), answer)

    def test_labels_measures_and_threads(self):
        for text, option, answer in (
            (seeds.GOROUTINES, "--label=state=chan receive", {("main.main",): 1}),
            (seeds.GOROUTINES, "--label=state=running", {PANIC: 1}),
            (seeds.GO_PROFILE, "--label=user=ann", {("main.main", "main.wait"): 4}),
            (seeds.JSTACK, "--label=state=BLOCKED", {BLOCKED: 1}),
            (seeds.JSTACK, '--thread=pool "a" 1', {BLOCKED: 1}),
            (seeds.BPFTRACE, "--measure=bytes", {("read",): 4096}),
            (seeds.BPFTRACE, "--label=key=app", ANSWERS[seeds.BPFTRACE]),
            (seeds.BCC, "--thread=my app", ANSWERS[seeds.BCC]),
        ):
            with self.subTest(option):
                self.assertEqual(self.read(text, option), answer)

    def test_a_named_format_is_found_after_a_long_log(self):
        text = b"12:00:01 all is well\n" * 20000 + seeds.GOROUTINES
        self.assertEqual(self.read(text, "--format=stack-dump"), ANSWERS[seeds.GOROUTINES])

    def test_a_stack_without_its_count_is_reported(self):
        run = self.ptop("tree", self.file("dump", seeds.BPFTRACE + b"@[\n    lost+1\n"))
        self.assertIn(b"line 11", b" ".join(run.stdout.split()))
        self.assertNotIn(b"lost", run.stdout)


if __name__ == "__main__":
    unittest.main()
