/* tui/views/flame.c: calls as boxes, each under its caller and as wide as its weight. */
#include <math.h>
#include <stdlib.h>

#include "core/compare/largest_changes.h"
#include "tui/text/quantity.h"
#include "tui/views/view.h"
#include "tui/widgets/call_status.h"
#include "tui/widgets/flame_paint.h"
#include "tui/widgets/list.h"

/* One side of a comparison, when both are shown. */
struct half {
    struct flame_boxes boxes;
    struct canvas graph;
};

enum split { SPLIT_IF_WIDE, SPLIT_NEVER, SPLIT_ALWAYS };

struct flame {
    uint64_t revision, query_revision;
    struct flame_window window, placed;
    ptop_function_id zoom_function; /* finds the zoomed node again after a change of query */
    struct ptop_path zoom_path;     /* and after the capture has grown */
    bool user_has_zoomed;
    struct flame_boxes boxes;
    struct canvas header, graph;
    struct call_status status;

    enum split split;
    bool is_split; /* `boxes` then only steer the cursor */
    struct half halves[PTOP_SIDES];
};

static void zoom_to(struct flame *flame, const struct side *side, ptop_node_id node) {
    flame->window.zoom = node;
    flame->zoom_function = side_node(side, node).function;
}

static ptop_node_id common_ancestor(const struct side *side, ptop_node_id a, ptop_node_id b) {
    while (a.i != b.i) {
        if (side_node(side, a).depth > side_node(side, b).depth)
            a = side_node(side, a).parent;
        else
            b = side_node(side, b).parent;
    }
    return a;
}

static bool find_zoom_again(struct flame *flame, const struct side *side, struct ptop_error *err) {
    ptop_node_id node = side->cursor;
    while (node.i && side_node(side, node).function.i != flame->zoom_function.i)
        node = side_node(side, node).parent;
    if (flame->query_revision == side->query_revision && flame->zoom_path.len)
        TRY(ptop_tree_find_path(side->result, side->tree, &flame->zoom_path, &node, err));
    zoom_to(flame, side, node);
    flame->user_has_zoomed &= node.i != 0;
    flame->revision = side->revision;
    flame->query_revision = side->query_revision;
    flame->placed = (struct flame_window){0};
    return true;
}

/* The zoomed node is always an ancestor of the cursor, or under it. */
static void keep_zoom_in_line(struct flame *flame, const struct side *side) {
    if (flame->window.zoom.i == 0)
        return;
    const ptop_node_id shared = common_ancestor(side, flame->window.zoom, side->cursor);
    if (shared.i != side->cursor.i)
        zoom_to(flame, side, shared);
}

static void scroll_to(struct flame_window *window, uint32_t depth) {
    const int64_t rows = window->rows, margin = PTOP_MIN(2, (rows - 1) / 2);
    int64_t first = window->first_depth;
    if (depth < first - WHEEL_ROWS || depth >= first + rows + WHEEL_ROWS)
        first = depth < rows ? 1 : depth - rows * 2 / 3;
    first = PTOP_MAX(PTOP_MIN(first, depth - margin), depth + margin - rows + 1);
    window->first_depth = (uint32_t)PTOP_MAX(first, 1);
}

/* The highest ancestor in which the cursor has so many cells. */
static ptop_node_id zoom_that_gives_cursor(const struct side *side, int cells, int width) {
    const double most = fabs(side_node(side, side->cursor).total) * width / cells;
    ptop_node_id node = side->cursor;
    while (node.i && fabs(side_node(side, side_node(side, node).parent).total) < most)
        node = side_node(side, node).parent;
    return node;
}

static ptop_node_id ancestor_above_window(const struct flame *flame, const struct side *side) {
    ptop_node_id node = side->cursor;
    while (side_node(side, node).depth >= flame->window.first_depth)
        node = side_node(side, node).parent;
    return node;
}

/* A new scale repaints every box. So a step down takes one only when the cursor is too narrow to
 * read, a step up only on leaving the zoomed node, and each takes one that will last. */
static ptop_node_id zoom_after_step(const struct flame *flame, const struct side *side, bool down) {
    enum { READABLE_CELLS = 10, LASTING_CELLS = 3 * READABLE_CELLS };
    const int width = flame->window.width;
    const struct ptop_node cursor = side_node(side, side->cursor);
    const struct ptop_node zoom = side_node(side, flame->window.zoom);
    if (!down)
        return cursor.depth >= zoom.depth
                   ? flame->window.zoom
                   : zoom_that_gives_cursor(side, FLAME_NARROWEST_NAMED, width);
    if (fabs(cursor.total) * width >= fabs(zoom.total) * READABLE_CELLS)
        return flame->window.zoom;
    const ptop_node_id lasting = zoom_that_gives_cursor(side, LASTING_CELLS, width);
    return side_node(side, lasting).depth >= flame->window.first_depth
               ? lasting
               : ancestor_above_window(flame, side);
}

