#include "core/model/statistics.h"

#include <stdlib.h>

/* Moves the values up to `most` to the front, and counts them. It has no branch to mispredict. */
static size_t partition(int64_t *values, size_t count, int64_t most) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += value <= most;
    }
    return front;
}

/* Quickselect. Leaves the answer at `rank`, with nothing smaller after it. */
static int64_t select_rank(int64_t *values, size_t count, size_t rank) {
    for (uint64_t random = count;;) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        const int64_t pivot = values[(random >> 16) % count];
        const size_t front = partition(values, count, pivot);
        if (rank >= front) {
            values += front;
            count -= front;
            rank -= front;
        } else if (front < count) {
            count = front;
        } else {
            /* The pivot is the largest, and durations repeat: set all its equals aside. */
            count = pivot == INT64_MIN ? 0 : partition(values, count, pivot - 1);
            if (rank >= count)
                return pivot;
        }
    }
}

static size_t rank_of(size_t count, uint32_t percent) {
    const size_t rank = (size_t)(((uint64_t)count * percent + 99) / 100);
    return rank ? rank - 1 : 0;
}

int64_t ptop_percentile(int64_t *values, size_t count, uint32_t percent) {
    return select_rank(values, count, rank_of(count, percent));
}

struct ptop_distribution ptop_distribution_of(int64_t *values, size_t count) {
    if (count == 0)
        return (struct ptop_distribution){0};
    struct ptop_distribution out = {.count = count, .min = values[0], .max = values[0]};
    for (size_t i = 0; i < count; i++) {
        out.total = ptop_time_add(out.total, values[i]);
        out.min = PTOP_MIN(out.min, values[i]);
        out.max = PTOP_MAX(out.max, values[i]);
    }
    out.mean = out.total / (int64_t)count;
    const size_t p50 = rank_of(count, 50), p95 = rank_of(count, 95), p99 = rank_of(count, 99);
    out.p50 = select_rank(values, count, p50);
    out.p95 = select_rank(values + p50, count - p50, p95 - p50);
    out.p99 = select_rank(values + p95, count - p95, p99 - p95);
    return out;
}

static int64_t mean_of(const struct ptop_duration_group *group) {
    return group->total / group->count;
}

static int by_mean(const void *left, const void *right) {
    return (mean_of(left) > mean_of(right)) - (mean_of(left) < mean_of(right));
}

static int64_t mean_at_rank(const struct ptop_duration_group *sorted, size_t rank) {
    for (; rank >= sorted->count; sorted++)
        rank -= sorted->count;
    return mean_of(sorted);
}

struct ptop_distribution ptop_distribution_of_groups(struct ptop_duration_group *groups,
                                                     size_t count) {
    if (count == 0)
        return (struct ptop_distribution){0};
    qsort(groups, count, sizeof *groups, by_mean);
    struct ptop_distribution out = {.min = mean_of(groups), .max = mean_of(&groups[count - 1])};
    for (size_t i = 0; i < count; i++) {
        out.count += groups[i].count;
        out.total = ptop_time_add(out.total, groups[i].total);
    }
    out.mean = out.total / (int64_t)out.count;
    out.p50 = mean_at_rank(groups, rank_of(out.count, 50));
    out.p95 = mean_at_rank(groups, rank_of(out.count, 95));
    out.p99 = mean_at_rank(groups, rank_of(out.count, 99));
    return out;
}
