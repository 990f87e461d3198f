/* tui/views/functions.c: the functions as a list, with the callers and callees of one of them. */
#include "core/calls/call_graph.h"
#include "tui/text/quantity.h"
#include "tui/views/view.h"
#include "tui/widgets/call_status.h"
#include "tui/widgets/function_columns.h"
#include "tui/widgets/list.h"

struct pane {
    struct ptop_edges edges;
    struct list list;
    struct canvas header;
};

struct functions {
    struct ptop_function_table table;
    struct ptop_call_graph graph;
    uint64_t revision, query_revision;
    enum ptop_function_order order;

    /* To find a function in the tree takes a walk of it, so the workspace's cursor is brought
     * along only before an action that is not this view's. */
    ptop_node_id cursor_seen;
    bool is_ahead_of_cursor;

    struct list list;
    struct function_columns columns;
    struct canvas header, title, divider;
    ptop_function_id selected; /* whose callers and callees the panes hold */
    struct pane panes[PTOP_RELATION_COUNT];
    struct pane *entered; /* NULL while the keys move in the list */
};

static const struct ptop_function_row *selected_row(const struct functions *view) {
    return &view->table.rows.at[view->list.cursor];
}

static void select_function(struct functions *view, ptop_function_id function) {
    if (view->table.row_plus_one[function.i])
        view->list.cursor = view->table.row_plus_one[function.i] - 1;
}

static void sort(struct functions *view, enum ptop_function_order order) {
    view->order = order < PTOP_BY_COUNT || view->table.has_spans ? order : PTOP_BY_SELF;
    ptop_function_table_sort(&view->table, view->order);
}

static void release(void *state) {
    struct functions *view = state;
    ptop_function_table_free(&view->table);
    ptop_call_graph_free(&view->graph);
}

static bool rebuild(struct functions *view, struct side *side, struct ptop_error *err) {
    release(view);
    TRY(ptop_function_table_build(side->analysis, &view->table, err));
    TRY(ptop_call_graph_build(side->profile, &side->result->calls, &view->graph, err));
    sort(view, view->order);
    view->revision = side->revision;
    view->query_revision = side->query_revision;
    return true;
}

static bool keep_place_as_it_grows(struct functions *view, struct side *side,
                                   struct ptop_error *err) {
    TRY(rebuild(view, side, err));
    select_function(view, view->selected);
    view->cursor_seen = side->cursor;
    view->is_ahead_of_cursor = side_node(side, side->cursor).function.i != view->selected.i;
    return true;
}

/* When a transform takes the selected function away, its neighbour in the list comes next. */
static bool catch_up(struct functions *view, struct side *side, struct ptop_error *err) {
    if (view->revision != side->revision && view->query_revision == side->query_revision &&
        view->selected.i)
        return keep_place_as_it_grows(view, side, err);
    bool follows_cursor = view->cursor_seen.i != side->cursor.i;
    if (view->revision != side->revision) {
        const ptop_function_id before = view->selected;
        TRY(rebuild(view, side, err));
        view->entered = NULL;
        view->selected.i = 0;
        select_function(view, before);
        follows_cursor =
            !before.i || (view->table.row_plus_one[before.i] && !view->is_ahead_of_cursor);
        view->is_ahead_of_cursor = !follows_cursor;
    }
    if (follows_cursor && side->cursor.i) {
        select_function(view, side_node(side, side->cursor).function);
        view->entered = NULL;
    }
    view->cursor_seen = side->cursor;
    return true;
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    (void)workspace;
    (void)err;
    struct functions *view = state;
    view->selected.i = 0;
    view->cursor_seen = PTOP_TOP_NODE;
    return true;
}

static void choose_edges(struct functions *view) {
    ptop_function_id function = {0};
    if (view->table.rows.len) {
        view->list.cursor = PTOP_MIN(view->list.cursor, view->table.rows.len - 1);
        function = selected_row(view)->weight.function;
    }
    for (enum ptop_relation relation = 0; relation < PTOP_RELATION_COUNT; relation++) {
        if (function.i != view->selected.i)
            view->panes[relation].list = (struct list){0};
        view->panes[relation].edges = ptop_call_graph_edges(&view->graph, function, relation);
    }
    view->selected = function;
}

/* The panes change with every step, and beside the list they keep the terminal from scrolling it.
 * So that a step sends little, they are low and under it in all but the widest windows. */
