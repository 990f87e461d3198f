/* tui/views/compared_frames.c: the frames of two captures on one scale, and their phases. */
#include <inttypes.h>
#include <stdlib.h>

#include "tui/views/view.h"
#include "tui/widgets/change.h"
#include "tui/widgets/changed_functions.h"
#include "tui/widgets/frame_chart.h"

enum { AXIS_COLUMNS = 9, RUNS_COLUMNS = 7 };

struct phase_spans {
    struct ptop_distribution of[PTOP_SIDES];
};

struct compared_frames {
    struct frame_chart charts[PTOP_SIDES];
    struct canvas axis, summary, marks, header, empty;
    uint64_t frame_id; /* at the charts' cursor */
    struct changed_functions phases;
    PTOP_ARRAY(struct phase_spans) spans; /* of the rows on screen */
    int p95_columns, runs_columns, value_columns, bar_columns;
};

static const struct ptop_frame_list *frames_of(const struct workspace *workspace, uint32_t side) {
    return &workspace->sides[side].frames;
}

/* PTOP_NO_ROW unless that side kept the frame. */
static uint32_t row_of(const struct ptop_frame_list *frames, uint64_t id) {
    const uint32_t row = ptop_frame_list_find(frames, id);
    return row < frames->entries.len && frames->entries.at[row].id == id &&
                   frames->entries.at[row].is_kept
               ? row
               : PTOP_NO_ROW;
}

/* The side whose bars the arrow keys step through. */
static uint32_t leading_side(const struct compared_frames *view,
                             const struct workspace *workspace) {
    const uint32_t shown = workspace->shown;
    const bool only_other_has_it =
        row_of(frames_of(workspace, shown), view->frame_id) == PTOP_NO_ROW &&
        row_of(frames_of(workspace, !shown), view->frame_id) != PTOP_NO_ROW;
    return only_other_has_it || frames_of(workspace, shown)->kept == 0 ? !shown : shown;
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct compared_frames *view = state;
    (void)err;
    if (workspace_query(workspace)->frame_id)
        view->frame_id = workspace_query(workspace)->frame_id;
    return true;
}

/* Starts on the worst frame of either side. */
static void keep_cursor_on_a_frame(struct compared_frames *view,
                                   const struct workspace *workspace) {
    if (row_of(frames_of(workspace, leading_side(view, workspace)), view->frame_id) != PTOP_NO_ROW)
        return;
    const struct ptop_frame_entry *worst = NULL;
    for (uint32_t side = 0; side < PTOP_SIDES; side++) {
        const struct ptop_frame_list *frames = frames_of(workspace, side);
        if (frames->kept &&
            (!worst || frames->entries.at[frames->worst_first[0]].duration >= worst->duration))
            worst = &frames->entries.at[frames->worst_first[0]];
    }
    view->frame_id = worst ? worst->id : 0;
}

static bool layout_charts(struct compared_frames *view, const struct workspace *workspace,
                          struct canvas area, struct ptop_error *err) {
    const int64_t scale = PTOP_MAX(
        frame_chart_scale(frames_of(workspace, PTOP_LEFT), workspace->settings.frame_budget),
        frame_chart_scale(frames_of(workspace, PTOP_RIGHT), workspace->settings.frame_budget));
    view->axis = canvas_take_left(&area, AXIS_COLUMNS);
    const int width = area.width / PTOP_SIDES;
    for (uint32_t side = 0; side < PTOP_SIDES; side++) {
        struct canvas half = canvas_take_left(&area, width);
        canvas_take_right(&half, 2);
        view->charts[side].least_scale = scale;
        TRY(frame_chart_layout(&view->charts[side], &workspace->sides[side], half, err));
    }
    keep_cursor_on_a_frame(view, workspace);
    return true;
}

