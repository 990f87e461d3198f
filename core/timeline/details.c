#include "core/timeline/details.h"

#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/sort.h"

struct listing {
    struct ptop_details *details;
    const struct ptop_timeline *timeline;
    const struct ptop_query *query;
    ptop_measure_id measure;
    struct ptop_window window;
    struct ptop_timeline_rows rows;
};

struct ptop_track *ptop_thread_samples(const struct ptop_timeline *timeline, ptop_thread_id thread,
                                       ptop_measure_id measure) {
    struct ptop_track *tracks = timeline->tracks.at, *found = NULL;
    uint32_t i;
    PTOP_BISECT(i, timeline->tracks.len,
                tracks[i].kind == PTOP_TRACK_COUNTER || tracks[i].thread.i < thread.i);
    for (; i < timeline->tracks.len && tracks[i].thread.i == thread.i; i++)
        if (tracks[i].activity.rows.len && tracks[i].activity.basis != PTOP_BY_SPANS &&
            (!found || tracks[i].measure.i == measure.i))
            found = &tracks[i];
    return found;
}

static bool transform_stacks(struct listing *listing, struct ptop_error *err) {
    struct ptop_details *details = listing->details;
    const struct ptop_query *query = listing->query, *old = &details->query;
    if (details->stacks.weighted.profile && ptop_event_filter_agrees(old, query) &&
        old->own_code == query->own_code && old->group_by == query->group_by &&
        ptop_query_agree(old, query, PTOP_OPTION_SPLIT_BY))
        return true;
    ptop_all_stacks_free(&details->stacks);
    ptop_query_free(&details->query);
    if (ptop_all_stacks_transform(listing->timeline->profile, query, &details->stacks, err) &&
        ptop_query_copy(query, &details->query, err))
        return true;
    ptop_all_stacks_free(&details->stacks);
    return false;
}

static bool list_stacks(struct listing *listing, ptop_thread_id thread, uint32_t least_depth,
                        struct ptop_error *err) {
    struct ptop_thread_details *own = &listing->details->threads.at[thread.i];
    struct ptop_track *samples = ptop_thread_samples(listing->timeline, thread, listing->measure);
    if (!samples)
        return true;
    TRY(transform_stacks(listing, err) &&
        ptop_stack_chart_read(&own->chart, &samples->activity, &listing->details->stacks,
                              listing->window, err));
    const uint32_t depth = PTOP_MAX(PTOP_MAX(own->chart.depth, least_depth), 1);
    TRY(PTOP_RESERVE(&own->depths, depth, err));
    for (uint32_t level = 0; level < depth; level++) {
        own->depths.at[level] = (struct ptop_track){.kind = PTOP_TRACK_STACKS,
                                                    .thread = thread,
                                                    .measure = samples->measure,
                                                    .level = level,
                                                    .chart = &own->chart};
        TRY(PTOP_PUSH(&listing->rows, err,
                      (struct ptop_timeline_row){.track = &own->depths.at[level]}));
    }
    return true;
}

static void free_names(struct ptop_thread_details *own) {
    for (uint32_t i = 0; i < own->names.len; i++)
        ptop_interval_index_free(&own->names.at[i].index);
    own->names.len = 0;
}

static const struct ptop_marker *first_marker(const struct ptop_track *track) {
    return &track->index.events.markers[track->index.rows.at[0]];
}

static inline bool by_category_and_name(const void *left, const void *right) {
    const struct ptop_track *a = left, *b = right;
    if (first_marker(a)->category.i != first_marker(b)->category.i)
        return first_marker(a)->category.i < first_marker(b)->category.i;
    return strcmp(a->marker_name, b->marker_name) < 0;
}

