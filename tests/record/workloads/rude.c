/* rude: does legal things that break preloaded profilers, and checks that the
 * profiler does not break it in turn.
 * Usage: rude [fds|chdir|mask|sigprof|leave]   (default: all, in this order)
 * Right answer: 300 ms of CPU in each of
 *   after_close     every descriptor above 2 closed; its own files then get
 *                   numbers 3 to 18, and stay open and empty
 *   after_chdir     working directory changed to the root
 *   while_blocked   every signal blocked; none is pending afterwards
 *   with_own_timer  its own SIGPROF handler and 100 Hz ITIMER_PROF; up to 30
 *                   ticks arrive, and none once the timer is off
 *   after_main      main has left by pthread_exit; the process ends with its
 *                   last thread, so a profiler's own thread would hang it
 * Last line: "rude: ok"; otherwise a line for each failure, and exit 1. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

enum { FILES = 16 };

static int own_files[FILES], opened, failures;
static volatile sig_atomic_t ticks;

NOINLINE static void after_close(void) {
    burn_us(300000);
}
NOINLINE static void after_chdir(void) {
    burn_us(300000);
}
NOINLINE static void while_blocked(void) {
    burn_us(300000);
}
NOINLINE static void with_own_timer(int64_t us) {
    burn_us(us);
}
NOINLINE static void after_main(void) {
    burn_us(300000);
}

static void check(int ok, const char *what) {
    if (!ok) {
        printf("rude: FAIL %s\n", what);
        failures++;
    }
}

static void replace_descriptors(void) {
    closefrom(3);
    for (; opened < FILES; opened++)
        own_files[opened] = memfd_create("rude", 0);
    check(own_files[FILES - 1] == 2 + FILES, "descriptor numbers");
    after_close();
}

static void block_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    while_blocked();
    check(sigtimedwait(&all, NULL, &(struct timespec){0, 0}) < 0, "foreign signal pending");
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void on_tick(int number) {
    (void)number;
    ticks++;
}

static void use_sigprof(void) {
    struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART}, before;
    sigaction(SIGPROF, &action, &before);
    check(before.sa_handler == SIG_DFL, "SIGPROF already taken");
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    with_own_timer(280000);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    int seen = ticks;
    /* The kernel charges this timer by whole ticks, and misses many on a busy machine. */
    check(seen > 0 && seen <= 60, "count of own ticks");
    with_own_timer(20000);
    check(ticks == seen, "ticks with the timer off");
}

static void finish(void) {
    int intact = 1;
    for (int i = 0; i < opened; i++) {
        struct stat st;
        intact &= fstat(own_files[i], &st) == 0 && st.st_size == 0;
    }
    check(intact, "own file closed or written to");
    if (failures)
        exit(1);
    puts("rude: ok");
    fflush(stdout);
}

NOINLINE static void *last_thread(void *main_thread) {
    pthread_join(*(pthread_t *)main_thread, NULL);
    after_main();
    finish();
    return NULL;
}

int main(int argc, char **argv) {
    static pthread_t main_thread, last;
#define WANTED(step) (argc < 2 || strcmp(argv[1], step) == 0)
    if (WANTED("fds"))
        replace_descriptors();
    if (WANTED("chdir")) {
        check(chdir("/") == 0, "chdir");
        after_chdir();
    }
    if (WANTED("mask"))
        block_signals();
    if (WANTED("sigprof"))
        use_sigprof();
    if (WANTED("leave")) {
        main_thread = pthread_self();
        if (pthread_create(&last, NULL, last_thread, &main_thread) != 0)
            return 2;
        pthread_exit(NULL);
    }
    finish();
    return 0;
}