static bool layout_phases(struct compared_frames *view, struct workspace *workspace,
                          struct canvas area, bool has_phases, struct ptop_error *err) {
    enum { FOR_P95 = 60, FOR_RUNS = 78, FOR_VALUES = 110, FOR_BAR = 130 };
    struct list *list = &view->phases.list;
    TRY(changed_functions_update(&view->phases, workspace, err));
    view->header = canvas_take_top(&area, has_phases && area.height > 2);
    view->p95_columns = area.width >= FOR_P95 ? CHANGE_VALUE_COLUMNS : 0;
    view->runs_columns = area.width >= FOR_RUNS ? RUNS_COLUMNS : 0;
    view->value_columns = area.width >= FOR_VALUES ? CHANGE_VALUE_COLUMNS : 0;
    view->bar_columns = area.width >= FOR_BAR ? area.width / 8 | 1 : 0;
    list_layout(list, area, has_phases ? view->phases.rows->len : 0);
    TRY(PTOP_RESERVE(&view->spans, (size_t)area.height, err));
    for (uint32_t row = list->top; row < list_end(list); row++)
        for (uint32_t side = 0; side < PTOP_SIDES; side++)
            TRY(pairing_spans(workspace->pairing, side, view->phases.rows->at[row].function,
                              &view->spans.at[row - list->top].of[side], err));
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    enum { ROWS_FOR_CHART = 10, TALLEST_CHART = 16, SUMMARY_ROWS = 4 };
    struct compared_frames *view = state;
    const bool has_frames =
        frames_of(workspace, PTOP_LEFT)->kept || frames_of(workspace, PTOP_RIGHT)->kept;
    bool has_phases = true;
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        has_phases &= workspace->sides[side].result->scope.measure.kind == PTOP_SPANS;
    const int chart_rows = has_frames && area.height >= ROWS_FOR_CHART
                               ? PTOP_MIN(TALLEST_CHART, area.height / (has_phases ? 4 : 2))
                               : 0;
    view->empty = canvas_take_top(&area, has_frames ? 0 : has_phases ? 2 : area.height);
    TRY(layout_charts(view, workspace, canvas_take_top(&area, chart_rows), err));
    view->marks = canvas_take_top(&area, chart_rows > 0);
    view->summary = canvas_take_top(&area, has_frames ? SUMMARY_ROWS : 0);
    return layout_phases(view, workspace, area, has_phases, err);
}

static void draw_chart(const struct compared_frames *view, const struct workspace *workspace,
                       uint32_t side) {
    const struct frame_chart *chart = &view->charts[side];
    const struct ptop_frame_list *frames = frames_of(workspace, side);
    const uint32_t row = row_of(frames, view->frame_id);
    if (frames->kept == 0) {
        canvas_center(chart->area, chart->area.height / 2, ROLE_QUIET, "no frames");
        return;
    }
    frame_chart_draw(chart, frames, workspace->settings.frame_budget, row);
    struct pen pen = canvas_pen(view->marks, 0);
    pen_take(&pen, chart->area.x - view->marks.x);
    pen = pen_take(&pen, chart->area.width);
    const int column = row == PTOP_NO_ROW ? pen_room(&pen) : frame_chart_column_of(chart, row);
    struct pen before = pen_take(&pen, column);
    pen_repeat(&pen, ROLE_STRONG, "▲", 1);
    pen_take(&pen, 1);
    pen_put(pen_room(&before) > (int)strlen("right") ? &before : &pen, ROLE_QUIET,
            pairing_side_name(side));
}

static void draw_axis(const struct compared_frames *view, const struct workspace *workspace) {
    const struct frame_chart *chart = &view->charts[PTOP_LEFT];
    const int budget_row = frame_chart_budget_row(chart, frames_of(workspace, PTOP_LEFT),
                                                  workspace->settings.frame_budget);
    for (int row = 0; row < view->axis.height; row++) {
        struct pen pen = canvas_pen(view->axis, row);
        const int64_t mark = row == 0 ? chart->least_scale : workspace->settings.frame_budget;
        if (row == 0 || row == budget_row)
            pen_right(&pen, ROLE_QUIET, AXIS_COLUMNS - 1, quantity_time((double)mark).text);
    }
}

/* A duration of each side, and their difference, in three rows. */
static void draw_durations(struct pen rows[], const char *title, const int64_t *left,
                           const int64_t *right) {
    static const struct ptop_compare_basis time = {
        .unit = {PTOP_UNIT_NANOSECONDS, PTOP_UNIT_NANOSECONDS}};
    struct change change = {&time,
                            .figures.value = {left ? (double)*left : 0, right ? (double)*right : 0},
                            .is_present = {left != NULL, right != NULL}};
    change.figures.delta = change.figures.value[PTOP_RIGHT] - change.figures.value[PTOP_LEFT];
    const int columns = PTOP_MAX(CHANGE_VALUE_COLUMNS, (int)strlen(title) + 2);
    if (pen_room(&rows[0]) < columns)
        return;
    pen_right(&rows[0], ROLE_QUIET, columns, title);
    change_draw_value(&rows[1], &change, PTOP_LEFT, columns);
    change_draw_value(&rows[2], &change, PTOP_RIGHT, columns);
    /* No colour, for nothing here tells a change from noise. */
    pen_right(&rows[3], ROLE_STRONG, columns, left && right ? change_delta(&change).text : "");
}

