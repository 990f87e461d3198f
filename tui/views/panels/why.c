/* tui/views/panels/why.c: a frame, a span or a range against the typical one: where the time went,
 * and the call paths that hold the excess. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tui/text/answer_text.h"
#include "tui/text/cells.h"
#include "tui/text/excess.h"
#include "tui/views/view.h"
#include "tui/widgets/call_status.h"
#include "tui/widgets/list.h"

enum { WEIGHT_COLUMNS = 11, FOR_WEIGHTS = 60, FOR_BAR = 76, WIDEST_BAR = 24 };

struct why {
    struct ptop_subject subject;
    struct ptop_answer_cache cache;
    struct ptop_answer answer;
    struct ptop_call_chain chain; /* of the cause under the cursor */
    struct canvas verdict, advice, headline, reasons, header, rest, chain_area;
    struct list list;
};

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct why *view = state;
    const struct side *side = workspace_side(workspace);
    const struct ptop_query *query = workspace_query(workspace);
    view->subject = workspace->pointed;
    workspace->pointed = (struct ptop_subject){0};
    view->list.cursor = 0;
    ptop_answer_cache_free(&view->cache);
    if (view->subject.kind != PTOP_NO_SUBJECT)
        return true;
    view->subject = (struct ptop_subject){PTOP_SUBJECT_FRAME, .frame_id = query->frame_id};
    if (query->frame_id)
        return true;
    if (query->has_range)
        view->subject = (struct ptop_subject){PTOP_SUBJECT_RANGE,
                                              .time = ptop_query_range(side->profile, query)};
    else if (side->frames.kept == 0)
        return REFUSE(
            err,
            "there are no frames to explain: :frame-marker NAME makes them, or select a range");
    else
        view->subject.frame_id = side->frames.entries.at[side->frames.worst_first[0]].id;
    return true;
}

/* The first line is always there; the table only if it leaves room for the causes. */
static void layout_reasons(struct why *view, struct canvas *area) {
    enum { ROWS_FOR_METHOD = 10, ROWS_FOR_CAUSES = 4 };
    const struct ptop_answer *answer = &view->answer;
    const bool is_tall = area->height >= ROWS_FOR_METHOD;
    const bool wraps = is_tall && answer->reason_count &&
                       cells_width(ptop_text_of(answer_headline(answer).text)) >= area->width;
    view->verdict = canvas_take_top(area, answer->reason_count && area->height > 2 ? 1 + wraps : 0);
    canvas_take_left(&view->verdict, 1);
    view->advice = canvas_take_top(area, is_tall && answer->advice);
    view->headline = canvas_take_top(area, is_tall ? 3 : area->height > 1);
    const int rows = (int)answer->reason_count + 2;
    view->reasons = canvas_take_top(
        area, answer->reason_count && area->height >= rows + ROWS_FOR_CAUSES ? rows : 0);
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    enum { ROWS_FOR_CHAIN = 3 };
    struct why *view = state;
    struct ptop_explainer *explainer = workspace_side(workspace)->explainer;
    TRY(ptop_answer(&view->cache, explainer, workspace_side_query(workspace), &view->subject,
                    &view->answer, err));
    const uint32_t count = view->answer.calls.cause_count;

    layout_reasons(view, &area);
    view->header = canvas_take_top(&area, area.height > 2);
    const int rows = count ? PTOP_MIN((int)count, PTOP_MAX(area.height * 2 / 3, 1)) : area.height;
    list_layout(&view->list, canvas_take_top(&area, rows), count);
    view->rest = canvas_take_top(&area, 1);
    canvas_take_right(&view->rest, view->list.scrollbar.width);
    canvas_take_top(&area, area.height < ROWS_FOR_CHAIN ? area.height : 1);
    view->chain_area = area;
    return ptop_call_chain_of(&view->answer.typical.result->calls,
                              view->answer.calls.causes[view->list.cursor].call, &view->chain, err);
}

