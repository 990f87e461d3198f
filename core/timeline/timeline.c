#include "core/timeline/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/progress.h"
#include "core/model/measures.h"
#include "core/model/program/thread_states.h"
#include "core/model/timeless.h"

static const char task[] = "indexing the timeline";

/* Events that overlap get a track each, up to these numbers; the last track takes the rest. */
enum { MOST_TRACKS_A_DEPTH = 3, MOST_MARKER_TRACKS = 6 };

static void track_free(struct ptop_track *track) {
    ptop_activity_free(&track->activity);
    ptop_interval_index_free(&track->index);
}

static struct ptop_track *last_track(const struct ptop_timeline *timeline) {
    return &timeline->tracks.at[timeline->tracks.len - 1];
}

static bool overlap(const struct ptop_events *events, const struct ptop_row_list *sorted) {
    int64_t free_from = INT64_MIN;
    for (uint32_t i = 0; i < sorted->len; i++) {
        ptop_progress_report_at(task, i, sorted->len);
        const struct ptop_range time = ptop_event_time(events, sorted->at[i]);
        if (time.start < time.end && time.start < free_from)
            return true;
        free_from = PTOP_MAX(free_from, time.end);
    }
    return false;
}

/* Sorts the rows and deals them to new tracks like `model`, whose level counts on. May take the
 * list itself, and leave it empty. */
static bool add_indexes(struct ptop_timeline *timeline, struct ptop_track *model,
                        struct ptop_row_list *rows, uint32_t most, struct ptop_error *err) {
    const uint32_t first = timeline->tracks.len;
    int64_t free_from[MOST_MARKER_TRACKS] = {0};
    TRY(ptop_events_sort(&model->index.events, rows, err));
    if (rows->len && !overlap(&model->index.events, rows)) {
        TRY(PTOP_PUSH(&timeline->tracks, err, *model));
        model->level++;
        last_track(timeline)->index.rows = *rows;
        *rows = (struct ptop_row_list){0};
    }
    for (uint32_t i = 0; i < rows->len; i++) {
        TRY(ptop_progress_check_at(task, i, rows->len, err));
        const struct ptop_range time = ptop_event_time(&model->index.events, rows->at[i]);
        const uint32_t made = timeline->tracks.len - first;
        uint32_t pick = 0;
        /* What takes no time is not worth a track of its own. */
        while (time.start < time.end && pick < made && pick + 1 < most &&
               free_from[pick] > time.start)
            pick++;
        if (pick == made) {
            TRY(PTOP_PUSH(&timeline->tracks, err, *model));
            model->level++;
            free_from[pick] = time.end;
        }
        free_from[pick] = PTOP_MAX(free_from[pick], time.end);
        TRY(PTOP_PUSH(&timeline->tracks.at[first + pick].index.rows, err, rows->at[i]));
    }
    for (uint32_t i = first; i < timeline->tracks.len; i++)
        TRY(ptop_interval_index_build(&timeline->tracks.at[i].index, err));
    return true;
}

/* `depths` has each stack's number of functions. */
static bool add_spans(struct ptop_timeline *timeline, ptop_thread_id thread,
                      const struct ptop_series *series, const uint32_t *depths,
                      struct ptop_error *err) {
    struct ptop_track model = {.kind = PTOP_TRACK_SPANS,
                               .thread = thread,
                               .measure = series->measure,
                               .index.events.series = series};
    PTOP_ARRAY(struct ptop_row_list) by_depth = {0};
    /* Waits lie side by side, however deep their stacks are. */
    const bool is_nested = memchr(series->has_parent, true, series->len) != NULL;
    bool ok = true;
    for (uint32_t row = 0; ok && row < series->len; row++) {
        const uint32_t depth = is_nested ? depths[series->stack[row].i] : 0;
        while (ok && by_depth.len <= depth)
            ok = PTOP_PUSH(&by_depth, err, (struct ptop_row_list){0});
        ok = ok && PTOP_PUSH(&by_depth.at[depth], err, row) &&
             ptop_progress_check_at(task, row, series->len, err);
    }
    for (uint32_t depth = 0; depth < by_depth.len; depth++) {
        ok = ok && add_indexes(timeline, &model, &by_depth.at[depth], MOST_TRACKS_A_DEPTH, err);
        free(by_depth.at[depth].at);
    }
    free(by_depth.at);
    return ok;
}

