#include "core/calls/tree_paths.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/progress.h"

bool ptop_path_of_node(const struct ptop_tree *tree, bool inverted, ptop_node_id node,
                       struct ptop_path *out, struct ptop_error *err) {
    const uint32_t depth = ptop_tree_node(tree, node).depth;
    TRY(PTOP_RESERVE(out, (size_t)depth + 1, err));
    ptop_tree_path(tree, node, out->at);
    out->len = depth;
    out->inverted = inverted;
    return true;
}

/* The path from a call up to, but without, one of its callers; then turned if need be. */
static bool follow_calls(const struct ptop_result *result, struct ptop_tree *tree,
                         ptop_call_id from, ptop_call_id stop, ptop_node_id *out,
                         struct ptop_error *err) {
    const struct ptop_calls *calls = &result->calls;
    uint32_t length = 0;
    for (ptop_call_id call = from; call.i != stop.i; call = calls->parent[call.i])
        length++;
    ptop_function_id *path;
    TRY(PTOP_NEW(path, length, err));
    for (uint32_t i = 0; i < length; i++, from = calls->parent[from.i])
        path[result->inverted ? i : length - 1 - i] = calls->function[from.i];
    const bool ok = ptop_tree_follow(tree, path, length, out, err);
    free(path);
    return ok;
}

static ptop_call_id heaviest_callee(const struct ptop_calls *calls, ptop_call_id call) {
    ptop_call_id best = calls->first_child[call.i];
    for (ptop_call_id child = best; child.i; child = calls->next_sibling[child.i])
        if (fabs(calls->total[child.i]) > fabs(calls->total[best.i]))
            best = child;
    return best;
}

bool ptop_tree_find_call(const struct ptop_result *result, struct ptop_tree *tree,
                         ptop_call_id call, ptop_node_id *out, struct ptop_error *err) {
    const struct ptop_calls *calls = &result->calls;
    if (!result->inverted || call.i == 0)
        return follow_calls(result, tree, call, (ptop_call_id){0}, out, err);
    for (uint32_t row = 1; row < calls->len; row++)
        if (calls->function[row].i == calls->function[call.i].i && calls->self[row] != 0)
            return ptop_tree_follow(tree, &calls->function[row], 1, out, err);
    ptop_call_id leaf = call;
    while (calls->self[leaf.i] == 0 && calls->first_child[leaf.i].i)
        leaf = heaviest_callee(calls, leaf);
    return follow_calls(result, tree, leaf, calls->parent[call.i], out, err);
}

/* Copies the path root first, without the functions that the result has lost. A function of a
 * collapsed library becomes the library's stand-in. */
static bool keep_present(const struct ptop_result *result, const struct ptop_path *path,
                         struct ptop_path *out, struct ptop_error *err) {
    const struct ptop_profile *profile = result->profile;
    bool *present;
    TRY(PTOP_NEW(out->at, path->len, err) && PTOP_NEW(present, profile->functions.len, err));
    for (uint32_t row = 1; row < result->calls.len; row++)
        present[result->calls.function[row].i] = true;
    for (uint32_t i = 0; i < path->len; i++) {
        ptop_function_id function = path->at[path->inverted ? path->len - 1 - i : i];
        const bool replaced = !present[function.i];
        if (replaced)
            function = profile->resources.at[profile->functions.at[function.i].resource.i].stand_in;
        const bool repeats = replaced && out->len && out->at[out->len - 1].i == function.i;
        if (present[function.i] && !repeats)
            out->at[out->len++] = function;
    }
    free(present);
    return true;
}

/* How well the stack of a call follows the wanted path. */
struct likeness {
    uint32_t next;   /* the first place on the path that the stack has not passed */
    uint32_t shared; /* functions that both have, in order */
    uint32_t extra;  /* functions that only the stack has */
};

