/* tests/record/workloads/asleep.h: lets a holder keep its lock until it is truly waited for. */
#ifndef PTOP_TESTS_RECORD_WORKLOADS_ASLEEP_H
#define PTOP_TESTS_RECORD_WORKLOADS_ASLEEP_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline bool is_asleep(pid_t tid) {
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", tid);
    FILE *file = fopen(path, "r");
    if (!file || fscanf(file, "%*d %*s %c", &state) != 1)
        exit(2);
    fclose(file);
    return state == 'S';
}

/* The waiter stores its id there just before it asks for the lock. */
static inline void await_waiter(const pid_t *place) {
    for (pid_t tid; !(tid = __atomic_load_n(place, __ATOMIC_SEQ_CST)) || !is_asleep(tid);)
        usleep(1000);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes there */
static inline void announce_waiter(pid_t *place) {
    __atomic_store_n(place, (pid_t)syscall(SYS_gettid), __ATOMIC_SEQ_CST);
}

#endif
