#include "core/query/split.h"

#include <stdlib.h>

#include "core/base/progress.h"

static const char task[] = "splitting stacks";

struct splitting {
    struct ptop_weighted_stacks *out;
    uint32_t cap;
    /* A stack's node under the root at hand, unless it is below `first_node`. */
    ptop_stack_node *node_of_stack;
    ptop_stack_node first_node;
    PTOP_ARRAY(ptop_stack_id) missing;
};

/* Leaves with the same key share a root. */
static uint32_t key_of(const struct ptop_weighted_stacks *weighted,
                       const struct ptop_split_leaf *leaf) {
    const struct ptop_profile *profile = weighted->profile;
    return weighted->is_by_thread
               ? leaf->thread.i
               : profile->derived.roots.at[ptop_stack_labels(profile, leaf->leaf.stack).i].i;
}

/* A counting sort by the root's function. */
static bool order_by_root(const struct ptop_weighted_stacks *weighted,
                          struct ptop_split_leaves *leaves, struct ptop_error *err) {
    const uint32_t keys = weighted->profile->functions.len;
    uint32_t *next = NULL;
    struct ptop_split_leaf *ordered = NULL;
    if (!PTOP_NEW(next, (size_t)keys + 1, err) || !PTOP_NEW(ordered, leaves->len, err)) {
        free(next);
        return false;
    }
    for (uint32_t i = 0; i < leaves->len; i++)
        next[key_of(weighted, &leaves->at[i]) + 1]++;
    for (uint32_t key = 1; key < keys; key++)
        next[key] += next[key - 1];
    for (uint32_t i = 0; i < leaves->len; i++)
        ordered[next[key_of(weighted, &leaves->at[i])]++] = leaves->at[i];
    free(next);
    free(leaves->at);
    *leaves = (struct ptop_split_leaves){ordered, leaves->len, leaves->len};
    return true;
}

static bool add_node(struct splitting *splitting, ptop_stack_id stack, ptop_stack_node parent,
                     ptop_stack_node root, struct ptop_error *err) {
    struct ptop_weighted_stacks *out = splitting->out;
    TRY(PTOP_TABLE_RESERVE(splitting, (size_t)out->len + 1, err, PTOP_COLUMN(out->stack),
                           PTOP_COLUMN(out->is_inlined), PTOP_COLUMN(out->root),
                           PTOP_COLUMN(out->base.parent), PTOP_COLUMN(out->base.function)));
    out->root[out->len] = root;
    ptop_weighted_stacks_set_node(out, out->len++, stack, parent);
    return true;
}

static bool starts_root(const struct ptop_weighted_stacks *weighted,
                        const struct ptop_split_leaves *leaves, uint32_t i) {
    return i == 0 || key_of(weighted, &leaves->at[i]) != key_of(weighted, &leaves->at[i - 1]);
}

static bool add_roots(struct splitting *splitting, const struct ptop_split_leaves *leaves,
                      struct ptop_error *err) {
    struct ptop_weighted_stacks *out = splitting->out;
    TRY(add_node(splitting, (ptop_stack_id){0}, 0, 0, err) &&
        PTOP_PUSH(&out->thread_of_root, err, (ptop_thread_id){0}));
    for (uint32_t i = 0; i < leaves->len; i++) {
        if (!starts_root(out, leaves, i))
            continue;
        const uint32_t key = key_of(out, &leaves->at[i]);
        TRY(add_node(splitting, (ptop_stack_id){0}, 0, out->len, err) &&
            PTOP_PUSH(&out->thread_of_root, err, leaves->at[i].thread));
        out->base.function[++out->root_count] =
            out->is_by_thread ? out->profile->derived.roots.at[key] : (ptop_function_id){key};
    }
    return true;
}

/* Adds the nodes of the stack that this root does not have yet, callers first. */
static bool add_stack(struct splitting *splitting, ptop_stack_id stack, ptop_stack_node root,
                      struct ptop_error *err) {
    const ptop_stack_id *parents = splitting->out->profile->stacks.parent;
    ptop_stack_node *node_of_stack = splitting->node_of_stack;
    for (; stack.i && node_of_stack[stack.i] < splitting->first_node; stack = parents[stack.i])
        TRY(PTOP_PUSH(&splitting->missing, err, stack));
    for (ptop_stack_node parent = stack.i ? node_of_stack[stack.i] : root;
         splitting->missing.len;) {
        stack = splitting->missing.at[--splitting->missing.len];
        TRY(ptop_progress_check_at(task, splitting->out->len, splitting->cap, err) &&
            add_node(splitting, stack, parent, root, err));
        parent = node_of_stack[stack.i] = splitting->out->len - 1;
    }
    return true;
}

static bool add_leaves(struct splitting *splitting, const struct ptop_split_leaves *leaves,
                       struct ptop_error *err) {
    struct ptop_weighted_stacks *out = splitting->out;
    TRY(PTOP_RESERVE(&out->leaves, leaves->len, err) &&
        PTOP_NEW(out->base.node_of_leaf, leaves->len, err));
    ptop_stack_node root = 0;
    for (uint32_t i = 0; i < leaves->len; i++) {
        const struct ptop_leaf leaf = leaves->at[i].leaf;
        if (starts_root(out, leaves, i)) {
            root++;
            splitting->first_node = out->len;
        }
        TRY(add_stack(splitting, leaf.stack, root, err));
        out->base.node_of_leaf[i] = splitting->node_of_stack[leaf.stack.i];
        out->leaves.at[out->leaves.len++] = leaf;
    }
    return true;
}

bool ptop_split_stacks(struct ptop_weighted_stacks *weighted, struct ptop_split_leaves *leaves,
                       struct ptop_error *err) {
    struct splitting splitting = {.out = weighted};
    const bool ok = (weighted->is_by_thread || order_by_root(weighted, leaves, err)) &&
                    PTOP_NEW(splitting.node_of_stack, weighted->profile->stacks.len, err) &&
                    add_roots(&splitting, leaves, err) && add_leaves(&splitting, leaves, err);
    free(splitting.node_of_stack);
    free(splitting.missing.at);
    return ok;
}
