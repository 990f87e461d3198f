/* core/timeline/activity.h: how busy a series was in any stretch of time, from running sums by
 * category. A periodic sample is spread over the time that led up to it, so that a stretch between
 * two samples is not empty. An activity borrows its series and its event filter. */
#ifndef PTOP_CORE_TIMELINE_ACTIVITY_H
#define PTOP_CORE_TIMELINE_ACTIVITY_H

#include "core/query/event_filter.h"
#include "core/timeline/interval_index.h"

enum ptop_activity_basis {
    PTOP_BY_WEIGHT, /* that is not idle */
    PTOP_BY_CPU,
    PTOP_BY_SPANS, /* the time that any span covers */
};

struct ptop_activity {
    const struct ptop_profile *profile;
    const struct ptop_event_filter *event_filter;
    ptop_thread_id thread;
    struct ptop_events events;
    enum ptop_activity_basis basis;
    enum ptop_unit unit;
    double time_per_unit; /* nanoseconds; 0 when amounts are not time */
    int64_t interval;
    ptop_category_id idle;

    struct ptop_row_list rows; /* their ends rise */
    uint32_t category_count, block_rows;
    double *sums;    /* for each block, the amount of each category before it */
    double *scratch; /* one for each category: this is why reading takes no const */
};

struct ptop_busy {
    double amount;
    ptop_category_id category; /* that has the most of it */
    uint32_t count;            /* events that end in the stretch */
    uint32_t row;              /* a typical one from near its middle, or PTOP_NO_ROW */
};

/* Free *out even on failure. */
bool ptop_activity_build(const struct ptop_profile *profile, ptop_thread_id thread,
                         const struct ptop_series *series,
                         const struct ptop_event_filter *event_filter, struct ptop_activity *out,
                         struct ptop_error *err);
/* Call after the event filter has changed. The time that spans cover is never filtered. */
void ptop_activity_recount(struct ptop_activity *activity);
void ptop_activity_free(struct ptop_activity *activity);

/* How many events end before this time, which is also the position of the next one. */
uint32_t ptop_activity_find(const struct ptop_activity *activity, int64_t time);
/* The time over which the amount of the event at this position is spread. No two overlap. */
struct ptop_range ptop_activity_cover(const struct ptop_activity *activity, uint32_t position);
/* The first position from `first` up to `end` whose event has an amount; else `end`. */
uint32_t ptop_activity_next_counted(const struct ptop_activity *activity, uint32_t first,
                                    uint32_t end);
struct ptop_busy ptop_activity_in(struct ptop_activity *activity, struct ptop_range range);

#endif
