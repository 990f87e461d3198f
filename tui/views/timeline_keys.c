/* tui/views/timeline_keys.c: moving, zooming and selecting in the Timeline view. */
#include "core/query/threads.h"
#include "tui/views/timeline_state.h"

/* Drops the digits that are finer than a tenth of a column, which only clutter the query. */
static int64_t rounded(const struct timeline *timeline, int64_t time) {
    int64_t grain = 1;
    while (grain <= timeline->window.length / timeline->window.columns / 100)
        grain *= 10;
    const int64_t past = ptop_time_subtract(time, timeline->index.profile->extent.start) % grain;
    return ptop_time_subtract(time, past);
}

struct ptop_range timeline_selection(const struct timeline *timeline) {
    const struct ptop_window window = timeline->window;
    const bool shows_anchor =
        timeline->anchor >= window.start && timeline->anchor < window.start + window.length;
    const struct ptop_range exact = ptop_range_cover(
        shows_anchor ? ptop_window_column(window, ptop_window_find(window, timeline->anchor))
                     : (struct ptop_range){timeline->anchor, timeline->anchor},
        ptop_window_column(window, timeline_cursor_column(timeline)));
    /* The last column keeps its end, or the capture's last event could not be selected. */
    const bool reaches_end = exact.end == window.start + window.length;
    return (struct ptop_range){rounded(timeline, exact.start),
                               reaches_end ? exact.end : rounded(timeline, exact.end)};
}

static int64_t middle_of(const struct timeline *timeline, uint32_t column) {
    const struct ptop_range time = ptop_window_column(timeline->window, column);
    return time.start + ptop_range_length(time) / 2;
}

static void pan(struct timeline *timeline, int64_t by) {
    timeline->window.start = ptop_time_add(timeline->window.start, by);
    timeline->window = ptop_window_confine(timeline->window, timeline->index.limits);
}

/* The cursor goes all the way, even where the window can go no further. */
static void leap(struct timeline *timeline, int step) {
    enum { LEAPS_IN_WINDOW = 4 };
    const int64_t by = step * PTOP_MAX(1, timeline->window.length / LEAPS_IN_WINDOW);
    const struct ptop_range whole = timeline->index.whole;
    if (timeline->window.start != whole.start || timeline->window.length < ptop_range_length(whole))
        pan(timeline, by);
    timeline->cursor = ptop_time_add(timeline->cursor, by);
}

static void sidestep(struct timeline *timeline, int step) {
    const int64_t column = (int64_t)timeline_cursor_column(timeline) + step;
    if (column >= 0 && column < timeline->window.columns) {
        timeline->cursor = middle_of(timeline, (uint32_t)column);
        return;
    }
    const int64_t by = step * (timeline->window.length / timeline->window.columns);
    pan(timeline, by);
    timeline->cursor = ptop_time_add(timeline->cursor, by);
}

/* Zooming out stops at the samples and spans once, before it shows what lies beyond them. */
static void zoom(struct timeline *timeline, double factor) {
    const struct ptop_range whole = timeline->index.whole;
    const bool is_inside = timeline->window.length < ptop_range_length(whole) &&
                           timeline->cursor >= whole.start && timeline->cursor < whole.end;
    timeline->window = ptop_window_zoom(timeline->window, timeline->cursor, factor);
    if (is_inside)
        timeline->window = ptop_window_confine(timeline->window, whole);
}

/* Goes to the start of the next or previous box on screen. */
static bool seek_call(struct timeline *timeline, bool forward, struct ptop_error *err) {
    const struct ptop_cell *cells = timeline_cells(timeline, timeline->list.cursor);
    const int step = forward ? 1 : -1;
    for (int64_t i = (int64_t)timeline_cursor_column(timeline) + step;
         i >= 0 && i < timeline->window.columns; i += step) {
        if (cells[i].row != PTOP_NO_ROW && (i == 0 || cells[i - 1].row != cells[i].row)) {
            timeline->cursor = middle_of(timeline, (uint32_t)i);
            return true;
        }
    }
    return REFUSE(err, "this row has nothing %s on the screen", forward ? "later" : "earlier");
}

