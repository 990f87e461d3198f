/* core/model/statistics.h: order statistics of durations. */
#ifndef PTOP_CORE_MODEL_STATISTICS_H
#define PTOP_CORE_MODEL_STATISTICS_H

#include "core/model/frames.h"

/* By nearest rank: item ceil(percent / 100 * count) of the sorted values, counted from 1.
 * Reorders the values, in linear time. `count` must not be 0. */
int64_t ptop_percentile(int64_t *values, size_t count, uint32_t percent);

/* All 0 when `count` is. */
struct ptop_distribution {
    uint64_t count;
    int64_t total, mean, min, p50, p95, p99, max;
};

/* Reorders the values. */
struct ptop_distribution ptop_distribution_of(int64_t *values, size_t count);

/* Durations of which only the sum is known. Each counts as their mean. */
struct ptop_duration_group {
    int64_t total;
    uint32_t count; /* not 0 */
};

/* Reorders the groups. */
struct ptop_distribution ptop_distribution_of_groups(struct ptop_duration_group *groups,
                                                     size_t count);

#endif
