/* core/base/time.h: times are 64-bit nanoseconds on the capture's own clock. */
#ifndef PTOP_CORE_BASE_TIME_H
#define PTOP_CORE_BASE_TIME_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/text.h"

enum { PTOP_NS_PER_US = 1000, PTOP_NS_PER_MS = 1000000, PTOP_NS_PER_S = 1000000000 };

/* `start` is inside, `end` is outside. */
struct ptop_range {
    int64_t start, end;
};

#define PTOP_ALL_TIME ((struct ptop_range){INT64_MIN, INT64_MAX})

/* These saturate instead of overflowing, because a file can contain any time. */
static inline int64_t ptop_time_add(int64_t a, int64_t b) {
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b < 0 ? INT64_MIN : INT64_MAX;
    return sum;
}

static inline int64_t ptop_time_subtract(int64_t a, int64_t b) {
    int64_t difference;
    if (__builtin_sub_overflow(a, b, &difference))
        return b < 0 ? INT64_MAX : INT64_MIN;
    return difference;
}

/* May be empty, with its end before its start. */
static inline struct ptop_range ptop_range_intersect(struct ptop_range a, struct ptop_range b) {
    return (struct ptop_range){a.start > b.start ? a.start : b.start,
                               a.end < b.end ? a.end : b.end};
}

static inline struct ptop_range ptop_range_cover(struct ptop_range a, struct ptop_range b) {
    return (struct ptop_range){a.start < b.start ? a.start : b.start,
                               a.end > b.end ? a.end : b.end};
}

static inline int64_t ptop_range_length(struct ptop_range range) {
    return range.end > range.start ? ptop_time_subtract(range.end, range.start) : 0;
}

/* Decimal milliseconds, such as "-12.5", to and from nanoseconds: exact, and in any locale. */
bool ptop_time_parse_ms(struct ptop_text text, int64_t *ns);
bool ptop_time_append_ms(struct ptop_buffer *out, int64_t ns, struct ptop_error *err);

#endif
