/* steady: works until its standard input ends. Then it works for 300 ms under a large frame, whose
 * samples fill a ring that nobody drains.
 * First line: "steady: started". Last line: "steady: ok". */
#include <poll.h>
#include <stdio.h>

#include "tests/record/workloads/workload.h"

NOINLINE static void steady_work(void) {
    burn_us(10000);
}

NOINLINE static void fill_ring(void) {
    volatile char large_frame[256 << 10];
    large_frame[0] = 0;
    burn_us(300000 + large_frame[0]);
}

int main(void) {
    puts("steady: started");
    fflush(stdout);
    while (poll(&(struct pollfd){.events = POLLIN}, 1, 0) == 0)
        steady_work();
    fill_ring();
    puts("steady: ok");
    return 0;
}
