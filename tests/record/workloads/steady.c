/* steady: works until its standard input ends, and then for 300 ms more, which is long enough to
 * fill a ring that nobody drains.
 * First line: "steady: started". Last line: "steady: ok". */
#include <poll.h>
#include <stdio.h>

#include "tests/record/workloads/workload.h"

NOINLINE static void steady_work(int64_t us) {
    volatile char large_frame[64 << 10];
    large_frame[0] = 0;
    burn_us(us + large_frame[0]);
}

int main(void) {
    puts("steady: started");
    fflush(stdout);
    while (poll(&(struct pollfd){.events = POLLIN}, 1, 0) == 0)
        steady_work(10000);
    steady_work(300000);
    puts("steady: ok");
    return 0;
}
