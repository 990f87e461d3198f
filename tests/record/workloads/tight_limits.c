/* tight_limits: lives within the usual limits, with room to spare.
 * Usage: tight_limits lock      locks its memory under a limit of 8 MiB, as audio programs do
 *        tight_limits threads   starts 400 threads of 8 MiB under 4 GiB of address space
 * Last line: "tight_limits: ok". */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

static void *nap(void *unused) {
    sleep(1);
    return unused;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "lock") == 0) {
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){8 << 20, 8 << 20});
        if ((geteuid() == 0 && setuid(65534)) || mlockall(MCL_CURRENT | MCL_FUTURE))
            return 1;
    } else {
        setrlimit(RLIMIT_AS, &(struct rlimit){4UL << 30, 4UL << 30});
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, 8 << 20);
        for (int i = 0; i < 400; i++) {
            if (pthread_create(&(pthread_t){0}, &attributes, nap, NULL))
                return 1;
            usleep(200);
        }
    }
    puts("tight_limits: ok");
    return 0;
}