static void draw_subject(const struct why *view, const struct workspace *workspace,
                         struct pen pen) {
    const struct ptop_typical_frame *typical = &view->answer.typical;
    const struct ptop_result *result = typical->result;
    const struct ptop_subject *subject = &view->subject;
    const int64_t duration = view->answer.calls.duration;
    const bool is_frame = subject->kind == PTOP_SUBJECT_FRAME;
    if (subject->kind == PTOP_SUBJECT_RANGE) {
        const int64_t start =
            ptop_time_subtract(subject->time.start, result->profile->extent.start);
        pen_format(&pen, ROLE_STRONG, " The %s from %s", quantity_time((double)duration).text,
                   quantity_time((double)start).text);
        return;
    }
    if (is_frame)
        pen_format(&pen, ROLE_STRONG, " Frame %" PRIu64, subject->frame_id);
    else
        pen_format(&pen, ROLE_STRONG, " %.80s", ptop_string(result->profile, subject->name));
    pen_put(&pen, ROLE_PLAIN, " took ");
    pen_put(&pen, is_frame && duration > workspace->settings.frame_budget ? ROLE_BAD : ROLE_STRONG,
            quantity_time((double)duration).text);
    if (typical->frame_count && (is_frame || duration != typical->duration))
        pen_format(&pen, ROLE_PLAIN, ", %s", excess_of_duration(duration, typical).text);
    if (is_frame &&
        ptop_frame_is_affected(ptop_scope_frame_losses(&result->scope, &result->completeness),
                               subject->frame_id))
        pen_put(&pen, ROLE_WARNING, " · lost events");
}

static void draw_headline(const struct why *view, const struct workspace *workspace) {
    const struct ptop_typical_frame *typical = &view->answer.typical;
    const struct ptop_result *result = typical->result;
    if (view->verdict.height)
        canvas_wrap(view->verdict, ROLE_STRONG, ptop_text_of(answer_headline(&view->answer).text));
    struct pen pen = canvas_pen(view->advice, 0);
    pen_format(&pen, ROLE_ACCENT, " %s", answer_advice(&view->answer));
    draw_subject(view, workspace, canvas_pen(view->headline, 0));
    pen = canvas_pen(view->headline, 1);
    if (typical->frame_count)
        pen_format(&pen, ROLE_QUIET, " Typical is %s", answer_method(&view->answer).text);
    if (typical->frame_count && result->scope.measure.unit == PTOP_UNIT_SAMPLES)
        pen_put(&pen, ROLE_QUIET, " · in samples");
    if (view->answer.calls.only_thread.i != PTOP_NO_ROW)
        pen_format(&pen, ROLE_QUIET, " · only %s",
                   excess_thread_name(result->profile, view->answer.calls.only_thread));
}

static int bar_columns(const struct why *view) {
    const int width = view->headline.width;
    return width >= FOR_BAR ? PTOP_MIN(WIDEST_BAR, (width - 40) / 5) : 0;
}

static void draw_header(const struct why *view, struct pen pen, const char *title) {
    pen_right(&pen, ROLE_QUIET, WEIGHT_COLUMNS, "Excess");
    if (view->headline.width >= FOR_WEIGHTS) {
        pen_right(&pen, ROLE_QUIET, WEIGHT_COLUMNS, "Here");
        pen_right(&pen, ROLE_QUIET, WEIGHT_COLUMNS, "Typical");
    }
    pen_take(&pen, bar_columns(view) ? bar_columns(view) + 3 : 2);
    pen_put(&pen, ROLE_QUIET, title);
}

/* A full bar is an excess of `scale`. */
static void draw_figures(const struct why *view, struct ptop_frame_weight weight,
                         enum ptop_unit unit, double scale, enum role role, struct pen *pen) {
    pen_right(pen, role, WEIGHT_COLUMNS, excess_amount(weight, unit).text);
    if (view->headline.width >= FOR_WEIGHTS) {
        pen_right(pen, ROLE_PLAIN, WEIGHT_COLUMNS, quantity_of(weight.actual, unit).text);
        pen_right(pen, ROLE_QUIET, WEIGHT_COLUMNS, quantity_of(weight.typical, unit).text);
    }
    pen_put(pen, ROLE_PLAIN, " ");
    if (bar_columns(view)) {
        pen_take(pen, 1);
        pen_bar(pen, role_in_color(ROLE_INK, role == ROLE_BAD ? PTOP_COLOR_RED : PTOP_COLOR_GREY),
                bar_columns(view), 0, ptop_excess(weight) / scale);
    }
    pen_take(pen, 1);
}

static void draw_weight(const struct why *view, const struct ptop_result *result,
                        struct ptop_frame_weight weight, enum role role, struct pen *pen) {
    const double scale = fmax(ptop_excess(view->answer.calls.whole),
                              ptop_excess(view->answer.calls.causes[0].weight));
    draw_figures(view, weight, result->scope.measure.unit, scale, role, pen);
}

