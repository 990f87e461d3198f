#include "core/statistics.h"

#include <stdlib.h>

static void swap(int64_t *a, int64_t *b) {
    const int64_t kept = *a;
    *a = *b;
    *b = kept;
}

/* Quickselect, in three parts because durations repeat. */
static int64_t select_rank(int64_t *values, size_t count, size_t rank) {
    uint64_t random = count;
    for (size_t low = 0, high = count;;) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        const int64_t pivot = values[low + (size_t)((random >> 16) % (high - low))];
        size_t less = low, greater = high;
        for (size_t i = low; i < greater;) {
            if (values[i] < pivot)
                swap(&values[i++], &values[less++]);
            else if (values[i] > pivot)
                swap(&values[i], &values[--greater]);
            else
                i++;
        }
        if (rank < less)
            high = less;
        else if (rank >= greater)
            low = greater;
        else
            return pivot;
    }
}

int64_t ptop_percentile(int64_t *values, size_t count, uint32_t percent) {
    const size_t rank = (size_t)(((uint64_t)count * percent + 99) / 100);
    return select_rank(values, count, rank ? rank - 1 : 0);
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
    out.p50 = ptop_percentile(values, count, 50);
    out.p95 = ptop_percentile(values, count, 95);
    out.p99 = ptop_percentile(values, count, 99);
    return out;
}

bool ptop_frames_distribution(const struct ptop_frames *frames,
                              const struct ptop_completeness *completeness,
                              struct ptop_distribution *out, struct ptop_error *err) {
    int64_t *durations;
    TRY(PTOP_NEW(durations, frames->len, err));
    size_t count = 0;
    for (uint32_t i = 0; i < frames->len; i++)
        if (!ptop_frame_is_affected(completeness, frames->at[i].id))
            durations[count++] = frames->at[i].duration;
    *out = ptop_distribution_of(durations, count);
    free(durations);
    return true;
}