/* For each place on a path, the next one that holds the same function; and the first ones. */
struct occurrences {
    uint32_t *first, *later; /* places count from 1; 0 is none */
};

static struct likeness extend(struct likeness caller, const struct occurrences *places,
                              const struct ptop_path *wanted, ptop_function_id function) {
    enum { MOST_HOPS = 64 }; /* keeps deep recursion from costing its square */
    uint32_t place = places->first[function.i];
    if (caller.next < wanted->len && wanted->at[caller.next].i == function.i)
        place = caller.next + 1;
    for (int hops = 0; place && place <= caller.next && hops < MOST_HOPS; hops++)
        place = places->later[place];
    if (place <= caller.next)
        return (struct likeness){caller.next, caller.shared, caller.extra + 1};
    return (struct likeness){place, caller.shared + 1, caller.extra};
}

static bool is_better(const struct ptop_calls *calls, const struct likeness *likeness, uint32_t row,
                      uint32_t best) {
    const struct likeness a = likeness[row], b = likeness[best];
    if (a.shared != b.shared)
        return a.shared > b.shared;
    if (a.next != b.next)
        return a.next > b.next;
    if (a.extra != b.extra)
        return a.extra < b.extra;
    return fabs(calls->total[row]) > fabs(calls->total[best]);
}

static ptop_call_id pick_likest(const struct ptop_calls *calls, const struct likeness *likeness,
                                ptop_function_id function) {
    uint32_t best = 0;
    for (uint32_t row = 1; row < calls->len; row++)
        if (calls->function[row].i == function.i &&
            (best == 0 || is_better(calls, likeness, row, best)))
            best = row;
    return (ptop_call_id){best};
}

/* Of the calls of the path's last function, the one whose stack is most like the path. */
static bool likest_call(const struct ptop_result *result, const struct ptop_path *wanted,
                        ptop_call_id *out, struct ptop_error *err) {
    const struct ptop_calls *calls = &result->calls;
    struct occurrences places = {0};
    struct likeness *likeness = NULL;
    const bool ok = PTOP_NEW(places.first, result->profile->functions.len, err) &&
                    PTOP_NEW(places.later, (size_t)wanted->len + 1, err) &&
                    PTOP_NEW(likeness, calls->len, err);
    if (ok) {
        for (uint32_t place = wanted->len; place > 0; place--) {
            uint32_t *first = &places.first[wanted->at[place - 1].i];
            places.later[place] = *first;
            *first = place;
        }
        for (uint32_t row = 1; row < calls->len; row++) {
            ptop_progress_report_at("placing the cursor", row, calls->len);
            likeness[row] =
                extend(likeness[calls->parent[row].i], &places, wanted, calls->function[row]);
        }
        *out = pick_likest(calls, likeness, wanted->at[wanted->len - 1]);
    }
    free(places.first);
    free(places.later);
    free(likeness);
    return ok;
}

/* The call at which the heaviest stack that ends in the whole path enters it, or none. */
static ptop_call_id heaviest_ending(const struct ptop_calls *calls, const struct ptop_path *path) {
    enum { MOST_COMPARED = 256 }; /* as MOST_HOPS */
    uint32_t best = 0;
    for (uint32_t row = 1; row < calls->len; row++) {
        if (fabs(calls->self[row]) <= (best ? fabs(calls->self[best]) : 0))
            continue;
        uint32_t call = row, same = 0;
        const uint32_t needed = PTOP_MIN(path->len, MOST_COMPARED);
        for (; same < needed && call && calls->function[call].i == path->at[same].i; same++)
            call = calls->parent[call].i;
        if (same == needed)
            best = row;
    }
    for (uint32_t i = 1; i < path->len; i++)
        best = calls->parent[best].i;
    return (ptop_call_id){best};
}

