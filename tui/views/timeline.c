/* tui/views/timeline.c: frames, counters, threads, spans and markers against time. Every thread is
 * listed, so that the query's can be seen among the others. */
#include <stdlib.h>

#include "tui/text/quantity.h"
#include "tui/text/thread_text.h"
#include "tui/views/timeline_state.h"

enum {
    MOST_OPEN_AT_FIRST = 4,
    NARROWEST_LABEL = 16,
    NARROWEST_PROCESS = 6,
    NARROWEST_MARKER_LABEL = 24
};

static bool note_threads(struct timeline *timeline, const struct side *side,
                         struct ptop_error *err) {
    const struct ptop_scope *scope = &side->result->scope;
    while (timeline->threads.len < side->profile->threads.len)
        TRY(PTOP_PUSH(&timeline->threads, err, (struct thread_state){.choice = THREAD_AS_QUERIED}));

    timeline->has_processes = false;
    for (uint32_t i = 0; i < timeline->threads.len; i++) {
        timeline->threads.at[i].is_in_query = false;
        timeline->has_processes |=
            ptop_thread_process_label(side->profile, (ptop_thread_id){i}).i !=
            ptop_thread_process_label(side->profile, (ptop_thread_id){0}).i;
    }
    for (uint32_t i = 0; i < scope->threads.len; i++)
        timeline->threads.at[scope->threads.at[i].i].is_in_query = true;
    return true;
}

/* What tells a track from the others, also in the index of a later generation. */
struct track_name {
    enum ptop_track_kind kind;
    uint32_t thread, measure, level;
    bool is_marker_name; /* then `level` is that name */
};

static struct track_name name_of(const struct ptop_track *track) {
    const uint32_t level = track->marker_name ? track->marker_name_id.i : track->level;
    return (struct track_name){track->kind, track->thread.i, track->measure.i, level,
                               track->marker_name != NULL};
}

static struct track_name heading_of(ptop_thread_id thread) {
    return (struct track_name){PTOP_TRACK_ACTIVITY, thread.i, PTOP_NO_ROW, 0, false};
}

/* Goes to the track or, if that is not listed now, to the heading of its thread. */
static void find_row(struct timeline *timeline, struct track_name wanted) {
    for (uint32_t i = 0; i < timeline->rows.len; i++) {
        const struct track_name name = name_of(timeline->rows.at[i].track);
        if (name.thread == wanted.thread &&
            (timeline->rows.at[i].is_heading ||
             (name.kind == wanted.kind && name.measure == wanted.measure &&
              name.level == wanted.level && name.is_marker_name == wanted.is_marker_name)))
            timeline->list.cursor = i;
    }
}

/* Lists the rows, and puts the cursor on `track`. */
static bool list_rows(struct timeline *timeline, const struct workspace *workspace,
                      struct track_name track, struct ptop_error *err) {
    const struct ptop_scope *scope = &workspace_side(workspace)->result->scope;
    enum ptop_thread_display *display;
    struct ptop_detail_request *requests = NULL;
    bool ok = PTOP_NEW(display, timeline->threads.len, err) &&
              PTOP_NEW(requests, timeline->threads.len, err);
    timeline->has_charts = timeline->has_marker_names = false;
    for (uint32_t i = 0; ok && i < timeline->threads.len; i++) {
        struct thread_state *thread = &timeline->threads.at[i];
        thread->is_open = thread->choice == THREAD_AS_QUERIED
                              ? thread->is_in_query && scope->threads.len <= MOST_OPEN_AT_FIRST
                              : thread->choice == THREAD_OPENED;
        display[i] = thread->is_open ? PTOP_THREAD_OPEN : PTOP_THREAD_CLOSED;
        timeline->has_charts |= requests[i].stacks = thread->is_open && thread->shows_stacks;
        timeline->has_marker_names |= requests[i].marker_names =
            thread->is_open && thread->shows_marker_names;
        /* The cursor's row stays while the window passes over shallow stacks. */
        if (track.kind == PTOP_TRACK_STACKS && track.thread == i)
            requests[i].least_depth = track.level + 1;
    }
    ok = ok &&
         ptop_timeline_list(&timeline->index, scope->measure_id, display, &timeline->rows, err) &&
         ptop_details_list(&timeline->details, &timeline->index, workspace_query(workspace),
                           scope->measure_id, requests, timeline->window, &timeline->rows, err);
    free(display);
    free(requests);
    timeline->rows_are_stale = !ok;
    timeline->cells_key = (struct cells_key){0};
    timeline->charted_window = timeline->window;
    find_row(timeline, track);
    return ok;
}

