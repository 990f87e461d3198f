/* tui/widgets/flame_boxes.h: where the nodes of a flame graph fall, in whole cells. A node too
 * narrow for a cell is left out with all that is under it. A zeroed value is empty. */
#ifndef PTOP_TUI_WIDGETS_FLAME_BOXES_H
#define PTOP_TUI_WIDGETS_FLAME_BOXES_H

#include "core/compare/compare.h"

struct flame_box {
    ptop_node_id node;
    uint32_t depth;
    double left, right; /* in cells, before rounding */
    int x, width;
};

/* The zoomed node and its ancestors fill the width. */
struct flame_window {
    ptop_node_id zoom;
    uint32_t first_depth, rows;
    int width;
    /* Unless NULL, boxes are as wide as their weight on this side of the comparison. */
    const struct ptop_comparison *comparison;
    uint32_t side;
};

struct flame_boxes {
    struct flame_box *at; /* by depth, then from left to right */
    uint32_t len, cap;
    bool continues_below;
};

bool flame_boxes_place(struct flame_boxes *boxes, struct ptop_tree *tree,
                       struct flame_window window, struct ptop_error *err);
/* NULL for a node that has no box. */
const struct flame_box *flame_boxes_find(const struct flame_boxes *boxes, ptop_node_id node);

#endif
