#include "core/calls/tree.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/progress.h"
#include "core/model/category_vote.h"

static const char task[] = "opening the tree";

/* A call with self weight, on its way up to the root as the inverted tree is opened. */
struct climber {
    ptop_call_id next; /* the call that gives the node's child; 0 past the root */
    ptop_call_id leaf;
};

struct entry {
    struct ptop_node node;
    double rank;
    double category_lead; /* inverted only */
    const char *name;     /* for the order among equals */
    struct ptop_children children;
    bool opened;
    /* Upright: `first` is the call. Inverted: the node's run of climbers, which its children
     * share out among them. */
    uint32_t first, count;
    uint32_t first_sum; /* inverted, with figures: where its totals start in `sums` */
};

struct ptop_tree {
    const struct ptop_profile *profile;
    const struct ptop_calls *calls;
    const struct ptop_tree_figures *figures; /* or NULL */
    PTOP_ARRAY(struct entry) entries;
    /* Inverted only. */
    struct climber *climbers, *sorted;
    uint32_t *child_of_function; /* zeroed between openings */
    PTOP_ARRAY(double) sums;
};

static bool start_climbers(struct ptop_tree *tree, struct entry *top, struct ptop_error *err) {
    const struct ptop_calls *calls = tree->calls;
    TRY(PTOP_NEW(tree->climbers, calls->len, err) && PTOP_NEW(tree->sorted, calls->len, err) &&
        PTOP_NEW(tree->child_of_function, tree->profile->functions.len, err));
    for (ptop_call_id call = {1}; call.i < calls->len; call.i++)
        if (calls->events[call.i] || calls->self[call.i] != 0)
            tree->climbers[top->count++] = (struct climber){call, call};
    return true;
}

bool ptop_tree_new(const struct ptop_profile *profile, const struct ptop_calls *calls,
                   bool inverted, struct ptop_tree **out, struct ptop_error *err) {
    return ptop_tree_new_with(profile, calls, inverted, NULL, out, err);
}

bool ptop_tree_new_with(const struct ptop_profile *profile, const struct ptop_calls *calls,
                        bool inverted, const struct ptop_tree_figures *figures,
                        struct ptop_tree **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->profile = profile;
    (*out)->calls = calls;
    (*out)->figures = figures;
    struct entry top = {.node = {.total = calls->total[0], .has_children = calls->len > 1}};
    if ((!inverted || start_climbers(*out, &top, err)) && PTOP_PUSH(&(*out)->entries, err, top))
        return true;
    ptop_tree_free(*out);
    *out = NULL;
    return false;
}

void ptop_tree_free(struct ptop_tree *tree) {
    if (!tree)
        return;
    free(tree->entries.at);
    free(tree->climbers);
    free(tree->sorted);
    free(tree->child_of_function);
    free(tree->sums.at);
    free(tree);
}

uint32_t ptop_tree_size(const struct ptop_tree *tree) {
    return tree->entries.len;
}

struct ptop_node ptop_tree_node(const struct ptop_tree *tree, ptop_node_id node) {
    return tree->entries.at[node.i].node;
}

double ptop_tree_rank(const struct ptop_tree *tree, ptop_node_id node) {
    return tree->entries.at[node.i].rank;
}

struct ptop_node_figures ptop_tree_node_figures(const struct ptop_tree *tree, ptop_node_id node) {
    const struct entry *entry = &tree->entries.at[node.i];
    if (tree->climbers && node.i) {
        const double *sums = tree->sums.at + entry->first_sum;
        return (struct ptop_node_figures){entry->node.depth == 1 ? sums : NULL, sums};
    }
    const size_t start = (size_t)entry->first * tree->figures->width;
    return (struct ptop_node_figures){tree->figures->self + start, tree->figures->total + start};
}