static void reach(struct ptop_timeline *timeline, struct ptop_range time) {
    time.end = ptop_time_add(time.end, time.start == time.end);
    timeline->limits = ptop_range_cover(timeline->limits, time);
}

static bool add_markers(struct ptop_timeline *timeline, ptop_thread_id id, struct ptop_error *err) {
    const struct ptop_thread *thread = &timeline->profile->threads.at[id.i];
    if (!thread->markers.at)
        return true;
    struct ptop_track model = {.kind = PTOP_TRACK_MARKERS,
                               .thread = id,
                               .measure = {PTOP_NO_ROW},
                               .index.events.markers = thread->markers.at};
    struct ptop_row_list instants = {0}, intervals = {0};
    bool ok = true;
    for (uint32_t row = 0; ok && row < thread->markers.len; row++) {
        const struct ptop_marker *marker = &thread->markers.at[row];
        struct ptop_row_list *list = marker->kind == PTOP_MARKER_INSTANT ? &instants : &intervals;
        ok = PTOP_PUSH(list, err, row) &&
             ptop_progress_check_at(task, row, thread->markers.len, err);
        if (marker->kind != PTOP_MARKER_UNBOUNDED)
            reach(timeline, marker->time);
    }
    ok = ok && add_indexes(timeline, &model, &instants, 1, err) &&
         add_indexes(timeline, &model, &intervals, MOST_MARKER_TRACKS, err);
    free(instants.at);
    free(intervals.at);
    return ok;
}

static bool has_every_measure(const struct ptop_profile *profile,
                              const struct ptop_thread *thread) {
    uint32_t measures = 0;
    for (uint32_t i = 0; i < thread->series.len; i++)
        measures += thread->series.at[i].len != 0;
    /* A query on a live capture may name a measure that is yet to come. */
    return measures && measures == profile->measures.len && !profile->is_followed;
}

/* The activities come first: a blank one if the thread lacks a measure, then those of samples or,
 * without any, that of the first spans. There is always one. */
static void link_to_states(struct ptop_timeline *timeline, uint32_t first) {
    const ptop_measure_id cpu = ptop_find_measure(timeline->profile, "cpu");
    const ptop_measure_id wall = ptop_find_measure(timeline->profile, PTOP_WALL_MEASURE);
    struct ptop_track *tracks = timeline->tracks.at;
    for (uint32_t from = first; from < timeline->tracks.len; from++)
        for (uint32_t to = first; tracks[from].measure.i == cpu.i && to < timeline->tracks.len;
             to++)
            if (tracks[to].measure.i == wall.i)
                tracks[from].to_states = (int32_t)to - (int32_t)from;
}

static bool add_thread(struct ptop_timeline *timeline, ptop_thread_id id, const uint32_t *depths,
                       struct ptop_error *err) {
    const struct ptop_profile *profile = timeline->profile;
    const struct ptop_thread *thread = &profile->threads.at[id.i];
    const struct ptop_track model = {.kind = PTOP_TRACK_ACTIVITY,
                                     .thread = id,
                                     .process = ptop_thread_process_label(profile, id),
                                     .measure = {PTOP_NO_ROW}};
    TRY(has_every_measure(profile, thread) || PTOP_PUSH(&timeline->tracks, err, model));
    const uint32_t first = timeline->tracks.len;
    for (enum ptop_event_kind kind = PTOP_SAMPLES; kind <= PTOP_SPANS; kind++) {
        for (uint32_t i = 0; i < thread->series.len; i++) {
            const struct ptop_series *series = &thread->series.at[i];
            if (series->len == 0 || profile->measures.at[series->measure.i].kind != kind ||
                (kind == PTOP_SPANS && timeline->tracks.len > first))
                continue;
            TRY(PTOP_PUSH(&timeline->tracks, err, model));
            struct ptop_activity *activity = &last_track(timeline)->activity;
            last_track(timeline)->measure = series->measure;
            TRY(ptop_activity_build(profile, id, series, &timeline->event_filter, activity, err));
        }
    }
    link_to_states(timeline, first);
    for (uint32_t i = 0; i < thread->series.len; i++)
        if (thread->series.at[i].duration)
            TRY(add_spans(timeline, id, &thread->series.at[i], depths, err));
    return add_markers(timeline, id, err);
}

