/* tui/views/frames.c: every frame as a bar, their histogram, and a list of them with causes. */
#include <inttypes.h>
#include <stdlib.h>

#include "tui/text/answer_text.h"
#include "tui/text/excess.h"
#include "tui/views/view.h"
#include "tui/widgets/frame_chart.h"
#include "tui/widgets/frame_histogram.h"
#include "tui/widgets/list.h"

enum { AXIS_COLUMNS = 10, ID_COLUMNS = 9, TIME_COLUMNS = 11, RATIO_COLUMNS = 9 };
enum { EXCESS_COLUMNS = 13 };

struct frames {
    bool by_time;
    uint64_t frames_revision, query_revision;
    uint64_t cursor_id; /* of the frame under the cursor, unless that is on the first row */
    uint64_t wanted_id; /* where the cursor is to go at the next layout, or 0 */
    struct canvas summary, scale, axis, header;
    struct frame_chart chart;
    struct frame_histogram histogram;
    struct list list;
    PTOP_ARRAY(struct ptop_frame_verdict) causes; /* of the rows on screen */
    struct ptop_answer_cache answers;
};

static uint32_t entry_at(const struct frames *view, const struct ptop_frame_list *frames,
                         uint32_t row) {
    return view->by_time ? row : frames->worst_first[row];
}

static void go_to_entry(struct frames *view, const struct ptop_frame_list *frames, uint32_t entry) {
    for (uint32_t row = 0; row < frames->entries.len; row++) {
        if (entry_at(view, frames, row) == entry) {
            view->list.cursor = row;
            return;
        }
    }
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct frames *view = state;
    (void)err;
    view->wanted_id = workspace_query(workspace)->frame_id;
    return true;
}

static bool find_causes(struct frames *view, struct workspace *workspace, struct ptop_error *err) {
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    struct ptop_explainer *explainer = workspace_side(workspace)->explainer;
    view->causes.len = 0;
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++) {
        const uint64_t id = frames->entries.at[entry_at(view, frames, row)].id;
        struct ptop_frame_verdict verdict;
        TRY(ptop_frame_verdict(&view->answers, explainer, id, &verdict, err) &&
            PTOP_PUSH(&view->causes, err, verdict));
    }
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    enum { ROWS_FOR_CHART = 9, TALLEST_CHART = 16, FOR_HISTOGRAM = 64, WIDEST_HISTOGRAM = 40 };
    struct frames *view = state;
    const struct side *side = workspace_side(workspace);
    /* First, since it can be cancelled. */
    TRY(side->frames.entries.len == 0 ||
        ptop_explainer_run(side->explainer, workspace_query(workspace), err));
    if (view->frames_revision != side->frames_revision) {
        view->list.cursor = 0;
        if (view->query_revision == side->query_revision && !view->wanted_id)
            view->wanted_id = view->cursor_id;
    }
    view->frames_revision = side->frames_revision;
    view->query_revision = side->query_revision;
    if (view->wanted_id)
        go_to_entry(view, &side->frames, ptop_frame_list_find(&side->frames, view->wanted_id));
    view->wanted_id = 0;

    const bool has_chart = area.height >= ROWS_FOR_CHART;
    view->summary = canvas_take_top(&area, area.height > 2);
    struct canvas chart = canvas_take_top(
        &area, has_chart ? PTOP_MIN(TALLEST_CHART, area.height * 2 / 5 + 1) + 1 : 0);
    canvas_take_right(&chart, 1);
    const int histogram_columns =
        area.width >= FOR_HISTOGRAM ? PTOP_MIN(WIDEST_HISTOGRAM, area.width * 3 / 10) : 0;
    frame_histogram_layout(&view->histogram, side, canvas_take_right(&chart, histogram_columns));
    view->axis = canvas_take_bottom(&chart, 1);
    canvas_take_left(&view->axis, AXIS_COLUMNS);
    view->scale = canvas_take_left(&chart, AXIS_COLUMNS);
    view->header = canvas_take_top(&area, area.height > 2);
    list_layout(&view->list, area, side->frames.entries.len);
    const uint32_t row = view->list.cursor;
    view->cursor_id = row ? side->frames.entries.at[entry_at(view, &side->frames, row)].id : 0;
    return frame_chart_layout(&view->chart, side, chart, err) && find_causes(view, workspace, err);
}