static bool seek(struct timeline *timeline, bool forward, struct ptop_error *err) {
    if (timeline_cursor_row(timeline).track->kind == PTOP_TRACK_STACKS)
        return seek_call(timeline, forward, err);
    const struct ptop_window window = timeline->window;
    const struct ptop_range column = ptop_window_column(window, timeline_cursor_column(timeline));
    int64_t time;
    if (!ptop_track_seek(timeline_cursor_row(timeline).track, forward ? column.end : column.start,
                         forward, &time))
        return REFUSE(err, "this track has nothing %s", forward ? "later" : "earlier");
    timeline->cursor = time;
    if (time < window.start || time >= window.start + window.length)
        timeline->window.start = ptop_time_subtract(time, window.length / 2);
    return true;
}

static bool set_thread(const struct ptop_profile *profile, ptop_thread_id thread,
                       struct ptop_query *query, struct ptop_error *err) {
    ptop_query_clear(query, PTOP_OPTION_THREAD);
    return ptop_thread_select(profile, thread, query, err);
}

/* A thread that is not PTOP_NO_ROW takes the place of the query's, in the same step. */
static bool select_time(struct timeline *timeline, struct workspace *workspace,
                        struct ptop_range time, ptop_thread_id thread, struct ptop_error *err) {
    const struct ptop_profile *profile = timeline->index.profile;
    const struct ptop_range range = {ptop_time_subtract(time.start, profile->extent.start),
                                     ptop_time_subtract(time.end, profile->extent.start)};
    timeline->is_selecting = false;
    if (range.start >= range.end)
        return REFUSE(err, "there is no time here to select");
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    ptop_query_select_range(&draft, range);
    const bool edited = thread.i == PTOP_NO_ROW || set_thread(profile, thread, &draft, err);
    return workspace_commit(workspace, &draft, edited, NULL, err);
}

static bool end_selection(struct timeline *timeline, struct workspace *workspace,
                          struct ptop_error *err) {
    return select_time(timeline, workspace, timeline_selection(timeline),
                       (ptop_thread_id){PTOP_NO_ROW}, err);
}

static bool select_thread(struct timeline *timeline, struct workspace *workspace,
                          ptop_thread_id thread, struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    const bool edited = set_thread(timeline->index.profile, thread, &draft, err);
    return workspace_commit(workspace, &draft, edited, NULL, err);
}

static bool select_frame(struct workspace *workspace, uint64_t id, struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    ptop_query_clear(&draft, PTOP_OPTION_RANGE);
    draft.frame_id = id;
    return workspace_commit(workspace, &draft, true, NULL, err);
}

static bool select_event(struct timeline *timeline, struct workspace *workspace,
                         struct ptop_error *err) {
    const struct ptop_track *track = timeline_cursor_row(timeline).track;
    const uint32_t row = timeline_cursor_cell(timeline)->row;
    if (track->kind == PTOP_TRACK_ACTIVITY)
        return select_thread(timeline, workspace, track->thread, err);
    if (track->kind == PTOP_TRACK_COUNTER || row == PTOP_NO_ROW)
        return REFUSE(err, "there is no span, call, marker or frame under the cursor");
    if (track->kind == PTOP_TRACK_FRAMES)
        return select_frame(workspace, track->index.events.frames[row].id, err);
    const struct ptop_range time =
        track->kind == PTOP_TRACK_STACKS
            ? ptop_stack_chart_box(track->chart, timeline_cursor_column(timeline), track->level)
                  .time
            : ptop_event_time(&track->index.events, row);
    if (time.start >= time.end)
        return REFUSE(err, "an instant has no length: select a range around it");
    const bool keeps_threads = timeline->threads.at[track->thread.i].is_in_query;
    return select_time(timeline, workspace, ptop_range_intersect(time, timeline->index.limits),
                       keeps_threads ? (ptop_thread_id){PTOP_NO_ROW} : track->thread, err);
}