static struct entry child_entry(const struct ptop_tree *tree, ptop_node_id parent,
                                ptop_call_id call) {
    return (struct entry){.node = {.parent = parent,
                                   .function = tree->calls->function[call.i],
                                   .depth = tree->entries.at[parent.i].node.depth + 1,
                                   .category = tree->calls->category[call.i],
                                   .inlining = tree->calls->inlining[call.i]},
                          .name = ptop_function_name(tree->profile, tree->calls->function[call.i])};
}

static bool add_callees(struct ptop_tree *tree, ptop_node_id parent, struct ptop_error *err) {
    const struct ptop_calls *calls = tree->calls;
    for (ptop_call_id call = calls->first_child[tree->entries.at[parent.i].first]; call.i;
         call = calls->next_sibling[call.i]) {
        struct entry child = child_entry(tree, parent, call);
        child.node.total = calls->total[call.i];
        child.node.self = calls->self[call.i];
        child.node.has_children = calls->first_child[call.i].i != 0;
        child.first = call.i;
        TRY(PTOP_PUSH(&tree->entries, err, child));
    }
    return true;
}

static bool count_callers(struct ptop_tree *tree, ptop_node_id parent, struct ptop_error *err) {
    const struct ptop_calls *calls = tree->calls;
    const struct entry run = tree->entries.at[parent.i];
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
        ptop_progress_report_at(task, i, tree->calls->len);
        const struct climber climber = tree->climbers[i];
        if (!climber.next.i)
            continue;
        uint32_t *row = &tree->child_of_function[calls->function[climber.next.i].i];
        if (!*row) {
            TRY(PTOP_PUSH(&tree->entries, err, child_entry(tree, parent, climber.next)));
            *row = tree->entries.len - 1;
        }
        struct entry *child = &tree->entries.at[*row];
        ptop_category_vote(&child->node.category, &child->category_lead,
                           calls->category[climber.next.i], calls->self[climber.leaf.i]);
        child->node.inlining |= calls->inlining[climber.next.i];
        child->node.total += calls->self[climber.leaf.i];
        child->node.self = parent.i ? 0 : child->node.total;
        child->node.has_children |= calls->parent[climber.next.i].i != 0;
        child->count++;
    }
    return true;
}

/* Sorts the parent's climbers into one run for each child, and moves each a step up. */
static void share_climbers(struct ptop_tree *tree, ptop_node_id parent, uint32_t first_child) {
    const struct entry run = tree->entries.at[parent.i];
    uint32_t end = run.first;
    for (uint32_t i = first_child; i < tree->entries.len; i++) {
        tree->entries.at[i].first = end;
        end += tree->entries.at[i].count;
        tree->entries.at[i].count = 0;
    }
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
        ptop_progress_report_at(task, i, tree->calls->len);
        const struct climber climber = tree->climbers[i];
        if (!climber.next.i)
            continue;
        struct entry *child =
            &tree->entries.at[tree->child_of_function[tree->calls->function[climber.next.i].i]];
        tree->sorted[child->first + child->count++] =
            (struct climber){tree->calls->parent[climber.next.i], climber.leaf};
    }
    memcpy(tree->climbers + run.first, tree->sorted + run.first,
           (end - run.first) * sizeof *tree->sorted);
}

static bool reserve_sums(struct ptop_tree *tree, uint32_t children, struct ptop_error *err) {
    return !tree->figures ||
           PTOP_RESERVE(&tree->sums, tree->sums.len + (size_t)children * tree->figures->width, err);
}

static void sum_figures(struct ptop_tree *tree, struct entry *child) {
    const uint32_t width = tree->figures->width;
    child->first_sum = tree->sums.len;
    tree->sums.len += width;
    double *sums = tree->sums.at + child->first_sum;
    memset(sums, 0, width * sizeof *sums);
    for (uint32_t i = child->first; i < child->first + child->count; i++)
        for (uint32_t column = 0; column < width; column++)
            sums[column] += tree->figures->self[(size_t)tree->climbers[i].leaf.i * width + column];
}

