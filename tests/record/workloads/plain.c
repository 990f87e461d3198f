/* plain: spends 300 ms in main > work, and is simple enough to be built statically or with musl.
 * Usage: plain [PROGRAM [ARGUMENT...]]   then runs that program, as a child.
 * Last line: "plain: ok", followed by LD_PRELOAD if that is set. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

NOINLINE static void work(void) {
    burn_us(300000);
}

int main(int argc, char **argv) {
    int status = 0;
    work();
    if (argc > 1 && fork() == 0) {
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    wait(&status);
    const char *preloads = getenv("LD_PRELOAD");
    printf("plain: ok%s\n", preloads ? preloads : "");
    return status != 0;
}
