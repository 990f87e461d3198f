#include "core/query/event_filter.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/query/apply_transforms.h"

bool ptop_event_filter_agrees(const struct ptop_query *a, const struct ptop_query *b) {
    return ptop_query_agree(a, b, PTOP_OPTION_TRANSFORM) &&
           ptop_query_agree(a, b, PTOP_OPTION_IMPLEMENTATION) &&
           ptop_query_agree(a, b, PTOP_OPTION_SEARCH) && a->hide_idle == b->hide_idle;
}

static bool plant_every_stack(struct ptop_weighted_stacks *weighted, struct ptop_error *err) {
    const struct ptop_profile *profile = weighted->profile;
    struct ptop_stage *base = &weighted->base;
    const uint32_t count = weighted->len = profile->stacks.len;
    TRY(PTOP_NEW(weighted->stack, count, err) && PTOP_NEW(base->parent, count, err) &&
        PTOP_NEW(base->function, count, err) && PTOP_NEW(base->node_of_leaf, count, err));
    for (ptop_stack_id stack = {1}; stack.i < count; stack.i++) {
        TRY(ptop_progress_check_at("gathering stacks", stack.i, count, err));
        weighted->stack[stack.i] = stack;
        base->parent[stack.i] = profile->stacks.parent[stack.i].i;
        base->function[stack.i] = ptop_stack_function(profile, stack);
        base->node_of_leaf[stack.i - 1] = stack.i;
        TRY(PTOP_PUSH(&weighted->leaves, err, (struct ptop_leaf){1, 1, stack}));
    }
    return true;
}

bool ptop_transform_all_stacks(const struct ptop_profile *profile, const struct ptop_query *query,
                               struct ptop_weighted_stacks *out, struct ptop_error *err) {
    *out = (struct ptop_weighted_stacks){.profile = profile};
    TRY(plant_every_stack(out, err));
    for (uint32_t i = 0; i < query->transforms.len; i++)
        TRY(ptop_stage_transform(out, &out->base, &query->transforms.at[i], err));
    return ptop_stage_filter(out, &out->base, query, err);
}

static bool sift_stacks(const struct ptop_profile *profile, const struct ptop_query *query,
                        struct ptop_event_filter *event_filter, struct ptop_error *err) {
    struct ptop_weighted_stacks weighted;
    const bool ok = ptop_transform_all_stacks(profile, query, &weighted, err) &&
                    PTOP_NEW(event_filter->keeps_stack, weighted.len, err);
    for (uint32_t stack = 1; ok && stack < weighted.len; stack++)
        event_filter->keeps_stack[stack] = weighted.base.node_of_leaf[stack - 1] != 0;
    ptop_weighted_stacks_free(&weighted);
    return ok;
}

bool ptop_event_filter_build(const struct ptop_profile *profile, const struct ptop_query *query,
                             struct ptop_event_filter *out, struct ptop_error *err) {
    *out = (struct ptop_event_filter){0};
    if (ptop_event_filter_agrees(query, &(struct ptop_query){0}))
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

void ptop_event_filter_free(struct ptop_event_filter *event_filter) {
    for (uint32_t i = 0; i < event_filter->times.len; i++)
        free(event_filter->times.at[i].at);
    free(event_filter->times.at);
    free(event_filter->keeps_stack);
    *event_filter = (struct ptop_event_filter){0};
}

bool ptop_event_filter_keeps(const struct ptop_event_filter *event_filter, ptop_thread_id thread,
                             const struct ptop_series *series, uint32_t row) {
    if (event_filter->keeps_stack && !event_filter->keeps_stack[series->stack[row].i])
        return false;
    if (event_filter->times.len == 0)
        return true;
    const struct ptop_intervals *times = &event_filter->times.at[thread.i];
    return ptop_intervals_hold(times, series->time[row]) ||
           (series->duration && ptop_intervals_overlap(times, ptop_span_range(series, row)) > 0);
}
