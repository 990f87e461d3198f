/* waiter: sleeps in functions whose callers are hard to find without a frame pointer's value.
 * Right answer: 200 ms under each of main;outer;plain, main;outer;with_stale_variables,
 * main;outer;with_alloca, main;outer;reached_by_tail_call and main;outer;realigned, none of them
 * under litter; 200 ms running in main;outer;at_work; and a thread in parked all that while.
 * Last line: "waiter: ok". */
#include <alloca.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

enum { WAIT_MS = 200, AREA_BYTES = 2048 };

static volatile int sink, area_bytes = AREA_BYTES;

/* Leaves a chain of frames behind on the stack. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is the point */
NOINLINE static void litter(int depth) {
    if (depth)
        litter(depth - 1);
    sink++;
}

NOINLINE static void plain(void) {
    sink += poll(NULL, 0, WAIT_MS);
}

NOINLINE static void with_stale_variables(void) {
    volatile char area[AREA_BYTES];
    area[0] = (char)poll(NULL, 0, WAIT_MS);
    sink += area[0];
}

NOINLINE static void with_alloca(void) {
    litter(100);
    volatile char *area = alloca((size_t)area_bytes);
    area[0] = (char)poll(NULL, 0, WAIT_MS);
    sink += area[0];
}

NOINLINE static void reached_by_tail_call(void) {
    sink -= poll(NULL, 0, WAIT_MS);
}

NOINLINE static void jump(void) {
    reached_by_tail_call();
}

NOINLINE static void realigned(void) {
    _Alignas(256) volatile char area[256];
    area[0] = (char)poll(NULL, 0, WAIT_MS);
    sink += area[0];
}

NOINLINE static void at_work(void) {
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do {
        burn_us(100);
        clock_gettime(CLOCK_MONOTONIC, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
             WAIT_MS);
}

NOINLINE static void outer(void) {
    plain();
    litter(100);
    with_stale_variables();
    with_alloca();
    jump();
    at_work();
    realigned();
    sink++;
}

NOINLINE static void *parked(void *unused) {
    sink += pause();
    return unused;
}

int main(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, parked, NULL) != 0)
        return 1;
    outer();
    puts("waiter: ok");
    return 0;
}