static bool fill_index(struct ptop_interval_index *index, uint32_t count, struct ptop_error *err) {
    for (uint32_t row = 0; row < count; row++)
        /* A frame that has only skips has no time. */
        if (!index->events.frames || ptop_range_length(index->events.frames[row].time))
            TRY(PTOP_PUSH(&index->rows, err, row));
    return ptop_events_sort(&index->events, &index->rows, err) &&
           ptop_interval_index_build(index, err);
}

static bool add_counter(struct ptop_timeline *timeline, const struct ptop_counter *counter,
                        ptop_string_id process, struct ptop_error *err) {
    struct ptop_track track = {.kind = PTOP_TRACK_COUNTER,
                               .thread = {PTOP_NO_ROW},
                               .measure = {PTOP_NO_ROW},
                               .level = (uint32_t)(counter - timeline->profile->counters.at),
                               .process = process,
                               .index.events.counter = counter};
    for (uint32_t row = 0; row < counter->len; row++) {
        track.least = row ? fmin(track.least, counter->value[row]) : counter->value[row];
        track.most = row ? fmax(track.most, counter->value[row]) : counter->value[row];
        reach(timeline, ptop_event_time(&track.index.events, row));
    }
    return PTOP_PUSH(&timeline->tracks, err, track) &&
           fill_index(&last_track(timeline)->index, counter->len, err);
}

/* A counter takes its process's name from the first thread, or else goes by the pid. */
static bool add_counters(struct ptop_timeline *timeline, struct ptop_error *err) {
    const struct ptop_profile *profile = timeline->profile;
    struct ptop_map thread_of_pid = {0}; /* 1 more than the thread's row */
    bool ok = true;
    for (uint32_t i = profile->threads.len; ok && profile->counters.len && i > 0; i--) {
        uint32_t *slot = ptop_map_slot(&thread_of_pid, profile->threads.at[i - 1].pid.i, err);
        if ((ok = slot != NULL))
            *slot = i;
    }
    for (uint32_t i = 0; ok && i < profile->counters.len; i++) {
        const struct ptop_counter *counter = &profile->counters.at[i];
        const uint32_t thread = counter->pid.i ? ptop_map_get(&thread_of_pid, counter->pid.i) : 0;
        ok = add_counter(timeline, counter,
                         thread ? ptop_thread_process_label(profile, (ptop_thread_id){thread - 1})
                                : counter->pid,
                         err);
    }
    ptop_map_free(&thread_of_pid);
    return ok;
}

static void find_bounds(struct ptop_timeline *timeline) {
    const struct ptop_profile *profile = timeline->profile;
    bool has_events = false;
    for (uint32_t i = 0; i < timeline->tracks.len; i++)
        has_events |= timeline->tracks.at[i].measure.i != PTOP_NO_ROW;
    for (uint32_t i = 0; i < profile->frames.len; i++)
        if (ptop_range_length(profile->frames.at[i].time))
            reach(timeline, profile->frames.at[i].time);
    timeline->whole = timeline->limits;
    if (has_events || ptop_range_length(timeline->limits) == 0)
        timeline->whole =
            (struct ptop_range){profile->extent.start, ptop_time_add(profile->extent.end, 1)};
    reach(timeline, timeline->whole);
    if (profile->trimmed.events && profile->trimmed.until < timeline->whole.end) {
        timeline->whole.start = PTOP_MAX(timeline->whole.start, profile->trimmed.until);
        timeline->limits.start = PTOP_MAX(timeline->limits.start, profile->trimmed.until);
    }
}

