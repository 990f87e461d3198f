/* interruptions CORE: reads the clock without pause, under 12 KiB of stack. For each line of input
 * it prints the percentage of the next second that went to gaps between two readings.
 * Gaps of more than 200 us are left out: there another process had the core. It ends after ten
 * minutes. */
#include <poll.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SHORTEST_GAP = 1000, LONGEST_GAP = 200000, MILLISECOND = 1000000 };

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

__attribute__((noinline)) static double watch_clock(int64_t duration) {
    volatile char frame[12 << 10];
    for (size_t i = 0; i < sizeof frame; i++)
        frame[i] = 0;
    int64_t lost = 0, all = 0;
    for (int64_t last = now(), gap; all < duration; last += gap) {
        gap = now() - last;
        all += gap <= LONGEST_GAP ? gap : 0;
        lost += gap >= SHORTEST_GAP && gap <= LONGEST_GAP ? gap : 0;
    }
    return 100.0 * (double)lost / (double)all;
}

int main(int argc, char **argv) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(argc > 1 ? atoi(argv[1]) : 0, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    alarm(600);
    for (volatile double unused;; (void)unused) {
        unused = watch_clock(10 * (int64_t)MILLISECOND);
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 1 && getchar() == '\n')
            dprintf(STDOUT_FILENO, "%f\n", watch_clock(1000 * (int64_t)MILLISECOND));
    }
}
