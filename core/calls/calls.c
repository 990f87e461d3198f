#include "core/calls/calls.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/model/category_vote.h"
#include "core/query/weighted_stacks.h"

static const char task[] = "merging calls";

bool ptop_calls_allocate(struct ptop_calls *calls, uint32_t rows, uint32_t leaves,
                         struct ptop_error *err) {
    calls->cap = rows;
    calls->len = 1;
    return PTOP_NEW(calls->parent, rows, err) && PTOP_NEW(calls->first_child, rows, err) &&
           PTOP_NEW(calls->next_sibling, rows, err) && PTOP_NEW(calls->function, rows, err) &&
           PTOP_NEW(calls->category, rows, err) && PTOP_NEW(calls->self, rows, err) &&
           PTOP_NEW(calls->total, rows, err) && PTOP_NEW(calls->events, rows, err) &&
           PTOP_NEW(calls->inlining, rows, err) && PTOP_NEW(calls->of_leaf, leaves, err);
}

/* Marks the nodes that still lead to a leaf, and counts them with the top one. */
static uint32_t mark_live(const struct ptop_weighted_stacks *weighted,
                          const struct ptop_stage *stage, ptop_call_id *call_of) {
    uint32_t live = 1;
    for (uint32_t leaf = 0; leaf < weighted->leaves.len; leaf++)
        call_of[stage->node_of_leaf[leaf]].i = 1;
    for (ptop_stack_node n = weighted->len - 1; n > 0; n--) {
        call_of[stage->parent[n]].i |= call_of[n].i;
        live += call_of[n].i;
    }
    call_of[0].i = 0;
    return live;
}

static uint32_t key_of(const struct ptop_profile *profile, ptop_function_id function,
                       enum ptop_merge_key key) {
    return key == PTOP_MERGE_BY_NAME ? profile->functions.at[function.i].name.i : function.i;
}

/* A node leads to its parent's call, and that to its first child: three likely misses of the
 * cache, each of which needs the one before. A hint that is out of date does no harm. */
static void fetch_ahead(const struct ptop_stage *stage, ptop_stack_node n, uint32_t len,
                        const ptop_call_id *call_of, const struct ptop_calls *calls) {
    enum { STEP = 16, FARTHEST = 3 * STEP };
    if (len - n <= FARTHEST)
        return;
    __builtin_prefetch(&call_of[stage->parent[n + FARTHEST]]);
    __builtin_prefetch(&calls->first_child[call_of[stage->parent[n + 2 * STEP]].i]);
    const ptop_call_id head = calls->first_child[call_of[stage->parent[n + STEP]].i];
    __builtin_prefetch(&calls->function[head.i]);
    __builtin_prefetch(&calls->next_sibling[head.i]);
}

static bool merge(const struct ptop_weighted_stacks *weighted, const struct ptop_stage *stage,
                  enum ptop_merge_key key, ptop_call_id *call_of, struct ptop_calls *calls,
                  bool *mixes_categories, struct ptop_error *err) {
    /* Most calls have one child. The list's head holds it; only the others need the map. */
    struct ptop_map later_children = {0};
    bool ok = true;
    for (ptop_stack_node n = 1; ok && n < weighted->len; n++) {
        ok = ptop_progress_check_at(task, n, weighted->len, err);
        fetch_ahead(stage, n, weighted->len, call_of, calls);
        if (!call_of[n].i)
            continue;
        const ptop_call_id parent = call_of[stage->parent[n]], head = calls->first_child[parent.i];
        const uint32_t wanted = key_of(weighted->profile, stage->function[n], key);
        uint32_t *row = &calls->first_child[parent.i].i;
        if (head.i && key_of(weighted->profile, calls->function[head.i], key) != wanted)
            row = ptop_map_slot(&later_children, ptop_pair(parent.i, wanted), err);
        if (!row) {
            ok = false;
            break;
        }
        if (!*row) {
            *row = calls->len++;
            calls->parent[*row] = parent;
            calls->function[*row] = stage->function[n];
            calls->category[*row] = ptop_weighted_stacks_category(weighted, n);
            if (head.i) {
                calls->next_sibling[*row] = calls->next_sibling[head.i];
                calls->next_sibling[head.i].i = *row;
            }
        } else if (calls->category[*row].i != ptop_weighted_stacks_category(weighted, n).i) {
            *mixes_categories = true;
        }
        calls->inlining[*row] |=
            ptop_node_is_inlined(weighted, n, stage->function[n]) ? PTOP_INLINED : PTOP_NOT_INLINED;
        call_of[n].i = *row;
    }
    ptop_map_free(&later_children);
    return ok;
}

