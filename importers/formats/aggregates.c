#include "importers/formats/aggregates.h"

#include <math.h>
#include <stdlib.h>

#include "core/model/facts.h"
#include "core/model/measures.h"

/* Waits are timed, not sampled. With three standard errors, this count keeps the noise of a stack
 * within its own weight, so that one long wait cannot hide a change elsewhere. */
static const double FEWEST_WAITS = 9;
/* What profilers take by default, at most. */
static const double LONGEST_INTERVAL = 10 * PTOP_NS_PER_MS, LARGEST_HEAP_PERIOD = 512 << 10;

enum scheme { BY_SAMPLES, BY_HEAP_SAMPLES, BY_WAITS };

static const struct {
    const char *sum, *count;
    enum scheme scheme;
} pairs[] = {
    {"inuse_space", "inuse_objects", BY_HEAP_SAMPLES},
    {"alloc_space", "alloc_objects", BY_HEAP_SAMPLES},
    {"space", "objects", BY_HEAP_SAMPLES},
    {"delay", "contentions", BY_WAITS},
};

struct columns {
    ptop_measure_id sum, count; /* either may be missing */
    enum scheme scheme;
};

struct totals {
    double sum, count;
};

static struct columns columns_for(const struct ptop_profile *profile, ptop_measure_id id) {
    const struct ptop_measure *measure = &profile->measures.at[id.i];
    const char *name = ptop_string(profile, measure->name);
    for (size_t i = 0; i < PTOP_COUNT(pairs); i++)
        if (strcmp(name, pairs[i].sum) == 0 || strcmp(name, pairs[i].count) == 0)
            return (struct columns){ptop_find_measure(profile, pairs[i].sum),
                                    ptop_find_measure(profile, pairs[i].count), pairs[i].scheme};
    return (struct columns){id,
                            measure->unit == PTOP_UNIT_BYTES
                                ? (ptop_measure_id){PTOP_NO_ROW}
                                : ptop_find_measure(profile, "samples"),
                            BY_SAMPLES};
}

/* 0 unless the profile was sampled by that unit. */
static double period_in(const struct ptop_profile *profile, enum ptop_unit unit) {
    struct ptop_text rest = ptop_fact(profile, PTOP_PERIOD_FACT), number;
    uint64_t period;
    return ptop_text_split(&rest, ' ', &number) && ptop_text_is(rest, ptop_unit_name(unit)) &&
                   ptop_text_to_u64(number, &period)
               ? (double)period
               : 0;
}

/* The number of samples that would give the noise of a stack's totals. */
static double effective_count(enum scheme scheme, struct totals totals, double heap_period) {
    if (scheme == BY_WAITS)
        return fmax(totals.count, FEWEST_WAITS);
    /* The counts are scaled up by the chance of sampling an object, which is 1 for a large one. */
    if (scheme == BY_HEAP_SAMPLES && heap_period > 0 && totals.sum > 0)
        return totals.count * expm1(totals.sum / totals.count / heap_period);
    return totals.count;
}

static void add_up(const struct ptop_thread *thread, struct columns columns,
                   struct totals *totals) {
    const struct ptop_series *sums = ptop_thread_series(thread, columns.sum);
    const struct ptop_series *counts = ptop_thread_series(thread, columns.count);
    for (uint32_t row = 0; sums && row < sums->len; row++)
        totals[sums->stack[row].i].sum += fabs(ptop_sample_weight(sums, row));
    for (uint32_t row = 0; counts && row < counts->len; row++)
        totals[counts->stack[row].i].count += fabs(ptop_sample_weight(counts, row));
}

/* The variance of each row is its weight times what one sample weighs: `ones` by stack, or `one`.
 */
