/* core/query/split.h: the nodes of weighted stacks under --split-by. Each root has its own copy of
 * the stacks below it. */
#ifndef PTOP_CORE_QUERY_SPLIT_H
#define PTOP_CORE_QUERY_SPLIT_H

#include "core/query/weighted_stacks.h"

struct ptop_split_leaf {
    struct ptop_leaf leaf;
    ptop_thread_id thread; /* 0 in a split by label */
};

struct ptop_split_leaves {
    struct ptop_split_leaf *at;
    uint32_t len, cap;
};

/* Fills weighted stacks that have only their profile and `is_by_thread` set. The leaves of one
 * thread must come together. This may reorder them. Free the stacks even on failure. */
bool ptop_split_stacks(struct ptop_weighted_stacks *weighted, struct ptop_split_leaves *leaves,
                       struct ptop_error *err);

#endif