static void draw_reasons(const struct why *view) {
    const struct ptop_answer *answer = &view->answer;
    double delay = 0;
    for (uint32_t i = 0; i < answer->reason_count; i++)
        if (answer->reasons[i].use < PTOP_TIME_USES)
            delay += fmax(0, ptop_excess(answer->reasons[i].weight));
    draw_header(view, canvas_pen(view->reasons, 0), "Where the time went");
    for (uint32_t i = 0; i < answer->reason_count; i++) {
        const struct ptop_reason *reason = &answer->reasons[i];
        struct pen pen = canvas_pen(view->reasons, (int)i + 1);
        draw_figures(view, reason->weight, reason_unit(reason),
                     reason->use < PTOP_TIME_USES && delay > 0 ? delay : INFINITY,
                     reason->is_notable ? ROLE_BAD : ROLE_PLAIN, &pen);
        pen_put(&pen, reason->is_notable ? ROLE_STRONG : ROLE_PLAIN,
                reason_label(answer->typical.result->profile, reason).text);
    }
}

static const char *name_of(const struct ptop_result *result, ptop_call_id call) {
    return ptop_function_name(result->profile, result->calls.function[call.i]);
}

static void draw_cause(const struct why *view, const struct ptop_result *result, uint32_t row) {
    enum { ROOM_FOR_CALLER = 12 };
    const struct ptop_cause *cause = &view->answer.calls.causes[row];
    struct pen pen = list_pen(&view->list, row);
    draw_weight(view, result, cause->weight, ROLE_BAD, &pen);
    pen_put(&pen, ROLE_ACCENT, excess_place(result->profile, cause).text);
    call_status_draw_name(&pen, ROLE_STRONG, name_of(result, cause->call),
                          result->calls.inlining[cause->call.i]);
    for (ptop_call_id caller = result->calls.parent[cause->call.i];
         caller.i && pen_room(&pen) >= ROOM_FOR_CALLER; caller = result->calls.parent[caller.i]) {
        pen_put(&pen, ROLE_QUIET, " ‹ ");
        pen_name(&pen, ROLE_QUIET, name_of(result, caller));
    }
    pen_finish(&pen, ROLE_PLAIN);
}

/* The end of a chain that does not fit is shown, because the cause is there. */
static void draw_chain(const struct why *view, const struct workspace *workspace) {
    enum { DEEPEST_INDENT = 8 };
    const struct ptop_result *result = view->answer.typical.result;
    if (view->chain_area.height < 2)
        return;
    const uint32_t shown = PTOP_MIN(view->chain.len, (uint32_t)view->chain_area.height - 1);
    const uint32_t first = view->chain.len - shown;
    char title[64] = "Its call path, in totals";
    if (first)
        snprintf(title, sizeof title, "Its call path from depth %" PRIu32, first + 1);
    draw_header(view, canvas_pen(view->chain_area, 0), title);
    for (uint32_t i = 0; i < shown; i++) {
        const ptop_call_id call = view->chain.at[first + i];
        struct pen pen = canvas_pen(view->chain_area, (int)i + 1);
        draw_weight(view, result, ptop_explained_total(workspace_side(workspace)->explainer, call),
                    ROLE_PLAIN, &pen);
        pen_take(&pen, shown <= DEEPEST_INDENT ? (int)i : 0);
        call_status_draw_name(&pen, i + 1 == shown ? ROLE_STRONG : ROLE_PLAIN,
                              name_of(result, call), result->calls.inlining[call.i]);
    }
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct why *view = state;
    const struct ptop_typical_frame *typical = &view->answer.typical;
    draw_headline(view, workspace);
    draw_reasons(view);
    if (view->answer.calls.cause_count == 0) {
        canvas_center(view->list.rows, 0, ROLE_STRONG, answer_absence(&view->answer));
        return;
    }
    draw_header(view, canvas_pen(view->header, 0), "Cause, then its callers");
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++)
        draw_cause(view, typical->result, row);
    list_draw_scrollbar(&view->list);
    struct pen pen = canvas_pen(view->rest, 0);
    draw_weight(view, typical->result, view->answer.calls.rest, ROLE_PLAIN, &pen);
    pen_put(&pen, ROLE_QUIET, "all other paths");
    draw_chain(view, workspace);
}

