/* core/query/weighted_stacks.h: the stacks that a scope uses, with their weights. Everything after
 * this stage takes time in proportion to these, not to the samples.
 *
 * No transform needs a new node: it gives nodes other parents or functions, and moves or drops
 * leaves. So every stage shares one numbering, in which parents always come first. The roots of a
 * split are there from the start, as nodes 1 to `root_count` with the empty stack. */
#ifndef PTOP_CORE_QUERY_WEIGHTED_STACKS_H
#define PTOP_CORE_QUERY_WEIGHTED_STACKS_H

#include "core/query/scope.h"

/* 0 stands above the roots. A plain integer, because the transforms compute with it. */
typedef uint32_t ptop_stack_node;

/* A stack on which samples or spans end. */
struct ptop_leaf {
    double weight;
    uint32_t events;
    ptop_stack_id stack;
};

struct ptop_stage {
    ptop_stack_node *parent;
    ptop_function_id *function;
    ptop_stack_node *node_of_leaf; /* 0 once the leaf is dropped */
};

/* Borrows the profile. */
struct ptop_weighted_stacks {
    const struct ptop_profile *profile;
    uint32_t len;
    ptop_stack_id *stack; /* of each node: its location and category travel with it */
    bool *is_inlined;
    PTOP_ARRAY(struct ptop_leaf) leaves;
    struct ptop_stage base;
    double scope_weight; /* before the marker filters */

    /* A split. Each stack may then have several nodes and, if it is by thread, several leaves. */
    uint32_t root_count;
    ptop_stack_node *root; /* of each node; NULL without a split */
    bool is_by_thread;
    PTOP_ARRAY(ptop_thread_id) thread_of_root;
};

/* For those that build the nodes. */
static inline void ptop_weighted_stacks_set_node(struct ptop_weighted_stacks *weighted,
                                                 ptop_stack_node node, ptop_stack_id stack,
                                                 ptop_stack_node parent) {
    const struct ptop_profile *profile = weighted->profile;
    const struct ptop_location *location =
        &profile->locations.at[profile->stacks.location[stack.i].i];
    weighted->stack[node] = stack;
    weighted->is_inlined[node] = location->flags & PTOP_LOCATION_INLINED;
    weighted->base.parent[node] = parent;
    weighted->base.function[node] = location->function;
}

/* `function` is the node's in some stage. What stands for a library or a group is never inlined. */
static inline bool ptop_node_is_inlined(const struct ptop_weighted_stacks *weighted,
                                        ptop_stack_node node, ptop_function_id function) {
    return weighted->is_inlined[node] &&
           !(weighted->profile->functions.at[function.i].flags & PTOP_FUNCTION_STAND_IN);
}

/* The thread that the node belongs to in a split by thread or process; else thread 0. */
static inline ptop_thread_id
ptop_weighted_stacks_thread(const struct ptop_weighted_stacks *weighted, ptop_stack_node node) {
    return weighted->is_by_thread ? weighted->thread_of_root.at[weighted->root[node]]
                                  : (ptop_thread_id){0};
}

/* Applies the query's marker filters and its split. On failure *out is zeroed. */
bool ptop_weighted_stacks_build(const struct ptop_profile *profile, const struct ptop_scope *scope,
                                const struct ptop_query *query, struct ptop_weighted_stacks *out,
                                struct ptop_error *err);
void ptop_weighted_stacks_free(struct ptop_weighted_stacks *weighted);

/* Divides the weight of some leaves among the threads. `is_counted` has an entry for each leaf.
 * `weights` is zeroed, and receives a sum for each of the scope's first `thread_count` threads. */
bool ptop_weigh_by_thread(const struct ptop_weighted_stacks *weighted,
                          const struct ptop_scope *scope, const struct ptop_query *query,
                          const bool *is_counted, uint32_t thread_count, double *weights,
                          struct ptop_error *err);

/* On failure *out is zeroed. */
bool ptop_stage_copy(const struct ptop_weighted_stacks *weighted, const struct ptop_stage *stage,
                     struct ptop_stage *out, struct ptop_error *err);
void ptop_stage_free(struct ptop_stage *stage);

static inline ptop_category_id
ptop_weighted_stacks_category(const struct ptop_weighted_stacks *weighted, ptop_stack_node node) {
    return weighted->profile->stacks.category[weighted->stack[node].i];
}

#endif