static void fold(struct timeline *timeline) {
    const ptop_thread_id id = timeline_cursor_row(timeline).track->thread;
    if (id.i == PTOP_NO_ROW)
        return;
    struct thread_state *thread = &timeline->threads.at[id.i];
    thread->choice = thread->is_open ? THREAD_CLOSED : THREAD_OPENED;
    timeline->rows_are_stale = true;
}

/* Showing a detail opens the thread. */
static bool toggle_detail(struct timeline *timeline, enum action_id action,
                          struct ptop_error *err) {
    const struct ptop_track *track = timeline_cursor_row(timeline).track;
    if (track->thread.i == PTOP_NO_ROW)
        return REFUSE(err, "move to a thread first");
    const bool is_chart = action == ACT_STACK_CHART;
    if (is_chart && !ptop_thread_samples(&timeline->index, track->thread, track->measure))
        return REFUSE(err, "this thread has no samples");
    if (!is_chart && !timeline->index.profile->threads.at[track->thread.i].markers.len)
        return REFUSE(err, "this thread has no markers");
    struct thread_state *thread = &timeline->threads.at[track->thread.i];
    bool *is_shown = is_chart ? &thread->shows_stacks : &thread->shows_marker_names;
    *is_shown = !*is_shown || !thread->is_open;
    thread->choice = THREAD_OPENED;
    timeline->rows_are_stale = true;
    return true;
}

static enum reaction go_back(struct timeline *timeline, struct workspace *workspace,
                             struct ptop_error *err) {
    if (timeline->is_selecting) {
        timeline->is_selecting = false;
        return REACTION_DONE;
    }
    if (workspace_query(workspace)->last)
        return done_if(workspace_set(workspace, PTOP_OPTION_LAST, NULL, err));
    if (!workspace_query(workspace)->has_range)
        return REACTION_IGNORED;
    return done_if(workspace_set(workspace, PTOP_OPTION_RANGE, NULL, err));
}

/* The selection, or else the frame, span or marker under the cursor. */
static struct ptop_subject pointed_subject(const struct timeline *timeline) {
    const struct ptop_profile *profile = timeline->index.profile;
    const struct ptop_track *track = timeline_cursor_row(timeline).track;
    const struct ptop_events *events = &track->index.events;
    const uint32_t row = timeline_cursor_cell(timeline)->row;
    if (timeline->is_selecting)
        return (struct ptop_subject){PTOP_SUBJECT_RANGE, .time = timeline_selection(timeline)};
    if (row != PTOP_NO_ROW && track->kind == PTOP_TRACK_FRAMES)
        return (struct ptop_subject){PTOP_SUBJECT_FRAME, .frame_id = events->frames[row].id};
    if (row == PTOP_NO_ROW ||
        (track->kind != PTOP_TRACK_SPANS && track->kind != PTOP_TRACK_MARKERS))
        return (struct ptop_subject){0};
    const struct ptop_range time = ptop_event_time(events, row);
    const ptop_string_id name =
        events->markers
            ? events->markers[row].name
            : profile->functions.at[ptop_stack_function(profile, events->series->stack[row]).i]
                  .name;
    return (struct ptop_subject){time.start < time.end ? PTOP_SUBJECT_SPAN : PTOP_NO_SUBJECT,
                                 .thread = track->thread, .name = name, .time = time};
}