/* Follows a path that is given root first from its leaf, passing over what the tree lacks. */
static bool follow_inverted(struct ptop_tree *tree, const struct ptop_path *path, ptop_node_id *out,
                            struct ptop_error *err) {
    *out = PTOP_TOP_NODE;
    for (uint32_t i = path->len; i-- > 0;) {
        struct ptop_children children;
        TRY(ptop_tree_open(tree, *out, &children, err));
        for (uint32_t child = children.first.i; child < children.first.i + children.count; child++)
            if (ptop_tree_node(tree, (ptop_node_id){child}).function.i == path->at[i].i)
                out->i = child;
    }
    return true;
}

static bool locate_kept(const struct ptop_result *result, struct ptop_tree *tree,
                        const struct ptop_path *path, const struct ptop_path *kept,
                        ptop_node_id *out, struct ptop_error *err) {
    if (path->inverted && result->inverted)
        return follow_inverted(tree, kept, out, err);
    ptop_call_id call = {0};
    if (path->inverted)
        call = heaviest_ending(&result->calls, path);
    if (call.i == 0)
        TRY(likest_call(result, kept, &call, err));
    return ptop_tree_find_call(result, tree, call, out, err);
}

bool ptop_tree_find_path(const struct ptop_result *result, struct ptop_tree *tree,
                         const struct ptop_path *path, ptop_node_id *out, struct ptop_error *err) {
    if (path->inverted == result->inverted) {
        TRY(ptop_tree_follow(tree, path->at, path->len, out, err));
        if (ptop_tree_node(tree, *out).depth == path->len)
            return true;
    }
    *out = PTOP_TOP_NODE;
    struct ptop_path kept = {0};
    const bool ok = keep_present(result, path, &kept, err) &&
                    (kept.len == 0 || locate_kept(result, tree, path, &kept, out, err));
    free(kept.at);
    return ok;
}

/* The call that a node of an upright tree shows. */
static bool call_of_node(const struct ptop_calls *calls, const struct ptop_tree *tree,
                         ptop_node_id node, ptop_call_id *out, struct ptop_error *err) {
    struct ptop_path path = {0};
    TRY(ptop_path_of_node(tree, false, node, &path, err));
    *out = (ptop_call_id){0};
    for (uint32_t i = 0; i < path.len; i++) {
        *out = calls->first_child[out->i];
        while (out->i && calls->function[out->i].i != path.at[i].i)
            *out = calls->next_sibling[out->i];
    }
    free(path.at);
    return true;
}

/* For each call, the weight under it that is not idle. NULL on failure. */
static double *busy_weights(const struct ptop_result *result, struct ptop_error *err) {
    const struct ptop_calls *calls = &result->calls;
    double *busy;
    if (!PTOP_NEW(busy, calls->len, err))
        return NULL;
    for (uint32_t row = calls->len; row-- > 1;) {
        busy[row] += fabs(calls->self[row] - (calls->idle ? calls->idle[row] : 0));
        busy[calls->parent[row].i] += busy[row];
    }
    return busy;
}

/* The end of the busiest path under a call: the call itself if only idle time is under it. */
static bool busiest_leaf(const struct ptop_result *result, ptop_call_id *call,
                         struct ptop_error *err) {
    const struct ptop_calls *calls = &result->calls;
    double *busy = busy_weights(result, err);
    TRY(busy);
    for (;;) {
        uint32_t best = 0;
        for (uint32_t child = calls->first_child[call->i].i; child;
             child = calls->next_sibling[child].i)
            if (best == 0 || busy[child] > busy[best] ||
                (busy[child] == busy[best] && child < best))
                best = child;
        if (best == 0 || busy[best] == 0)
            break;
        call->i = best;
    }
    free(busy);
    return true;
}

static bool follow_first_children(struct ptop_tree *tree, ptop_node_id *node,
                                  struct ptop_error *err) {
    for (;;) {
        struct ptop_children children;
        TRY(ptop_tree_open(tree, *node, &children, err));
        if (children.count == 0)
            return true;
        *node = children.first;
    }
}

