#include "core/query/all_stacks.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/query/apply_transforms.h"
#include "core/query/prepare.h"
#include "core/query/split.h"

static const char task[] = "gathering stacks";

static bool add_every_stack(struct ptop_weighted_stacks *weighted, struct ptop_error *err) {
    const struct ptop_stacks *stacks = &weighted->profile->stacks;
    const uint32_t count = weighted->len = stacks->len;
    TRY(PTOP_NEW(weighted->stack, count, err) && PTOP_NEW(weighted->is_inlined, count, err) &&
        PTOP_NEW(weighted->base.parent, count, err) &&
        PTOP_NEW(weighted->base.function, count, err));
    for (ptop_stack_id stack = {1}; stack.i < count; stack.i++) {
        TRY(ptop_progress_check_at(task, stack.i, count, err));
        ptop_weighted_stacks_set_node(weighted, stack.i, stack, stacks->parent[stack.i].i);
    }
    return true;
}

/* `last_user` has, for each stack, 1 more than the latest thread that it was listed for. */
static bool list_stacks_of_thread(const struct ptop_profile *profile, ptop_thread_id id,
                                  uint32_t *last_user, struct ptop_split_leaves *out,
                                  struct ptop_error *err) {
    const struct ptop_thread *thread = &profile->threads.at[id.i];
    for (uint32_t s = 0; s < thread->series.len; s++) {
        const struct ptop_series *series = &thread->series.at[s];
        for (uint32_t row = 0; row < series->len; row++) {
            const ptop_stack_id stack = series->stack[row];
            TRY(ptop_progress_check_at(task, row, series->len, err));
            if (stack.i && last_user[stack.i] != id.i + 1)
                TRY(PTOP_PUSH(out, err, (struct ptop_split_leaf){{1, 1, stack}, id}));
            last_user[stack.i] = id.i + 1;
        }
    }
    return true;
}

static bool list_stacks(const struct ptop_weighted_stacks *weighted, struct ptop_split_leaves *out,
                        struct ptop_error *err) {
    const struct ptop_profile *profile = weighted->profile;
    if (!weighted->is_by_thread) {
        for (ptop_stack_id stack = {1}; stack.i < profile->stacks.len; stack.i++)
            TRY(PTOP_PUSH(out, err, (struct ptop_split_leaf){.leaf = {1, 1, stack}}));
        return true;
    }
    uint32_t *last_user;
    bool ok = PTOP_NEW(last_user, profile->stacks.len, err);
    for (ptop_thread_id thread = {0}; ok && thread.i < profile->threads.len; thread.i++)
        ok = list_stacks_of_thread(profile, thread, last_user, out, err);
    free(last_user);
    return ok;
}

static bool index_node(struct ptop_all_stacks *all, ptop_stack_node node, struct ptop_error *err) {
    const struct ptop_weighted_stacks *weighted = &all->weighted;
    uint32_t *slot = ptop_map_slot(
        &all->node_of_pair,
        ptop_pair(ptop_weighted_stacks_thread(weighted, node).i, weighted->stack[node].i), err);
    TRY(slot);
    *slot = node;
    return true;
}

/* In a split by label, a caller has a node under many roots, but its own events belong to one. */
static bool add_split_stacks(struct ptop_all_stacks *all, struct ptop_error *err) {
    struct ptop_weighted_stacks *weighted = &all->weighted;
    struct ptop_split_leaves leaves = {0};
    const bool ok =
        list_stacks(weighted, &leaves, err) && ptop_split_stacks(weighted, &leaves, err);
    free(leaves.at);
    TRY(ok);
    const bool by_thread = weighted->is_by_thread;
    const uint32_t count =
        by_thread ? weighted->len - 1 - weighted->root_count : weighted->leaves.len;
    TRY(ptop_map_reserve(&all->node_of_pair, count, err));
    for (uint32_t i = 0; i < count; i++)
        TRY(ptop_progress_check_at(task, i, count, err) &&
            index_node(all, by_thread ? weighted->len - 1 - i : weighted->base.node_of_leaf[i],
                       err));
    return true;
}

static bool give_each_node_a_leaf(struct ptop_weighted_stacks *weighted, struct ptop_error *err) {
    free(weighted->base.node_of_leaf);
    TRY(PTOP_NEW(weighted->base.node_of_leaf, weighted->len, err) &&
        PTOP_RESERVE(&weighted->leaves, weighted->len, err));
    weighted->leaves.len = weighted->len - 1;
    for (ptop_stack_node node = 1; node < weighted->len; node++) {
        ptop_progress_report_at(task, node, weighted->len);
        weighted->base.node_of_leaf[node - 1] = node;
        weighted->leaves.at[node - 1] = (struct ptop_leaf){1, 1, weighted->stack[node]};
    }
    return true;
}

bool ptop_all_stacks_transform(const struct ptop_profile *profile, const struct ptop_query *query,
                               struct ptop_all_stacks *out, struct ptop_error *err) {
    *out = (struct ptop_all_stacks){
        .weighted = {.profile = profile, .is_by_thread = ptop_query_splits_threads(query)}};
    struct ptop_weighted_stacks *weighted = &out->weighted;
    TRY(ptop_query_require_prepared(profile, query, err) &&
        (query->split_by ? add_split_stacks(out, err) : add_every_stack(weighted, err)) &&
        give_each_node_a_leaf(weighted, err));
    for (uint32_t i = 0; i < query->transforms.len; i++)
        TRY(ptop_stage_transform(weighted, &weighted->base, query, i, err));
    return ptop_stage_filter(weighted, &weighted->base, query, err);
}

void ptop_all_stacks_free(struct ptop_all_stacks *all) {
    ptop_weighted_stacks_free(&all->weighted);
    ptop_map_free(&all->node_of_pair);
    *all = (struct ptop_all_stacks){0};
}
