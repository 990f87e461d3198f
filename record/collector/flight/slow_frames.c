#include "record/collector/flight/slow_frames.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/flight/frame_choice.h"
#include "record/collector/system.h"

enum {
    /* A frame's end reaches the sink well within this time. */
    LONGEST_DELAY = 500 * PTOP_NS_PER_MS,
    /* Each write has a cost in bytes, which here would be most of the file. */
    WRITE_INTERVAL_S = 10,
    KEPT_BITS = 10,             /* of the duration of a frame that is left out */
    MOST_HELD_EVENTS = 1 << 20, /* then it is written sooner */
};

/* A sample has a negative duration. */
struct held_event {
    ptop_thread_id thread;
    ptop_measure_id measure;
    ptop_stack_id stack;
    bool has_parent;
    int64_t time, duration;
    double weight;
};

struct slow_frames {
    struct ptop_sink sink;
    struct ptop_sink *next;
    struct ptop_profile *profile;
    struct ptop_frame_choice choice;
    PTOP_ARRAY(struct held_event) held;
    int64_t next_write, marked_until, newest;
    uint64_t events_since_write;
    ptop_thread_id frame_thread;
};

static bool start(struct ptop_sink *sink, struct ptop_profile *profile, int32_t root_pid,
                  struct ptop_error *err) {
    struct slow_frames *slow = (struct slow_frames *)sink;
    slow->profile = profile;
    return slow->next->ops->start(slow->next, profile, root_pid, err);
}

static bool hold_series(struct slow_frames *slow, ptop_thread_id thread, struct ptop_series *series,
                        struct ptop_error *err) {
    /* Totals such as a leak would be wrong with a part missing. */
    const struct ptop_measure *measure = &slow->profile->measures.at[series->measure.i];
    if (measure->unit == PTOP_UNIT_BYTES ||
        (measure->kind == PTOP_SAMPLES && measure->method == PTOP_EXACT))
        return true;
    TRY(PTOP_RESERVE(&slow->held, (size_t)slow->held.len + series->len, err));
    for (uint32_t row = 0; row < series->len; row++) {
        slow->held.at[slow->held.len++] =
            (struct held_event){thread,
                                series->measure,
                                series->stack[row],
                                series->duration && series->has_parent[row],
                                series->time[row],
                                series->duration ? series->duration[row] : -1,
                                ptop_sample_weight(series, row)};
        slow->newest = PTOP_MAX(slow->newest, series->time[row]);
    }
    slow->events_since_write += series->len;
    series->len = series->blocks.len = 0;
    return true;
}

static bool hold_all(struct slow_frames *slow, struct ptop_error *err) {
    struct ptop_profile *profile = slow->profile;
    for (ptop_thread_id id = {0}; id.i < profile->threads.len; id.i++)
        for (uint32_t i = 0; i < profile->threads.at[id.i].series.len; i++)
            TRY(hold_series(slow, id, &profile->threads.at[id.i].series.at[i], err));
    for (uint32_t row = 0; row < profile->frames.len; row++) {
        TRY(PTOP_PUSH(&slow->choice.waiting, err, profile->frames.at[row]));
        slow->frame_thread.i = PTOP_MAX(profile->frames.at[row].thread_plus_one, 1) - 1;
    }
    profile->frames.len = 0;
    return true;
}

/* A span is cut where time was left out, as its children are, so that its self time stays right. */
static bool put_back(struct slow_frames *slow, const struct held_event *event,
                     struct ptop_error *err) {
    const struct ptop_left_out *left_out = &slow->choice.left_out;
    const int64_t end = event->time + PTOP_MAX(event->duration, 0);
    struct ptop_series *series;
    if (ptop_is_left_out(left_out, (struct ptop_range){event->time, end}))
        return true;
    TRY(ptop_intern_series(slow->profile, event->thread, event->measure, &series, err));
    if (event->duration < 0)
        return ptop_series_add_sample(
            series, &(struct ptop_sample){event->time, event->stack, .weight = event->weight}, err);
    struct ptop_span piece = {event->time, .stack = event->stack, .has_parent = event->has_parent};
    for (uint32_t row = ptop_left_out_after(left_out, event->time);
         row < left_out->len && left_out->at[row].start < end; row++) {
        piece.duration = left_out->at[row].start - piece.start;
        TRY(piece.duration <= 0 || ptop_series_add_span(series, &piece, err));
        piece.start = left_out->at[row].end;
    }
    piece.duration = end - piece.start;
    return (piece.duration <= 0 && event->duration > 0) ||
           ptop_series_add_span(series, &piece, err);
}