static void place_panes(struct functions *view, struct canvas *area,
                        struct canvas places[PTOP_RELATION_COUNT]) {
    enum {
        WIDTH_FOR_BESIDE = 200,
        ROWS_FOR_PANES = 8,
        TALLEST_UNDER = 10,
        WIDEST = 72,
        FEWEST_CALLERS = 6
    };
    const bool is_beside = area->width >= WIDTH_FOR_BESIDE;
    const int rows_under =
        area->height >= ROWS_FOR_PANES ? PTOP_MIN(area->height * 9 / 20, TALLEST_UNDER) : 0;
    struct canvas rest = is_beside ? canvas_take_right(area, PTOP_MIN(area->width * 3 / 8, WIDEST))
                                   : canvas_take_bottom(area, rows_under);
    view->divider = canvas_take_left(&rest, is_beside);
    view->title = canvas_take_top(&rest, rest.height > 5 ? 2 + is_beside : 1);
    const int64_t callers = PTOP_MAX(view->panes[PTOP_CALLERS].edges.len, FEWEST_CALLERS) + 2;
    const int64_t spare = rest.height - (int64_t)view->panes[PTOP_CALLEES].edges.len - 2;
    const int rows_above = (int)PTOP_MIN(callers, PTOP_MAX(rest.height / 2, spare));
    places[PTOP_CALLERS] =
        is_beside ? canvas_take_top(&rest, rows_above) : canvas_take_left(&rest, rest.width / 2);
    canvas_take_bottom(&places[PTOP_CALLERS], is_beside && rest.height > 5);
    places[PTOP_CALLEES] = rest;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct functions *view = state;
    TRY(catch_up(view, workspace_side_mut(workspace), err));
    choose_edges(view);
    struct canvas places[PTOP_RELATION_COUNT];
    place_panes(view, &area, places);
    view->header = canvas_take_top(&area, area.height > 2);
    list_layout(&view->list, area, view->table.rows.len);
    view->columns =
        function_columns_choose(view->list.rows.width, view->table.has_spans, view->order);
    for (enum ptop_relation relation = 0; relation < PTOP_RELATION_COUNT; relation++) {
        struct pane *pane = &view->panes[relation];
        pane->header = canvas_take_top(&places[relation], 1);
        list_layout(&pane->list, places[relation], pane->edges.len);
        if (view->entered == pane && (pane->edges.len == 0 || pane->list.rows.height == 0))
            view->entered = NULL;
    }
    return true;
}

static const char *library_of(const struct ptop_profile *profile, ptop_function_id function,
                              ptop_category_id category) {
    return call_status_library(profile,
                               (struct ptop_node){.function = function, .category = category});
}

static void draw_title(const struct functions *view, const struct ptop_profile *profile) {
    const struct ptop_function_row *row = selected_row(view);
    const struct ptop_function *function = &profile->functions.at[row->weight.function.i];
    const char *file = ptop_string(profile, function->file), *base = strrchr(file, '/');
    const enum ptop_color color =
        theme_color_of(profile, row->weight.function, row->weight.category);
    struct pen pen = canvas_pen(view->title, 0);
    pen_take(&pen, 1);
    pen_take_end(&pen, 1);
    pen_name(&pen, ROLE_STRONG, row->name);
    pen_take(&pen, 1);
    pen_repeat(&pen, ROLE_QUIET, "─", pen_room(&pen));
    pen = canvas_pen(view->title, 1);
    pen_format(&pen, role_in_color(ROLE_INK, color), " %s",
               ptop_category_name(profile, row->weight.category));
    call_status_draw_traits(&pen, profile,
                            (struct ptop_node){.function = row->weight.function,
                                               .category = row->weight.category,
                                               .inlining = row->weight.inlining});
    const char *library = library_of(profile, row->weight.function, row->weight.category);
    if (*library && !strstr(file, library))
        pen_format(&pen, ROLE_QUIET, " · %s", library);
    if (*file)
        pen_format(&pen, ROLE_QUIET, " · %s", base && base[1] ? base + 1 : file);
    if (*file && function->line)
        pen_format(&pen, ROLE_QUIET, ":%u", function->line);
}

