/* core/calls/tree.h: calls as a tree to walk, either way up. Nodes are made when their parent is
 * opened, so the cost follows what is looked at. The tree borrows the profile and the calls. */
#ifndef PTOP_CORE_CALLS_TREE_H
#define PTOP_CORE_CALLS_TREE_H

#include "core/calls/calls.h"

PTOP_ID(ptop_node_id, uint32_t);

/* Stands above the roots; its total is the weight of everything. */
#define PTOP_TOP_NODE ((ptop_node_id){0})

struct ptop_node {
    double total, self; /* in an inverted tree only the roots have self weight */
    ptop_node_id parent;
    ptop_function_id function;
    uint32_t depth; /* 0 at the top node, 1 at the roots */
    ptop_category_id category;
    uint8_t inlining; /* enum ptop_inlining */
    bool has_children;
};

/* Nodes first.i up to first.i + count, by falling rank, then absolute total, then name. */
struct ptop_children {
    ptop_node_id first;
    uint32_t count;
};

struct ptop_tree;

/* On failure *out is NULL. */
bool ptop_tree_new(const struct ptop_profile *profile, const struct ptop_calls *calls,
                   bool inverted, struct ptop_tree **out, struct ptop_error *err);

/* Extra values that the tree sums in the same way as weights. Each call has `width` of them. */
struct ptop_tree_figures {
    uint32_t width;
    const double *self, *total;
    /* Computes a node's sort rank from its totals. If NULL, the rank is the absolute total
     * weight. */
    double (*rank)(const void *context, const double *total);
    const void *context;
};
/* The tree borrows the figures. */
bool ptop_tree_new_with(const struct ptop_profile *profile, const struct ptop_calls *calls,
                        bool inverted, const struct ptop_tree_figures *figures,
                        struct ptop_tree **out, struct ptop_error *err);
void ptop_tree_free(struct ptop_tree *tree); /* accepts NULL */

/* Ids are dense, from 0, and stable for the life of the tree. */
uint32_t ptop_tree_size(const struct ptop_tree *tree);
struct ptop_node ptop_tree_node(const struct ptop_tree *tree, ptop_node_id node);
double ptop_tree_rank(const struct ptop_tree *tree, ptop_node_id node);
/* Only for a tree with figures; they hold until a node is opened. `self` is NULL for none. */
struct ptop_node_figures {
    const double *self, *total;
};
struct ptop_node_figures ptop_tree_node_figures(const struct ptop_tree *tree, ptop_node_id node);
bool ptop_tree_open(struct ptop_tree *tree, ptop_node_id node, struct ptop_children *out,
                    struct ptop_error *err);

/* Writes the node's `depth` functions, from the tree's root down. */
void ptop_tree_path(const struct ptop_tree *tree, ptop_node_id node, ptop_function_id *out);
/* Follows a path from the top as far as it exists, and gives the last node reached. */
bool ptop_tree_follow(struct ptop_tree *tree, const ptop_function_id *path, uint32_t length,
                      ptop_node_id *out, struct ptop_error *err);
/* The next node in depth-first order, opening as it goes; the top node after the last one.
 * Without `descend` the node's own subtree is passed over. */
bool ptop_tree_next(struct ptop_tree *tree, ptop_node_id node, bool descend, ptop_node_id *out,
                    struct ptop_error *err);

#endif