bool ptop_timeline_update(struct ptop_timeline *timeline, const struct ptop_profile *profile,
                          struct ptop_error *err) {
    if (timeline->profile == profile && timeline->generation == profile->generation)
        return true;
    ptop_timeline_free(timeline);
    uint32_t *depths;
    TRY(PTOP_NEW(depths, profile->stacks.len, err));
    for (uint32_t stack = 1; stack < profile->stacks.len; stack++)
        depths[stack] = depths[profile->stacks.parent[stack].i] + 1;
    *timeline = (struct ptop_timeline){
        .profile = profile, .generation = profile->generation, .limits = {INT64_MAX, INT64_MIN}};
    bool ok = ptop_left_out_find(profile, &timeline->left_out, err) && add_counters(timeline, err);
    for (ptop_thread_id thread = {0}; ok && thread.i < profile->threads.len; thread.i++)
        ok = add_thread(timeline, thread, depths, err);
    free(depths);
    if (ok)
        find_bounds(timeline);
    else
        ptop_timeline_free(timeline);
    return ok;
}

void ptop_timeline_free(struct ptop_timeline *timeline) {
    for (uint32_t i = 0; i < timeline->tracks.len; i++)
        track_free(&timeline->tracks.at[i]);
    free(timeline->tracks.at);
    free(timeline->left_out.at);
    track_free(&timeline->frames);
    ptop_query_free(&timeline->query);
    ptop_event_filter_free(&timeline->event_filter);
    *timeline = (struct ptop_timeline){0};
}

static bool set_frames(struct ptop_timeline *timeline, const struct ptop_scope *scope,
                       struct ptop_error *err) {
    struct ptop_track *track = &timeline->frames;
    track_free(track);
    *track = (struct ptop_track){.kind = PTOP_TRACK_FRAMES,
                                 .thread = {PTOP_NO_ROW},
                                 .measure = {PTOP_NO_ROW},
                                 .index.events.frames = scope->frames.at};
    /* Frames made from markers are numbered apart from those that a loss names. */
    if (!scope->frame_marker.i)
        track->losses = timeline->profile->completeness;
    if (fill_index(&track->index, scope->frames.len, err))
        return true;
    track_free(track);
    return false;
}

static bool sift(struct ptop_timeline *timeline, const struct ptop_query *query,
                 struct ptop_error *err) {
    struct ptop_event_filter event_filter;
    struct ptop_query copy;
    if (!ptop_event_filter_build(timeline->profile, query, &event_filter, err) ||
        !ptop_query_copy(query, &copy, err)) {
        ptop_event_filter_free(&event_filter);
        return false;
    }
    ptop_event_filter_free(&timeline->event_filter);
    ptop_query_free(&timeline->query);
    timeline->event_filter = event_filter;
    timeline->query = copy;
    for (uint32_t i = 0; i < timeline->tracks.len; i++) {
        struct ptop_activity *activity = &timeline->tracks.at[i].activity;
        if (activity->rows.len && activity->basis != PTOP_BY_SPANS)
            ptop_activity_recount(activity);
    }
    return true;
}

bool ptop_timeline_follow(struct ptop_timeline *timeline, const struct ptop_query *query,
                          const struct ptop_scope *scope, struct ptop_error *err) {
    return set_frames(timeline, scope, err) &&
           (ptop_event_filter_agrees(&timeline->query, query) || sift(timeline, query, err));
}