static void draw_figure(struct pen *pen, const char *label, int64_t duration, int64_t budget) {
    pen_format(pen, ROLE_QUIET, " %s ", label);
    pen_format(pen, duration > budget ? ROLE_BAD : ROLE_STRONG, "%s ",
               quantity_time((double)duration).text);
}

static void draw_summary(const struct frames *view, const struct workspace *workspace) {
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    const int64_t budget = workspace->settings.frame_budget;
    const uint32_t over = ptop_frame_list_count_over(frames, budget);
    struct pen pen = canvas_pen(view->summary, 0);
    if (frames->whole.count) {
        draw_figure(&pen, "p50", frames->whole.p50, budget);
        draw_figure(&pen, "p95", frames->whole.p95, budget);
        draw_figure(&pen, "p99", frames->whole.p99, budget);
        draw_figure(&pen, "max", frames->whole.max, budget);
    }
    pen_format(&pen, over ? ROLE_BAD : ROLE_GOOD, " %s", quantity_count(over).text);
    const struct quantity kept = quantity_count(frames->kept),
                          limit = quantity_time((double)budget);
    const size_t figures = strlen(kept.text) + strlen(limit.text);
    if ((size_t)pen_room(&pen) >= figures + strlen(" of  over the  budget"))
        pen_format(&pen, ROLE_QUIET, " of %s over the %s budget", kept.text, limit.text);
    else if ((size_t)pen_room(&pen) >= figures + strlen(" of  over "))
        pen_format(&pen, ROLE_QUIET, " of %s over %s", kept.text, limit.text);
    else
        pen_format(&pen, ROLE_QUIET, " over %s", limit.text);
}

static void draw_scale(const struct frames *view, const struct workspace *workspace) {
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    const int64_t budget = workspace->settings.frame_budget;
    const int budget_row = frame_chart_budget_row(&view->chart, frames, budget);
    for (int row = 0; row < view->scale.height; row++) {
        struct pen pen = canvas_pen(view->scale, row);
        const bool has_label = row == 0 || row == budget_row;
        const int64_t value = row == budget_row ? budget : frame_chart_scale(frames, budget);
        pen_right(&pen, ROLE_QUIET, AXIS_COLUMNS - 2,
                  has_label ? quantity_time((double)value).text : "");
        pen_put(&pen, ROLE_QUIET, has_label ? " ┤" : " │");
    }
}

struct id_text {
    char text[48];
};

static struct id_text ids_of(const struct ptop_frame_entry *entry) {
    struct id_text out;
    if (entry->id == entry->last_id)
        snprintf(out.text, sizeof out.text, "%" PRIu64, entry->id);
    else
        snprintf(out.text, sizeof out.text, "%" PRIu64 "-%" PRIu64, entry->id, entry->last_id);
    return out;
}

/* The cursor's id, and the first and last ids where it leaves room for them. */
static void draw_axis(const struct frames *view, const struct ptop_frame_list *frames,
                      uint32_t cursor) {
    const struct id_text id = ids_of(&frames->entries.at[cursor]);
    const int x = frame_chart_column_of(&view->chart, cursor), length = (int)strlen(id.text);
    struct pen pen = canvas_pen(view->axis, 0);
    const int bars_end = pen.x + (int)view->chart.columns.len;
    const bool label_leads = x + length + 2 > pen_room(&pen);
    struct pen before = pen_take(&pen, label_leads ? x - length - 1 : x);
    pen_format(&pen, ROLE_ACCENT, label_leads ? "%s ▲" : "▲ %s", id.text);
    char first[24], last[24];
    if (snprintf(first, sizeof first, "%" PRIu64, frames->entries.at[0].id) < pen_room(&before))
        pen_put(&before, ROLE_QUIET, first);
    if (snprintf(last, sizeof last, "%" PRIu64,
                 frames->entries.at[frames->entries.len - 1].last_id) < bars_end - pen.x)
        pen_right(&pen, ROLE_QUIET, bars_end - pen.x, last);
}

static int id_columns(const struct ptop_frame_list *frames) {
    const struct ptop_frame_entry *last = &frames->entries.at[frames->entries.len - 1];
    return PTOP_MAX(ID_COLUMNS, (int)strlen(ids_of(last).text) + 3);
}

/* A narrow window gives the room to the cause. */
static int start_columns(const struct frames *view) {
    enum { FOR_START = 100 };
    return view->list.rows.width >= FOR_START ? TIME_COLUMNS : 0;
}