static bool deal_markers(const struct ptop_profile *profile, ptop_thread_id id,
                         struct ptop_thread_details *own, struct ptop_map *track_of_name,
                         struct ptop_error *err) {
    const struct ptop_thread *thread = &profile->threads.at[id.i];
    for (uint32_t row = 0; row < thread->markers.len; row++) {
        const ptop_string_id name = thread->markers.at[row].name;
        uint32_t *slot = ptop_map_slot(track_of_name, name.i, err); /* 1 more than the track */
        TRY(slot && ptop_progress_check_at("indexing the timeline", row, thread->markers.len, err));
        if (!*slot) {
            const struct ptop_track track = {.kind = PTOP_TRACK_MARKERS,
                                             .thread = id,
                                             .measure = {PTOP_NO_ROW},
                                             .marker_name = ptop_string(profile, name),
                                             .marker_name_id = name,
                                             .index.events.markers = thread->markers.at};
            TRY(PTOP_PUSH(&own->names, err, track));
            *slot = own->names.len;
        }
        TRY(PTOP_PUSH(&own->names.at[*slot - 1].index.rows, err, row));
    }
    for (uint32_t i = 0; i < own->names.len; i++) {
        struct ptop_interval_index *index = &own->names.at[i].index;
        TRY(ptop_events_sort(&index->events, &index->rows, err) &&
            ptop_interval_index_build(index, err));
    }
    return ptop_sort(own->names.at, own->names.len, sizeof *own->names.at, by_category_and_name,
                     err);
}

static bool list_names(struct listing *listing, ptop_thread_id thread, struct ptop_error *err) {
    struct ptop_thread_details *own = &listing->details->threads.at[thread.i];
    struct ptop_map track_of_name = {0};
    const bool ok = own->names.len ||
                    deal_markers(listing->timeline->profile, thread, own, &track_of_name, err);
    ptop_map_free(&track_of_name);
    if (!ok) {
        free_names(own);
        return false;
    }
    for (uint32_t i = 0; i < own->names.len; i++) {
        own->names.at[i].level = i;
        TRY(PTOP_PUSH(&listing->rows, err, (struct ptop_timeline_row){.track = &own->names.at[i]}));
    }
    return true;
}

static bool list_row(struct listing *listing, struct ptop_timeline_row row,
                     const struct ptop_detail_request *requests, struct ptop_error *err) {
    const ptop_thread_id thread = row.track->thread;
    if (row.track->kind == PTOP_TRACK_MARKERS && requests[thread.i].marker_names)
        return row.track->level > 0 || list_names(listing, thread, err);
    const bool has_chart = row.is_heading && requests[thread.i].stacks;
    row.has_more |= has_chart;
    return PTOP_PUSH(&listing->rows, err, row) &&
           (!has_chart || list_stacks(listing, thread, requests[thread.i].least_depth, err));
}

bool ptop_details_list(struct ptop_details *details, const struct ptop_timeline *timeline,
                       const struct ptop_query *query, ptop_measure_id measure,
                       const struct ptop_detail_request *requests, struct ptop_window window,
                       struct ptop_timeline_rows *rows, struct ptop_error *err) {
    struct listing listing = {details, timeline, query, measure, window, {0}};
    bool ok = true;
    while (ok && details->threads.len < timeline->profile->threads.len)
        ok = PTOP_PUSH(&details->threads, err, (struct ptop_thread_details){0});
    for (uint32_t i = 0; ok && i < rows->len; i++)
        ok = list_row(&listing, rows->at[i], requests, err);
    free(rows->at);
    *rows = listing.rows;
    if (!ok)
        rows->len = 0;
    return ok;
}

void ptop_details_free(struct ptop_details *details) {
    for (uint32_t i = 0; i < details->threads.len; i++) {
        struct ptop_thread_details *own = &details->threads.at[i];
        free_names(own);
        free(own->names.at);
        free(own->depths.at);
        ptop_stack_chart_free(&own->chart);
    }
    free(details->threads.at);
    ptop_all_stacks_free(&details->stacks);
    ptop_query_free(&details->query);
    *details = (struct ptop_details){0};
}
