#include "core/compare/noise.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/sort.h"
#include "core/query/weighted_stacks.h"

/* Three, because a table has many rows, and at two some twentieth of them would stand out. */
static const double STANDARD_ERRORS = 3;

static const char task[] = "estimating noise";

/* Of the events that end on one stack. */
struct spread {
    double mean, squares; /* for spans, the squares are of the distances from the mean */
    double shortest;
    double open_self; /* of the latest span, whose children may be yet to come */
    uint32_t count;
    bool is_open;
};

struct placed_span {
    int64_t start, length;
    ptop_stack_id stack;
    bool has_parent;
};

struct placed_spans {
    struct placed_span *at;
    uint32_t len, cap;
};

double ptop_sample_variance(const struct ptop_measure *measure, const struct ptop_series *series,
                            uint32_t row) {
    if (measure->method != PTOP_SAMPLED)
        return ptop_stated_variance(series, row);
    const double weight = ptop_sample_weight(series, row);
    return measure->unit == PTOP_UNIT_SAMPLES ? fabs(weight) : weight * weight;
}

static void spread_samples(const struct ptop_scope *scope, const struct ptop_series *series,
                           struct spread *spreads) {
    for (struct ptop_rows rows = {0}; ptop_series_next_rows(series, scope->range, &rows);) {
        ptop_progress_report(task, rows.first, series->len);
        for (uint32_t row = rows.first; row < rows.end; row++) {
            if (series->time[row] < scope->range.start || series->time[row] >= scope->range.end)
                continue;
            struct spread *spread = &spreads[series->stack[row].i];
            spread->squares += ptop_sample_variance(&scope->measure, series, row);
            spread->count++;
        }
    }
}

/* Welford's update, which stays exact for long spans that hardly vary. */
static void close_span(struct spread *spread) {
    if (!spread->is_open)
        return;
    spread->shortest =
        spread->count ? fmin(spread->shortest, spread->open_self) : spread->open_self;
    const double distance = spread->open_self - spread->mean;
    spread->mean += distance / ++spread->count;
    spread->squares += distance * (spread->open_self - spread->mean);
    spread->is_open = false;
}

/* A parent's stack has the lower id, so it comes before a child that starts with it. */
static bool earliest_first(const void *a, const void *b) {
    const struct placed_span *left = a, *right = b;
    return left->start != right->start ? left->start < right->start
                                       : left->stack.i < right->stack.i;
}

static bool place_spans(const struct ptop_scope *scope, const struct ptop_series *series,
                        struct placed_spans *out, struct ptop_error *err) {
    const struct ptop_range reach = ptop_scope_reach(scope, series);
    struct ptop_range time;
    for (struct ptop_rows rows = {0}; ptop_series_next_rows(series, reach, &rows);) {
        TRY(ptop_progress_check(task, rows.first, series->len, err));
        for (uint32_t row = rows.first; row < rows.end; row++)
            if (ptop_scope_clip_span(scope, series, row, &time))
                TRY(PTOP_PUSH(out, err,
                              (struct placed_span){series->time[row], ptop_range_length(time),
                                                   series->stack[row], series->has_parent[row]}));
    }
    return ptop_sort(out->at, out->len, sizeof *out->at, earliest_first, err);
}

static bool spread_spans(const struct ptop_result *result, const struct ptop_series *series,
                         struct spread *spreads, struct ptop_error *err) {
    struct placed_spans spans = {0};
    bool ok = place_spans(&result->scope, series, &spans, err);
    for (uint32_t i = 0; ok && i < spans.len; i++) {
        ok = ptop_progress_check_at(task, i, spans.len, err);
        const struct placed_span span = spans.at[i];
        struct spread *own = &spreads[span.stack.i];
        close_span(own);
        own->is_open = true;
        own->open_self = (double)span.length;
        if (span.has_parent)
            spreads[result->profile->stacks.parent[span.stack.i].i].open_self -=
                (double)span.length;
    }
    free(spans.at);
    return ok;
}

/* A marker filter may keep only some of the stack's events. */
static struct ptop_variance leaf_variance(struct spread *spread, enum ptop_event_kind kind,
                                          uint32_t kept) {
    close_span(spread);
    const double freedom = (double)spread->count - (kind == PTOP_SPANS);
    const double of_one = freedom > 0 ? spread->squares / freedom : 0;
    const double room_below = spread->mean - spread->shortest;
    return (struct ptop_variance){
        .upward = of_one * kept,
        .downward = (kind == PTOP_SPANS ? fmin(of_one, room_below * room_below) : of_one) * kept};
}

bool ptop_noise_of_leaves(const struct ptop_result *result, struct ptop_variance **out,
                          struct ptop_error *err) {
    const struct ptop_profile *profile = result->profile;
    const struct ptop_scope *scope = &result->scope;
    const struct ptop_weighted_stacks *weighted = result->weighted;
    struct spread *spreads;
    TRY(PTOP_NEW(*out, weighted->leaves.len, err) && PTOP_NEW(spreads, profile->stacks.len, err));
    bool ok = true;
    for (uint32_t i = 0; ok && i < scope->threads.len; i++) {
        const struct ptop_series *series =
            ptop_thread_series(&profile->threads.at[scope->threads.at[i].i], scope->measure_id);
        if (series && series->duration)
            ok = spread_spans(result, series, spreads, err);
        else if (series)
            spread_samples(scope, series, spreads);
    }
    for (uint32_t i = 0; ok && i < weighted->leaves.len; i++) {
        ok = ptop_progress_check_at(task, i, weighted->leaves.len, err);
        const struct ptop_leaf *leaf = &weighted->leaves.at[i];
        (*out)[i] = leaf_variance(&spreads[leaf->stack.i], scope->measure.kind, leaf->events);
    }
    free(spreads);
    return ok;
}

double ptop_noise_margin(double left, double right, double variance, double drift) {
    return STANDARD_ERRORS * sqrt(variance) + drift * (fabs(left) + fabs(right)) / 2;
}