static bool state_variances(struct ptop_profile *profile, ptop_measure_id id, const double *ones,
                            double one, struct ptop_error *err) {
    profile->measures.at[id.i].method = PTOP_AGGREGATED;
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        for (uint32_t s = 0; s < profile->threads.at[t].series.len; s++) {
            struct ptop_series *series = &profile->threads.at[t].series.at[s];
            for (uint32_t row = 0; series->measure.i == id.i && row < series->len; row++)
                TRY(ptop_series_set_variance(series, row,
                                             fabs(ptop_sample_weight(series, row)) *
                                                 (ones ? ones[series->stack[row].i] : one),
                                             err));
        }
    }
    return true;
}

static bool count_measure(struct ptop_profile *profile, ptop_measure_id id,
                          struct ptop_error *err) {
    const struct ptop_measure *measure = &profile->measures.at[id.i];
    const struct columns columns = columns_for(profile, id);
    if (measure->interval || columns.count.i == PTOP_NO_ROW)
        return state_variances(
            profile, id, NULL,
            measure->interval ? (double)measure->interval : period_in(profile, measure->unit), err);
    const double heap_period = period_in(profile, PTOP_UNIT_BYTES);
    struct totals *totals;
    double *ones = NULL;
    bool ok =
        PTOP_NEW(totals, profile->stacks.len, err) && PTOP_NEW(ones, profile->stacks.len, err);
    for (uint32_t t = 0; ok && t < profile->threads.len; t++)
        add_up(&profile->threads.at[t], columns, totals);
    for (uint32_t i = 0; ok && i < profile->stacks.len; i++)
        if (totals[i].count >= 1)
            ones[i] = (id.i == columns.count.i ? totals[i].count : totals[i].sum) /
                      fmax(effective_count(columns.scheme, totals[i], heap_period), 1e-9);
    ok = ok && state_variances(profile, id, ones, 0, err);
    free(totals);
    free(ones);
    return ok;
}

static bool is_unsettled(const struct ptop_measure *measure) {
    return measure->kind == PTOP_SAMPLES && measure->unit != PTOP_UNIT_SAMPLES &&
           measure->method == PTOP_SAMPLED;
}

bool ptop_aggregates_count(struct ptop_profile *profile, struct ptop_error *err) {
    for (ptop_measure_id id = {0}; id.i < profile->measures.len; id.i++)
        TRY(!is_unsettled(&profile->measures.at[id.i]) || count_measure(profile, id, err));
    return true;
}

/* No sample weighs more than the lightest row. Where each stack has only one row, all rows may be
 * large sums, so a usual period is the better bound. */
static bool estimate_measure(struct ptop_profile *profile, ptop_measure_id id,
                             struct ptop_error *err) {
    uint32_t *last_thread; /* by stack, plus one */
    TRY(PTOP_NEW(last_thread, profile->stacks.len, err));
    double one = INFINITY;
    bool repeats = false;
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        const struct ptop_series *series = ptop_thread_series(&profile->threads.at[t], id);
        for (uint32_t row = 0; series && row < series->len; row++) {
            const double weight = fabs(ptop_sample_weight(series, row));
            one = weight > 0 ? fmin(one, weight) : one;
            repeats |= last_thread[series->stack[row].i] == t + 1;
            last_thread[series->stack[row].i] = t + 1;
        }
    }
    free(last_thread);
    if (!repeats || isinf(one))
        one = fmin(one, profile->measures.at[id.i].unit == PTOP_UNIT_BYTES ? LARGEST_HEAP_PERIOD
                                                                           : LONGEST_INTERVAL);
    struct ptop_measure *measure = &profile->measures.at[id.i];
    if ((double)measure->interval > one + 1)
        measure->interval = (int64_t)one;
    return state_variances(profile, id, NULL, one, err);
}

bool ptop_aggregates_estimate(struct ptop_profile *profile, struct ptop_error *err) {
    for (ptop_measure_id id = {0}; id.i < profile->measures.len; id.i++)
        TRY(!is_unsettled(&profile->measures.at[id.i]) || estimate_measure(profile, id, err));
    return true;
}
