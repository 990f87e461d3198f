#include "core/calls/call_graph.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/sort.h"
#include "core/model/category_vote.h"

struct walk {
    const struct ptop_calls *calls;
    struct ptop_call_graph *graph;
    struct ptop_map edge_of_pair;
    uint32_t *edge_of_call;
    uint32_t *open; /* for each edge, its calls on the path being visited */
};

static bool add_edge(struct walk *walk, ptop_call_id call, struct ptop_error *err) {
    const struct ptop_calls *calls = walk->calls;
    const ptop_call_id parent = calls->parent[call.i];
    const struct ptop_edge up = {.function = calls->function[call.i],
                                 .other = calls->function[parent.i],
                                 .category = calls->category[parent.i]};
    const struct ptop_edge down = {
        .function = up.other, .other = up.function, .category = calls->category[call.i]};
    return PTOP_PUSH(&walk->graph->edges[PTOP_CALLERS], err, up) &&
           PTOP_PUSH(&walk->graph->edges[PTOP_CALLEES], err, down);
}

static bool enter(struct walk *walk, ptop_call_id call, struct ptop_error *err) {
    const struct ptop_calls *calls = walk->calls;
    const ptop_function_id function = calls->function[call.i];
    ptop_call_id *heaviest = &walk->graph->heaviest_call[function.i];
    if (!heaviest->i || fabs(calls->total[call.i]) > fabs(calls->total[heaviest->i]))
        *heaviest = call;
    const ptop_call_id parent = calls->parent[call.i];
    if (!parent.i)
        return true;
    uint32_t *row_plus_one =
        ptop_map_slot(&walk->edge_of_pair, ptop_pair(calls->function[parent.i].i, function.i), err);
    TRY(row_plus_one);
    if (!*row_plus_one) {
        TRY(add_edge(walk, call, err));
        *row_plus_one = walk->graph->edges[PTOP_CALLERS].len;
    }
    const uint32_t row = walk->edge_of_call[call.i] = *row_plus_one - 1;
    const bool is_outermost = walk->open[row]++ == 0;
    for (size_t relation = 0; relation < PTOP_RELATION_COUNT; relation++) {
        struct ptop_edge *edge = &walk->graph->edges[relation].at[row];
        const ptop_call_id other = relation == PTOP_CALLERS ? parent : call;
        ptop_category_vote(&edge->category, &edge->category_lead, calls->category[other.i],
                           calls->total[call.i]);
        edge->inlining |= calls->inlining[other.i];
        edge->self += calls->self[call.i];
        edge->total += is_outermost ? calls->total[call.i] : 0;
    }
    return true;
}

static bool visit_calls(struct walk *walk, struct ptop_error *err) {
    const struct ptop_calls *calls = walk->calls;
    uint32_t visited = 0;
    for (ptop_call_id call = calls->first_child[0]; call.i;) {
        TRY(ptop_progress_check_at("finding callers", ++visited, calls->len, err));
        TRY(enter(walk, call, err));
        ptop_call_id next = calls->first_child[call.i];
        for (; !next.i && call.i; call = calls->parent[call.i]) {
            if (calls->parent[call.i].i)
                walk->open[walk->edge_of_call[call.i]]--;
            next = calls->next_sibling[call.i];
        }
        call = next;
    }
    return true;
}

static bool by_function_then_weight(const void *left, const void *right) {
    const struct ptop_edge *a = left, *b = right;
    if (a->function.i != b->function.i)
        return a->function.i < b->function.i;
    return fabs(a->total) != fabs(b->total) ? fabs(a->total) > fabs(b->total)
                                            : a->other.i < b->other.i;
}

bool ptop_call_graph_build(const struct ptop_profile *profile, const struct ptop_calls *calls,
                           struct ptop_call_graph *out, struct ptop_error *err) {
    struct walk walk = {.calls = calls, .graph = out};
    *out = (struct ptop_call_graph){0};
    bool ok = PTOP_NEW(out->heaviest_call, profile->functions.len, err) &&
              PTOP_NEW(walk.edge_of_call, calls->len, err) &&
              PTOP_NEW(walk.open, calls->len, err) && visit_calls(&walk, err);
    for (size_t relation = 0; ok && relation < PTOP_RELATION_COUNT; relation++)
        ok = ptop_sort(out->edges[relation].at, out->edges[relation].len, sizeof(struct ptop_edge),
                       by_function_then_weight, err);
    ptop_map_free(&walk.edge_of_pair);
    free(walk.edge_of_call);
    free(walk.open);
    return ok;
}

void ptop_call_graph_free(struct ptop_call_graph *graph) {
    for (size_t relation = 0; relation < PTOP_RELATION_COUNT; relation++)
        free(graph->edges[relation].at);
    free(graph->heaviest_call);
    *graph = (struct ptop_call_graph){0};
}

static uint32_t count_before(struct ptop_edges edges, uint32_t function) {
    uint32_t count;
    PTOP_BISECT(count, edges.len, edges.at[count].function.i < function);
    return count;
}

struct ptop_edges ptop_call_graph_edges(const struct ptop_call_graph *graph,
                                        ptop_function_id function, enum ptop_relation relation) {
    const struct ptop_edges all = {graph->edges[relation].at, graph->edges[relation].len};
    if (all.len == 0)
        return all;
    const uint32_t first = count_before(all, function.i);
    return (struct ptop_edges){all.at + first, count_before(all, function.i + 1) - first};
}