enum reaction timeline_act(void *state, struct workspace *workspace, enum action_id action,
                           struct ptop_error *err) {
    struct timeline *timeline = state;
    if (!timeline_has_rows(timeline))
        return REACTION_IGNORED;
    switch (action) {
    case ACT_LEFT:
    case ACT_RIGHT:
        sidestep(timeline, action == ACT_LEFT ? -1 : 1);
        return REACTION_DONE;
    case ACT_PAN_LEFT:
    case ACT_PAN_RIGHT:
        leap(timeline, action == ACT_PAN_LEFT ? -1 : 1);
        return REACTION_DONE;
    case ACT_PREVIOUS_EVENT:
    case ACT_NEXT_EVENT:
        return done_if(seek(timeline, action == ACT_NEXT_EVENT, err));
    case ACT_TIME_IN:
    case ACT_TIME_OUT:
        zoom(timeline, action == ACT_TIME_IN ? 0.5 : 2);
        return REACTION_DONE;
    case ACT_TIME_WHOLE:
        timeline->window = ptop_window_on(timeline->index.whole, timeline->window.columns);
        return REACTION_DONE;
    case ACT_FOLD:
        fold(timeline);
        return REACTION_DONE;
    case ACT_STACK_CHART:
    case ACT_MARKER_NAMES:
        return done_if(toggle_detail(timeline, action, err));
    case ACT_EXPLAIN:
        workspace->pointed = pointed_subject(timeline);
        return REACTION_IGNORED; /* so the viewer goes on to open the panel */
    case ACT_SELECT_EVENT:
        return done_if(timeline->is_selecting ? end_selection(timeline, workspace, err)
                                              : select_event(timeline, workspace, err));
    case ACT_SELECT_RANGE:
        if (timeline->is_selecting)
            return done_if(end_selection(timeline, workspace, err));
        timeline->is_selecting = true;
        timeline->anchor = timeline->cursor;
        workspace_say(workspace, TONE_PLAIN, "Move to the other end, and press %s again",
                      workspace->settings.keymap.keys[ACT_SELECT_RANGE]);
        return REACTION_DONE;
    case ACT_BACK:
        return go_back(timeline, workspace, err);
    default:
        return list_act(&timeline->list, action) ? REACTION_DONE : REACTION_IGNORED;
    }
}

static int column_under(const struct timeline *timeline, const struct user_input *mouse) {
    return mouse->x - timeline->list.rows.x - timeline->label_width;
}

static uint32_t nearest_column(const struct timeline *timeline, const struct user_input *mouse) {
    const int column = PTOP_MAX(0, column_under(timeline, mouse));
    return PTOP_MIN((uint32_t)column, timeline->window.columns - 1);
}

/* Over the names the wheel scrolls, and a second click folds; over the chart the wheel zooms. */
enum reaction timeline_point(void *state, struct workspace *workspace,
                             const struct user_input *mouse, struct ptop_error *err) {
    (void)workspace;
    (void)err;
    struct timeline *timeline = state;
    if (!timeline_has_rows(timeline))
        return REACTION_IGNORED;
    const int column = column_under(timeline, mouse);
    if (column < 0 || (uint32_t)column >= timeline->window.columns) {
        if (list_point(&timeline->list, mouse) == LIST_CLICKED_CURSOR)
            fold(timeline);
        return REACTION_DONE;
    }
    if ((uint32_t)column != timeline_cursor_column(timeline))
        timeline->cursor = middle_of(timeline, (uint32_t)column);
    if (mouse->kind != INPUT_CLICK) {
        zoom(timeline, mouse->kind == INPUT_WHEEL_UP ? 1 / 1.5 : 1.5);
        return REACTION_DONE;
    }
    list_point(&timeline->list, mouse);
    timeline->is_pressed = !timeline->is_selecting;
    if (timeline->is_pressed)
        timeline->anchor = timeline->cursor;
    return REACTION_DONE;
}

enum reaction timeline_let_go(void *state, struct workspace *workspace,
                              const struct user_input *mouse, struct ptop_error *err) {
    struct timeline *timeline = state;
    const bool was_pressed = timeline->is_pressed;
    const uint32_t column = nearest_column(timeline, mouse);
    timeline->is_pressed = false;
    if (!was_pressed || column == timeline_cursor_column(timeline))
        return REACTION_IGNORED;
    timeline->cursor = middle_of(timeline, column);
    return done_if(end_selection(timeline, workspace, err));
}
