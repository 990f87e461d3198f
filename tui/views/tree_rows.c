#include "tui/views/tree_rows.h"

#include <math.h>

#include "tui/text/cells.h"
#include "tui/widgets/change.h"

enum { WEIGHT_COLUMNS = 9, PERCENT_COLUMNS = 7 };

static void choose_columns(struct tree *tree, const struct ptop_result *result) {
    enum { FOR_TOTAL = 36, FOR_SELF = 50, FOR_BAR = 70, WIDEST_BAR = 24, SMALL_COUNT = 99999 };
    const int width = tree->list.rows.width;
    const enum ptop_unit unit = result->scope.measure.unit;
    const bool is_short = unit == PTOP_UNIT_SAMPLES && tree->whole <= SMALL_COUNT;
    const bool is_long =
        unit == PTOP_UNIT_BYTES || (unit != PTOP_UNIT_NANOSECONDS && tree->whole >= 1e6);
    const int weight = WEIGHT_COLUMNS + is_long - 2 * is_short;
    tree->total_columns = width >= FOR_TOTAL ? weight : 0;
    tree->self_columns = width >= FOR_SELF ? weight : 0;
    tree->bar_columns = width >= FOR_BAR ? PTOP_MIN(WIDEST_BAR, (width - 24) / 6) : 0;
    tree->name_columns = width - tree->total_columns - PERCENT_COLUMNS - tree->self_columns -
                         tree->bar_columns - (tree->bar_columns ? 3 : 1);
}

static void choose_compared_columns(struct tree *tree) {
    enum { FOR_RATIO = 44, FOR_TOTAL = 60, FOR_BAR = 90, FOR_TWIN = 130, FOR_SELF = 150 };
    const int width = tree->list.rows.width;
    tree->is_twin = width >= FOR_TWIN;
    tree->ratio_columns = width >= FOR_RATIO ? CHANGE_RATIO_COLUMNS : 0;
    tree->total_columns = width >= FOR_TOTAL ? CHANGE_VALUE_COLUMNS : 0;
    tree->self_columns = width >= FOR_SELF ? CHANGE_VALUE_COLUMNS : 0;
    tree->bar_columns = width >= FOR_BAR ? width / 12 | 1 : 0;
    const int rest = width - CHANGE_DELTA_COLUMNS - tree->ratio_columns - tree->bar_columns -
                     PTOP_SIDES * (tree->total_columns + tree->self_columns);
    tree->name_columns = (tree->is_twin ? rest / PTOP_SIDES : rest) - 1;
}

void tree_rows_choose_columns(struct tree *tree, const struct side *side) {
    if (side->comparison)
        choose_compared_columns(tree);
    else
        choose_columns(tree, side->result);
}

static int indent_of(const struct tree *tree, uint32_t depth) {
    const uint32_t level = depth > tree->first_depth ? depth - tree->first_depth : 0;
    return (int)PTOP_MIN(level, tree->levels) * tree->step;
}

bool tree_rows_is_triangle(const struct tree *tree, uint32_t depth, int x) {
    const int names = x - indent_of(tree, depth);
    return names == tree->list.scrollbar.x - tree->name_columns ||
           (tree->is_twin &&
            names == tree->list.rows.x + tree->total_columns + tree->self_columns + 1);
}

static void draw_name_title(const struct tree *tree, const struct ptop_result *result,
                            struct pen pen) {
    pen_put(&pen, ROLE_QUIET, result->inverted ? "Function, then its callers" : "Function");
    if (tree->first_depth > 1)
        pen_format(&pen, ROLE_QUIET, " ‹ from depth %u", tree->first_depth);
}

static void draw_header(const struct tree *tree, const struct ptop_result *result) {
    struct pen pen = canvas_pen(tree->header, 0);
    pen_right(&pen, ROLE_QUIET, tree->total_columns, "Total");
    pen_right(&pen, ROLE_QUIET, PERCENT_COLUMNS, "%");
    pen_right(&pen, ROLE_QUIET, tree->self_columns, "Self");
    pen_take(&pen, pen_room(&pen) - tree->name_columns - 1);
    draw_name_title(tree, result, pen);
}

/* Empty where it is the same as the caller's. */
static const char *library_to_name(const struct side *side, ptop_node_id id) {
    const struct ptop_node node = side_node(side, id);
    const char *library = call_status_library(side->profile, node);
    const bool is_same =
        node.parent.i &&
        strcmp(library, call_status_library(side->profile, side_node(side, node.parent))) == 0;
    return is_same ? "" : library;
}