static void draw_pane(const struct functions *view, const struct side *side,
                      enum ptop_relation relation) {
    enum { WEIGHT_COLUMNS = 10, PERCENT_COLUMNS = 6, FOR_WEIGHT = 36 };
    static const char *const titles[] = {"Called by", "Calls"};
    const struct pane *pane = &view->panes[relation];
    const int weight_columns = pane->list.rows.width >= FOR_WEIGHT ? WEIGHT_COLUMNS : 0;
    struct pen pen = canvas_pen(pane->header, 0);
    pen_right(&pen, ROLE_QUIET, weight_columns, "Total");
    pen_right(&pen, ROLE_QUIET, PERCENT_COLUMNS, "%");
    pen_format(&pen, view->entered == pane ? ROLE_ACCENT : ROLE_STRONG, "  %s", titles[relation]);
    if (pane->edges.len > (uint32_t)pane->list.rows.height)
        pen_format(&pen, ROLE_QUIET, " (%d of %s)", pane->list.rows.height,
                   quantity_count(pane->edges.len).text);
    if (pane->edges.len == 0) {
        pen = canvas_pen(pane->list.rows, 0);
        pen_take(&pen, weight_columns + PERCENT_COLUMNS + 2);
        pen_put(&pen, ROLE_QUIET, "(nothing)");
    }
    /* A library is named only where the call crosses into another. */
    const char *home =
        library_of(side->profile, view->selected, selected_row(view)->weight.category);
    for (uint32_t row = pane->list.top; row < list_end(&pane->list); row++) {
        const struct ptop_edge *edge = &pane->edges.at[row];
        pen = list_pen(&pane->list, row);
        pen.is_cursor &= view->entered == pane;
        pen_right(&pen, ROLE_PLAIN, weight_columns,
                  quantity_of(edge->total, side->result->scope.measure.unit).text);
        pen_right(&pen, ROLE_PLAIN, PERCENT_COLUMNS,
                  quantity_percent(edge->total, selected_row(view)->weight.total).text);
        pen_put(&pen, ROLE_PLAIN, "  ");
        const char *library = library_of(side->profile, edge->other, edge->category);
        function_columns_draw_name(side, edge->other, edge->inlining,
                                   strcmp(library, home) ? library : "", &pen);
    }
    if (view->entered == pane)
        list_draw_scrollbar(&pane->list);
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct functions *view = state;
    const struct side *side = workspace_side(workspace);
    if (view->table.rows.len == 0) {
        call_status_draw_empty(side, view->list.rows);
        return;
    }
    function_columns_draw_header(&view->columns, canvas_pen(view->header, 0));
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++) {
        struct pen pen = list_pen(&view->list, row);
        pen.is_cursor &= !view->entered;
        function_columns_draw_row(&view->columns, side, &view->table.rows.at[row], pen);
        if (row == view->list.cursor && view->entered)
            pen_put(&pen, ROLE_ACCENT, "›");
    }
    list_draw_scrollbar(&view->list);
    for (int row = 0; row < view->divider.height; row++) {
        struct pen pen = canvas_pen(view->divider, row);
        pen_repeat(&pen, ROLE_QUIET, "│", 1);
    }
    draw_title(view, side->profile);
    draw_pane(view, side, PTOP_CALLERS);
    draw_pane(view, side, PTOP_CALLEES);
}

static ptop_function_id function_under_cursor(const struct functions *view) {
    return view->entered ? view->entered->edges.at[view->entered->list.cursor].other
                         : selected_row(view)->weight.function;
}

static bool bring_cursor(struct functions *view, struct workspace *workspace,
                         struct ptop_error *err) {
    struct side *side = workspace_side_mut(workspace);
    const ptop_function_id function = function_under_cursor(view);
    if (side_node(side, side->cursor).function.i != function.i) {
        ptop_node_id node;
        TRY(ptop_tree_find_call(side->result, side->tree, view->graph.heaviest_call[function.i],
                                &node, err));
        if (node.i == 0)
            return REFUSE(err, "this function has no place in the tree");
        TRY(workspace_jump(workspace, node, err));
    }
    view->cursor_seen = side->cursor;
    view->is_ahead_of_cursor = false;
    return true;
}

/* The list lies between the callers, to the left, and the callees. */
static bool step_aside(struct functions *view, enum ptop_relation toward, struct ptop_error *err) {
    struct pane *pane = &view->panes[toward];
    if (view->entered && view->entered != pane) {
        view->entered = NULL;
        return true;
    }
    if (pane->edges.len == 0)
        return REFUSE(err, toward == PTOP_CALLERS ? "nothing calls %.200s" : "%.200s calls nothing",
                      selected_row(view)->name);
    if (view->entered || pane->list.rows.height == 0)
        select_function(view, pane->edges.at[pane->list.cursor].other);
    view->entered = pane;
    return true;
}

static bool next_match(struct functions *view, const struct side *side, bool forward) {
    const uint64_t count = view->table.rows.len;
    for (uint64_t step = 1; step <= count; step++) {
        const uint32_t row =
            (uint32_t)((view->list.cursor + (forward ? step : count - step)) % count);
        if (side_matches(side, view->table.rows.at[row].weight.function)) {
            view->list.cursor = row;
            view->entered = NULL;
            return true;
        }
    }
    return false;
}

