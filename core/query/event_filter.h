/* core/query/event_filter.h: which samples and spans a query's transforms and filters keep, on any
 * thread and at any time. It holds for one generation of the profile. A zeroed filter keeps
 * everything. */
#ifndef PTOP_CORE_QUERY_EVENT_FILTER_H
#define PTOP_CORE_QUERY_EVENT_FILTER_H

#include "core/query/all_stacks.h"
#include "core/query/intervals.h"

struct ptop_event_filter {
    bool *keeps_stack;                /* NULL: every one, unless that depends on the thread */
    struct ptop_all_stacks by_thread; /* if it does, because a root of a split may be named */
    PTOP_ARRAY(struct ptop_intervals) times; /* for each thread; none without marker filters */
};

/* Whether the two queries keep the same events. */
bool ptop_event_filter_agrees(const struct ptop_query *a, const struct ptop_query *b);
/* Free *out even on failure. */
bool ptop_event_filter_build(const struct ptop_profile *profile, const struct ptop_query *query,
                             struct ptop_event_filter *out, struct ptop_error *err);
void ptop_event_filter_free(struct ptop_event_filter *event_filter); /* leaves it zeroed */

/* A span is kept if any of its time is. */
bool ptop_event_filter_keeps(const struct ptop_event_filter *event_filter, ptop_thread_id thread,
                             const struct ptop_series *series, uint32_t row);

#endif
