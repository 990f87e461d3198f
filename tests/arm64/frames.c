/* frames: the calls that are hard to unwind on ARM64.
 * Usage: frames run     uses 200 ms of CPU time in each of these:
 *                         main > calls_leaf > leaf, which never saves its return address
 *                         main > asks_time > clock_gettime, through code without CFI
 *                         main > calls_bare > bare > below_bare, where bare has no CFI
 *                         main > is_signalled > (the signal) > handler
 *        frames block   prints "frames: started", and ends with its input. Its threads wait in
 *                       functions that make no calls, and so have only the link register:
 *                         in_thread > waits_for_futex > syscall
 *                         in_thread > waits_for_mutex > pthread_mutex_lock > (libc's wait)
 *                         waits_directly > syscall, which nothing calls by its name
 * Last line: "frames: ok". */
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

enum { EACH_US = 200000 };

#define FOR_A_WHILE                                                     \
    for (const int64_t end = now_us(CLOCK_THREAD_CPUTIME_ID) + EACH_US; \
         now_us(CLOCK_THREAD_CPUTIME_ID) < end;)

NOINLINE static void leaf(void) {
    for (int i = 0; i < 1000000; i++)
        NO_TAIL_CALL();
}

NOINLINE static void calls_leaf(void) {
    FOR_A_WHILE {
        leaf();
    }
}

NOINLINE static void asks_time(void) {
    FOR_A_WHILE {
        for (int i = 0; i < 2000; i++)
            now_us(CLOCK_MONOTONIC);
    }
}

/* Its frame record is at the bottom of a larger frame, so it does not show the caller's sp. */
void bare(void (*callee)(void));
#ifdef __aarch64__
__asm__(".text; .type bare, %function; bare: hint #25; stp x29, x30, [sp, #-96]!; mov x29, sp;"
        "blr x0; ldp x29, x30, [sp], #96; hint #29; ret; .size bare, . - bare");
#endif

NOINLINE static void below_bare(void) {
    burn_us(EACH_US);
}

NOINLINE static void calls_bare(void) {
    volatile char needs_frame_pointer[8];
    __asm__ volatile("" : : "r"(needs_frame_pointer), "r"(__builtin_frame_address(0)));
    bare(below_bare);
    NO_TAIL_CALL();
}

NOINLINE static void handler(int number) {
    (void)number;
    burn_us(EACH_US);
}

NOINLINE static void is_signalled(void) {
    signal(SIGUSR1, handler);
    syscall(SYS_tgkill, getpid(), gettid(), SIGUSR1);
    NO_TAIL_CALL();
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int word;

NOINLINE static void waits_for_futex(void) {
    for (;;)
        syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL);
}

NOINLINE static void waits_for_mutex(void) {
    pthread_mutex_lock(&mutex);
    NO_TAIL_CALL();
}

NOINLINE static void *in_thread(void *wants_mutex) {
    if (wants_mutex)
        waits_for_mutex();
    else
        waits_for_futex();
    NO_TAIL_CALL();
    return NULL;
}

NOINLINE static void *waits_directly(void *unused) {
    while (word == 0)
        syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL);
    return unused;
}

static void block(void) {
    pthread_t thread;
    pthread_mutex_lock(&mutex);
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_create(&thread, NULL, in_thread, &mutex);
    pthread_create(&thread, NULL, waits_directly, NULL);
    puts("frames: started");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "block") == 0) {
        block();
    } else {
        calls_leaf();
        asks_time();
        calls_bare();
        is_signalled();
    }
    puts("frames: ok");
    return 0;
}