static bool is_same_window(struct ptop_window a, struct ptop_window b) {
    return a.start == b.start && a.length == b.length && a.columns == b.columns;
}

/* A stack chart's depth changes with the window. The cursor keeps its place on the screen. */
static bool follow_window(struct timeline *timeline, const struct workspace *workspace,
                          struct ptop_error *err) {
    struct list *list = &timeline->list;
    if (!timeline->has_charts || list->cursor >= timeline->rows.len ||
        is_same_window(timeline->window, timeline->charted_window))
        return true;
    const uint32_t above = list->cursor - PTOP_MIN(list->top, list->cursor);
    TRY(list_rows(timeline, workspace, name_of(timeline_cursor_row(timeline).track), err));
    list->top = list->cursor - PTOP_MIN(above, list->cursor);
    return true;
}

static bool is_limited(struct ptop_range range) {
    return range.start != INT64_MIN && range.start < range.end;
}

static struct ptop_window window_for(const struct timeline *timeline, struct ptop_range range) {
    enum { MARGINS_IN_RANGE = 8 };
    const struct ptop_timeline *index = &timeline->index;
    struct ptop_range wanted = index->whole;
    if (is_limited(range) && range.end == INT64_MAX) {
        wanted.start = PTOP_MIN(PTOP_MAX(wanted.start, range.start), wanted.end - 1);
    } else if (is_limited(range)) {
        const int64_t margin = ptop_range_length(range) / MARGINS_IN_RANGE;
        wanted = (struct ptop_range){ptop_time_subtract(range.start, margin),
                                     ptop_time_add(range.end, margin)};
    }
    return ptop_window_confine(ptop_window_on(wanted, timeline->window.columns), index->limits);
}

static bool shows_just(const struct timeline *timeline, struct ptop_range range) {
    const struct ptop_window window = window_for(timeline, range);
    return window.start == timeline->window.start && window.length == timeline->window.length;
}

static void follow_range(struct timeline *timeline, struct ptop_range range) {
    timeline->window = window_for(timeline, range);
    if (is_limited(range) && range.end != INT64_MAX &&
        (timeline->cursor < range.start || timeline->cursor >= range.end))
        timeline->cursor = range.start + ptop_range_length(range) / 2;
}

/* The first thread of the query goes near the top, if it would be out of sight. */
static void start(struct timeline *timeline, const struct ptop_scope *scope, int height) {
    const struct ptop_range whole = timeline->index.whole;
    timeline->list.cursor = timeline->list.top = 0;
    timeline->cursor = whole.start + ptop_range_length(whole) / 2;
    timeline->is_selecting = timeline->is_pressed = false;
    if (scope->threads.len)
        find_row(timeline, heading_of(scope->threads.at[0]));
    if ((int64_t)timeline->list.cursor > height / 2)
        timeline->list.top = timeline->list.cursor - (uint32_t)height / 4;
    follow_range(timeline, scope->range);
}

static bool catch_up(struct timeline *timeline, const struct workspace *workspace, int height,
                     struct ptop_error *err) {
    const struct side *side = workspace_side(workspace);
    const struct ptop_scope *scope = &side->result->scope;
    const bool is_new = timeline->index.profile != side->profile || timeline->revision == 0;
    const bool has_grown = is_new || timeline->index.generation != side->profile->generation;
    const bool had_rows = timeline->rows.len && !is_new;
    const struct track_name track = had_rows ? name_of(timeline_cursor_row(timeline).track)
                                             : heading_of((ptop_thread_id){PTOP_NO_ROW});
    /* A window on all that there is, or on the last seconds, goes along as the capture grows. */
    const bool showed_scope = had_rows && shows_just(timeline, timeline->scope_range);
    const bool showed_all = had_rows && shows_just(timeline, PTOP_ALL_TIME);
    if (is_new)
        timeline->threads.len = 0;
    if (has_grown) {
        timeline->rows.len = 0;
        ptop_details_free(&timeline->details);
    }
    if (has_grown || timeline->revision != side->revision) {
        TRY(ptop_timeline_update(&timeline->index, side->profile, err) &&
            ptop_timeline_follow(&timeline->index, workspace_query(workspace), scope, err) &&
            note_threads(timeline, side, err));
        timeline->revision = side->revision;
        timeline->rows_are_stale = true;
    }
    TRY(!timeline->rows_are_stale || list_rows(timeline, workspace, track, err));
    const bool has_other_range = timeline->query_revision != side->query_revision &&
                                 (scope->range.start != timeline->scope_range.start ||
                                  scope->range.end != timeline->scope_range.end);
    if (!had_rows && has_grown)
        start(timeline, scope, height);
    else if (has_other_range)
        follow_range(timeline, scope->range);
    else if (has_grown && (showed_scope || showed_all))
        timeline->window = window_for(timeline, showed_scope ? scope->range : PTOP_ALL_TIME);
    timeline->scope_range = scope->range;
    timeline->query_revision = side->query_revision;
    return true;
}