static void draw_summary(const struct compared_frames *view, const struct workspace *workspace) {
    static const char *const labels[] = {"", " left", " right", " change"};
    struct pen rows[PTOP_COUNT(labels)];
    for (size_t row = 0; row < PTOP_COUNT(labels); row++) {
        rows[row] = canvas_pen(view->summary, (int)row);
        struct pen label = pen_take(&rows[row], AXIS_COLUMNS - 2);
        pen_put(&label, ROLE_QUIET, labels[row]);
    }
    const struct ptop_frame_list *lists[] = {frames_of(workspace, PTOP_LEFT),
                                             frames_of(workspace, PTOP_RIGHT)};
    const struct ptop_distribution *left = &lists[PTOP_LEFT]->whole;
    const struct ptop_distribution *right = &lists[PTOP_RIGHT]->whole;
    draw_durations(rows, "p50", left->count ? &left->p50 : NULL, right->count ? &right->p50 : NULL);
    draw_durations(rows, "p95", left->count ? &left->p95 : NULL, right->count ? &right->p95 : NULL);
    draw_durations(rows, "p99", left->count ? &left->p99 : NULL, right->count ? &right->p99 : NULL);
    draw_durations(rows, "max", left->count ? &left->max : NULL, right->count ? &right->max : NULL);

    char text[48];
    const int64_t *durations[PTOP_SIDES] = {0};
    for (uint32_t side = 0; side < PTOP_SIDES; side++) {
        const uint32_t row = row_of(lists[side], view->frame_id);
        if (row != PTOP_NO_ROW)
            durations[side] = &lists[side]->entries.at[row].duration;
    }
    snprintf(text, sizeof text, "frame %" PRIu64, view->frame_id);
    draw_durations(rows, text, durations[PTOP_LEFT], durations[PTOP_RIGHT]);
    pen_format(&rows[0], ROLE_QUIET, "   over %s",
               quantity_time((double)workspace->settings.frame_budget).text);
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        pen_format(&rows[1 + side], ROLE_PLAIN, "   %s of %s",
                   quantity_count(
                       ptop_frame_list_count_over(lists[side], workspace->settings.frame_budget))
                       .text,
                   quantity_count(lists[side]->kept).text);
}

static void draw_header(const struct compared_frames *view) {
    struct pen pen = canvas_pen(view->header, 0);
    pen_right(&pen, ROLE_QUIET, view->runs_columns, "Runs L");
    pen_right(&pen, ROLE_QUIET, view->runs_columns, "Runs R");
    pen_right(&pen, ROLE_QUIET, view->p95_columns, "p95 L");
    pen_right(&pen, ROLE_QUIET, view->p95_columns, "p95 R");
    pen_right(&pen, ROLE_QUIET, view->value_columns, "Self L");
    pen_right(&pen, ROLE_QUIET, view->value_columns, "Self R");
    change_draw_titles(&pen, view->value_columns ? "Change" : "Self R-L", CHANGE_RATIO_COLUMNS);
    pen_take(&pen, view->bar_columns);
    pen_put(&pen, ROLE_QUIET, "  Phase");
}

