/* tui/widgets/track_status.c: what is under the timeline's cursor, in words. */
#include <inttypes.h>

#include "core/timeline/stack_chart.h"
#include "tui/text/thread_text.h"
#include "tui/text/time_axis.h"
#include "tui/widgets/call_status.h"
#include "tui/widgets/tracks.h"

struct status {
    const struct ptop_profile *profile;
    const struct ptop_track *track;
    const struct ptop_cell *cell;
    int64_t column_length;
    struct pen summary, detail;
};

static struct quantity moment(const struct status *status, int64_t time) {
    return time_axis_moment(ptop_time_subtract(time, status->profile->extent.start),
                            status->column_length / 10);
}

static void put_category(struct status *status) {
    if (status->cell->category.i)
        pen_format(&status->summary, ROLE_PLAIN, " · %s",
                   ptop_category_name(status->profile, status->cell->category));
}

static void put_caller(struct status *status, const char *before, ptop_function_id function,
                       bool is_inlined) {
    enum { WIDEST_NAME = 40 };
    struct pen *pen = &status->detail;
    pen_put(pen, ROLE_QUIET, before);
    struct pen name = *pen;
    name.end = PTOP_MIN(name.end, name.x + WIDEST_NAME);
    call_status_draw_name(&name, ROLE_PLAIN, ptop_function_name(status->profile, function),
                          is_inlined ? PTOP_INLINED : PTOP_NOT_INLINED);
    pen->x = name.x;
}

/* The leaf first, since the root is what may be cut off. */
static void put_stack(struct status *status, ptop_stack_id stack, const char *before) {
    const struct ptop_profile *profile = status->profile;
    for (; stack.i && pen_room(&status->detail) > 0; stack = profile->stacks.parent[stack.i]) {
        const struct ptop_location *location =
            &profile->locations.at[profile->stacks.location[stack.i].i];
        put_caller(status, before, location->function, location->flags & PTOP_LOCATION_INLINED);
        before = " ‹ ";
    }
}

/* Time in another measure, such as wall, may have been spent waiting. */
static const char *activity_word(const struct status *status) {
    const struct ptop_activity *activity = &status->track->activity;
    const char *measure = ptop_track_name(status->profile, status->track);
    if (activity->basis == PTOP_BY_CPU)
        return "CPU";
    return activity->unit == PTOP_UNIT_SAMPLES || strcmp(measure, "cpu") == 0 ? "busy" : measure;
}

static void describe_activity(struct status *status) {
    const struct ptop_profile *profile = status->profile;
    const struct ptop_activity *activity = &status->track->activity;
    const struct ptop_thread *thread = &profile->threads.at[status->track->thread.i];
    const struct ptop_cell *cell = status->cell;
    pen_put(&status->summary, ROLE_STRONG, ptop_string(profile, thread->name));
    if (cell->wait_category.i)
        pen_format(&status->summary, ROLE_WARNING, " · %s",
                   ptop_category_name(profile, cell->wait_category));
    if (cell->row == PTOP_NO_ROW)
        pen_put(&status->summary, ROLE_PLAIN, cell->wait_category.i ? "" : " · nothing here");
    else if (activity->time_per_unit > 0)
        pen_format(&status->summary, ROLE_PLAIN, " · %.0f%% %s", 100 * cell->level,
                   activity_word(status));
    else
        pen_format(&status->summary, ROLE_PLAIN, " · %s %s",
                   quantity_of(cell->value, activity->unit).text,
                   ptop_track_name(profile, status->track));
    put_category(status);
    if (cell->count && activity->basis != PTOP_BY_SPANS)
        pen_format(&status->summary, ROLE_PLAIN, " · %s sample%s", quantity_count(cell->count).text,
                   plural(cell->count));
    if (thread_has_own_ids(profile, thread))
        pen_format(
            &status->summary, ROLE_QUIET, " · %s %s", thread_ids_of(profile, thread).text,
            ptop_string(profile,
                        ptop_thread_process_label(
                            profile, (ptop_thread_id){(uint32_t)(thread - profile->threads.at)})));
    if (cell->row != PTOP_NO_ROW)
        put_stack(status, activity->events.series->stack[cell->row], "");
}

static void describe_counter(struct status *status) {
    const struct ptop_track *track = status->track;
    const struct ptop_counter *counter = track->index.events.counter;
    pen_put(&status->summary, ROLE_STRONG, ptop_string(status->profile, counter->name));
    if (status->cell->row != PTOP_NO_ROW)
        pen_format(&status->summary, ROLE_PLAIN, " · %s",
                   quantity_of(status->cell->value, counter->unit).text);
    pen_format(&status->summary, ROLE_QUIET, " · ranges from %s to %s",
               quantity_of(track->least, counter->unit).text,
               quantity_of(track->most, counter->unit).text);
    if (counter->pid.i)
        pen_format(&status->summary, ROLE_QUIET, " · process %s",
                   ptop_string(status->profile, counter->pid));
    pen_put(&status->detail, ROLE_PLAIN, ptop_string(status->profile, counter->description));
}

