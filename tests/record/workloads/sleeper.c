/* sleeper: alternates CPU work with blocking calls, and checks that none of
 * them is interrupted or returns early.
 * Right answer: 1 s of CPU in awake_work, and about 200 ms asleep in each of
 * wait_nanosleep, wait_poll, wait_select, wait_epoll and wait_pipe. Then
 * rapid_waits makes 20000 very short sleeps, to catch a signal that is raised
 * while the thread is on its way into the kernel.
 * Last line: "sleeper: ok"; otherwise the counts of failures, and exit 1. */
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

enum { ROUNDS = 40, WAIT_MS = 5, WAIT_US = WAIT_MS * 1000, RAPID = 20000 };

static int epoll_fd, request[2], reply[2];

NOINLINE static void awake_work(void) {
    burn_us(5000);
}

/* Each wait returns 1 if its call ended as it should. */
NOINLINE static int wait_nanosleep(void) {
    return nanosleep(&(struct timespec){0, WAIT_US * 1000}, NULL) == 0;
}

NOINLINE static int wait_poll(void) {
    return poll(NULL, 0, WAIT_MS) == 0;
}

NOINLINE static int wait_select(void) {
    return select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_US}) == 0;
}

NOINLINE static int wait_epoll(void) {
    struct epoll_event event;
    return epoll_wait(epoll_fd, &event, 1, WAIT_MS) == 0;
}

NOINLINE static int wait_pipe(void) {
    char c = 0;
    return write(request[1], &c, 1) == 1 && read(reply[0], &c, 1) == 1;
}

static void *late_replier(void *unused) {
    char c;
    while (read(request[0], &c, 1) == 1) {
        struct timespec left = {0, WAIT_US * 1000};
        while (nanosleep(&left, &left) != 0)
            continue;
        if (write(reply[1], &c, 1) != 1)
            break;
    }
    close(reply[1]);
    return unused;
}

NOINLINE static int rapid_waits(void) {
    int failed = 0;
    prctl(PR_SET_TIMERSLACK, 1);
    for (int i = 0; i < RAPID; i++)
        failed += ppoll(NULL, 0, &(struct timespec){0, 10000}, NULL) != 0;
    return failed;
}

int main(void) {
    static int (*const waits[5])(void) = {wait_nanosleep, wait_poll, wait_select, wait_epoll,
                                          wait_pipe};
    int failed[5] = {0}, total = 0;
    pthread_t replier;

    epoll_fd = epoll_create1(0);
    if (epoll_fd < 0 || pipe(request) || pipe(reply) ||
        pthread_create(&replier, NULL, late_replier, NULL))
        return 2;
    for (int i = 0; i < ROUNDS * 5; i++) {
        awake_work();
        int64_t begin = now_us(CLOCK_MONOTONIC);
        if (!waits[i % 5]() || now_us(CLOCK_MONOTONIC) - begin < WAIT_US) {
            failed[i % 5]++;
            total++;
        }
    }
    close(request[1]);
    pthread_join(replier, NULL);

    int rapid = rapid_waits();
    if (total + rapid > 0) {
        printf("sleeper: FAIL nanosleep=%d poll=%d select=%d epoll=%d pipe=%d rapid=%d\n",
               failed[0], failed[1], failed[2], failed[3], failed[4], rapid);
        return 1;
    }
    puts("sleeper: ok");
    return 0;
}
