#include "core/compare/merged_tree.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/progress.h"
#include "core/model/builder.h"
#include "core/model/category_vote.h"
#include "core/query/weighted_stacks.h"

static const char task[] = "aligning the captures";

/* One side on its way into the merged tree. The tables go from its ids to the merged tree's, plus
 * one. */
struct merging {
    struct ptop_merged_names *names;
    const struct ptop_profile *from;
    uint32_t *function_of, *category_of;
    ptop_call_id *call_of;
};

static bool copy_string(struct merging *merging, ptop_string_id id, ptop_string_id *out,
                        struct ptop_error *err) {
    return ptop_intern_string(merging->names->profile, ptop_string_text(merging->from, id), out,
                              err);
}

static bool copy_function(struct merging *merging, const struct ptop_function *original,
                          ptop_string_id name, ptop_function_id *out, struct ptop_error *err) {
    struct ptop_profile *profile = merging->names->profile;
    struct ptop_function copy = {.name = name, .line = original->line, .flags = original->flags};
    const struct ptop_resource *resource = &merging->from->resources.at[original->resource.i];
    ptop_string_id library;
    TRY(copy_string(merging, original->file, &copy.file, err) &&
        copy_string(merging, resource->name, &library, err));
    if (original->resource.i)
        TRY(ptop_intern_resource(profile, library, resource->type, &copy.resource, err));
    return ptop_intern_function(profile, &copy, out, err);
}

static bool name_function(struct merging *merging, ptop_function_id id, ptop_function_id *out,
                          struct ptop_error *err) {
    if (!merging->function_of[id.i]) {
        const struct ptop_function *original = &merging->from->functions.at[id.i];
        ptop_string_id name;
        TRY(copy_string(merging, original->name, &name, err));
        uint32_t *known =
            ptop_map_slot(&merging->names->function_of_name,
                          ptop_pair(original->flags & PTOP_FUNCTION_MADE, name.i), err);
        TRY(known);
        if (!*known) {
            TRY(copy_function(merging, original, name, out, err));
            *known = out->i + 1;
        }
        merging->function_of[id.i] = *known;
    }
    out->i = merging->function_of[id.i] - 1;
    return true;
}

static bool name_category(struct merging *merging, ptop_category_id id, ptop_category_id *out,
                          struct ptop_error *err) {
    if (!merging->category_of[id.i]) {
        struct ptop_category category = merging->from->categories.at[id.i];
        TRY(copy_string(merging, category.name, &category.name, err) &&
            ptop_intern_category(merging->names->profile, category, out, err));
        merging->category_of[id.i] = out->i + 1;
    }
    out->i = (uint16_t)(merging->category_of[id.i] - 1);
    return true;
}

static bool merge_calls(struct merging *merging, const struct ptop_calls *from,
                        struct ptop_map *children, struct ptop_calls *calls,
                        struct ptop_error *err) {
    for (uint32_t call = 1; call < from->len; call++) {
        TRY(ptop_progress_check_at(task, call, from->len, err));
        const ptop_call_id parent = merging->call_of[from->parent[call].i];
        ptop_function_id function;
        TRY(name_function(merging, from->function[call], &function, err));
        uint32_t *row = ptop_map_slot(children, ptop_pair(parent.i, function.i), err);
        TRY(row);
        if (!*row) {
            *row = calls->len++;
            calls->parent[*row] = parent;
            calls->function[*row] = function;
            calls->next_sibling[*row] = calls->first_child[parent.i];
            calls->first_child[parent.i].i = *row;
            TRY(name_category(merging, from->category[call], &calls->category[*row], err));
        }
        calls->inlining[*row] |= from->inlining[call];
        merging->call_of[call].i = *row;
    }
    return true;
}

static double *self_figure(struct ptop_merged_tree *merged, ptop_call_id call, uint32_t side,
                           enum ptop_figure figure) {
    return &merged->self[(size_t)call.i * PTOP_FIGURES + ptop_figure_at(side, figure)];
}

static void add_leaves(const struct ptop_merged_side *from, uint32_t side,
                       const ptop_call_id *call_of, struct ptop_merged_tree *merged) {
    const struct ptop_weighted_stacks *weighted = from->result->weighted;
    for (uint32_t leaf = 0; leaf < weighted->leaves.len; leaf++) {
        ptop_progress_report_at(task, leaf, weighted->leaves.len);
        const ptop_call_id call = call_of[from->result->calls.of_leaf[leaf].i];
        if (!call.i)
            continue;
        *self_figure(merged, call, side, PTOP_FIGURE_WEIGHT) += weighted->leaves.at[leaf].weight;
        const struct ptop_variance variance = from->leaf_variance[leaf];
        *self_figure(merged, call, side, PTOP_FIGURE_UPWARD_VARIANCE) += variance.upward;
        *self_figure(merged, call, side, PTOP_FIGURE_DOWNWARD_VARIANCE) += variance.downward;
        *self_figure(merged, call, side, PTOP_FIGURE_LEAVES) += 1;
        merged->calls.events[call.i] += weighted->leaves.at[leaf].events;
    }
}

