/* importers/io/clock.h: the clock for time limits and pacing. */
#ifndef PTOP_IMPORTERS_IO_CLOCK_H
#define PTOP_IMPORTERS_IO_CLOCK_H

#include <time.h>

#include "core/base/time.h"

static inline int64_t ptop_clock_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return ((int64_t)time.tv_sec * PTOP_NS_PER_S + time.tv_nsec) / PTOP_NS_PER_MS;
}

#endif
