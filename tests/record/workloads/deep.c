/* deep: a very deep stack, and a thread with almost no stack to spare.
 * Usage: deep [recursion|tight]   (default: both)
 * Right answer: 700 ms of CPU in main > descend (2000 times, about 160 KiB of
 * stack) > at_bottom. Then 700 ms in tight_thread > on_tight_stack, on a
 * PTHREAD_STACK_MIN stack with about 1 KiB left: less than a signal frame, so
 * a handler that does not run on an alternate stack kills the program.
 * Last line: "deep: ok". */
#include <alloca.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "tests/record/workloads/workload.h"

enum { DEPTH = 2000, SPARE_BYTES = 1024 };

NOINLINE static void at_bottom(void) {
    burn_us(700000);
}
NOINLINE static void on_tight_stack(void) {
    burn_us(700000);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the point */
NOINLINE static int descend(int depth) {
    volatile char frame[64];
    frame[0] = 1;
    if (depth == 1) {
        at_bottom();
        return frame[0];
    }
    int below = descend(depth - 1);
    return below + frame[0];
}

NOINLINE static void *tight_thread(void *unused) {
    pthread_attr_t attr;
    void *lowest;
    size_t size;
    pthread_getattr_np(pthread_self(), &attr);
    pthread_attr_getstack(&attr, &lowest, &size);
    pthread_attr_destroy(&attr);
    now_us(CLOCK_THREAD_CPUTIME_ID); /* lazy binding needs stack: do it now */

    char *filler = alloca((uintptr_t)&attr - (uintptr_t)lowest - SPARE_BYTES);
    __asm__ volatile("" : : "r"(filler) : "memory");
    on_tight_stack();
    __asm__ volatile("" : : "r"(filler) : "memory");
    return unused;
}

static int run_tight_thread(void) {
    pthread_attr_t attr;
    pthread_t thread;
    pthread_attr_init(&attr);
    return pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN) == 0 &&
           pthread_create(&thread, &attr, tight_thread, NULL) == 0 &&
           pthread_join(thread, NULL) == 0;
}

int main(int argc, char **argv) {
    const char *only = argc > 1 ? argv[1] : "";
    int ok = 1;
    if (strcmp(only, "tight") != 0)
        ok &= descend(DEPTH) == DEPTH;
    if (strcmp(only, "recursion") != 0)
        ok &= run_tight_thread();
    puts(ok ? "deep: ok" : "deep: FAIL");
    return !ok;
}
