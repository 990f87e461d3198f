/* core/query/weighted_stacks.h: the stacks that a scope uses, with their weights. Everything after
 * this stage takes time in proportion to these, not to the samples.
 *
 * No transform needs a new node: it gives nodes other parents or functions, and moves or drops
 * leaves. So every stage shares one numbering, in which parents always come first. */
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
    PTOP_ARRAY(struct ptop_leaf) leaves;
    struct ptop_stage base;
    double scope_weight; /* before the marker filters */
};

/* Applies the query's marker filters. On failure *out is zeroed. */
bool ptop_weighted_stacks_build(const struct ptop_profile *profile, const struct ptop_scope *scope,
                                const struct ptop_query *query, struct ptop_weighted_stacks *out,
                                struct ptop_error *err);
void ptop_weighted_stacks_free(struct ptop_weighted_stacks *weighted);

/* Splits the weight of some stacks by thread. `is_counted` has an entry for each stack of the
 * profile. `weights` receives a sum for each of the scope's first `thread_count` threads. */
bool ptop_weigh_by_thread(const struct ptop_profile *profile, const struct ptop_scope *scope,
                          const struct ptop_query *query, const bool *is_counted,
                          uint32_t thread_count, double *weights, struct ptop_error *err);

/* On failure *out is zeroed. */
bool ptop_stage_copy(const struct ptop_weighted_stacks *weighted, const struct ptop_stage *stage,
                     struct ptop_stage *out, struct ptop_error *err);
void ptop_stage_free(struct ptop_stage *stage);

static inline ptop_category_id
ptop_weighted_stacks_category(const struct ptop_weighted_stacks *weighted, ptop_stack_node node) {
    return weighted->profile->stacks.category[weighted->stack[node].i];
}

#endif
