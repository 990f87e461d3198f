"""Programs that are built with a sanitizer end under the recorder as they do alone."""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))
from record_case import PTOP, RecordCase, needs_sampler, run

PROGRAM = """
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *work(void *unused) {
    for (int i = 0; i < 20000; i++) {
        pthread_mutex_lock(&lock);
        free(malloc(i));
        pthread_mutex_unlock(&lock);
    }
    /* Long enough to be found from outside. */
    for (struct timespec used = {0}; used.tv_sec == 0 && used.tv_nsec < 100000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}
int main(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    puts("whole");
}
"""


@needs_sampler
class SanitizersTest(RecordCase):
    def run_words(self, *words):
        # An old runtime cannot start where the kernel spreads mappings widely.
        return run("setarch", "-R", *words)

    def assert_threads(self, done):
        """A sanitizer may have threads of its own. Some keep the preload out, but not perf."""
        threads = re.search(r"in (\d+) threads?;", done.stderr)
        self.assertGreaterEqual(int(threads[1]), 1 if "is refused" in done.stderr else 4)

    def check(self, compiler, sanitizer):
        program = self.folder / "program"
        build = [compiler, f"-fsanitize={sanitizer}", "-pthread", "-x", "c", "-", "-o", program]
        if (
            not shutil.which(compiler)
            or run(*build, input=PROGRAM).returncode
            or self.run_words(program).returncode
        ):
            self.skipTest(f"{compiler} cannot use -fsanitize={sanitizer} here")
        for options in ([], ["--wall", "--locks", "--allocations"]):
            done = self.run_words(PTOP, "record", "-o", os.devnull, *options, program)
            self.assertEqual((done.returncode, done.stdout), (0, "whole\n"), done.stderr)
            self.assert_threads(done)

    def test_gcc_address(self):
        self.check("gcc", "address")

    def test_a_plain_program_with_a_library_built_for_gcc_address(self):
        library, program = self.folder / "libwork.so", self.folder / "program"
        build = ["gcc", "-fsanitize=address", "-shared", "-fPIC", "-xc", "-", "-o", library]
        if not shutil.which("gcc") or run(*build, input=PROGRAM).returncode:
            self.skipTest("gcc cannot use -fsanitize=address here")
        self.expect("gcc", library, "-o", program)
        for options in ([], ["--wall", "--locks", "--allocations"]):
            done = self.run_words(PTOP, "record", "-o", os.devnull, *options, program)
            self.assertEqual((done.returncode, done.stdout), (0, "whole\n"), done.stderr)
            self.assert_threads(done)

    def test_gcc_thread(self):
        self.check("gcc", "thread")

    def test_gcc_leak(self):
        self.check("gcc", "leak")

    def test_clang_address(self):
        self.check("clang", "address")

    def test_clang_thread(self):
        self.check("clang", "thread")

    def test_clang_memory(self):
        self.check("clang", "memory")


if __name__ == "__main__":
    unittest.main()
