/* tui/state/expansion.h: which nodes of a tree are open. A zeroed expansion has none open. */
#ifndef PTOP_TUI_STATE_EXPANSION_H
#define PTOP_TUI_STATE_EXPANSION_H

#include "core/calls/tree.h"

struct expansion {
    PTOP_ARRAY(bool) open; /* by node */
    uint64_t revision;     /* rises with each change */
};

/* An expansion by function, which outlives its tree. Row 0 is the top. The owner frees `at`. */
struct saved_expansion {
    struct saved_node {
        uint32_t parent;
        ptop_function_id function;
    } * at;
    uint32_t len, cap;
};

bool expansion_is_open(const struct expansion *expansion, ptop_node_id node);
bool expansion_set(struct expansion *expansion, ptop_node_id node, bool open,
                   struct ptop_error *err);
void expansion_clear(struct expansion *expansion);
bool expansion_copy(const struct expansion *from, struct expansion *to, struct ptop_error *err);
/* Opens the node's ancestors. */
bool expansion_reveal(struct expansion *expansion, const struct ptop_tree *tree, ptop_node_id node,
                      struct ptop_error *err);
/* An inverted tree can be as large as the square of its input, so this stops after `most` nodes. */
bool expansion_open_all(struct expansion *expansion, struct ptop_tree *tree, ptop_node_id node,
                        uint32_t most, bool *stopped, struct ptop_error *err);

bool expansion_save(const struct expansion *expansion, const struct ptop_tree *tree,
                    struct saved_expansion *out, struct ptop_error *err);
/* Opens the like nodes of another tree. What was under a node that is gone is looked for under
 * that node's parent, which is where merging and focusing put it. */
bool expansion_restore(struct expansion *expansion, struct ptop_tree *tree,
                       const struct saved_expansion *saved, struct ptop_error *err);

#endif