/* Far down, most of the width would belong to stacks that have ended. So until the user zooms, the
 * graph after a jump is that of the cursor's ancestor just above the window. */
static void fit_to_window(struct flame *flame, const struct side *side) {
    const uint32_t first = flame->window.first_depth, before = flame->placed.first_depth;
    if (flame->user_has_zoomed || first == before)
        return;
    const bool is_step =
        before && first > 1 && first <= before + WHEEL_ROWS && before <= first + WHEEL_ROWS;
    zoom_to(flame, side,
            is_step ? zoom_after_step(flame, side, first > before)
                    : ancestor_above_window(flame, side));
}

/* Both have one scale, so only the heavier side fills its half. */
static bool place_halves(struct flame *flame, struct side *side, struct ptop_error *err) {
    const struct ptop_change zoom =
        ptop_comparison_node(side->comparison, flame->window.zoom).total;
    const double extent = ptop_change_extent(&zoom);
    struct flame_window window = flame->window;
    window.comparison = side->comparison;
    for (window.side = 0; window.side < PTOP_SIDES; window.side++) {
        const double share = extent > 0 ? fabs(zoom.value[window.side]) / extent : 0;
        window.width = (int)ceil(flame->window.width * fmin(share, 1));
        TRY(flame_boxes_place(&flame->halves[window.side].boxes, side->tree, window, err));
    }
    return true;
}

static bool has_box(const struct flame *flame, ptop_node_id node) {
    return flame->is_split ? flame_boxes_find(&flame->halves[PTOP_LEFT].boxes, node) ||
                                 flame_boxes_find(&flame->halves[PTOP_RIGHT].boxes, node)
                           : flame_boxes_find(&flame->boxes, node) != NULL;
}

static bool place(struct flame *flame, struct side *side, struct ptop_error *err) {
    const struct flame_window a = flame->window, b = flame->placed;
    if (a.zoom.i == b.zoom.i && a.first_depth == b.first_depth && a.rows == b.rows &&
        a.width == b.width)
        return true;
    flame->placed = a;
    return flame_boxes_place(&flame->boxes, side->tree, a, err) &&
           (!flame->is_split || place_halves(flame, side, err));
}

/* A cursor that the user never placed is no reason to hide the overview. */
static void start_from_the_top(const struct flame *flame, struct workspace *workspace) {
    struct side *side = workspace_calls(workspace);
    const uint32_t deepest = flame->window.rows - PTOP_MIN(2, (flame->window.rows - 1) / 2);
    while (!workspace->cursor_is_chosen && side_node(side, side->cursor).depth > deepest)
        side->cursor = side_node(side, side->cursor).parent;
}

/* Gives the area of one graph. */
static struct canvas divide(struct flame *flame, const struct side *side, struct canvas area) {
    enum { COLUMNS_FOR_HALVES = 118, GAP = 2 };
    flame->is_split =
        side->comparison && (flame->split == SPLIT_IF_WIDE ? area.width >= COLUMNS_FOR_HALVES
                                                           : flame->split == SPLIT_ALWAYS);
    if (!flame->is_split)
        return area;
    const int width = (area.width - GAP) / PTOP_SIDES;
    flame->halves[PTOP_LEFT].graph = canvas_take_left(&area, width);
    flame->halves[PTOP_RIGHT].graph = canvas_take_right(&area, width);
    return flame->halves[PTOP_LEFT].graph;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct flame *flame = state;
    struct side *side = workspace_calls(workspace);
    TRY(call_status_layout(&flame->status, side, &area, err));
    flame->header = canvas_take_top(&area, area.height > 2);
    canvas_take_left(&area, 1);
    canvas_take_right(&area, 1);
    flame->graph = area;
    area = divide(flame, side, area);
    flame->window.rows = (uint32_t)PTOP_MAX(area.height, 1);
    flame->window.width = PTOP_MAX(area.width, 1);
    start_from_the_top(flame, workspace);
    TRY(flame->revision == side->revision || find_zoom_again(flame, side, err));
    keep_zoom_in_line(flame, side);
    scroll_to(&flame->window, side_node(side, side->cursor).depth);
    fit_to_window(flame, side);
    TRY(place(flame, side, err));
    for (int attempt = 0; attempt < 2 && side->cursor.i; attempt++) {
        if (has_box(flame, side->cursor))
            break;
        zoom_to(flame, side,
                attempt ? side->cursor
                        : zoom_that_gives_cursor(side, FLAME_NARROWEST_NAMED, area.width));
        TRY(place(flame, side, err));
    }
    return ptop_path_of_node(side->tree, side->result->inverted, flame->window.zoom,
                             &flame->zoom_path, err);
}

