/* shifts: works in first_shift, and after SIGUSR1 in second_shift, which mostly calls the C
 * library. Usage: shifts [private]     with an argument, it makes itself not dumpable */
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

int main(int argc, char **argv) {
    (void)argv;
    prctl(PR_SET_DUMPABLE, argc == 1);
    signal(SIGUSR1, shift);
    first_shift();
    second_shift();
    return 0;
}
