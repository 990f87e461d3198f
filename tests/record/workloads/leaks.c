/* leaks: allocates and leaks known amounts from named functions.
 * Usage: leaks [kill]   (kill: ends by SIGKILL; the answer is the same)
 * Right answer (libc adds a few blocks of its own, from other stacks):
 *   function            calls    bytes asked   bytes leaked
 *   leak_before_libs        1           1111           1111  (.preinit_array)
 *   leak_before_main        3          12000          12000  (constructor)
 *   leak_malloc          1000        1000000        1000000
 *   leak_calloc            10          50000          50000
 *   leak_realloc            4          15000           8000
 *   leak_aligned            2          12288          12288
 *   peak_then_free          1       16777216              0
 *   temporaries       1000000       64000000              0
 *   freed_elsewhere       100          25600              0  (by another thread)
 * These functions leak 1083399 bytes in all.
 * Last line: "leaks: ok". */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

/* The leaks are the point. */
/* NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* Keeps the compiler from removing the allocation. */
static inline __attribute__((always_inline)) void *keep(void *block) {
    if (!block)
        _exit(2);
    __asm__ volatile("" : : "r"(block) : "memory");
    return block;
}

NOINLINE static void leak_before_libs(void) {
    keep(malloc(1111));
}
__attribute__((used,
               section(".preinit_array"))) static void (*const preinit)(void) = leak_before_libs;

__attribute__((constructor)) NOINLINE static void leak_before_main(void) {
    for (int i = 0; i < 3; i++)
        keep(malloc(4000));
}

NOINLINE static void leak_malloc(void) {
    for (int i = 0; i < 1000; i++)
        keep(malloc(1000));
}

NOINLINE static void leak_calloc(void) {
    for (int i = 0; i < 10; i++)
        keep(calloc(50, 100));
}

NOINLINE static void leak_realloc(void) {
    void *block = NULL;
    for (size_t size = 1000; size <= 8000; size *= 2)
        block = keep(realloc(block, size));
}

NOINLINE static void leak_aligned(void) {
    void *block;
    keep(posix_memalign(&block, 64, 4096) == 0 ? block : NULL);
    keep(aligned_alloc(4096, 8192));
}

NOINLINE static void peak_then_free(void) {
    free(keep(malloc(16 << 20)));
    NO_TAIL_CALL();
}

NOINLINE static void temporaries(void) {
    for (int i = 0; i < 1000000; i++)
        free(keep(malloc(64)));
}

NOINLINE static void *free_all(void *blocks) {
    for (int i = 0; i < 100; i++)
        free(((void **)blocks)[i]);
    return NULL;
}

NOINLINE static void freed_elsewhere(void) {
    void *blocks[100];
    pthread_t thread;
    for (int i = 0; i < 100; i++)
        blocks[i] = keep(malloc(256));
    if (pthread_create(&thread, NULL, free_all, blocks) != 0)
        _exit(2);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    (void)argv;
    leak_malloc();
    leak_calloc();
    leak_realloc();
    leak_aligned();
    peak_then_free();
    temporaries();
    freed_elsewhere();
    puts("leaks: ok");
    fflush(stdout);
    if (argc > 1)
        kill(getpid(), SIGKILL);
    return 0;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