static bool enter_upright(struct workspace *workspace, const struct ptop_subject *subject,
                          struct ptop_error *err) {
    const int64_t origin = workspace_side(workspace)->profile->extent.start;
    struct ptop_query draft;
    bool edited = true;
    TRY(workspace_draft(workspace, &draft, err));
    if (subject->kind == PTOP_SUBJECT_FRAME)
        draft.frame_id = subject->frame_id;
    else
        ptop_query_select_range(&draft,
                                (struct ptop_range){ptop_time_subtract(subject->time.start, origin),
                                                    ptop_time_subtract(subject->time.end, origin)});
    if (subject->kind == PTOP_SUBJECT_SPAN && workspace_side(workspace)->profile->threads.len > 1 &&
        !workspace->pairing) {
        char selector[16];
        snprintf(selector, sizeof selector, "#%" PRIu32, subject->thread.i);
        ptop_query_clear(&draft, PTOP_OPTION_THREAD);
        edited = ptop_query_set(&draft, PTOP_OPTION_THREAD, selector, err);
    }
    draft.invert = false;
    return workspace_commit(workspace, &draft, edited, NULL, err);
}

static enum reaction go_to_cause(const struct why *view, struct workspace *workspace,
                                 struct ptop_error *err) {
    const struct ptop_calls *calls = &view->answer.typical.result->calls;
    struct side *side = workspace_side_mut(workspace);
    struct ptop_path path = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < view->chain.len; i++)
        ok = PTOP_PUSH(&path, err, calls->function[view->chain.at[i].i]);
    ptop_node_id node = PTOP_TOP_NODE;
    ok = ok && enter_upright(workspace, &view->subject, err) &&
         (path.len == 0 || ptop_tree_find_path(side->result, side->tree, &path, &node, err)) &&
         (!workspace->pairing ||
          pairing_locate(workspace->pairing, workspace->shown, node, &node, err)) &&
         (node.i == 0 || workspace_jump(workspace, node, err));
    free(path.at);
    return ok ? REACTION_SHOW_TREE : REACTION_FAILED;
}

static bool step(struct why *view, const struct ptop_frame_list *frames, int by,
                 struct ptop_error *err) {
    for (int64_t row = (int64_t)ptop_frame_list_find(frames, view->subject.frame_id) + by;
         row >= 0 && row < frames->entries.len; row += by) {
        if (frames->entries.at[row].is_kept) {
            view->subject.frame_id = frames->entries.at[row].id;
            view->list.cursor = 0;
            return true;
        }
    }
    return REFUSE(err, "this is the %s frame", by > 0 ? "last" : "first");
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct why *view = state;
    if (action == ACT_GO_TO_CAUSE)
        return go_to_cause(view, workspace, err);
    const bool is_frame = view->subject.kind == PTOP_SUBJECT_FRAME;
    if (!is_frame && action == ACT_SWITCH_SIDE && workspace->pairing)
        return done_if(REFUSE(err, "a span or a range is explained in one capture only"));
    if (!is_frame && (action == ACT_PREVIOUS_FRAME || action == ACT_NEXT_FRAME))
        return done_if(REFUSE(err, "this is not a frame"));
    if (action == ACT_PREVIOUS_FRAME || action == ACT_NEXT_FRAME)
        return done_if(
            step(view, &workspace_side(workspace)->frames, action == ACT_NEXT_FRAME ? 1 : -1, err));
    return list_act(&view->list, action) ? REACTION_DONE : REACTION_IGNORED;
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct why *view = state;
    if (view->answer.calls.cause_count == 0)
        return REACTION_IGNORED;
    return list_point(&view->list, mouse) == LIST_CLICKED_CURSOR ? go_to_cause(view, workspace, err)
                                                                 : REACTION_DONE;
}

static void release(void *state) {
    struct why *view = state;
    free(view->chain.at);
    ptop_answer_cache_free(&view->cache);
}

static const enum action_id footer[] = {ACT_GO_TO_CAUSE, ACT_PREVIOUS_FRAME, ACT_NEXT_FRAME,
                                        ACT_NONE};

const struct view_ops why_panel = {
    .name = "Why",
    .context = IN_WHY,
    .shown_by = ACT_EXPLAIN,
    .footer = footer,
    .state_size = sizeof(struct why),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
