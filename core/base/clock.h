/* core/base/clock.h: the system's clocks, in nanoseconds. */
#ifndef PTOP_CORE_BASE_CLOCK_H
#define PTOP_CORE_BASE_CLOCK_H

#include <time.h>

#include "core/base/time.h"

static inline int64_t ptop_clock_read(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * PTOP_NS_PER_S + now.tv_nsec;
}

/* The monotonic clock, which recordings and time limits use. */
static inline int64_t ptop_now(void) {
    return ptop_clock_read(CLOCK_MONOTONIC);
}

static inline int64_t ptop_clock_ms(void) {
    return ptop_now() / PTOP_NS_PER_MS;
}

static inline struct timespec ptop_timespec(int64_t ns) {
    return (struct timespec){ns / PTOP_NS_PER_S, ns % PTOP_NS_PER_S};
}

#endif
