/* big_handler: an SA_ONSTACK handler needs 1 MiB of stack, in a program that set no alternate
 * stack, so alone it runs on the main one. Last line: "big_handler: ok". */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

NOINLINE static void handler(int signal) {
    volatile char buffer[1 << 20];
    for (int i = sizeof buffer - 1; i >= 0; i -= 1024)
        buffer[i] = (char)signal;
    (void)buffer[0];
}

int main(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    puts("big_handler: ok");
    return 0;
}