static void draw_header(const struct flame *flame, const struct workspace *workspace) {
    const struct side *side = workspace_calls_seen(workspace);
    struct pen pen = canvas_pen(flame->header, 0);
    char depths[64];
    snprintf(depths, sizeof depths, " depth %u-%u%s ", flame->window.first_depth,
             flame->boxes.at[flame->boxes.len - 1].depth,
             flame->boxes.continues_below ? ", more below" : "");
    pen_put_last(&pen, ROLE_QUIET, depths);
    if (flame->window.zoom.i == 0) {
        pen_put(&pen, ROLE_QUIET,
                side->result->inverted ? " Callers are below" : " Callees are below");
        if (side->comparison)
            flame_paint_legend(&pen);
        return;
    }
    if (flame->window.first_depth > 1) {
        char hint[48];
        snprintf(hint, sizeof hint, " %.20s for the top ·",
                 workspace->settings.keymap.keys[ACT_FIRST]);
        pen_put_last(&pen, ROLE_QUIET, hint);
    }
    const struct ptop_node zoom = side_node(side, flame->window.zoom);
    pen_format(&pen, ROLE_QUIET,
               " Zoomed to %s%%: ", quantity_percent(zoom.total, side->result->weight).text);
    pen_name(&pen, ROLE_PLAIN, ptop_function_name(side->profile, zoom.function));
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct flame *flame = state;
    const struct side *side = workspace_calls_seen(workspace);
    if (flame->boxes.len == 0) {
        call_status_draw_empty(side, flame->graph);
        return;
    }
    draw_header(flame, workspace);
    if (flame->is_split)
        for (const struct half *half = flame->halves; half < flame->halves + PTOP_SIDES; half++)
            flame_paint(&half->boxes, flame->window, side, workspace->find.text != NULL,
                        half->graph);
    else
        flame_paint(&flame->boxes, flame->window, side, workspace->find.text != NULL, flame->graph);
    call_status_draw(&flame->status, side, true);
}

/* Going down keeps to the line of the zoomed node until it has passed it. */
static bool climb(const struct flame *flame, struct workspace *workspace, int64_t rows,
                  struct ptop_error *err) {
    struct side *side = workspace_calls(workspace);
    const int64_t wanted = PTOP_MAX(1, side_node(side, side->cursor).depth + rows);
    ptop_node_id node = side->cursor;
    if (side_node(side, flame->window.zoom).depth > side_node(side, node).depth)
        node = flame->window.zoom;
    while (side_node(side, node).depth > wanted)
        node = side_node(side, node).parent;
    while (side_node(side, node).depth < wanted && side_node(side, node).has_children) {
        struct ptop_children children;
        TRY(ptop_tree_open(side->tree, node, &children, err));
        node = children.first;
    }
    workspace_move(workspace, node);
    return true;
}

/* To the next box of the row; where the row ends, to a sibling that has no box yet. */
static bool sidestep(struct flame *flame, struct workspace *workspace, int step,
                     struct ptop_error *err) {
    struct side *side = workspace_calls(workspace);
    const struct flame_box *box = flame_boxes_find(&flame->boxes, side->cursor);
    const int64_t next = box ? box - flame->boxes.at + step : -1;
    if (box && next >= 0 && next < flame->boxes.len && flame->boxes.at[next].depth == box->depth) {
        workspace_move(workspace, flame->boxes.at[next].node);
        return true;
    }
    struct ptop_children siblings;
    TRY(ptop_tree_open(side->tree, side_node(side, side->cursor).parent, &siblings, err));
    const int64_t sibling = (int64_t)side->cursor.i + step;
    if (sibling < siblings.first.i || sibling >= siblings.first.i + siblings.count)
        return true;
    if (flame->window.zoom.i == side->cursor.i)
        zoom_to(flame, side, (ptop_node_id){(uint32_t)sibling});
    workspace_move(workspace, (ptop_node_id){(uint32_t)sibling});
    return true;
}

/* Passes the ancestors that are no wider, since zooming to those would change nothing. */
static ptop_node_id wider_than(const struct side *side, ptop_node_id node) {
    const double total = side_node(side, node).total;
    while (node.i && side_node(side, node).total == total)
        node = side_node(side, node).parent;
    return side_node(side, node).total == side->result->weight ? PTOP_TOP_NODE : node;
}

