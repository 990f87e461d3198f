/* threads: four long-lived named threads and 400 short-lived ones.
 * Right answer: 405 threads with main. Threads "busy-0" to "busy-3" (named
 * after they start) use 400 ms of CPU each in busy_work. The short threads
 * use 2 ms each in short_work, less than a 250 Hz tick: 800 ms in all.
 * So busy_work has 67 % of the CPU time and short_work 33 %.
 * Last line: "threads: ok 404". */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/record/workloads/workload.h"

enum { BUSY = 4, BATCHES = 100, BATCH = 4 };

NOINLINE static void busy_work(void) {
    burn_us(400000);
}
NOINLINE static void short_work(void) {
    burn_us(2000);
}

NOINLINE static void *busy_thread(void *index) {
    char name[16];
    snprintf(name, sizeof name, "busy-%d", (int)(intptr_t)index);
    pthread_setname_np(pthread_self(), name);
    busy_work();
    return NULL;
}

NOINLINE static void *short_thread(void *unused) {
    short_work();
    return unused;
}

static pthread_t start(void *(*body)(void *), intptr_t arg) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, (void *)arg) != 0) {
        puts("threads: FAIL pthread_create");
        exit(1);
    }
    return thread;
}

int main(void) {
    pthread_t busy[BUSY], batch[BATCH];
    int joined = 0;
    for (int i = 0; i < BUSY; i++)
        busy[i] = start(busy_thread, i);
    for (int b = 0; b < BATCHES; b++) {
        for (int i = 0; i < BATCH; i++)
            batch[i] = start(short_thread, 0);
        for (int i = 0; i < BATCH; i++)
            joined += pthread_join(batch[i], NULL) == 0;
    }
    for (int i = 0; i < BUSY; i++)
        joined += pthread_join(busy[i], NULL) == 0;
    printf("threads: ok %d\n", joined);
    return 0;
}