/* Whoever sorts wants to see what leads. */
static void sort_anew(struct functions *view, enum ptop_function_order order) {
    sort(view, order);
    view->list.cursor = 0;
    view->entered = NULL;
}

static enum ptop_function_order next_order(const struct functions *view) {
    static const enum ptop_function_order after[PTOP_FUNCTION_ORDER_COUNT] = {
        [PTOP_BY_SELF] = PTOP_BY_TOTAL, [PTOP_BY_TOTAL] = PTOP_BY_COUNT,
        [PTOP_BY_COUNT] = PTOP_BY_MEAN, [PTOP_BY_MEAN] = PTOP_BY_P95,
        [PTOP_BY_P95] = PTOP_BY_MAX,    [PTOP_BY_MAX] = PTOP_BY_NAME,
        [PTOP_BY_NAME] = PTOP_BY_SELF,
    };
    return view->order == PTOP_BY_TOTAL && !view->table.has_spans ? PTOP_BY_NAME
                                                                  : after[view->order];
}

static enum reaction move_within(struct functions *view, struct workspace *workspace,
                                 enum action_id action, struct ptop_error *err) {
    bool moved = true;
    if (action == ACT_TO_CALLERS || action == ACT_TO_CALLEES)
        return done_if(
            step_aside(view, action == ACT_TO_CALLERS ? PTOP_CALLERS : PTOP_CALLEES, err));
    if (action == ACT_NEXT_ORDER) {
        sort_anew(view, next_order(view));
    } else if (action == ACT_FOLLOW_CALL || (action == ACT_BACK && view->entered)) {
        select_function(view, action == ACT_BACK ? view->selected : function_under_cursor(view));
        view->entered = NULL;
    } else if (action == ACT_FIND_NEXT || action == ACT_FIND_PREVIOUS) {
        moved = next_match(view, workspace_side(workspace), action == ACT_FIND_NEXT);
        workspace->find.match = PTOP_NO_ROW; /* it counts in the order of the tree */
    } else {
        moved = list_act(view->entered ? &view->entered->list : &view->list, action);
    }
    return moved ? REACTION_DONE : REACTION_IGNORED;
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct functions *view = state;
    if (view->table.rows.len == 0)
        return REACTION_IGNORED;
    const enum reaction reaction = move_within(view, workspace, action, err);
    view->is_ahead_of_cursor = true;
    if (reaction != REACTION_IGNORED)
        return reaction;
    return bring_cursor(view, workspace, err) ? REACTION_IGNORED : REACTION_FAILED;
}

/* A click on a header sorts by it, and one on a caller or callee goes there. */
static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    (void)workspace;
    (void)err;
    struct functions *view = state;
    if (view->table.rows.len == 0)
        return REACTION_IGNORED;
    view->is_ahead_of_cursor = true;
    if (mouse->kind == INPUT_CLICK && canvas_holds(view->header, mouse->x, mouse->y)) {
        sort_anew(view, function_columns_at(&view->columns, mouse->x - view->header.x));
        return REACTION_DONE;
    }
    view->entered = NULL;
    for (struct pane *pane = view->panes; pane < view->panes + PTOP_RELATION_COUNT; pane++) {
        const bool on_row = canvas_holds(pane->list.rows, mouse->x, mouse->y);
        if (!on_row && !canvas_holds(pane->list.scrollbar, mouse->x, mouse->y))
            continue;
        if (list_point(&pane->list, mouse) == LIST_MISSED)
            return REACTION_IGNORED;
        if (on_row && mouse->kind == INPUT_CLICK)
            select_function(view, pane->edges.at[pane->list.cursor].other);
        else
            view->entered = pane;
        return REACTION_DONE;
    }
    return list_point(&view->list, mouse) == LIST_MISSED ? REACTION_IGNORED : REACTION_DONE;
}

static const enum action_id footer[] = {
    ACT_TO_CALLERS,     ACT_TO_CALLEES, ACT_SHOW_SOURCE,    ACT_NEXT_ORDER,    ACT_OWN_CODE,
    ACT_FOCUS_FUNCTION, ACT_FIND,       ACT_MERGE_FUNCTION, ACT_DROP_FUNCTION, ACT_UNDO,
    ACT_THREADS,        ACT_FILTER,     ACT_GROUP_BY,       ACT_COMMAND,       ACT_NONE,
};

const struct view_ops functions_view = {
    .name = "Functions",
    .context = IN_FUNCTIONS,
    .shown_by = ACT_SHOW_FUNCTIONS,
    .footer = footer,
    .state_size = sizeof(struct functions),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
