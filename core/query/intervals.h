/* core/query/intervals.h: the stretches of one thread's time that a query's marker filters keep. */
#ifndef PTOP_CORE_QUERY_INTERVALS_H
#define PTOP_CORE_QUERY_INTERVALS_H

#include "core/model/profile.h"
#include "core/query/query.h"

struct ptop_interval {
    struct ptop_range time;
    int64_t length_before; /* of all the earlier ones together */
};

/* In time order, and apart from each other. */
struct ptop_intervals {
    struct ptop_interval *at;
    uint32_t len, cap;
};

bool ptop_has_marker_filter(const struct ptop_query *query);

/* The parts of `range` that pass. The caller frees out->at, even on failure. */
bool ptop_intervals_kept(const struct ptop_profile *profile, const struct ptop_thread *thread,
                         const struct ptop_query *query, struct ptop_range range,
                         struct ptop_intervals *out, struct ptop_error *err);

/* The number of intervals that start at or before this time. */
uint32_t ptop_intervals_started_by(const struct ptop_intervals *intervals, int64_t time);
bool ptop_intervals_hold(const struct ptop_intervals *intervals, int64_t time);
/* How much of the range lies inside them. */
int64_t ptop_intervals_overlap(const struct ptop_intervals *intervals, struct ptop_range range);

#endif
