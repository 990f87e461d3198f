/* core/calls/call_graph.h: who calls whom. Built in one walk of the calls, after which a function's
 * callers and callees cost a binary search. */
#ifndef PTOP_CORE_CALLS_CALL_GRAPH_H
#define PTOP_CORE_CALLS_CALL_GRAPH_H

#include "core/calls/calls.h"

enum ptop_relation { PTOP_CALLERS, PTOP_CALLEES, PTOP_RELATION_COUNT };

/* The stacks on which one function directly calls another. Each counts once, however often it
 * holds that call. */
struct ptop_edge {
    double total;
    double self; /* of the callee, when called from there */
    ptop_function_id function, other;
    ptop_category_id category; /* of the other */
    uint8_t inlining;          /* of the other: an enum ptop_inlining */
    double category_lead;
};

/* Borrowed from the graph; heaviest first. */
struct ptop_edges {
    const struct ptop_edge *at;
    uint32_t len;
};

struct ptop_call_graph {
    PTOP_ARRAY(struct ptop_edge) edges[PTOP_RELATION_COUNT];
    ptop_call_id *heaviest_call; /* for each function; 0 for one that has none */
};

/* Free *out even on failure. */
bool ptop_call_graph_build(const struct ptop_profile *profile, const struct ptop_calls *calls,
                           struct ptop_call_graph *out, struct ptop_error *err);
void ptop_call_graph_free(struct ptop_call_graph *graph); /* leaves it zeroed */

struct ptop_edges ptop_call_graph_edges(const struct ptop_call_graph *graph,
                                        ptop_function_id function, enum ptop_relation relation);

#endif