static int bar_columns(const struct frames *view) {
    enum { FOR_BAR = 70 };
    return view->list.rows.width >= FOR_BAR ? (view->list.rows.width - 50) / 4 : 0;
}

static void draw_header(const struct frames *view, const struct ptop_frame_list *frames) {
    struct pen pen = canvas_pen(view->header, 0);
    pen_right(&pen, ROLE_QUIET, id_columns(frames), view->by_time ? "▴ Frame" : "Frame");
    pen_right(&pen, ROLE_QUIET, TIME_COLUMNS + 1, view->by_time ? "Duration" : "▾ Duration");
    pen_right(&pen, ROLE_QUIET, RATIO_COLUMNS, "Budget");
    pen_right(&pen, ROLE_QUIET, start_columns(view), "Start");
    pen_take(&pen, bar_columns(view) + 2);
    pen_right(&pen, ROLE_QUIET, EXCESS_COLUMNS, "Excess");
    pen_put(&pen, ROLE_QUIET, "  Main cause");
}

static void draw_cause(const struct workspace *workspace, struct ptop_cause cause,
                       struct pen *pen) {
    const struct ptop_result *all =
        ptop_explainer_typical(workspace_side(workspace)->explainer)->result;
    pen_right(pen, ROLE_PLAIN, EXCESS_COLUMNS,
              excess_with_unit(cause.weight, all->scope.measure.unit).text);
    pen_put(pen, ROLE_PLAIN, "  ");
    pen_put(pen, ROLE_ACCENT, excess_place(all->profile, &cause).text);
    pen_name(pen, ROLE_STRONG, ptop_function_name(all->profile, all->calls.function[cause.call.i]));
}

static void draw_row(const struct frames *view, const struct workspace *workspace, uint32_t row) {
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    const struct ptop_frame_entry *entry = &frames->entries.at[entry_at(view, frames, row)];
    const int64_t budget = workspace->settings.frame_budget;
    const bool is_over = entry->duration > budget;
    struct pen pen = list_pen(&view->list, row);
    pen_put(&pen, ROLE_ACCENT, entry->id == workspace_query(workspace)->frame_id ? " ▸" : "  ");
    pen_right(&pen, ROLE_PLAIN, id_columns(frames) - 2, ids_of(entry).text);
    if (!entry->is_kept) {
        pen_put(&pen, ROLE_WARNING, "     lost: nothing was kept ");
        return;
    }
    const int64_t start =
        ptop_time_subtract(entry->start, workspace_side(workspace)->profile->extent.start);
    char share[32];
    snprintf(share, sizeof share, "%.0f%%", 100 * (double)entry->duration / (double)budget);
    pen_right(&pen, is_over ? ROLE_BAD : ROLE_PLAIN, TIME_COLUMNS + 1,
              quantity_time((double)entry->duration).text);
    pen_right(&pen, ROLE_PLAIN, RATIO_COLUMNS, share);
    pen_right(&pen, ROLE_QUIET, start_columns(view),
              entry->duration ? quantity_time((double)start).text : "-");
    pen_put(&pen, ROLE_PLAIN, " ");
    pen_take(&pen, 1);
    pen_bar(&pen, frame_chart_role(entry, budget), bar_columns(view), 0,
            (double)entry->duration / (double)frame_chart_scale(frames, budget));
    if (entry->is_affected)
        pen_put_last(&pen, ROLE_WARNING, " lost events");
    const struct ptop_frame_verdict *verdict = &view->causes.at[row - view->list.top];
    if (verdict->shows_reason) {
        pen_right(&pen, ROLE_PLAIN, EXCESS_COLUMNS,
                  excess_amount(verdict->time, PTOP_UNIT_NANOSECONDS).text);
        pen_put(&pen, ROLE_PLAIN, "  ");
        pen_put(&pen, ROLE_STRONG,
                reason_in_list(workspace_side(workspace)->profile, &verdict->reason, pen_room(&pen))
                    .text);
        pen_finish(&pen, ROLE_PLAIN);
    } else if (verdict->cause.call.i) {
        draw_cause(workspace, verdict->cause, &pen);
        pen_finish(&pen, ROLE_PLAIN);
    }
}

