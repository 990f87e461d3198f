#include "core/query/intervals.h"

#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/progress.h"
#include "core/query/marker_search.h"

static int by_start(const void *a, const void *b) {
    const struct ptop_interval *left = a, *right = b;
    return (left->time.start > right->time.start) - (left->time.start < right->time.start);
}

static bool add(struct ptop_intervals *intervals, struct ptop_range time, struct ptop_error *err) {
    return time.start >= time.end || PTOP_PUSH(intervals, err, (struct ptop_interval){time, 0});
}

static void unite(struct ptop_intervals *intervals) {
    if (intervals->len == 0)
        return;
    qsort(intervals->at, intervals->len, sizeof *intervals->at, by_start);
    struct ptop_interval *last = intervals->at;
    for (uint32_t i = 1; i < intervals->len; i++) {
        if (intervals->at[i].time.start <= last->time.end)
            last->time = ptop_range_cover(last->time, intervals->at[i].time);
        else
            *++last = intervals->at[i];
    }
    intervals->len = (uint32_t)(last - intervals->at) + 1;
}

static bool add_matching(const struct ptop_profile *profile, const struct ptop_thread *thread,
                         const char *search, struct ptop_range range, struct ptop_intervals *out,
                         struct ptop_error *err) {
    struct ptop_fields scratch = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < thread->markers.len; i++) {
        const struct ptop_marker *marker = &thread->markers.at[i];
        const struct ptop_range time = ptop_range_intersect(marker->time, range);
        bool matches = false;
        ok = ptop_progress_check_at("searching markers", i, thread->markers.len, err);
        if (ok && marker->kind != PTOP_MARKER_INSTANT && time.start < time.end)
            ok = ptop_marker_matches(profile, thread, marker, ptop_text_of(search), &scratch,
                                     &matches, err) &&
                 (!matches || add(out, time, err));
    }
    ptop_fields_free(&scratch);
    return ok;
}

/* Adds to `out` the parts of `range` that lie outside `intervals`, which must lie within it. */
static bool add_gaps(struct ptop_intervals *intervals, struct ptop_range range,
                     struct ptop_intervals *out, struct ptop_error *err) {
    unite(intervals);
    for (uint32_t i = 0; i < intervals->len; i++) {
        TRY(add(out, (struct ptop_range){range.start, intervals->at[i].time.start}, err));
        range.start = intervals->at[i].time.end;
    }
    return add(out, range, err);
}

bool ptop_has_marker_filter(const struct ptop_query *query) {
    for (uint32_t i = 0; i < query->transforms.len; i++)
        if (ptop_transform_is_marker_filter(query->transforms.at[i].kind))
            return true;
    return false;
}

bool ptop_intervals_kept(const struct ptop_profile *profile, const struct ptop_thread *thread,
                         const struct ptop_query *query, struct ptop_range range,
                         struct ptop_intervals *out, struct ptop_error *err) {
    struct ptop_intervals dropped = {0}, matching = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < query->transforms.len; i++) {
        const struct ptop_transform *filter = &query->transforms.at[i];
        matching.len = 0;
        if (filter->kind == PTOP_OUTSIDE_MARKER)
            ok = add_matching(profile, thread, filter->argument, range, &dropped, err);
        else if (filter->kind == PTOP_MARKER_SEARCH)
            ok = add_matching(profile, thread, filter->argument, range, &matching, err) &&
                 add_gaps(&matching, range, &dropped, err);
    }
    out->len = 0;
    ok = ok && add_gaps(&dropped, range, out, err);
    for (uint32_t i = 1; i < out->len; i++)
        out->at[i].length_before =
            ptop_time_add(out->at[i - 1].length_before, ptop_range_length(out->at[i - 1].time));
    free(dropped.at);
    free(matching.at);
    return ok;
}

uint32_t ptop_intervals_started_by(const struct ptop_intervals *intervals, int64_t time) {
    uint32_t started;
    PTOP_BISECT(started, intervals->len, intervals->at[started].time.start <= time);
    return started;
}

bool ptop_intervals_hold(const struct ptop_intervals *intervals, int64_t time) {
    const uint32_t count = ptop_intervals_started_by(intervals, time);
    return count && time < intervals->at[count - 1].time.end;
}

static int64_t length_until(const struct ptop_intervals *intervals, int64_t time) {
    const uint32_t count = ptop_intervals_started_by(intervals, time);
    if (!count)
        return 0;
    const struct ptop_interval *last = &intervals->at[count - 1];
    const struct ptop_range part = {last->time.start, PTOP_MIN(time, last->time.end)};
    return ptop_time_add(last->length_before, ptop_range_length(part));
}

int64_t ptop_intervals_overlap(const struct ptop_intervals *intervals, struct ptop_range range) {
    return length_until(intervals, range.end) - length_until(intervals, range.start);
}