static bool add_callers(struct ptop_tree *tree, ptop_node_id parent, struct ptop_error *err) {
    const uint32_t first_child = tree->entries.len;
    const bool ok = count_callers(tree, parent, err) &&
                    reserve_sums(tree, tree->entries.len - first_child, err);
    if (ok)
        share_climbers(tree, parent, first_child);
    for (uint32_t i = first_child; ok && tree->figures && i < tree->entries.len; i++) {
        ptop_progress_report_at(task, i, tree->entries.len);
        sum_figures(tree, &tree->entries.at[i]);
    }
    for (uint32_t i = first_child; i < tree->entries.len; i++)
        tree->child_of_function[tree->entries.at[i].node.function.i] = 0;
    return ok;
}

static double rank_of(const struct ptop_tree *tree, ptop_node_id node) {
    const struct ptop_tree_figures *figures = tree->figures;
    if (!figures || !figures->rank)
        return fabs(tree->entries.at[node.i].node.total);
    return figures->rank(figures->context, ptop_tree_node_figures(tree, node).total);
}

static int highest_first(const void *a, const void *b) {
    const struct entry *left = a, *right = b;
    if (left->rank != right->rank)
        return left->rank > right->rank ? -1 : 1;
    if (fabs(left->node.total) != fabs(right->node.total))
        return fabs(left->node.total) > fabs(right->node.total) ? -1 : 1;
    const int order = strcmp(left->name, right->name);
    return order ? order : left->node.function.i < right->node.function.i ? -1 : 1;
}

bool ptop_tree_open(struct ptop_tree *tree, ptop_node_id node, struct ptop_children *out,
                    struct ptop_error *err) {
    if (!tree->entries.at[node.i].opened) {
        TRY(node.i || ptop_progress_check(task, 0, tree->calls->len, err));
        const uint32_t first = tree->entries.len;
        if (!(tree->climbers ? add_callers : add_callees)(tree, node, err)) {
            tree->entries.len = first;
            return false;
        }
        const uint32_t count = tree->entries.len - first;
        for (ptop_node_id child = {first}; child.i < tree->entries.len; child.i++)
            tree->entries.at[child.i].rank = rank_of(tree, child);
        qsort(tree->entries.at + first, count, sizeof *tree->entries.at, highest_first);
        tree->entries.at[node.i].children = (struct ptop_children){{first}, count};
        tree->entries.at[node.i].opened = true;
    }
    *out = tree->entries.at[node.i].children;
    return true;
}

void ptop_tree_path(const struct ptop_tree *tree, ptop_node_id node, ptop_function_id *out) {
    for (; node.i; node = tree->entries.at[node.i].node.parent)
        out[tree->entries.at[node.i].node.depth - 1] = tree->entries.at[node.i].node.function;
}

bool ptop_tree_follow(struct ptop_tree *tree, const ptop_function_id *path, uint32_t length,
                      ptop_node_id *out, struct ptop_error *err) {
    *out = PTOP_TOP_NODE;
    for (uint32_t depth = 0; depth < length; depth++) {
        struct ptop_children children;
        TRY(ptop_tree_open(tree, *out, &children, err));
        const uint32_t end = children.first.i + children.count;
        ptop_node_id child = children.first;
        while (child.i < end && tree->entries.at[child.i].node.function.i != path[depth].i)
            child.i++;
        if (child.i == end)
            break;
        *out = child;
    }
    return true;
}

bool ptop_tree_next(struct ptop_tree *tree, ptop_node_id node, bool descend, ptop_node_id *out,
                    struct ptop_error *err) {
    if (descend && tree->entries.at[node.i].node.has_children) {
        struct ptop_children children;
        TRY(ptop_tree_open(tree, node, &children, err));
        *out = children.first;
        return true;
    }
    for (; node.i; node = tree->entries.at[node.i].node.parent) {
        const struct ptop_children siblings =
            tree->entries.at[tree->entries.at[node.i].node.parent.i].children;
        if (node.i + 1 < siblings.first.i + siblings.count) {
            out->i = node.i + 1;
            return true;
        }
    }
    *out = PTOP_TOP_NODE;
    return true;
}