static void draw_empty(struct canvas area, const struct ptop_scope *scope) {
    canvas_center(area, 0, ROLE_STRONG,
                  scope->frames.len ? "No frames in this range" : "No frames");
    if (scope->frames.len == 0)
        canvas_center(area, 1, ROLE_QUIET,
                      "Make them from any marker or span with :frame-marker NAME");
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct frames *view = state;
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    if (frames->entries.len == 0) {
        draw_empty(view->list.rows, &workspace_side(workspace)->result->scope);
        return;
    }
    const uint32_t cursor = entry_at(view, frames, view->list.cursor);
    draw_summary(view, workspace);
    draw_scale(view, workspace);
    frame_chart_draw(&view->chart, frames, workspace->settings.frame_budget, cursor);
    draw_axis(view, frames, cursor);
    frame_histogram_draw(&view->histogram, workspace->settings.frame_budget,
                         &frames->entries.at[cursor]);
    draw_header(view, frames);
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++)
        draw_row(view, workspace, row);
    list_draw_scrollbar(&view->list);
}

static enum reaction enter(const struct frames *view, struct workspace *workspace,
                           struct ptop_error *err) {
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    const struct ptop_frame_entry *entry =
        &frames->entries.at[entry_at(view, frames, view->list.cursor)];
    if (!entry->is_kept)
        return done_if(REFUSE(err, "nothing of this frame was kept"));
    return workspace_enter_frame(workspace, entry->id, err) ? REACTION_SHOW_CALLS : REACTION_FAILED;
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct frames *view = state;
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    if (frames->entries.len == 0)
        return REACTION_IGNORED;
    const uint32_t entry = entry_at(view, frames, view->list.cursor);
    switch (action) {
    case ACT_ENTER_FRAME:
        return enter(view, workspace, err);
    case ACT_EXPLAIN:
        if (!frames->entries.at[entry].is_kept)
            return done_if(REFUSE(err, "nothing of this frame was kept"));
        workspace->pointed =
            (struct ptop_subject){PTOP_SUBJECT_FRAME, .frame_id = frames->entries.at[entry].id};
        return REACTION_IGNORED; /* so the viewer goes on to open the panel */
    case ACT_SORT:
        view->by_time = !view->by_time;
        go_to_entry(view, frames, entry);
        return REACTION_DONE;
    case ACT_LEFT:
    case ACT_RIGHT:
        go_to_entry(view, frames,
                    frame_chart_step(&view->chart, entry, action == ACT_LEFT ? -1 : 1));
        return REACTION_DONE;
    default:
        return list_act(&view->list, action) ? REACTION_DONE : REACTION_IGNORED;
    }
}

/* A click on the bar or the row that has the cursor opens the frame. */
static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct frames *view = state;
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    if (frames->entries.len == 0)
        return REACTION_IGNORED;
    if (mouse->kind == INPUT_CLICK && canvas_holds(view->header, mouse->x, mouse->y))
        return act(state, workspace, ACT_SORT, err);
    if (mouse->kind == INPUT_CLICK && canvas_holds(view->chart.area, mouse->x, mouse->y)) {
        const uint32_t entry = frame_chart_entry_at(&view->chart, mouse->x);
        if (entry == entry_at(view, frames, view->list.cursor))
            return enter(view, workspace, err);
        go_to_entry(view, frames, entry);
        return REACTION_DONE;
    }
    const uint32_t in_bin = frame_histogram_entry_at(&view->histogram, mouse->x, mouse->y);
    if (mouse->kind == INPUT_CLICK && in_bin != PTOP_NO_ROW) {
        go_to_entry(view, frames, in_bin);
        return REACTION_DONE;
    }
    return list_point(&view->list, mouse) == LIST_CLICKED_CURSOR ? enter(view, workspace, err)
                                                                 : REACTION_DONE;
}

static void release(void *state) {
    struct frames *view = state;
    frame_chart_free(&view->chart);
    free(view->causes.at);
    ptop_answer_cache_free(&view->answers);
}

static const enum action_id footer[] = {ACT_EXPLAIN, ACT_ENTER_FRAME, ACT_SORT, ACT_NEXT_VIEW,
                                        ACT_COMMAND, ACT_THREADS,     ACT_UNDO, ACT_NONE};

const struct view_ops frames_view = {
    .name = "Frames",
    .context = IN_FRAMES,
    .shown_by = ACT_SHOW_FRAMES,
    .footer = footer,
    .state_size = sizeof(struct frames),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
