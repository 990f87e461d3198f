/* shifts: works in first_shift, and after SIGUSR1 in second_shift, which mostly calls memset.
 * Usage: shifts [private]    the argument makes it not dumpable
 *        shifts threads      works in short_shift instead, on a new thread every 5 ms */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include "tests/record/workloads/workload.h"

static volatile sig_atomic_t has_shifted;

static void shift(int number) {
    has_shifted = number;
}

NOINLINE static void first_shift(void) {
    while (!has_shifted)
        continue;
}

NOINLINE static void second_shift(void) {
    static char block[1 << 16];
    void *(*volatile fill)(void *, int, size_t) = memset;
    while (has_shifted)
        fill(block, 1, sizeof block);
}

NOINLINE static void *short_shift(void *result) {
    burn_us(5000);
    return result;
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    for (pthread_t thread; strcmp(mode, "threads") == 0; pthread_join(thread, NULL))
        if (pthread_create(&thread, NULL, short_shift, NULL) != 0)
            return 1;
    prctl(PR_SET_DUMPABLE, strcmp(mode, "private") != 0);
    signal(SIGUSR1, shift);
    first_shift();
    second_shift();
    return 0;
}
