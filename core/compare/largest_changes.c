#include "core/compare/largest_changes.h"

#include <math.h>

enum { PARTS_OF_WHOLE = 1000, PARTS_OF_LARGEST = 10 };

double ptop_change_extent(const struct ptop_change *change) {
    return fmax(fabs(change->value[PTOP_LEFT]), fabs(change->value[PTOP_RIGHT]));
}

static double size_at(const struct ptop_comparison *comparison, ptop_node_id node) {
    return fabs(ptop_comparison_node(comparison, node).self.delta);
}

/* The last one falls off a full list. */
static void insert(struct ptop_largest_changes *list, const struct ptop_comparison *comparison,
                   ptop_node_id node) {
    if (list->len < PTOP_MOST_LARGEST_CHANGES)
        list->len++;
    uint32_t place = list->len - 1;
    for (; place && size_at(comparison, list->at[place - 1]) < size_at(comparison, node); place--)
        list->at[place] = list->at[place - 1];
    list->at[place] = node;
}

bool ptop_largest_changes(const struct ptop_comparison *comparison, struct ptop_tree *tree,
                          ptop_node_id from, struct ptop_largest_changes *out,
                          struct ptop_error *err) {
    const struct ptop_change whole = ptop_comparison_node(comparison, from).total;
    const uint32_t depth = ptop_tree_node(tree, from).depth;
    double least = ptop_change_extent(&whole) / PARTS_OF_WHOLE;
    ptop_node_id node;
    out->len = 0;
    TRY(ptop_tree_next(tree, from, true, &node, err));
    while (ptop_tree_node(tree, node).depth > depth) {
        const struct ptop_compared row = ptop_comparison_node(comparison, node);
        if (!row.self.is_within_noise && fabs(row.self.delta) > least) {
            insert(out, comparison, node);
            least = fmax(least, size_at(comparison, out->at[0]) / PARTS_OF_LARGEST);
            if (out->len == PTOP_MOST_LARGEST_CHANGES)
                least = fmax(least, size_at(comparison, out->at[out->len - 1]));
        }
        /* Only the roots of an inverted tree have self weight. */
        const bool may_hold_one =
            !ptop_comparison_result(comparison)->inverted && ptop_change_extent(&row.total) > least;
        TRY(ptop_tree_next(tree, node, may_hold_one, &node, err));
    }
    while (out->len > 1 && size_at(comparison, out->at[out->len - 1]) * PARTS_OF_LARGEST <
                               size_at(comparison, out->at[0]))
        out->len--;
    return true;
}
