/* record/target/library/clock.h: the processor's counter, and what its ticks are on
 * CLOCK_MONOTONIC. */
#ifndef PTOP_RECORD_TARGET_LIBRARY_CLOCK_H
#define PTOP_RECORD_TARGET_LIBRARY_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "record/target/processor.h"

/* Whether it runs at one rate, and in step, on every core. The first call measures that rate. */
bool counter_is_sound(void);

int64_t monotonic_nanoseconds(void);

/* Ties ticks to nanoseconds, for the next `span` ticks. */
struct clock_anchor {
    uint64_t ticks, span;
    int64_t nanoseconds;
    double nanoseconds_per_tick;
};

struct clock_anchor counter_anchor(void);

/* For a clock whose ticks are nanoseconds. */
static inline struct clock_anchor plain_anchor(int64_t now, uint64_t span) {
    return (struct clock_anchor){(uint64_t)now, span, now, 1};
}

/* About an eighth of a second. A thread also looks at the recording's state this often. */
#define LONGEST_ANCHOR_NS (UINT64_C(1) << 27)

#endif
