#include "core/query/event_filter.h"

#include <stdlib.h>

/* A split or --own-code drops nothing itself, but changes what these steps see. */
static bool names_functions(const struct ptop_query *query) {
    return query->transforms.len || query->search;
}

bool ptop_event_filter_agrees(const struct ptop_query *a, const struct ptop_query *b) {
    return ptop_query_agree(a, b, PTOP_OPTION_TRANSFORM) &&
           ptop_query_agree(a, b, PTOP_OPTION_IMPLEMENTATION) &&
           ptop_query_agree(a, b, PTOP_OPTION_SEARCH) && a->hide_idle == b->hide_idle &&
           ptop_query_agree(a, b, PTOP_OPTION_LABEL) &&
           (!names_functions(a) ||
            (a->own_code == b->own_code && ptop_query_agree(a, b, PTOP_OPTION_SPLIT_BY)));
}

static bool sift_stacks(const struct ptop_profile *profile, const struct ptop_query *query,
                        struct ptop_event_filter *event_filter, struct ptop_error *err) {
    struct ptop_query dropping = *query;
    dropping.group_by = PTOP_GROUP_BY_FUNCTION;
    if (!names_functions(query))
        dropping.split_by = NULL;
    struct ptop_all_stacks *all = &event_filter->by_thread;
    TRY(ptop_all_stacks_transform(profile, &dropping, all, err));
    if (all->weighted.is_by_thread)
        return true;
    TRY(PTOP_NEW(event_filter->keeps_stack, profile->stacks.len, err));
    for (ptop_stack_id stack = {1}; stack.i < profile->stacks.len; stack.i++)
        event_filter->keeps_stack[stack.i] =
            ptop_all_stacks_end(all, (ptop_thread_id){0}, stack) != 0;
    ptop_all_stacks_free(all);
    return true;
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
    ptop_all_stacks_free(&event_filter->by_thread);
    *event_filter = (struct ptop_event_filter){0};
}

bool ptop_event_filter_keeps(const struct ptop_event_filter *event_filter, ptop_thread_id thread,
                             const struct ptop_series *series, uint32_t row) {
    if (event_filter->keeps_stack && !event_filter->keeps_stack[series->stack[row].i])
        return false;
    if (event_filter->by_thread.weighted.is_by_thread &&
        !ptop_all_stacks_end(&event_filter->by_thread, thread, series->stack[row]))
        return false;
    if (event_filter->times.len == 0)
        return true;
    const struct ptop_intervals *times = &event_filter->times.at[thread.i];
    return ptop_intervals_hold(times, series->time[row]) ||
           (series->duration && ptop_intervals_overlap(times, ptop_span_range(series, row)) > 0);
}
