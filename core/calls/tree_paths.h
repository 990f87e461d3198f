/* core/calls/tree_paths.h: finding a place in a result's tree, whichever way up it is. Each
 * function takes time in proportion to the calls, and opens only the nodes on the way to what it
 * finds. */
#ifndef PTOP_CORE_CALLS_TREE_PATHS_H
#define PTOP_CORE_CALLS_TREE_PATHS_H

#include "core/calls/analysis.h"

/* Functions from a tree's root down. It outlives the tree. The owner frees `at`. */
struct ptop_path {
    ptop_function_id *at;
    uint32_t len, cap;
    bool inverted;
};

bool ptop_path_of_node(const struct ptop_tree *tree, bool inverted, ptop_node_id node,
                       struct ptop_path *out, struct ptop_error *err);

/* The node that best stands for a path of another result. The top node if none is like it. */
bool ptop_tree_find_path(const struct ptop_result *result, struct ptop_tree *tree,
                         const struct ptop_path *path, ptop_node_id *out, struct ptop_error *err);

/* Follows the heaviest path down from a node, idle time aside. Gives where it ends, and the node
 * on it with the most self weight. */
struct ptop_hot_path {
    ptop_node_id hottest, end;
};
bool ptop_tree_find_hot_path(const struct ptop_result *result, struct ptop_tree *tree,
                             ptop_node_id from, struct ptop_hot_path *out, struct ptop_error *err);
/* Shortens a path from the top for a first look. It stops at a few percent of `whole`, and before a
 * large branch would be more than `rows` below the fork that leads to it. */
bool ptop_tree_limit_hot_path(struct ptop_tree *tree, double whole, uint32_t rows,
                              struct ptop_hot_path *path, struct ptop_error *err);
/* Whether a branch is large enough that a first look should show it. */
bool ptop_is_large_branch(double total, double whole);

/* In an inverted tree: the function's root or, without self weight, its heaviest place. */
bool ptop_tree_find_call(const struct ptop_result *result, struct ptop_tree *tree,
                         ptop_call_id call, ptop_node_id *out, struct ptop_error *err);
/* The node of the function's heaviest call; the top node if there is none. */
bool ptop_tree_find_function(const struct ptop_result *result, struct ptop_tree *tree,
                             ptop_function_id function, ptop_node_id *out, struct ptop_error *err);

#endif
