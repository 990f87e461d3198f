/* What the two zone benchmarks share, so that both are timed alike. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 41, ZONES_A_ROUND = 100000 };

static inline double nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static __attribute__((noinline)) void read_counter_twice(int times) {
    for (int i = 0; i < times; i++) {
        const uint64_t first = __builtin_ia32_rdtsc();
        __asm__ volatile("" : : "r"(first));
        const uint64_t second = __builtin_ia32_rdtsc();
        __asm__ volatile("" : : "r"(second));
    }
}

/* Prints, for each round, the thread's CPU time for one zone and for two bare reads. */
static inline void time_rounds(void (*make_zones)(int)) {
    for (int round = 0; round < ROUNDS; round++) {
        const double start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        make_zones(ZONES_A_ROUND);
        const double middle = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        read_counter_twice(ZONES_A_ROUND);
        const double end = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        printf("%f %f\n", (middle - start) / ZONES_A_ROUND, (end - middle) / ZONES_A_ROUND);
        const struct timespec pause = {0, 5000000};
        nanosleep(&pause, NULL);
    }
}
