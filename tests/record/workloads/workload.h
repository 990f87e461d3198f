/* tests/record/workloads/workload.h: for programs that are recorded, and must have known stacks. */
#ifndef PTOP_TESTS_RECORD_WORKLOADS_WORKLOAD_H
#define PTOP_TESTS_RECORD_WORKLOADS_WORKLOAD_H

#include <stdint.h>
#include <time.h>

#if __has_attribute(noipa)
#define NOINLINE __attribute__((noipa))
#else
#define NOINLINE __attribute__((noinline))
#endif
#define NO_TAIL_CALL() __asm__ volatile("")

static inline __attribute__((always_inline)) int64_t now_us(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec * 1000000LL + t.tv_nsec / 1000;
}

/* Uses this much of the thread's CPU time, in the caller's own frame. */
static inline __attribute__((always_inline)) void burn_us(int64_t us) {
    int64_t end = now_us(CLOCK_THREAD_CPUTIME_ID) + us;
    do {
        for (uint64_t i = 0, x = 1; i < 40000; i++) {
            x = (x ^ (x >> 7)) * 0x9e3779b97f4a7c15u;
            __asm__ volatile("" : "+r"(x));
        }
    } while (now_us(CLOCK_THREAD_CPUTIME_ID) < end);
}

#endif
