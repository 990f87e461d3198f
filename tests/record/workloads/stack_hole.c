/* stack_hole: works below a large local buffer that it never touches. The
 * kernel's copy of a user stack ends at the first page that is not present,
 * so a sampler that relies on that copy alone never sees thread_main.
 * Build: cc -O2 -g -fomit-frame-pointer -fno-stack-clash-protection -pthread stack_hole.c
 * Right answer: 500 ms of CPU in thread_main > with_buffer > below_hole, on a
 * stack of about 20 KiB. Last line: "stack_hole: ok". */
#include <pthread.h>
#include <stdio.h>

#include "tests/record/workloads/workload.h"

NOINLINE static void below_hole(void) {
    burn_us(500000);
}

NOINLINE static void with_buffer(void) {
    char buffer[16384];
    __asm__ volatile("" : : "r"(buffer) : "memory");
    below_hole();
    NO_TAIL_CALL();
}

NOINLINE static void *thread_main(void *unused) {
    with_buffer();
    NO_TAIL_CALL();
    return unused;
}

int main(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, thread_main, NULL) || pthread_join(thread, NULL))
        return 2;
    puts("stack_hole: ok");
    return 0;
}
