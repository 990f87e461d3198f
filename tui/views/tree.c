/* tui/views/tree.c: calls as an outline. */
#include <math.h>
#include <stdlib.h>

#include "core/base/progress.h"
#include "tui/text/quantity.h"
#include "tui/views/tree_rows.h"
#include "tui/views/view.h"

enum { MOST_OPENED_AT_ONCE = 250000 };

/* The rows that are still to come at one depth. */
struct level {
    struct ptop_children rest;
    double start;
};

static bool list_rows(struct tree *tree, struct side *side, struct ptop_error *err) {
    PTOP_ARRAY(struct level) levels = {0};
    struct level level = {0};
    tree->rows.len = tree->deepest = 0;
    tree->whole = tree->largest_change = 0;
    bool ok = ptop_tree_open(side->tree, PTOP_TOP_NODE, &level.rest, err);
    for (uint32_t i = 0; ok && i < level.rest.count; i++)
        tree->whole += fabs(side_node(side, (ptop_node_id){level.rest.first.i + i}).total);
    while (ok && (level.rest.count || levels.len)) {
        if (level.rest.count == 0) {
            level = levels.at[--levels.len];
            continue;
        }
        ptop_progress_report_at("listing rows", tree->rows.len, ptop_tree_size(side->tree));
        const ptop_node_id id = {level.rest.first.i++};
        const struct ptop_node node = side_node(side, id);
        const double start = level.start;
        level.rest.count--;
        level.start += tree->whole > 0 ? fabs(node.total) / tree->whole : 0;
        tree->deepest = PTOP_MAX(tree->deepest, node.depth);
        if (side->comparison)
            tree->largest_change = fmax(
                tree->largest_change, fabs(ptop_comparison_node(side->comparison, id).total.delta));
        ok = PTOP_PUSH(&tree->rows, err, (struct tree_row){id, (float)start});
        if (ok && node.has_children && expansion_is_open(&side->expansion, id)) {
            ok = PTOP_PUSH(&levels, err, level) && ptop_tree_open(side->tree, id, &level.rest, err);
            level.start = start;
        }
    }
    free(levels.at);
    return ok;
}

static bool find_cursor(struct tree *tree, ptop_node_id cursor) {
    if (tree->list.cursor < tree->rows.len && tree->rows.at[tree->list.cursor].node.i == cursor.i)
        return true;
    for (uint32_t row = 0; row < tree->rows.len; row++) {
        if (tree->rows.at[row].node.i == cursor.i) {
            tree->list.cursor = row;
            return true;
        }
    }
    return false;
}

static bool update_rows(struct tree *tree, struct side *side, struct ptop_error *err) {
    if (tree->expansion_revision == side->expansion.revision && find_cursor(tree, side->cursor))
        return true;
    TRY(expansion_reveal(&side->expansion, side->tree, side->cursor, err));
    TRY(list_rows(tree, side, err));
    tree->expansion_revision = side->expansion.revision;
    find_cursor(tree, side->cursor);
    return true;
}

/* Until the user moves, the large branches below the cursor are kept on screen with it. */
static void show_large_branches(struct tree *tree, const struct side *side) {
    struct list *list = &tree->list;
    const uint32_t height = (uint32_t)PTOP_MAX(list->rows.height, 1);
    for (uint32_t row = list_end(list); row < PTOP_MIN(list->cursor + height, tree->rows.len);
         row++)
        if (ptop_is_large_branch(side_node(side, tree->rows.at[row].node).total, tree->whole))
            list->top = row + 1 - height;
}

static uint32_t depth_at(const struct tree *tree, const struct side *side, uint32_t row) {
    return side_node(side, tree->rows.at[row].node).depth;
}

