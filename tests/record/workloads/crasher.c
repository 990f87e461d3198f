/* crasher: works for a second, then ends without running exit handlers.
 * Usage: crasher [segv|abort|_exit|kill]   (no argument: a normal exit)
 * Right answer: the profile holds 1 s of CPU in main > before_the_end however
 * it ends, and the shell sees status 139, 134, 3, 137 or 0.
 * Last line: "crasher: ending". */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

static int *volatile nowhere;

NOINLINE static void before_the_end(void) {
    burn_us(1000000);
}

NOINLINE static void the_end(const char *how) {
    if (strcmp(how, "segv") == 0)
        *nowhere = 1;
    else if (strcmp(how, "abort") == 0)
        abort();
    else if (strcmp(how, "_exit") == 0)
        _exit(3);
    else if (strcmp(how, "kill") == 0)
        kill(getpid(), SIGKILL);
    NO_TAIL_CALL();
}

int main(int argc, char **argv) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    before_the_end();
    puts("crasher: ending");
    fflush(stdout);
    the_end(argc > 1 ? argv[1] : "");
    return 0;
}
