#include "core/query/event_filter.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/query/apply_transforms.h"

bool ptop_sieve_agrees(const struct ptop_query *a, const struct ptop_query *b) {
    return ptop_query_agree(a, b, PTOP_OPTION_TRANSFORM) &&
           ptop_query_agree(a, b, PTOP_OPTION_IMPLEMENTATION) &&
           ptop_query_agree(a, b, PTOP_OPTION_SEARCH) && a->hide_idle == b->hide_idle;
}

static bool plant_every_stack(struct ptop_forest *forest, struct ptop_error *err) {
    const struct ptop_profile *profile = forest->profile;
    struct ptop_stage *base = &forest->base;
    const uint32_t count = forest->len = profile->stacks.len;
    TRY(PTOP_NEW(forest->stack, count, err) && PTOP_NEW(base->parent, count, err) &&
        PTOP_NEW(base->function, count, err) && PTOP_NEW(base->node_of_leaf, count, err));
    for (ptop_stack_id stack = {1}; stack.i < count; stack.i++) {
        TRY(ptop_checkpoint_at("gathering stacks", stack.i, count, err));
        forest->stack[stack.i] = stack;
        base->parent[stack.i] = profile->stacks.parent[stack.i].i;
        base->function[stack.i] = ptop_stack_function(profile, stack);
        base->node_of_leaf[stack.i - 1] = stack.i;
        TRY(PTOP_PUSH(&forest->leaves, err, (struct ptop_leaf){1, 1, stack}));
    }
    return true;
}

bool ptop_sieve_reshape(const struct ptop_profile *profile, const struct ptop_query *query,
                        struct ptop_forest *out, struct ptop_error *err) {
    *out = (struct ptop_forest){.profile = profile};
    TRY(plant_every_stack(out, err));
    for (uint32_t i = 0; i < query->transforms.len; i++)
        TRY(ptop_stage_transform(out, &out->base, &query->transforms.at[i], err));
    return ptop_stage_filter(out, &out->base, query, err);
}

static bool sift_stacks(const struct ptop_profile *profile, const struct ptop_query *query,
                        struct ptop_sieve *sieve, struct ptop_error *err) {
    struct ptop_forest forest;
    const bool ok = ptop_sieve_reshape(profile, query, &forest, err) &&
                    PTOP_NEW(sieve->keeps_stack, forest.len, err);
    for (uint32_t stack = 1; ok && stack < forest.len; stack++)
        sieve->keeps_stack[stack] = forest.base.node_of_leaf[stack - 1] != 0;
    ptop_forest_free(&forest);
    return ok;
}

bool ptop_sieve_build(const struct ptop_profile *profile, const struct ptop_query *query,
                      struct ptop_sieve *out, struct ptop_error *err) {
    *out = (struct ptop_sieve){0};
    if (ptop_sieve_agrees(query, &(struct ptop_query){0}))
        return true;
    const bool has_marker_filter = ptop_has_marker_filter(query);
    const struct ptop_range all = {profile->extent.start, ptop_time_add(profile->extent.end, 1)};
    for (uint32_t i = 0; has_marker_filter && i < profile->threads.len; i++) {
        TRY(PTOP_PUSH(&out->times, err, (struct ptop_intervals){0}));
        TRY(ptop_intervals_kept(profile, &profile->threads.at[i], query, all, &out->times.at[i],
                                err));
    }
    return sift_stacks(profile, query, out, err);
}

void ptop_sieve_free(struct ptop_sieve *sieve) {
    for (uint32_t i = 0; i < sieve->times.len; i++)
        free(sieve->times.at[i].at);
    free(sieve->times.at);
    free(sieve->keeps_stack);
    *sieve = (struct ptop_sieve){0};
}

bool ptop_sieve_keeps(const struct ptop_sieve *sieve, ptop_thread_id thread,
                      const struct ptop_series *series, uint32_t row) {
    if (sieve->keeps_stack && !sieve->keeps_stack[series->stack[row].i])
        return false;
    if (sieve->times.len == 0)
        return true;
    const struct ptop_intervals *times = &sieve->times.at[thread.i];
    return ptop_intervals_hold(times, series->time[row]) ||
           (series->duration && ptop_intervals_overlap(times, ptop_span_range(series, row)) > 0);
}
