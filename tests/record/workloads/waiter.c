/* waiter: sleeps in functions whose callers are hard to find without a frame pointer's value.
 * It goes from each to the next for one byte of input, or at the input's end.
 * Right answer: it waits in main;outer;plain, with_stale_variables, with_alloca,
 * reached_by_tail_call and realigned, and never under litter. Then it runs in main;outer;at_work.
 * Another thread is in parked all that while.
 * Last line: "waiter: ok". */
#include <alloca.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

enum { AREA_BYTES = 2048 };

static volatile int sink, area_bytes = AREA_BYTES;

static inline __attribute__((always_inline)) char await_input(void) {
    static char byte;
    return (char)read(STDIN_FILENO, &byte, 1);
}

/* Leaves a chain of frames behind on the stack. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is the point */
NOINLINE static void litter(int depth) {
    if (depth)
        litter(depth - 1);
    sink++;
}

NOINLINE static void plain(void) {
    sink += await_input();
}

NOINLINE static void with_stale_variables(void) {
    volatile char area[AREA_BYTES];
    area[0] = await_input();
    sink += area[0];
}

NOINLINE static void with_alloca(void) {
    litter(100);
    volatile char *area = alloca((size_t)area_bytes);
    area[0] = await_input();
    sink += area[0];
}

NOINLINE static void reached_by_tail_call(void) {
    sink -= await_input();
}

NOINLINE static void jump(void) {
    reached_by_tail_call();
}

NOINLINE static void realigned(void) {
    _Alignas(256) volatile char area[256];
    area[0] = await_input();
    sink += area[0];
}

NOINLINE static void at_work(void) {
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) == 0)
        burn_us(1000);
}

NOINLINE static void outer(void) {
    plain();
    litter(100);
    with_stale_variables();
    with_alloca();
    jump();
    realigned();
    at_work();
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