/* A cursor that is left without a box goes to its nearest ancestor that has one. */
static bool zoom_out_to(struct flame *flame, struct workspace *workspace, ptop_node_id zoom,
                        struct ptop_error *err) {
    struct side *side = workspace_calls(workspace);
    zoom_to(flame, side, zoom);
    flame->user_has_zoomed = true;
    const double least = fabs(side_node(side, zoom).total) / flame->window.width;
    TRY(place(flame, side, err));
    if (has_box(flame, side->cursor))
        return true;
    ptop_node_id node = side->cursor;
    while (node.i != zoom.i && fabs(side_node(side, node).total) < least)
        node = side_node(side, node).parent;
    if (node.i)
        workspace_move(workspace, node);
    return node.i || side_go_to(side, PTOP_TOP_NODE, err);
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct flame *flame = state;
    const struct side *side = workspace_calls_seen(workspace);
    const int64_t page = flame->window.rows;
    if (side->cursor.i == 0 ||
        (action == ACT_BACK && !(flame->user_has_zoomed && flame->window.zoom.i)))
        return REACTION_IGNORED;
    switch (action) {
    case ACT_UP:
    case ACT_DOWN:
        return done_if(climb(flame, workspace, action == ACT_UP ? -1 : 1, err));
    case ACT_PAGE_UP:
    case ACT_PAGE_DOWN:
        return done_if(climb(flame, workspace, action == ACT_PAGE_UP ? -page : page, err));
    case ACT_FIRST:
    case ACT_LAST:
        return done_if(climb(flame, workspace, action == ACT_FIRST ? INT32_MIN : INT32_MAX, err));
    case ACT_LEFT:
    case ACT_RIGHT:
        return done_if(sidestep(flame, workspace, action == ACT_LEFT ? -1 : 1, err));
    case ACT_ZOOM_IN:
        zoom_to(flame, side, side->cursor);
        flame->user_has_zoomed = true;
        return REACTION_DONE;
    case ACT_SPLIT:
        flame->split = flame->is_split ? SPLIT_NEVER : SPLIT_ALWAYS;
        flame->placed.width = 0;
        return side->comparison ? REACTION_DONE : REACTION_IGNORED;
    case ACT_ZOOM_OUT:
        return done_if(zoom_out_to(flame, workspace, wider_than(side, flame->window.zoom), err));
    case ACT_BACK:
    case ACT_ZOOM_RESET:
        return done_if(zoom_out_to(flame, workspace, PTOP_TOP_NODE, err));
    default:
        return REACTION_IGNORED;
    }
}

/* A click on the box that has the cursor zooms to it. */
static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct flame *flame = state;
    const struct side *side = workspace_calls_seen(workspace);
    if (mouse->kind != INPUT_CLICK && side->cursor.i)
        return done_if(
            climb(flame, workspace, mouse->kind == INPUT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS, err));
    const struct half *half =
        &flame->halves[mouse->x < flame->halves[PTOP_RIGHT].graph.x ? PTOP_LEFT : PTOP_RIGHT];
    const struct flame_boxes *boxes = flame->is_split ? &half->boxes : &flame->boxes;
    const int x = mouse->x - (flame->is_split ? half->graph.x : flame->graph.x);
    const int64_t depth = (int64_t)flame->window.first_depth + mouse->y - flame->graph.y;
    for (uint32_t i = 0; i < boxes->len; i++) {
        const struct flame_box *box = &boxes->at[i];
        if (box->depth != depth || x < box->x || x >= box->x + box->width)
            continue;
        if (box->node.i == side->cursor.i)
            return act(state, workspace, ACT_ZOOM_IN, err);
        workspace_move(workspace, box->node);
        return REACTION_DONE;
    }
    return REACTION_IGNORED;
}

static void release(void *state) {
    const struct flame *flame = state;
    free(flame->boxes.at);
    free(flame->zoom_path.at);
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        free(flame->halves[side].boxes.at);
}

static const enum action_id footer[] = {
    ACT_ZOOM_IN,    ACT_ZOOM_OUT,      ACT_FOCUS_FUNCTION,   ACT_MERGE_FUNCTION,
    ACT_UNDO,       ACT_OWN_CODE,      ACT_INVERT,           ACT_FIND,
    ACT_ZOOM_RESET, ACT_DROP_FUNCTION, ACT_COLLAPSE_SUBTREE, ACT_THREADS,
    ACT_FILTER,     ACT_STEPS,         ACT_COMMAND,          ACT_NONE,
};

const struct view_ops flame_view = {
    .name = "Flame",
    .context = IN_FLAME,
    .shown_by = ACT_SHOW_FLAME,
    .footer = footer,
    .state_size = sizeof(struct flame),
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
