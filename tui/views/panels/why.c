/* tui/views/panels/why.c: one frame against the typical frame, and the call paths that hold the
 * excess. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tui/text/excess.h"
#include "tui/views/view.h"
#include "tui/widgets/call_status.h"
#include "tui/widgets/list.h"

enum { WEIGHT_COLUMNS = 11, FOR_WEIGHTS = 60, FOR_BAR = 76, WIDEST_BAR = 24 };

struct why {
    uint64_t frame_id;
    struct ptop_explanation explanation;
    struct ptop_call_chain chain; /* of the cause under the cursor */
    struct canvas headline, header, rest, chain_area;
    struct list list;
};

static const struct ptop_typical_frame *typical_of(const struct workspace *workspace) {
    return ptop_explainer_typical(workspace_side(workspace)->explainer);
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct why *view = state;
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    view->frame_id =
        workspace->pointed_frame ? workspace->pointed_frame : workspace_query(workspace)->frame_id;
    workspace->pointed_frame = 0;
    view->list.cursor = 0;
    if (view->frame_id)
        return true;
    if (frames->kept == 0)
        return REFUSE(err, "there are no frames to explain: :frame-marker NAME makes them");
    view->frame_id = frames->entries.at[frames->worst_first[0]].id;
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    enum { ROWS_FOR_METHOD = 10, ROWS_FOR_CHAIN = 3 };
    struct why *view = state;
    struct ptop_explainer *explainer = workspace_side(workspace)->explainer;
    TRY(ptop_explainer_run(explainer, workspace_side_query(workspace), err));
    view->explanation = ptop_explain(explainer, view->frame_id);
    const uint32_t count = view->explanation.cause_count;

    view->headline = canvas_take_top(&area, area.height >= ROWS_FOR_METHOD ? 3 : area.height > 1);
    view->header = canvas_take_top(&area, area.height > 2);
    const int rows = count ? PTOP_MIN((int)count, PTOP_MAX(area.height * 2 / 3, 1)) : area.height;
    list_layout(&view->list, canvas_take_top(&area, rows), count);
    view->rest = canvas_take_top(&area, 1);
    canvas_take_right(&view->rest, view->list.scrollbar.width);
    canvas_take_top(&area, area.height < ROWS_FOR_CHAIN ? area.height : 1);
    view->chain_area = area;
    return ptop_call_chain_of(&typical_of(workspace)->result->calls,
                              view->explanation.causes[view->list.cursor].call, &view->chain, err);
}

static void draw_headline(const struct why *view, const struct workspace *workspace) {
    const struct ptop_typical_frame *typical = typical_of(workspace);
    const struct ptop_result *result = typical->result;
    const int64_t duration = view->explanation.duration;
    struct pen pen = canvas_pen(view->headline, 0);
    pen_format(&pen, ROLE_STRONG, " Frame %" PRIu64, view->frame_id);
    pen_put(&pen, ROLE_PLAIN, " took ");
    pen_put(&pen, duration > workspace->settings.frame_budget ? ROLE_BAD : ROLE_STRONG,
            quantity_time((double)duration).text);
    if (typical->frame_count)
        pen_format(&pen, ROLE_PLAIN, ", %s", excess_of_duration(duration, typical).text);
    if (ptop_frame_is_affected(ptop_scope_frame_losses(&result->scope, &result->completeness),
                               view->frame_id))
        pen_put(&pen, ROLE_WARNING, " · lost events");
    pen = canvas_pen(view->headline, 1);
    if (typical->frame_count)
        pen_format(&pen, ROLE_QUIET, " Typical is %s", excess_method(typical).text);
    if (typical->frame_count && result->scope.measure.unit == PTOP_UNIT_SAMPLES)
        pen_put(&pen, ROLE_QUIET, " · in samples");
    if (view->explanation.only_thread.i != PTOP_NO_ROW)
        pen_format(&pen, ROLE_QUIET, " · only %s",
                   excess_thread_name(result->profile, view->explanation.only_thread));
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

static void draw_weight(const struct why *view, const struct ptop_result *result,
                        struct ptop_frame_weight weight, enum role role, struct pen *pen) {
    const enum ptop_unit unit = result->scope.measure.unit;
    const double scale =
        fmax(ptop_excess(view->explanation.whole), ptop_excess(view->explanation.causes[0].weight));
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

static const char *name_of(const struct ptop_result *result, ptop_call_id call) {
    return ptop_function_name(result->profile, result->calls.function[call.i]);
}

static void draw_cause(const struct why *view, const struct ptop_result *result, uint32_t row) {
    enum { ROOM_FOR_CALLER = 12 };
    const struct ptop_cause *cause = &view->explanation.causes[row];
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
    const struct ptop_result *result = typical_of(workspace)->result;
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
    const struct ptop_typical_frame *typical = typical_of(workspace);
    draw_headline(view, workspace);
    if (view->explanation.cause_count == 0) {
        canvas_center(view->list.rows, 0, ROLE_STRONG, excess_absence(&view->explanation, typical));
        return;
    }
    draw_header(view, canvas_pen(view->header, 0), "Cause, then its callers");
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++)
        draw_cause(view, typical->result, row);
    list_draw_scrollbar(&view->list);
    struct pen pen = canvas_pen(view->rest, 0);
    draw_weight(view, typical->result, view->explanation.rest, ROLE_PLAIN, &pen);
    pen_put(&pen, ROLE_QUIET, "all other paths");
    draw_chain(view, workspace);
}

static bool enter_frame_upright(struct workspace *workspace, uint64_t id, struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    draft.frame_id = id;
    draft.invert = false;
    return workspace_commit(workspace, &draft, true, NULL, err);
}

static enum reaction go_to_cause(const struct why *view, struct workspace *workspace,
                                 struct ptop_error *err) {
    const struct ptop_calls *calls = &typical_of(workspace)->result->calls;
    struct side *side = workspace_side_mut(workspace);
    struct ptop_path path = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < view->chain.len; i++)
        ok = PTOP_PUSH(&path, err, calls->function[view->chain.at[i].i]);
    ptop_node_id node = PTOP_TOP_NODE;
    ok = ok && enter_frame_upright(workspace, view->frame_id, err) &&
         (path.len == 0 || ptop_tree_find_path(side->result, side->tree, &path, &node, err)) &&
         (!workspace->pairing ||
          pairing_locate(workspace->pairing, workspace->shown, node, &node, err)) &&
         (node.i == 0 || workspace_jump(workspace, node, err));
    free(path.at);
    return ok ? REACTION_SHOW_TREE : REACTION_FAILED;
}

static bool step(struct why *view, const struct ptop_frame_list *frames, int by,
                 struct ptop_error *err) {
    for (int64_t row = (int64_t)ptop_frame_list_find(frames, view->frame_id) + by;
         row >= 0 && row < frames->entries.len; row += by) {
        if (frames->entries.at[row].is_kept) {
            view->frame_id = frames->entries.at[row].id;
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
    if (action == ACT_PREVIOUS_FRAME || action == ACT_NEXT_FRAME)
        return done_if(
            step(view, &workspace_side(workspace)->frames, action == ACT_NEXT_FRAME ? 1 : -1, err));
    return list_act(&view->list, action) ? REACTION_DONE : REACTION_IGNORED;
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct why *view = state;
    if (view->explanation.cause_count == 0)
        return REACTION_IGNORED;
    return list_point(&view->list, mouse) == LIST_CLICKED_CURSOR ? go_to_cause(view, workspace, err)
                                                                 : REACTION_DONE;
}

static void release(void *state) {
    const struct why *view = state;
    free(view->chain.at);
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