static bool read_cells(struct timeline *timeline, struct ptop_error *err) {
    struct ptop_timeline *index = &timeline->index;
    const struct list *list = &timeline->list;
    const size_t rows = list_end(list) - list->top + 1;
    const struct cells_key key = {timeline->window, list->top, list_end(list)},
                           old = timeline->cells_key;
    if (is_same_window(key.window, old.window) && key.top == old.top && key.end == old.end)
        return true;
    TRY(PTOP_RESERVE(&timeline->cells, rows * timeline->window.columns, err));
    timeline->cells_key = key;
    if (index->frames.index.rows.len)
        ptop_track_read(index, &index->frames, timeline->window, timeline->cells.at);
    for (uint32_t row = list->top; row < list_end(list); row++)
        ptop_track_read(index, timeline->rows.at[row].track, timeline->window,
                        timeline_cells(timeline, row));
    return true;
}

static bool read_fields(struct timeline *timeline, struct ptop_error *err) {
    const struct ptop_profile *profile = timeline->index.profile;
    const struct ptop_track *track = timeline_cursor_row(timeline).track;
    const uint32_t row = timeline_cursor_cell(timeline)->row;
    return track->kind != PTOP_TRACK_MARKERS || row == PTOP_NO_ROW ||
           ptop_marker_read_fields(profile, &profile->threads.at[track->thread.i],
                                   &track->index.events.markers[row], &timeline->fields, err);
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct timeline *timeline = state;
    timeline->status = canvas_take_bottom(&area, PTOP_MIN(2, area.height / 3));
    canvas_take_left(&timeline->status, 1);
    timeline->axis = canvas_take_top(&area, area.height > 1);
    TRY(catch_up(timeline, workspace, area.height, err));

    const int wanted = PTOP_MAX(NARROWEST_LABEL, area.width / 8) +
                       (timeline->has_processes ? NARROWEST_PROCESS + area.width / 40 : 0);
    const int for_markers =
        timeline->has_marker_names ? PTOP_MAX(NARROWEST_MARKER_LABEL, area.width / 5) : 0;
    timeline->label_width = PTOP_MIN(PTOP_MAX(wanted, for_markers), area.width / 3);
    /* The last column is left to the scroll bar, so that the scale does not change with it. */
    timeline->window.columns = (uint32_t)PTOP_MAX(1, area.width - timeline->label_width - 1);
    const struct ptop_window window = timeline->window =
        ptop_window_confine(timeline->window, timeline->index.limits);
    timeline->cursor =
        PTOP_MAX(window.start, PTOP_MIN(timeline->cursor, window.start + window.length - 1));
    TRY(follow_window(timeline, workspace, err));
    list_layout(&timeline->list, area, timeline->rows.len);
    return !timeline_has_rows(timeline) ||
           (read_cells(timeline, err) && read_fields(timeline, err));
}