/* Shifting moves every name on screen, so it happens only when it must, and then by a long way. */
static void scroll_indentation(struct tree *tree, const struct side *side) {
    enum { WIDEST_INDENT = 48 };
    const int room = PTOP_MAX(0, PTOP_MIN(tree->name_columns * 9 / 20, WIDEST_INDENT));
    tree->step = tree->deepest * 2 <= (uint32_t)room + 2 ? 2 : 1;
    tree->levels = (uint32_t)(room / tree->step);
    const uint32_t cursor = depth_at(tree, side, tree->list.cursor), levels = tree->levels;
    uint32_t low = cursor, high = cursor;
    for (uint32_t row = tree->list.top; row < list_end(&tree->list); row++) {
        low = PTOP_MIN(low, depth_at(tree, side, row));
        high = PTOP_MAX(high, depth_at(tree, side, row));
    }
    uint32_t first = tree->first_depth;
    if (high <= levels + 1)
        first = 1;
    else if (high - low <= levels && (low < first || high > first + levels))
        first = low < first ? high - levels : low;
    else if (cursor < first || cursor > first + levels)
        first = PTOP_MIN(high - levels, cursor > low + levels / 2 ? cursor - levels / 2 : low);
    tree->first_depth = first;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct tree *tree = state;
    struct side *side = workspace_calls(workspace);
    TRY(update_rows(tree, side, err));
    TRY(call_status_layout(&tree->status, side, &area, err));
    tree->header = canvas_take_top(&area, area.height > 2);
    list_layout(&tree->list, area, tree->rows.len);
    if (!workspace->cursor_is_chosen)
        show_large_branches(tree, side);
    tree_rows_choose_columns(tree, side);
    if (tree->rows.len)
        scroll_indentation(tree, side);
    return true;
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct tree *tree = state;
    const struct side *side = workspace_calls_seen(workspace);
    if (tree->rows.len == 0) {
        call_status_draw_empty(side, tree->list.rows);
        return;
    }
    tree_rows_draw(tree, side);
    list_draw_scrollbar(&tree->list);
    call_status_draw(&tree->status, side, false);
}

static void follow_list(const struct tree *tree, struct workspace *workspace) {
    workspace_move(workspace, tree->rows.at[tree->list.cursor].node);
}

static bool toggle(struct side *side, struct ptop_error *err) {
    return !side_node(side, side->cursor).has_children ||
           expansion_set(&side->expansion, side->cursor,
                         !expansion_is_open(&side->expansion, side->cursor), err);
}

static bool open_all(struct workspace *workspace, struct ptop_error *err) {
    struct side *side = workspace_calls(workspace);
    bool stopped;
    TRY(expansion_open_all(&side->expansion, side->tree, side->cursor, MOST_OPENED_AT_ONCE,
                           &stopped, err));
    if (stopped)
        workspace_say(workspace, TONE_PLAIN, "opened the first %s nodes",
                      quantity_count(MOST_OPENED_AT_ONCE).text);
    return true;
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct tree *tree = state;
    struct side *side = workspace_calls(workspace);
    if (tree->rows.len == 0)
        return REACTION_IGNORED;
    const struct ptop_node node = side_node(side, side->cursor);
    const bool is_open = node.has_children && expansion_is_open(&side->expansion, side->cursor);
    if (action == ACT_TOGGLE || action == (is_open ? ACT_LEFT : ACT_RIGHT))
        return done_if(toggle(side, err));
    if (action == ACT_OPEN_ALL)
        return done_if(open_all(workspace, err));
    if (action == ACT_LEFT && node.parent.i)
        workspace_move(workspace, node.parent);
    else if (list_act(&tree->list, action == ACT_RIGHT ? ACT_DOWN : action))
        follow_list(tree, workspace);
    else
        return REACTION_IGNORED;
    return REACTION_DONE;
}

/* A click on the triangle, or on the row that has the cursor, opens or closes. */
static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct tree *tree = state;
    struct side *side = workspace_calls(workspace);
    const enum list_hit hit = tree->rows.len ? list_point(&tree->list, mouse) : LIST_MISSED;
    if (hit == LIST_MISSED)
        return REACTION_IGNORED;
    follow_list(tree, workspace);
    const uint32_t depth = side_node(side, side->cursor).depth;
    if (hit == LIST_CLICKED_CURSOR ||
        (mouse->kind == INPUT_CLICK && tree_rows_is_triangle(tree, depth, mouse->x)))
        return done_if(toggle(side, err));
    return REACTION_DONE;
}

static void release(void *state) {
    const struct tree *tree = state;
    free(tree->rows.at);
}

static const enum action_id footer[] = {
    ACT_FOCUS_FUNCTION, ACT_OWN_CODE,         ACT_UNDO,           ACT_INVERT,
    ACT_FIND,           ACT_SHOW_SOURCE,      ACT_MERGE_FUNCTION, ACT_DROP_FUNCTION,
    ACT_THREADS,        ACT_COLLAPSE_SUBTREE, ACT_FILTER,         ACT_STEPS,
    ACT_COMMAND,        ACT_OPEN_ALL,         ACT_HOTTEST,        ACT_NONE,
};

const struct view_ops tree_view = {
    .name = "Tree",
    .context = IN_TREE,
    .shown_by = ACT_SHOW_TREE,
    .footer = footer,
    .state_size = sizeof(struct tree),
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
