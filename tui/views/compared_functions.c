/* tui/views/compared_functions.c: the functions of two captures, by how their self weight changed.
 */
#include "tui/views/view.h"
#include "tui/widgets/call_status.h"
#include "tui/widgets/change.h"
#include "tui/widgets/changed_functions.h"

struct compared_functions {
    struct changed_functions functions;
    struct canvas header, status;
    int value_columns, ratio_columns, bar_columns;
    bool has_totals;
};

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    enum { FOR_RATIO = 40, FOR_VALUES = 60, FOR_BAR = 76, FOR_TOTALS = 130, ROWS_FOR_STATUS = 7 };
    struct compared_functions *view = state;
    TRY(changed_functions_update(&view->functions, workspace, err));
    view->status = canvas_take_bottom(&area, area.height >= ROWS_FOR_STATUS ? 2 : 0);
    view->header = canvas_take_top(&area, area.height > 2);
    view->ratio_columns = area.width >= FOR_RATIO ? CHANGE_RATIO_COLUMNS : 0;
    view->value_columns = area.width >= FOR_VALUES ? CHANGE_VALUE_COLUMNS : 0;
    view->bar_columns = area.width >= FOR_BAR ? area.width / 8 | 1 : 0;
    view->has_totals = area.width >= FOR_TOTALS;
    list_layout(&view->functions.list, area, view->functions.rows->len);
    return true;
}

static void draw_titles(const struct compared_functions *view, struct pen *pen, const char *left,
                        const char *right) {
    pen_right(pen, ROLE_QUIET, view->value_columns, left);
    pen_right(pen, ROLE_QUIET, view->value_columns, right);
    change_draw_titles(pen, "Change", view->ratio_columns);
}

static void draw_header(const struct compared_functions *view) {
    struct pen pen = canvas_pen(view->header, 0);
    draw_titles(view, &pen, "Self L", "Self R");
    pen_take(&pen, view->bar_columns);
    if (view->has_totals)
        draw_titles(view, &pen, "Total L", "Total R");
    pen_put(&pen, ROLE_QUIET, "  Function");
}

static void draw_change(const struct compared_functions *view, struct pen *pen,
                        const struct change *change) {
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        change_draw_value(pen, change, side, view->value_columns);
    change_draw_delta(pen, change, view->ratio_columns);
}

static void draw_row(const struct compared_functions *view, const struct side *both,
                     uint32_t index) {
    const struct ptop_compared row = view->functions.rows->at[index];
    const struct change self = change_of_self(both->comparison, row);
    const struct change total = change_of_total(both->comparison, row);
    struct pen pen = list_pen(&view->functions.list, index);
    draw_change(view, &pen, &self);
    change_draw_bar(&pen, &self, view->functions.largest, view->bar_columns);
    if (view->has_totals)
        draw_change(view, &pen, &total);
    pen_put(&pen, ROLE_PLAIN, "  ");
    call_status_draw_name(&pen, side_matches(both, row.function) ? ROLE_MATCH : ROLE_PLAIN,
                          ptop_function_name(both->profile, row.function), row.inlining);
    pen_finish(&pen, ROLE_PLAIN);
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct compared_functions *view = state;
    const struct side *both = &workspace->pairing->both;
    const struct list *list = &view->functions.list;
    if (list->count == 0) {
        call_status_draw_empty(both, list->rows);
        return;
    }
    draw_header(view);
    for (uint32_t row = list->top; row < list_end(list); row++)
        draw_row(view, both, row);
    list_draw_scrollbar(list);
    struct call_status status = {.name = view->status};
    status.facts = canvas_take_bottom(&status.name, 1);
    canvas_take_left(&status.name, 1);
    canvas_take_right(&status.name, 1);
    call_status_draw_compared(&status, both, view->functions.rows->at[list->cursor]);
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct compared_functions *view = state;
    if (list_act(&view->functions.list, action))
        return REACTION_DONE;
    if (!changed_functions_select(&view->functions, workspace, err))
        return REACTION_FAILED;
    return action == ACT_FOLLOW_CALL ? REACTION_SHOW_TREE : REACTION_IGNORED;
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct compared_functions *view = state;
    const enum list_hit hit = list_point(&view->functions.list, mouse);
    if (hit != LIST_CLICKED_CURSOR)
        return hit == LIST_MISSED ? REACTION_IGNORED : REACTION_DONE;
    return act(state, workspace, ACT_FOLLOW_CALL, err);
}

static const enum action_id footer[] = {
    ACT_NEXT_ORDER, ACT_FOCUS_FUNCTION, ACT_MERGE_FUNCTION, ACT_DROP_FUNCTION,
    ACT_UNDO,       ACT_FIND,           ACT_SHOW_SOURCE,    ACT_THREADS,
    ACT_FILTER,     ACT_STEPS,          ACT_COMMAND,        ACT_NONE,
};

const struct view_ops compared_functions_view = {
    .name = "Functions",
    .context = IN_FUNCTIONS,
    .shown_by = ACT_SHOW_FUNCTIONS,
    .footer = footer,
    .state_size = sizeof(struct compared_functions),
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
};