static void draw_phase(const struct compared_frames *view, const struct pairing *pairing,
                       uint32_t index) {
    const struct ptop_compared row = view->phases.rows->at[index];
    const struct change self = change_of_self(pairing->comparison, row);
    const struct ptop_distribution *spans = view->spans.at[index - view->phases.list.top].of;
    struct pen pen = list_pen(&view->phases.list, index);
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        pen_right(&pen, spans[side].count ? ROLE_PLAIN : ROLE_QUIET, view->runs_columns,
                  spans[side].count ? quantity_count((double)spans[side].count).text : "-");
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        pen_right(&pen, spans[side].count ? ROLE_PLAIN : ROLE_QUIET, view->p95_columns,
                  spans[side].count      ? quantity_time((double)spans[side].p95).text
                  : row.is_present[side] ? "-"
                                         : "absent");
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        change_draw_value(&pen, &self, side, view->value_columns);
    change_draw_delta(&pen, &self, CHANGE_RATIO_COLUMNS);
    change_draw_bar(&pen, &self, view->phases.largest, view->bar_columns);
    pen_put(&pen, ROLE_PLAIN, "  ");
    pen_name(&pen, ROLE_PLAIN, ptop_function_name(pairing->both.profile, row.function));
    pen_finish(&pen, ROLE_PLAIN);
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct compared_frames *view = state;
    const struct list *list = &view->phases.list;
    canvas_center(view->empty, view->empty.height / 3, ROLE_STRONG, "Neither capture has frames");
    canvas_center(view->empty, view->empty.height / 3 + 1, ROLE_QUIET,
                  "Type :frame-marker NAME to make them of a marker or a span.");
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        draw_chart(view, workspace, side);
    draw_axis(view, workspace);
    draw_summary(view, workspace);
    draw_header(view);
    for (uint32_t row = list->top; row < list_end(list); row++)
        draw_phase(view, workspace->pairing, row);
    list_draw_scrollbar(list);
}

static void go_to_entry(struct compared_frames *view, const struct ptop_frame_list *frames,
                        uint32_t row) {
    if (row != PTOP_NO_ROW && frames->entries.at[row].is_kept)
        view->frame_id = frames->entries.at[row].id;
}

static enum reaction enter_frame(const struct compared_frames *view, struct workspace *workspace,
                                 struct ptop_error *err) {
    if (view->summary.height == 0)
        return REACTION_IGNORED;
    return workspace_enter_frame(workspace, view->frame_id, err) ? REACTION_SHOW_CALLS
                                                                 : REACTION_FAILED;
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct compared_frames *view = state;
    const uint32_t side = leading_side(view, workspace);
    const struct ptop_frame_list *frames = frames_of(workspace, side);
    if (action == ACT_ENTER_FRAME)
        return enter_frame(view, workspace, err);
    if (action == ACT_EXPLAIN)
        workspace->pointed = (struct ptop_subject){PTOP_SUBJECT_FRAME, .frame_id = view->frame_id};
    if ((action == ACT_LEFT || action == ACT_RIGHT) && frames->kept) {
        go_to_entry(view, frames,
                    frame_chart_step(&view->charts[side], row_of(frames, view->frame_id),
                                     action == ACT_LEFT ? -1 : 1));
        return REACTION_DONE;
    }
    if (view->phases.list.count == 0 || !list_act(&view->phases.list, action))
        return REACTION_IGNORED;
    return done_if(changed_functions_select(&view->phases, workspace, err));
}

/* A click on the bar that has the cursor opens its frame. */
static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct compared_frames *view = state;
    for (uint32_t side = 0; side < PTOP_SIDES && mouse->kind == INPUT_CLICK; side++) {
        const uint32_t row = frame_chart_entry_at(&view->charts[side], mouse->x);
        if (!canvas_holds(view->charts[side].area, mouse->x, mouse->y) || row == PTOP_NO_ROW)
            continue;
        if (row == row_of(frames_of(workspace, side), view->frame_id))
            return enter_frame(view, workspace, err);
        go_to_entry(view, frames_of(workspace, side), row);
        return REACTION_DONE;
    }
    if (view->phases.list.count == 0 || list_point(&view->phases.list, mouse) == LIST_MISSED)
        return REACTION_IGNORED;
    return done_if(changed_functions_select(&view->phases, workspace, err));
}

static void release(void *state) {
    struct compared_frames *view = state;
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        frame_chart_free(&view->charts[side]);
    free(view->spans.at);
}

static const enum action_id footer[] = {ACT_ENTER_FRAME, ACT_EXPLAIN, ACT_SWITCH_SIDE, ACT_SORT,
                                        ACT_THREADS,     ACT_COMMAND, ACT_UNDO,        ACT_NONE};

const struct view_ops compared_frames_view = {
    .name = "Frames",
    .context = IN_FRAMES,
    .shown_by = ACT_SHOW_FRAMES,
    .footer = footer,
    .state_size = sizeof(struct compared_frames),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