static bool merge_side(struct ptop_merged_names *names, const struct ptop_merged_side *from,
                       uint32_t side, struct ptop_map *children, struct ptop_merged_tree *merged,
                       struct ptop_error *err) {
    const struct ptop_result *result = from->result;
    struct merging merging = {.names = names, .from = result->profile};
    const bool ok = PTOP_NEW(merging.function_of, result->profile->functions.len, err) &&
                    PTOP_NEW(merging.category_of, result->profile->categories.len, err) &&
                    PTOP_NEW(merging.call_of, result->calls.len, err) &&
                    merge_calls(&merging, &result->calls, children, &merged->calls, err);
    if (ok)
        add_leaves(from, side, merging.call_of, merged);
    free(merging.function_of);
    free(merging.category_of);
    free(merging.call_of);
    return ok;
}

static void add_up(const struct ptop_merged_side sides[PTOP_SIDES],
                   struct ptop_merged_tree *merged) {
    struct ptop_calls *calls = &merged->calls;
    for (ptop_call_id call = {calls->len - 1}; call.i > 0; call.i--) {
        ptop_progress_report_at(task, calls->len - call.i, calls->len);
        for (uint32_t side = 0; side < PTOP_SIDES; side++)
            calls->self[call.i] +=
                fabs(*self_figure(merged, call, side, PTOP_FIGURE_WEIGHT) * sides[side].scale);
        const size_t own = call.i, parent = calls->parent[own].i;
        calls->total[own] += calls->self[own];
        calls->total[parent] += calls->total[own];
        for (size_t i = 0; i < PTOP_FIGURES; i++) {
            merged->total[own * PTOP_FIGURES + i] += merged->self[own * PTOP_FIGURES + i];
            merged->total[parent * PTOP_FIGURES + i] += merged->total[own * PTOP_FIGURES + i];
        }
    }
}

bool ptop_merged_tree_build(struct ptop_merged_names *names,
                            const struct ptop_merged_side sides[PTOP_SIDES],
                            struct ptop_merged_tree *out, struct ptop_error *err) {
    *out = (struct ptop_merged_tree){0};
    const size_t rows =
        (size_t)sides[PTOP_LEFT].result->calls.len + sides[PTOP_RIGHT].result->calls.len;
    if (rows > PTOP_MAX_ROWS)
        return PTOP_NO_MEMORY(err);
    struct ptop_map children = {0};
    bool ok = ptop_progress_check(task, 0, rows, err) && ptop_map_reserve(&children, rows, err) &&
              ptop_calls_allocate(&out->calls, (uint32_t)rows, 0, err) &&
              PTOP_NEW(out->self, rows * PTOP_FIGURES, err) &&
              PTOP_NEW(out->total, rows * PTOP_FIGURES, err);
    for (uint32_t side = 0; ok && side < PTOP_SIDES; side++)
        ok = merge_side(names, &sides[side], side, &children, out, err);
    ptop_map_free(&children);
    if (ok)
        add_up(sides, out);
    ptop_profile_publish(names->profile);
    return ok;
}

/* Giving back the tables of a million calls takes long enough to be felt. */
void ptop_merged_tree_free(struct ptop_merged_tree *merged) {
    ptop_calls_free(&merged->calls);
    double *const figures[] = {merged->self, merged->total};
    for (size_t i = 0; i < PTOP_COUNT(figures); i++) {
        ptop_progress_report(task, 0, 0);
        free(figures[i]);
    }
    *merged = (struct ptop_merged_tree){0};
}

static void enter(const struct ptop_merged_tree *merged, ptop_call_id call,
                  struct ptop_merged_function *sum) {
    const size_t start = (size_t)call.i * PTOP_FIGURES;
    const bool is_outermost = sum->open_calls++ == 0;
    sum->inlining |= merged->calls.inlining[call.i];
    for (uint32_t side = 0; side < 2; side++)
        ptop_category_vote(&sum->category, &sum->category_lead, merged->calls.category[call.i],
                           merged->total[start + ptop_figure_at(side, PTOP_FIGURE_WEIGHT)]);
    for (size_t i = 0; i < PTOP_FIGURES; i++) {
        sum->self[i] += merged->self[start + i];
        sum->total[i] += is_outermost ? merged->total[start + i] : 0;
    }
}

void ptop_merged_tree_sum_functions(const struct ptop_merged_tree *merged,
                                    struct ptop_merged_function *sums) {
    const struct ptop_calls *calls = &merged->calls;
    uint32_t visited = 0;
    for (ptop_call_id call = calls->first_child[0]; call.i;) {
        ptop_progress_report_at("adding up functions", ++visited, calls->len);
        enter(merged, call, &sums[calls->function[call.i].i]);
        ptop_call_id next = calls->first_child[call.i];
        for (; !next.i && call.i; call = calls->parent[call.i]) {
            sums[calls->function[call.i].i].open_calls--;
            next = calls->next_sibling[call.i];
        }
        call = next;
    }
}