static void weigh(const struct ptop_weighted_stacks *weighted, const struct ptop_stage *stage,
                  const ptop_call_id *call_of, struct ptop_calls *calls) {
    for (uint32_t leaf = 0; leaf < weighted->leaves.len; leaf++) {
        ptop_progress_report_at(task, leaf, weighted->leaves.len);
        const ptop_call_id call = calls->of_leaf[leaf] = call_of[stage->node_of_leaf[leaf]];
        if (call.i) {
            calls->self[call.i] += weighted->leaves.at[leaf].weight;
            calls->events[call.i] += weighted->leaves.at[leaf].events;
        }
    }
    for (uint32_t call = calls->len - 1; call > 0; call--) {
        ptop_progress_report_at(task, calls->len - call, calls->len);
        calls->total[call] += calls->self[call];
        calls->total[calls->parent[call].i] += calls->total[call];
    }
}

static bool weigh_idle(const struct ptop_weighted_stacks *weighted, const struct ptop_stage *stage,
                       struct ptop_calls *calls, struct ptop_error *err) {
    const ptop_category_id idle = ptop_idle_category(weighted->profile);
    if (!idle.i)
        return true;
    TRY(PTOP_NEW(calls->idle, calls->len, err));
    for (uint32_t leaf = 0; leaf < weighted->leaves.len; leaf++) {
        ptop_progress_report_at(task, leaf, weighted->leaves.len);
        const ptop_call_id call = calls->of_leaf[leaf];
        if (call.i &&
            ptop_weighted_stacks_category(weighted, stage->node_of_leaf[leaf]).i == idle.i)
            calls->idle[call.i] += weighted->leaves.at[leaf].weight;
    }
    return true;
}

static bool choose_categories(const struct ptop_weighted_stacks *weighted,
                              const struct ptop_stage *stage, const ptop_call_id *call_of,
                              struct ptop_calls *calls, struct ptop_error *err) {
    double *total = NULL, *lead = NULL;
    const bool ok = PTOP_NEW(total, weighted->len, err) && PTOP_NEW(lead, calls->len, err);
    for (uint32_t leaf = 0; ok && leaf < weighted->leaves.len; leaf++)
        total[stage->node_of_leaf[leaf]] += weighted->leaves.at[leaf].weight;
    for (ptop_stack_node n = weighted->len - 1; ok && n > 0; n--) {
        ptop_progress_report_at(task, weighted->len - n, weighted->len);
        const ptop_call_id call = call_of[n];
        total[stage->parent[n]] += total[n];
        if (call.i)
            ptop_category_vote(&calls->category[call.i], &lead[call.i],
                               ptop_weighted_stacks_category(weighted, n), total[n]);
    }
    free(total);
    free(lead);
    return ok;
}

bool ptop_calls_build(const struct ptop_weighted_stacks *weighted, const struct ptop_stage *stage,
                      enum ptop_merge_key key, struct ptop_calls *out, struct ptop_error *err) {
    ptop_call_id *call_of;
    *out = (struct ptop_calls){0};
    TRY(PTOP_NEW(call_of, weighted->len, err));
    bool mixes_categories = false;
    bool ok =
        ptop_calls_allocate(out, mark_live(weighted, stage, call_of), weighted->leaves.len, err) &&
        merge(weighted, stage, key, call_of, out, &mixes_categories, err);
    if (ok)
        weigh(weighted, stage, call_of, out);
    ok = ok && weigh_idle(weighted, stage, out, err) &&
         (!mixes_categories || choose_categories(weighted, stage, call_of, out, err));
    if (!ok)
        ptop_calls_free(out);
    free(call_of);
    return ok;
}

double ptop_calls_idle_weight(const struct ptop_calls *calls) {
    double weight = 0;
    for (uint32_t call = 1; calls->idle && call < calls->len; call++)
        weight += calls->idle[call];
    return weight;
}

void ptop_calls_free(struct ptop_calls *calls) {
    free(calls->parent);
    free(calls->first_child);
    free(calls->next_sibling);
    free(calls->function);
    free(calls->category);
    free(calls->inlining);
    free(calls->self);
    free(calls->total);
    free(calls->idle);
    free(calls->events);
    free(calls->of_leaf);
    *calls = (struct ptop_calls){0};
}
