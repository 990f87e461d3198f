#include "core/frames/frame_events.h"

#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/progress.h"
#include "core/model/measures.h"

enum { OCCUPIED_PERCENT = 90, PARKED_PERCENT = 98 };

static const char task[] = "sharing events among frames";

static bool names_its_frames(const struct ptop_scope *scope, const struct ptop_series *series) {
    return series->frame && !scope->frame_marker.i;
}

static bool add_row(struct ptop_frame_events *events, uint32_t frame, uint32_t row,
                    struct ptop_error *err) {
    const uint32_t entry = events->entries.len - 1, last = events->last_run[frame];
    struct ptop_frame_run *run = &events->runs.at[last];
    if (last && run->entry == entry && run->rows.end == row) {
        run->rows.end++;
        return true;
    }
    TRY(PTOP_PUSH(&events->runs, err, (struct ptop_frame_run){entry, {row, row + 1}, last}));
    events->last_run[frame] = events->runs.len - 1;
    return true;
}

/* Rows mostly come in order of time, so the answer for the row before is tried first. */
static uint32_t first_ending_after(const struct ptop_frames *frames, int64_t time, uint32_t guess) {
    if ((guess == frames->len || frames->at[guess].time.end > time) &&
        (guess == 0 || frames->at[guess - 1].time.end <= time))
        return guess;
    uint32_t row;
    PTOP_BISECT(row, frames->len, frames->at[row].time.end <= time);
    return row;
}

static bool add_rows(struct ptop_frame_events *events, const struct ptop_series *series,
                     struct ptop_error *err) {
    const struct ptop_frames *frames = &events->scope->frames;
    if (names_its_frames(events->scope, series)) {
        for (uint32_t row = 0; row < series->len; row++)
            TRY(ptop_progress_check_at(task, row, series->len, err) &&
                (series->frame[row].i >= frames->len ||
                 add_row(events, series->frame[row].i, row, err)));
        return true;
    }
    for (uint32_t row = 0, first = 0; row < series->len; row++) {
        TRY(ptop_progress_check_at(task, row, series->len, err));
        const int64_t start = series->time[row];
        const int64_t end = ptop_time_add(start, series->duration ? series->duration[row] : 1);
        first = first_ending_after(frames, start, first);
        for (uint32_t i = first; i < frames->len && frames->at[i].time.start < end; i++)
            TRY(add_row(events, i, row, err));
    }
    return true;
}

static const struct ptop_series *series_of(const struct ptop_frame_events *events,
                                           ptop_thread_id thread) {
    return ptop_thread_series(&events->profile->threads.at[thread.i], events->scope->measure_id);
}

/* How much of the time from the first frame to the last the event stands for. */
static double time_among_frames(const struct ptop_scope *scope, const struct ptop_series *series,
                                uint32_t row, struct ptop_range frames) {
    if (series->duration)
        return (double)ptop_range_length(
            ptop_range_intersect(ptop_span_range(series, row), frames));
    if (series->time[row] < frames.start || series->time[row] >= frames.end)
        return 0;
    return ptop_sample_weight(series, row) * ptop_nanoseconds_per_weight(&scope->measure);
}

static void classify(const struct ptop_scope *scope, struct ptop_frame_series *entry) {
    const struct ptop_series *series = entry->series;
    const struct ptop_range frames = {scope->frames.at[0].time.start,
                                      scope->frames.at[scope->frames.len - 1].time.end};
    /* A majority vote: `lead` ends as what the commonest stack has more than all others. */
    ptop_stack_id commonest = {0};
    double covered = 0, all = 0, lead = 0;
    for (uint32_t row = 0; row < series->len; row++) {
        ptop_progress_report_at(task, row, series->len);
        const double time = time_among_frames(scope, series, row, frames);
        covered += series->duration && series->has_parent[row] ? 0 : time;
        all += time;
        lead += series->stack[row].i == commonest.i ? time : -time;
        if (lead < 0) {
            commonest = series->stack[row];
            lead = -lead;
        }
    }
    entry->is_occupied = covered > (double)ptop_range_length(frames) * OCCUPIED_PERCENT / 100;
    entry->is_parked = entry->is_occupied && (all + lead) / 2 >= all * PARKED_PERCENT / 100;
}

