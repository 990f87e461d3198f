/* core/compare/matching_node.h: finds the same call path in the tree of another capture.
 * Function ids differ between captures, so paths are matched by function name. */
#ifndef PTOP_CORE_COMPARE_MATCHING_NODE_H
#define PTOP_CORE_COMPARE_MATCHING_NODE_H

#include "core/calls/analysis.h"

/* A result and its call tree, both borrowed. */
struct ptop_result_tree {
    const struct ptop_result *result;
    struct ptop_tree *tree;
};

/* Follows the node's path in `to`, as far as it exists there. Siblings may share a name, so this
 * follows all of them, and gives the heaviest of the deepest matches. Gives the top node if not
 * even the root matches. */
bool ptop_find_matching_node(struct ptop_result_tree from, ptop_node_id node,
                             struct ptop_result_tree to, ptop_node_id *out, struct ptop_error *err);

#endif