static bool mark_left_out(struct slow_frames *slow, struct ptop_error *err) {
    const struct ptop_left_out *left_out = &slow->choice.left_out;
    struct ptop_profile *profile = slow->profile;
    for (uint32_t row = ptop_left_out_after(left_out, slow->marked_until); row < left_out->len;
         row++) {
        struct ptop_marker marker = {
            {PTOP_MAX(left_out->at[row].start, slow->marked_until), left_out->at[row].end},
            .kind = PTOP_MARKER_INTERVAL};
        TRY(slow->marked_until != 0 ||
            ptop_add_warning(profile, err,
                             "every frame has its duration, but most under %g ms have no samples "
                             "or zones: those were left out on purpose",
                             (double)slow->choice.slow / PTOP_NS_PER_MS));
        TRY(ptop_intern_string(profile, ptop_text_of(PTOP_LEFT_OUT), &marker.name, err) &&
            PTOP_PUSH(&profile->threads.at[slow->frame_thread.i].markers, err, marker));
        slow->marked_until = marker.time.end;
    }
    return true;
}

/* The last digits of these times are noise that does not compress, and would be most of the file.
 */
static void round_times(const struct ptop_left_out *left_out, struct ptop_frames *frames) {
    for (uint32_t row = 1; row < frames->len; row++) {
        struct ptop_frame *before = &frames->at[row - 1], *after = &frames->at[row];
        if (before->time.end != after->time.start ||
            !ptop_is_left_out(left_out, (struct ptop_range){before->time.start, after->time.end}))
            continue;
        int64_t step = 1;
        while (step <= PTOP_MIN(before->duration, after->duration) >> KEPT_BITS)
            step *= 2;
        before->time.end = after->time.start = (after->time.start + step / 2) / step * step;
        before->duration = ptop_range_length(before->time);
        after->duration = ptop_range_length(after->time);
    }
}

static bool release(struct slow_frames *slow, int64_t now, struct ptop_error *err) {
    TRY(ptop_choose_frames(&slow->choice, now, &slow->profile->frames, err) &&
        mark_left_out(slow, err));
    round_times(&slow->choice.left_out, &slow->profile->frames);
    const uint32_t count = slow->held.len;
    slow->held.len = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct held_event event = slow->held.at[i];
        if (event.time + PTOP_MAX(event.duration, 0) >= slow->choice.decided_until)
            slow->held.at[slow->held.len++] = event;
        else
            TRY(put_back(slow, &event, err));
    }
    return true;
}

static bool flush(struct ptop_sink *sink, bool is_hurried, struct ptop_error *err) {
    struct slow_frames *slow = (struct slow_frames *)sink;
    TRY(hold_all(slow, err));
    if (ptop_now() < slow->next_write && slow->events_since_write < MOST_HELD_EVENTS)
        return true;
    slow->next_write = ptop_now() + WRITE_INTERVAL_S * (int64_t)PTOP_NS_PER_S;
    slow->events_since_write = 0;
    return release(slow, slow->newest - LONGEST_DELAY, err) &&
           slow->next->ops->flush(slow->next, is_hurried, err);
}

static bool is_blocked(const struct ptop_sink *sink) {
    const struct ptop_sink *next = ((const struct slow_frames *)sink)->next;
    return next->ops->is_blocked(next);
}

/* Its totals are not those of the whole run, so it must not pass a gate. */
static bool finish(struct ptop_sink *sink, struct ptop_error *err) {
    struct slow_frames *slow = (struct slow_frames *)sink;
    struct ptop_completeness *completeness = &slow->profile->completeness;
    TRY(hold_all(slow, err) && release(slow, INT64_MAX, err));
    if (slow->marked_until != 0 && completeness->status == PTOP_COMPLETE) {
        completeness->status = PTOP_PARTIAL;
        TRY(ptop_intern_string(slow->profile, ptop_text_of("only slow frames were to be kept"),
                               &completeness->reason, err));
    }
    return slow->next->ops->finish(slow->next, err);
}

static uint64_t close_next(struct ptop_sink *sink, bool is_empty) {
    struct ptop_sink *next = ((struct slow_frames *)sink)->next;
    return next->ops->close(next, is_empty);
}

static void free_sink(struct ptop_sink *sink) {
    struct slow_frames *slow = (struct slow_frames *)sink;
    slow->next->ops->free(slow->next);
    ptop_frame_choice_free(&slow->choice);
    free(slow->held.at);
    free(slow);
}

bool ptop_slow_frames_new(struct ptop_sink *next, int64_t slow, struct ptop_sink **out,
                          struct ptop_error *err) {
    static const struct ptop_sink_ops ops = {start,  flush,      is_blocked,
                                             finish, close_next, free_sink};
    struct slow_frames *sink;
    *out = NULL;
    if (!PTOP_NEW(sink, 1, err)) {
        next->ops->free(next);
        return false;
    }
    *sink = (struct slow_frames){{&ops}, next, .choice.slow = slow};
    *out = &sink->sink;
    return true;
}
