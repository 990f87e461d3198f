/* core/calls/outline.h: the heaviest nodes of a call tree, as a flat list. */
#ifndef PTOP_CORE_CALLS_OUTLINE_H
#define PTOP_CORE_CALLS_OUTLINE_H

#include "core/calls/analysis.h"

struct ptop_outline {
    const struct ptop_result *result; /* borrowed, as is the tree */
    struct ptop_tree *tree;
    PTOP_ARRAY(ptop_node_id) rows; /* depth first; a row's parent is always among them */
    uint32_t *row_of_node;
    uint32_t deepest;
    bool is_truncated;
};

/* Free *out even on failure. */
bool ptop_outline_build(struct ptop_analysis *analysis, uint64_t limit, struct ptop_outline *out,
                        struct ptop_error *err);
/* The same for any tree, of whose nodes it keeps those of the highest rank. */
bool ptop_outline_build_from(const struct ptop_result *result, struct ptop_tree *tree,
                             uint64_t limit, struct ptop_outline *out, struct ptop_error *err);
void ptop_outline_free(struct ptop_outline *outline);

#endif
