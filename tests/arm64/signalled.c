/* signalled: writes to a pipe for a second, while the reader's signals cut the writes short. A
 * tracer that resumes calls must leave those alone.
 * Last line: "signalled: ok", or what went wrong. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

enum { BLOCK = 1 << 20, CYCLE = 251 };

static void require(int holds, const char *what) {
    if (!holds) {
        printf("signalled: %s\n", what);
        exit(1);
    }
}

static void on_alarm(int number) {
    (void)number;
}

static void receive_bytes(int from) {
    static unsigned char block[BLOCK];
    size_t total = 0;
    for (ssize_t got; (got = read(from, block, sizeof block)) > 0; total += (size_t)got) {
        require(block[0] == total % CYCLE && block[got - 1] == (total + (size_t)got - 1) % CYCLE,
                "wrong data");
        kill(getppid(), SIGALRM);
    }
    exit(0);
}

NOINLINE static void send_bytes(int to) {
    static unsigned char block[BLOCK + CYCLE];
    size_t total = 0, short_writes = 0;
    for (size_t i = 0; i < sizeof block; i++)
        block[i] = i % CYCLE;
    while (now_us(CLOCK_THREAD_CPUTIME_ID) < 1000000) {
        const ssize_t sent = write(to, block + total % CYCLE, BLOCK);
        require(sent > 0 || errno == EINTR, "a write failed");
        total += sent > 0 ? (size_t)sent : 0;
        short_writes += sent < BLOCK;
    }
    require(short_writes > 10, "signals did not end the writes");
}

int main(void) {
    int data[2], status;
    require(pipe(data) == 0, "no pipe");
    fcntl(data[1], F_SETPIPE_SZ, 1);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    if (fork() == 0) {
        close(data[1]);
        receive_bytes(data[0]);
    }
    send_bytes(data[1]);
    signal(SIGALRM, SIG_IGN);
    close(data[1]);
    require(wait(&status) > 0 && status == 0, "the reader failed");
    puts("signalled: ok");
    return 0;
}
