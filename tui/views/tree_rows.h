/* tui/views/tree_rows.h: the state of the Tree view, and how its rows look. */
#ifndef PTOP_TUI_VIEWS_TREE_ROWS_H
#define PTOP_TUI_VIEWS_TREE_ROWS_H

#include "tui/widgets/call_status.h"
#include "tui/widgets/list.h"

struct tree_row {
    ptop_node_id node;
    float start; /* of its bar, as a part of the whole */
};

struct tree {
    PTOP_ARRAY(struct tree_row) rows;
    uint64_t expansion_revision;
    uint32_t deepest;
    double whole;
    double largest_change; /* of the rows of a comparison */

    struct list list;
    struct canvas header;
    struct call_status status;
    int total_columns, self_columns, bar_columns, name_columns;
    int ratio_columns;
    bool is_twin; /* a comparison has room for a tree on each side */
    /* Indentation: the columns of a level, and the depths that can be told apart. */
    int step;
    uint32_t first_depth, levels;
};

void tree_rows_choose_columns(struct tree *tree, const struct side *side);
/* The header and the rows on screen. */
void tree_rows_draw(const struct tree *tree, const struct side *side);
/* Whether a row of this depth has its triangle in that column of the screen. */
bool tree_rows_is_triangle(const struct tree *tree, uint32_t depth, int x);

#endif
