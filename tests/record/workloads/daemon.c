/* daemon: leaves at once, and spends 300 ms in in_daemon, in a grandchild with a session of its
 * own. Usage: daemon [stay]   with an argument, the grandchild then waits for its input to end.
 * $DAEMON_MS replaces the 300, up to 999.
 * Last line, from the grandchild: "daemon: ok". */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline, used)) static void in_daemon(void) {
    const char *asked = getenv("DAEMON_MS");
    const long ms = asked ? atol(asked) : 300;
    struct timespec used;
    do {
        for (volatile int i = 0; i < 20000; i++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec == 0 && used.tv_nsec < ms * 1000000);
}

int main(int argc, char **argv) {
    (void)argv;
    if (fork() != 0 || setsid() < 0 || fork() != 0)
        _exit(0);
    in_daemon();
    puts("daemon: ok");
    fflush(stdout);
    while (argc > 1 && getchar() != EOF)
        continue;
    return 0;
}