static void draw_name(const struct tree *tree, const struct side *side, ptop_node_id id,
                      enum role ink, struct pen *pen) {
    enum { ROOM_FOR_LIBRARY = 80, LIBRARY_COLUMNS = 28 };
    const struct ptop_node node = side_node(side, id);
    const char *library = library_to_name(side, id);
    const bool has_column = tree->name_columns >= ROOM_FOR_LIBRARY;
    if (has_column && *library) {
        struct pen field = pen_take_end(pen, LIBRARY_COLUMNS);
        pen_put(&field, ROLE_PLAIN, "  ");
        pen_put(&field, ROLE_QUIET, library);
        pen_finish(&field, ROLE_PLAIN);
    }
    pen_repeat(pen, ROLE_PLAIN, " ", indent_of(tree, node.depth));
    pen_put(pen, ink,
            !node.has_children                        ? " "
            : expansion_is_open(&side->expansion, id) ? "▾"
                                                      : "▸");
    /* A row that is not indented to its true depth says which way it would lie. */
    pen_put(pen, ROLE_QUIET,
            node.depth < tree->first_depth                  ? "‹"
            : node.depth > tree->first_depth + tree->levels ? "›"
                                                            : " ");
    call_status_draw_name(pen, side_matches(side, node.function) ? ROLE_MATCH : ROLE_PLAIN,
                          ptop_function_name(side->profile, node.function), node.inlining);
    if (!has_column && *library && cells_width(ptop_text_of(library)) + 2 <= pen_room(pen))
        pen_format(pen, ROLE_QUIET, "  %s", library);
    pen_finish(pen, ROLE_PLAIN);
}

static void draw_row(const struct tree *tree, const struct side *side, uint32_t index) {
    const struct tree_row row = tree->rows.at[index];
    const struct ptop_node node = side_node(side, row.node);
    const enum ptop_unit unit = side->result->scope.measure.unit;
    const enum role ink =
        role_in_color(ROLE_INK, theme_color_of(side->profile, node.function, node.category));
    struct pen pen = list_pen(&tree->list, index);
    pen_right(&pen, ROLE_PLAIN, tree->total_columns, quantity_of(node.total, unit).text);
    pen_right(&pen, ROLE_PLAIN, PERCENT_COLUMNS,
              quantity_percent(node.total, side->result->weight).text);
    pen_right(&pen, node.self != 0 ? ROLE_PLAIN : ROLE_QUIET, tree->self_columns,
              quantity_of(node.self, unit).text);
    pen_put(&pen, ROLE_PLAIN, " ");
    if (tree->bar_columns) {
        pen_take(&pen, 1);
        pen_bar(&pen, ink, tree->bar_columns, row.start,
                tree->whole > 0 ? fabs(node.total) / tree->whole : 0);
        pen_take(&pen, 1);
    }
    draw_name(tree, side, row.node, ink, &pen);
}

/* The columns of a comparison's row. Without twins, the sides share the right one's name. */
struct fields {
    struct pen weights[PTOP_SIDES], names[PTOP_SIDES], change;
};

static struct fields divide(const struct tree *tree, struct pen row) {
    const int weights = tree->total_columns + tree->self_columns;
    struct fields fields;
    fields.names[PTOP_RIGHT] = pen_take_end(&row, tree->name_columns + 1);
    fields.weights[PTOP_LEFT] = pen_take(&row, weights);
    fields.names[PTOP_LEFT] = pen_take(&row, tree->is_twin ? tree->name_columns + 1 : 0);
    fields.weights[PTOP_RIGHT] =
        tree->is_twin ? pen_take_end(&row, weights) : pen_take(&row, weights);
    fields.change = row;
    return fields;
}

static void draw_compared_header(const struct tree *tree, const struct ptop_result *result) {
    struct fields fields = divide(tree, canvas_pen(tree->header, 0));
    for (uint32_t side = 0; side < PTOP_SIDES; side++) {
        pen_right(&fields.weights[side], ROLE_QUIET, tree->total_columns,
                  side == PTOP_LEFT ? "Left" : "Right");
        pen_right(&fields.weights[side], ROLE_QUIET, tree->self_columns, "Self");
        pen_take(&fields.names[side], 1);
        draw_name_title(tree, result, fields.names[side]);
    }
    change_draw_titles(&fields.change, "Change", tree->ratio_columns);
}

static void draw_compared_row(const struct tree *tree, const struct side *both, uint32_t index) {
    const ptop_node_id id = tree->rows.at[index].node;
    const struct ptop_compared row = ptop_comparison_node(both->comparison, id);
    const struct change total = change_of_total(both->comparison, row);
    const struct change self = change_of_self(both->comparison, row);
    struct fields fields = divide(tree, list_pen(&tree->list, index));
    for (uint32_t side = 0; side < PTOP_SIDES; side++) {
        change_draw_value(&fields.weights[side], &total, side, tree->total_columns);
        if (row.is_present[side])
            change_draw_value(&fields.weights[side], &self, side, tree->self_columns);
        pen_finish(&fields.weights[side], ROLE_PLAIN);
        pen_repeat(&fields.names[side], ROLE_PLAIN, " ", 1);
        if (row.is_present[side] || !tree->is_twin)
            draw_name(tree, both, id, change_role(&total), &fields.names[side]);
        pen_finish(&fields.names[side], ROLE_PLAIN);
    }
    change_draw_delta(&fields.change, &total, tree->ratio_columns);
    change_draw_bar(&fields.change, &total, tree->largest_change, tree->bar_columns);
}

void tree_rows_draw(const struct tree *tree, const struct side *side) {
    (side->comparison ? draw_compared_header : draw_header)(tree, side->result);
    for (uint32_t row = tree->list.top; row < list_end(&tree->list); row++)
        (side->comparison ? draw_compared_row : draw_row)(tree, side, row);
}