static void draw_label(const struct timeline *timeline, const struct ptop_timeline_row *row,
                       struct pen pen) {
    const struct ptop_profile *profile = timeline->index.profile;
    const struct ptop_track *track = row->track;
    bool names_process = timeline->has_processes && track->process.i;
    const bool is_labelled = track->level == 0 || row == &timeline->rows.at[timeline->list.top];
    if (row->is_heading) {
        const struct thread_state *thread = &timeline->threads.at[track->thread.i];
        const enum role role = thread->is_in_query ? ROLE_STRONG : ROLE_QUIET;
        pen_put(&pen, role, !row->has_more ? "  " : thread->is_open ? " ▾" : " ▸");
        pen_format(&pen, role, " %s", thread_title(profile, track->thread));
        names_process &= !thread_stands_for_process(profile, track->thread);
    } else if (track->thread.i == PTOP_NO_ROW) {
        pen_format(&pen, ROLE_PLAIN, "   %s", ptop_track_name(profile, track));
    } else if (track->marker_name) {
        pen_format(&pen, ROLE_PLAIN, "     %s", track->marker_name);
    } else if (is_labelled && track->kind == PTOP_TRACK_STACKS) {
        /* A chart follows its heading, and names its measure only if that is another. */
        const struct ptop_track *heading = (row - track->level - 1)->track;
        if (heading->measure.i == track->measure.i)
            pen_put(&pen, ROLE_QUIET, "     stacks");
        else
            pen_format(&pen, ROLE_QUIET, "     %s stacks", ptop_track_name(profile, track));
    } else if (is_labelled) {
        pen_format(&pen, ROLE_QUIET, "     %s", ptop_track_name(profile, track));
    }
    if (names_process && pen_room(&pen) >= NARROWEST_PROCESS)
        pen_format(&pen, ROLE_QUIET, " %s", ptop_string(profile, track->process));
    pen_finish(&pen, ROLE_PLAIN);
}

static void draw_axis(const struct timeline *timeline, const struct track_chart *chart) {
    struct pen pen = canvas_pen(timeline->axis, 0);
    struct pen label = pen_take(&pen, timeline->label_width);
    if (timeline->is_selecting)
        pen_format(&label, ROLE_ACCENT, " select %s",
                   quantity_time((double)ptop_range_length(chart->selection)).text);
    else
        pen_format(&label, ROLE_QUIET, " %s wide",
                   quantity_time((double)timeline->window.length).text);
    track_draw_axis(chart, pen_take(&pen, (int)timeline->window.columns));
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct timeline *timeline = state;
    const struct list *list = &timeline->list;
    if (!timeline_has_rows(timeline)) {
        canvas_center(list->rows, list->rows.height / 2, ROLE_QUIET,
                      "This capture has nothing to show against time.");
        return;
    }
    const struct track_chart chart = {
        .profile = timeline->index.profile,
        .window = timeline->window,
        .selection = timeline->is_selecting ? timeline_selection(timeline) : timeline->scope_range,
        .cursor_column = timeline_cursor_column(timeline),
        .frame_budget = workspace->settings.frame_budget,
        .frames = timeline->index.frames.index.rows.len ? timeline->cells.at : NULL,
    };
    draw_axis(timeline, &chart);
    for (uint32_t i = list->top; i < list_end(list); i++) {
        struct pen pen = canvas_pen(list->rows, (int)(i - list->top));
        struct pen label = pen_take(&pen, timeline->label_width - 1);
        label.is_cursor = i == list->cursor;
        draw_label(timeline, &timeline->rows.at[i], label);
        pen_take(&pen, 1);
        track_draw(&chart, timeline->rows.at[i].track, timeline_cells(timeline, i),
                   i == list->cursor, pen);
    }
    list_draw_scrollbar(list);
    track_draw_status(&chart, timeline_cursor_row(timeline).track, timeline_cursor_cell(timeline),
                      &timeline->fields, timeline->status);
}

static void release(void *state) {
    struct timeline *timeline = state;
    ptop_details_free(&timeline->details);
    ptop_timeline_free(&timeline->index);
    ptop_fields_free(&timeline->fields);
    free(timeline->threads.at);
    free(timeline->rows.at);
    free(timeline->cells.at);
}

static const enum action_id footer[] = {
    ACT_TIME_IN,   ACT_TIME_OUT,   ACT_SELECT_RANGE, ACT_SELECT_EVENT, ACT_STACK_CHART,
    ACT_UNDO,      ACT_TIME_WHOLE, ACT_FOLD,         ACT_MARKER_NAMES, ACT_NEXT_EVENT,
    ACT_PAN_RIGHT, ACT_FILTER,     ACT_THREADS,      ACT_COMMAND,      ACT_NONE,
};

const struct view_ops timeline_view = {
    .name = "Timeline",
    .context = IN_TIMELINE,
    .shown_by = ACT_SHOW_TIMELINE,
    .footer = footer,
    .state_size = sizeof(struct timeline),
    .layout = layout,
    .draw = draw,
    .act = timeline_act,
    .point = timeline_point,
    .let_go = timeline_let_go,
    .release = release,
};
