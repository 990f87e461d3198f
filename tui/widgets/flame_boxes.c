#include "tui/widgets/flame_boxes.h"

#include <math.h>

static double size_of(const struct ptop_tree *tree, const struct flame_window *window,
                      ptop_node_id node) {
    return fabs(window->comparison
                    ? ptop_comparison_node(window->comparison, node).total.value[window->side]
                    : ptop_tree_node(tree, node).total);
}

static bool place_children(struct flame_boxes *boxes, struct ptop_tree *tree,
                           const struct flame_window *window, struct flame_box parent,
                           struct ptop_error *err) {
    struct ptop_children children;
    TRY(ptop_tree_open(tree, parent.node, &children, err));
    /* With negative weights the children can be larger than their parent. */
    double sum = 0;
    for (uint32_t i = 0; i < children.count; i++)
        sum += size_of(tree, window, (ptop_node_id){children.first.i + i});
    const double whole = fmax(sum, size_of(tree, window, parent.node));
    const double scale = (parent.right - parent.left) / whole;
    double left = parent.left;
    for (uint32_t i = 0; i < children.count && isfinite(scale); i++) {
        const double right =
            fmin(parent.right,
                 left + size_of(tree, window, (ptop_node_id){children.first.i + i}) * scale);
        if (!(right - left >= 0.5))
            continue;
        const int x = (int)lround(left), width = (int)lround(right) - x;
        const struct flame_box box = {
            {children.first.i + i}, parent.depth + 1, left, right, x, width};
        if (width > 0)
            TRY(PTOP_PUSH(boxes, err, box));
        left = right;
    }
    return true;
}

static struct flame_box full_width(ptop_node_id node, uint32_t depth, int width) {
    return (struct flame_box){node, depth, 0, width, 0, width};
}

static bool place_ancestors(struct flame_boxes *boxes, const struct ptop_tree *tree,
                            struct flame_window window, struct ptop_error *err) {
    const uint32_t zoom_depth = ptop_tree_node(tree, window.zoom).depth;
    const uint32_t count = zoom_depth > window.first_depth
                               ? PTOP_MIN(zoom_depth - window.first_depth, window.rows)
                               : 0;
    TRY(PTOP_RESERVE(boxes, count, err));
    boxes->len = count;
    ptop_node_id node = window.zoom;
    for (uint32_t depth = zoom_depth; count && depth >= window.first_depth; depth--) {
        if (depth - window.first_depth < count)
            boxes->at[depth - window.first_depth] = full_width(node, depth, window.width);
        node = ptop_tree_node(tree, node).parent;
    }
    return true;
}

bool flame_boxes_place(struct flame_boxes *boxes, struct ptop_tree *tree,
                       struct flame_window window, struct ptop_error *err) {
    TRY(place_ancestors(boxes, tree, window, err));
    uint32_t depth = ptop_tree_node(tree, window.zoom).depth, level = boxes->len;
    TRY(PTOP_PUSH(boxes, err, full_width(window.zoom, depth, window.width)));
    for (; depth < window.first_depth + window.rows && level < boxes->len; depth++) {
        const uint32_t next = boxes->len;
        for (uint32_t i = level; i < next; i++)
            TRY(place_children(boxes, tree, &window, boxes->at[i], err));
        if (depth >= window.first_depth) {
            level = next;
        } else {
            /* A level above the window is needed only to place the one under it. */
            memmove(boxes->at + level, boxes->at + next, (boxes->len - next) * sizeof *boxes->at);
            boxes->len -= next - level;
        }
    }
    boxes->continues_below = level < boxes->len;
    boxes->len = level;
    return true;
}

const struct flame_box *flame_boxes_find(const struct flame_boxes *boxes, ptop_node_id node) {
    for (uint32_t i = 0; i < boxes->len; i++)
        if (boxes->at[i].node.i == node.i)
            return &boxes->at[i];
    return NULL;
}