bool ptop_tree_find_hot_path(const struct ptop_result *result, struct ptop_tree *tree,
                             ptop_node_id from, struct ptop_hot_path *out, struct ptop_error *err) {
    out->end = from;
    if (!result->inverted) {
        ptop_call_id call;
        TRY(call_of_node(&result->calls, tree, from, &call, err));
        TRY(busiest_leaf(result, &call, err));
        TRY(ptop_tree_find_call(result, tree, call, &out->end, err));
    }
    if (out->end.i == from.i)
        TRY(follow_first_children(tree, &out->end, err));
    out->hottest = out->end;
    for (ptop_node_id node = out->end; node.i != from.i; node = ptop_tree_node(tree, node).parent)
        if (fabs(ptop_tree_node(tree, node).self) > fabs(ptop_tree_node(tree, out->hottest).self))
            out->hottest = node;
    return true;
}

bool ptop_is_large_branch(double total, double whole) {
    enum { LARGE_PERCENT = 20 };
    return fabs(total) * 100 >= fabs(whole) * LARGE_PERCENT;
}

/* From a node to its last large sibling, both included; 0 if none follows it. */
static uint32_t rows_to_large_sibling(const struct ptop_tree *tree, struct ptop_children siblings,
                                      ptop_node_id node, double whole) {
    uint32_t rows = 0;
    for (ptop_node_id at = {node.i + 1}; at.i < siblings.first.i + siblings.count; at.i++)
        rows =
            ptop_is_large_branch(ptop_tree_node(tree, at).total, whole) ? at.i - node.i + 1 : rows;
    return rows;
}

bool ptop_tree_limit_hot_path(struct ptop_tree *tree, double whole, uint32_t rows,
                              struct ptop_hot_path *path, struct ptop_error *err) {
    enum { LEAST_PERCENT = 3 };
    const uint32_t depth = ptop_tree_node(tree, path->end).depth;
    ptop_node_id *nodes;
    TRY(PTOP_NEW(nodes, (size_t)depth + 1, err));
    nodes[depth] = path->end;
    for (uint32_t i = depth; i > 0; i--)
        nodes[i - 1] = ptop_tree_node(tree, nodes[i]).parent;
    bool ok = true;
    double most_self = 0;
    for (uint32_t i = 1, used = 0; i <= depth; i++) {
        struct ptop_children siblings;
        if (!(ok = ptop_tree_open(tree, nodes[i - 1], &siblings, err)) ||
            (used && used + siblings.count > rows))
            break;
        used =
            used ? used + siblings.count : rows_to_large_sibling(tree, siblings, nodes[i], whole);
        const struct ptop_node node = ptop_tree_node(tree, nodes[i]);
        path->end = nodes[i];
        if (i > 1 && fabs(node.total) * 100 < fabs(whole) * LEAST_PERCENT)
            break;
        /* Where the path stops, what is under the node counts as its own. */
        const bool is_last = i == depth || fabs(ptop_tree_node(tree, nodes[i + 1]).total) * 100 <
                                               fabs(whole) * LEAST_PERCENT;
        const double self = fabs(is_last ? node.total : node.self);
        if (self >= most_self || most_self * 100 < fabs(whole) * LEAST_PERCENT) {
            most_self = self;
            path->hottest = nodes[i];
        }
    }
    free(nodes);
    return ok;
}

bool ptop_tree_find_function(const struct ptop_result *result, struct ptop_tree *tree,
                             ptop_function_id function, ptop_node_id *out, struct ptop_error *err) {
    const struct ptop_calls *calls = &result->calls;
    ptop_call_id best = {0};
    for (uint32_t row = 1; row < calls->len; row++)
        if (calls->function[row].i == function.i &&
            (best.i == 0 || fabs(calls->total[row]) > fabs(calls->total[best.i])))
            best.i = row;
    return ptop_tree_find_call(result, tree, best, out, err);
}
