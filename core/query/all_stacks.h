/* core/query/all_stacks.h: what a query makes of each stack of a profile, whatever its weight. */
#ifndef PTOP_CORE_QUERY_ALL_STACKS_H
#define PTOP_CORE_QUERY_ALL_STACKS_H

#include "core/query/weighted_stacks.h"

struct ptop_all_stacks {
    /* Node N has leaf N - 1. The base stage is as the query's transforms and filters leave it. */
    struct ptop_weighted_stacks weighted;
    struct ptop_map node_of_pair; /* in a split: by thread and stack. Else stack N is node N. */
};

/* Free *out even on failure. */
bool ptop_all_stacks_transform(const struct ptop_profile *profile, const struct ptop_query *query,
                               struct ptop_all_stacks *out, struct ptop_error *err);
void ptop_all_stacks_free(struct ptop_all_stacks *all); /* leaves it zeroed */

/* The node that an event of the thread has before the query; 0 for the empty stack. */
static inline ptop_stack_node ptop_all_stacks_node(const struct ptop_all_stacks *all,
                                                   ptop_thread_id thread, ptop_stack_id stack) {
    if (!all->weighted.root)
        return stack.i;
    return ptop_map_get(&all->node_of_pair,
                        ptop_pair(all->weighted.is_by_thread ? thread.i : 0, stack.i));
}

/* The node on which it ends after the query; 0 if it is dropped. */
static inline ptop_stack_node ptop_all_stacks_end(const struct ptop_all_stacks *all,
                                                  ptop_thread_id thread, ptop_stack_id stack) {
    const ptop_stack_node node = ptop_all_stacks_node(all, thread, stack);
    return node ? all->weighted.base.node_of_leaf[node - 1] : 0;
}

#endif