static bool add_thread(struct ptop_frame_events *events, ptop_thread_id thread,
                       const struct ptop_query *query, struct ptop_error *err) {
    const struct ptop_series *series = series_of(events, thread);
    struct ptop_range extent;
    if (!series || !ptop_series_extent(series, &extent))
        return true;
    extent.end = ptop_time_add(extent.end, 1);
    TRY(PTOP_PUSH(&events->entries, err,
                  (struct ptop_frame_series){.series = series, .thread = thread}));
    events->entry_plus_one[thread.i] = events->entries.len;
    if (events->is_filtered)
        TRY(ptop_intervals_kept(events->profile, &events->profile->threads.at[thread.i], query,
                                extent, &events->entries.at[events->entries.len - 1].kept, err));
    return add_rows(events, series, err);
}

bool ptop_frame_events_build(const struct ptop_profile *profile, const struct ptop_scope *scope,
                             const struct ptop_query *query, struct ptop_frame_events *out,
                             struct ptop_error *err) {
    *out = (struct ptop_frame_events){.profile = profile, .scope = scope};
    out->is_filtered = ptop_has_marker_filter(query);
    TRY(PTOP_NEW(out->last_run, scope->frames.len, err) &&
        PTOP_NEW(out->entry_plus_one, profile->threads.len, err) &&
        PTOP_PUSH(&out->runs, err, (struct ptop_frame_run){0}));

    /* Every waiting thread has more samples in a longer frame, and would drown the cause. */
    if (scope->frame_marker.i && scope->threads.len > 1) {
        TRY(add_thread(out, scope->frame_thread, query, err));
        if (out->entries.len)
            return true;
    }
    for (uint32_t i = 0; scope->frames.len && i < scope->threads.len; i++)
        TRY(add_thread(out, scope->threads.at[i], query, err));
    for (uint32_t i = 0; out->entries.len > 1 && i < out->entries.len; i++) {
        classify(scope, &out->entries.at[i]);
        out->has_unparked_thread |= !out->entries.at[i].is_parked;
    }
    return true;
}

ptop_thread_id ptop_frame_events_thread(const struct ptop_frame_events *events,
                                        ptop_frame_row frame) {
    const ptop_thread_id thread =
        ptop_scope_frame_thread(events->scope, &events->scope->frames.at[frame.i]);
    const bool has_events =
        thread.i < events->profile->threads.len && events->entry_plus_one[thread.i];
    return has_events ? thread : (ptop_thread_id){PTOP_NO_ROW};
}

void ptop_frame_events_free(struct ptop_frame_events *events) {
    for (uint32_t i = 0; i < events->entries.len; i++)
        free(events->entries.at[i].kept.at);
    free(events->entries.at);
    free(events->runs.at);
    free(events->last_run);
    free(events->entry_plus_one);
    *events = (struct ptop_frame_events){0};
}

static double weight_of(const struct ptop_frame_events *events,
                        const struct ptop_frame_series *entry, uint32_t row, ptop_frame_row frame) {
    const struct ptop_series *series = entry->series;
    if (!series->duration)
        return !events->is_filtered || ptop_intervals_hold(&entry->kept, series->time[row])
                   ? ptop_sample_weight(series, row)
                   : 0;
    struct ptop_range time = ptop_span_range(series, row);
    if (!names_its_frames(events->scope, series))
        time = ptop_range_intersect(time, events->scope->frames.at[frame.i].time);
    return (double)(events->is_filtered ? ptop_intervals_overlap(&entry->kept, time)
                                        : ptop_range_length(time));
}

static bool is_reached(const struct ptop_frame_events *events,
                       const struct ptop_frame_series *entry, ptop_thread_id own,
                       enum ptop_frame_reach reach) {
    if (own.i == PTOP_NO_ROW)
        return !entry->is_parked || !events->has_unparked_thread;
    return entry->thread.i == own.i || (reach == PTOP_OTHER_THREADS_TOO && !entry->is_occupied);
}

void ptop_frame_events_weigh(const struct ptop_frame_events *events, ptop_frame_row frame,
                             enum ptop_frame_reach reach, ptop_weight_visitor *visit,
                             void *context) {
    const ptop_thread_id own = ptop_frame_events_thread(events, frame);
    for (uint32_t i = events->last_run[frame.i]; i; i = events->runs.at[i].earlier) {
        const struct ptop_frame_run *run = &events->runs.at[i];
        const struct ptop_frame_series *entry = &events->entries.at[run->entry];
        if (!is_reached(events, entry, own, reach))
            continue;
        for (uint32_t row = run->rows.first; row < run->rows.end; row++) {
            const double weight = weight_of(events, entry, row, frame);
            const ptop_stack_id stack = entry->series->stack[row];
            if (weight == 0)
                continue;
            visit(context, entry->thread, stack, weight);
            if (entry->series->duration && entry->series->has_parent[row])
                visit(context, entry->thread, events->profile->stacks.parent[stack.i], -weight);
        }
    }
}
