/* core/calls/calls.h: what is left after every filter, merged by call path. Read-only once built.
 */
#ifndef PTOP_CORE_CALLS_CALLS_H
#define PTOP_CORE_CALLS_CALLS_H

#include "core/model/profile.h"

struct ptop_weighted_stacks;
struct ptop_stage;

PTOP_ID(ptop_call_id, uint32_t);

/* How the calls in a row were made. Merged rows combine theirs with |. */
enum ptop_inlining {
    PTOP_NOT_INLINED = 1,
    PTOP_INLINED = 2,
    PTOP_PARTLY_INLINED = PTOP_NOT_INLINED | PTOP_INLINED,
};

/* Row 0 stands above the roots, and its total is the weight of everything. Parents come first. */
struct ptop_calls {
    uint32_t len, cap;
    ptop_call_id *parent;
    ptop_call_id *first_child, *next_sibling; /* in no order; 0 ends the list */
    ptop_function_id *function;
    ptop_category_id *category; /* a label: see core/model/category_vote.h */
    uint8_t *inlining;          /* enum ptop_inlining */
    double *self, *total;
    double *idle;     /* the part of `self` in idle stacks; NULL when there can be none */
    uint64_t *events; /* the samples or spans that end here */

    ptop_call_id *of_leaf; /* for each weighted leaf; 0 when it was dropped */
};

enum ptop_merge_key {
    PTOP_MERGE_BY_FUNCTION,
    PTOP_MERGE_BY_NAME, /* `function` is then any one that has the name */
};

/* On failure *out is zeroed. */
bool ptop_calls_build(const struct ptop_weighted_stacks *weighted, const struct ptop_stage *stage,
                      enum ptop_merge_key key, struct ptop_calls *out, struct ptop_error *err);
/* Only the top call, with room for so many rows and leaves. Free it even on failure. */
bool ptop_calls_allocate(struct ptop_calls *calls, uint32_t rows, uint32_t leaves,
                         struct ptop_error *err);
void ptop_calls_free(struct ptop_calls *calls);

/* The weight that --hide-idle would leave out. */
double ptop_calls_idle_weight(const struct ptop_calls *calls);

#endif