static bool list_thread(struct ptop_track *tracks, uint32_t count, ptop_measure_id measure,
                        bool is_open, struct ptop_timeline_rows *rows, struct ptop_error *err) {
    /* A thread without the measure gets its blank track. Another measure's activity would pass for
     * this one's, and show a waiting thread as busy. */
    struct ptop_track *heading = tracks;
    const bool has_blank = tracks->measure.i == PTOP_NO_ROW;
    tracks += has_blank;
    count -= has_blank;
    for (uint32_t i = count; measure.i != PTOP_NO_ROW && i-- > 0;)
        if (tracks[i].measure.i == measure.i)
            heading = tracks[i].kind == PTOP_TRACK_ACTIVITY ? &tracks[i] : tracks;
    const bool has_more = count > (heading < tracks ? 0U : 1U);
    TRY(PTOP_PUSH(rows, err, (struct ptop_timeline_row){heading, true, has_more}));
    for (uint32_t i = 0; is_open && i < count; i++)
        if (&tracks[i] != heading)
            TRY(PTOP_PUSH(rows, err, (struct ptop_timeline_row){.track = &tracks[i]}));
    return true;
}

bool ptop_timeline_list(struct ptop_timeline *timeline, ptop_measure_id measure,
                        const enum ptop_thread_display *display, struct ptop_timeline_rows *rows,
                        struct ptop_error *err) {
    struct ptop_track *tracks = timeline->tracks.at;
    rows->len = 0;
    if (ptop_is_timeless(timeline->profile))
        return true;
    if (timeline->frames.index.rows.len)
        TRY(PTOP_PUSH(rows, err, (struct ptop_timeline_row){.track = &timeline->frames}));
    uint32_t first = 0;
    for (; first < timeline->tracks.len && tracks[first].kind == PTOP_TRACK_COUNTER; first++)
        TRY(PTOP_PUSH(rows, err, (struct ptop_timeline_row){.track = &tracks[first]}));
    for (uint32_t end = first; first < timeline->tracks.len; first = end) {
        const ptop_thread_id thread = tracks[first].thread;
        while (end < timeline->tracks.len && tracks[end].thread.i == thread.i)
            end++;
        if (display[thread.i] != PTOP_THREAD_HIDDEN)
            TRY(list_thread(tracks + first, end - first, measure,
                            display[thread.i] == PTOP_THREAD_OPEN, rows, err));
    }
    return true;
}

const char *ptop_track_name(const struct ptop_profile *profile, const struct ptop_track *track) {
    if (track->measure.i != PTOP_NO_ROW)
        return ptop_string(profile, profile->measures.at[track->measure.i].name);
    if (track->kind == PTOP_TRACK_COUNTER)
        return ptop_string(profile, track->index.events.counter->name);
    if (track->kind == PTOP_TRACK_ACTIVITY)
        return "";
    return track->kind == PTOP_TRACK_FRAMES ? "frames" : "markers";
}

const char *ptop_track_event_name(const struct ptop_profile *profile,
                                  const struct ptop_track *track, uint32_t row) {
    const struct ptop_events *events =
        track->kind == PTOP_TRACK_ACTIVITY ? &track->activity.events : &track->index.events;
    if (events->markers)
        return ptop_string(profile, events->markers[row].name);
    if (!events->series || !events->series->stack[row].i)
        return "";
    return ptop_function_name(profile, ptop_stack_function(profile, events->series->stack[row]));
}

bool ptop_track_seek(const struct ptop_track *track, int64_t time, bool forward, int64_t *out) {
    const bool is_activity = track->kind == PTOP_TRACK_ACTIVITY;
    const struct ptop_row_list *rows = is_activity ? &track->activity.rows : &track->index.rows;
    const uint32_t next = is_activity ? ptop_activity_find(&track->activity, time)
                                      : ptop_interval_index_find(&track->index, time);
    if (next == (forward ? rows->len : 0))
        return false;
    const uint32_t row = rows->at[forward ? next : next - 1];
    *out = is_activity ? ptop_event_time(&track->activity.events, row).end
                       : ptop_event_time(&track->index.events, row).start;
    return true;
}