static void put_fields(struct pen *pen, const struct ptop_fields *fields) {
    for (uint32_t i = 0; i < fields->list.len; i++) {
        pen_put(pen, ROLE_QUIET, i ? " · " : "");
        pen_text(pen, ROLE_QUIET, fields->list.at[i].label);
        pen_put(pen, ROLE_QUIET, " ");
        pen_text(pen, ROLE_PLAIN, fields->list.at[i].text);
    }
}

static void describe_event(struct status *status, const struct ptop_fields *fields) {
    const struct ptop_events *events = &status->track->index.events;
    const struct ptop_cell *cell = status->cell;
    struct pen *pen = &status->summary;
    if (events->frames) {
        pen_format(pen, ROLE_STRONG, "frame %" PRIu64, events->frames[cell->row].id);
    } else {
        struct pen name = *pen;
        name.end -= pen_room(pen) / 3;
        pen_name(&name, ROLE_STRONG,
                 ptop_track_event_name(status->profile, status->track, cell->row));
        pen->x = name.x;
    }
    if (events->markers && events->markers[cell->row].kind == PTOP_MARKER_UNBOUNDED)
        pen_put(pen, ROLE_PLAIN, " · reaches outside the recording");
    else
        pen_format(pen, ROLE_PLAIN, " · %s at %s",
                   cell->value > 0 || events->frames ? quantity_time(cell->value).text : "instant",
                   moment(status, ptop_event_time(events, cell->row).start).text);
    put_category(status);
    if (cell->is_filtered_out)
        pen_put(pen, ROLE_WARNING, " · filtered out");
    if (cell->count > 1)
        pen_format(pen, ROLE_QUIET, " · %s start in this column", quantity_count(cell->count).text);
    if (events->markers)
        put_fields(&status->detail, fields);
    else if (events->series)
        put_stack(status, status->profile->stacks.parent[events->series->stack[cell->row].i],
                  "in ");
}

static void describe_call(struct status *status, uint32_t column) {
    const struct ptop_stack_chart *chart = status->track->chart;
    const uint32_t depth = status->track->level;
    struct pen *pen = &status->summary;
    if (status->cell->row == PTOP_NO_ROW) {
        pen_put(pen, ROLE_QUIET, depth ? "no call at this depth" : "no samples here");
        return;
    }
    struct ptop_chart_call call = ptop_stack_chart_call(chart, column, depth);
    const struct ptop_chart_box box = ptop_stack_chart_box(chart, column, depth);
    struct pen name = *pen;
    name.end -= pen_room(pen) / 2;
    call_status_draw_name(&name, ROLE_STRONG, ptop_function_name(status->profile, call.function),
                          call.is_inlined ? PTOP_INLINED : PTOP_NOT_INLINED);
    pen->x = name.x;
    pen_format(pen, ROLE_PLAIN, " · %s %s at %s", box.is_cut_short ? "at least" : "about",
               quantity_time((double)ptop_range_length(box.time)).text,
               moment(status, box.time.start).text);
    put_category(status);
    for (uint32_t outer = depth; outer > 0 && pen_room(&status->detail) > 0; outer--) {
        call = ptop_stack_chart_call(chart, column, outer - 1);
        put_caller(status, outer == depth ? "in " : " ‹ ", call.function, call.is_inlined);
    }
}

void track_draw_status(const struct track_chart *chart, const struct ptop_track *track,
                       const struct ptop_cell *cell, const struct ptop_fields *fields,
                       struct canvas area) {
    const struct ptop_range time = ptop_window_column(chart->window, chart->cursor_column);
    struct status status = {.profile = chart->profile,
                            .track = track,
                            .cell = cell,
                            .column_length = ptop_range_length(time),
                            .summary = canvas_pen(area, 0),
                            .detail = canvas_pen(area, 1)};
    pen_format(&status.summary, ROLE_ACCENT, "%s  ", moment(&status, time.start).text);
    if (track->kind == PTOP_TRACK_ACTIVITY)
        describe_activity(&status);
    else if (track->kind == PTOP_TRACK_COUNTER)
        describe_counter(&status);
    else if (track->kind == PTOP_TRACK_STACKS)
        describe_call(&status, chart->cursor_column);
    else if (cell->row != PTOP_NO_ROW)
        describe_event(&status, fields);
    else
        pen_format(&status.summary, ROLE_QUIET, "no %s here",
                   track->marker_name ? track->marker_name
                                      : ptop_track_name(chart->profile, track));
    if (cell->is_left_out)
        pen_put(&status.detail, ROLE_QUIET, " this time was left out on purpose");
    if (cell->is_lost)
        pen_format(&status.detail, ROLE_WARNING,
                   "events of frames %" PRIu64 " to %" PRIu64 " were lost",
                   track->losses.first_affected_frame, track->losses.last_affected_frame);
}
