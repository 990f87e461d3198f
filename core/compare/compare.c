#include "core/compare/compare.h"

#include <math.h>
#include <stdlib.h>

#include "core/compare/merged_tree.h"

struct side {
    const struct ptop_result *result;
    uint64_t serial, weighted_serial;
    struct ptop_variance *leaf_variance;
    double scale; /* from the side's weights to the basis's mode and unit */
    /* The weight that chance only shares out, and does not change; 0 when there is none. */
    double fixed_weight;
    double least_variance; /* a sample more or less at the ends of each thread */
};

struct ptop_comparison {
    bool valid;
    struct ptop_compare_options options;
    struct side sides[PTOP_SIDES];
    struct ptop_compare_basis basis;
    double drift; /* the part of any weight by which runs differ */

    struct ptop_merged_names names;
    struct ptop_merged_tree merged;
    struct ptop_result result; /* borrows the merged tree's calls */
    struct ptop_tree_figures figures;
    struct ptop_tree *tree;
    struct ptop_compared_list functions;
    bool has_functions;
};

const char *ptop_compare_mode_name(enum ptop_compare_mode mode) {
    static const char *const names[PTOP_COMPARE_MODE_COUNT] = {"absolute", "per-frame", "share"};
    return names[mode];
}

bool ptop_comparison_new(struct ptop_comparison **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    if (ptop_profile_new(&(*out)->names.profile, err)) {
        (*out)->result.profile = (*out)->names.profile;
        return true;
    }
    free(*out);
    *out = NULL;
    return false;
}

static void drop_result(struct ptop_comparison *comparison) {
    ptop_tree_free(comparison->tree);
    comparison->tree = NULL;
    comparison->functions.len = 0;
    comparison->valid = comparison->has_functions = false;
    ptop_merged_tree_free(&comparison->merged);
    comparison->result = (struct ptop_result){.profile = comparison->names.profile,
                                              .serial = comparison->result.serial + 1};
}

void ptop_comparison_free(struct ptop_comparison *comparison) {
    if (!comparison)
        return;
    drop_result(comparison);
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        free(comparison->sides[side].leaf_variance);
    free(comparison->functions.at);
    ptop_map_free(&comparison->names.function_of_name);
    ptop_profile_free(comparison->names.profile);
    free(comparison);
}

static uint32_t count_frames(const struct ptop_scope *scope) {
    if (scope->frame.i != PTOP_NO_ROW)
        return 1;
    uint32_t count = 0;
    for (uint32_t row = 0; row < scope->frames.len; row++)
        count += ptop_scope_shows_frame(scope, &scope->frames.at[row]) &&
                 !scope->frames.at[row].lacks_detail;
    return count;
}

static bool counts_time(const struct ptop_measure *measure) {
    return measure->unit == PTOP_UNIT_SAMPLES && measure->interval > 0;
}

struct ptop_run ptop_run_of(const struct ptop_result *result) {
    const struct ptop_measure *measure = &result->scope.measure;
    return (struct ptop_run){result->weight *
                                 (counts_time(measure) ? (double)measure->interval : 1),
                             count_frames(&result->scope)};
}

static void choose_basis(struct ptop_comparison *comparison) {
    struct ptop_compare_basis *basis = &comparison->basis;
    *basis = (struct ptop_compare_basis){.mode = comparison->options.mode};
    for (uint32_t side = 0; side < PTOP_SIDES; side++) {
        const struct ptop_scope *scope = &comparison->sides[side].result->scope;
        basis->unit[side] =
            counts_time(&scope->measure) ? PTOP_UNIT_NANOSECONDS : scope->measure.unit;
        const struct ptop_runs *runs = comparison->options.runs;
        basis->frames[side] = runs ? ptop_runs_count_frames(&runs[side]) : count_frames(scope);
        basis->runs[side] = runs ? runs[side].len : 1;
    }
    /* A capture with no measure at all has nothing to disagree with. */
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        if (comparison->sides[side].result->scope.measure_id.i == PTOP_NO_ROW)
            basis->unit[side] = basis->unit[PTOP_RIGHT - side];
    basis->is_comparable = basis->unit[PTOP_LEFT] == basis->unit[PTOP_RIGHT];
    if (!basis->is_comparable)
        basis->mode = PTOP_COMPARE_SHARE;
    else if (basis->mode == PTOP_COMPARE_PER_FRAME &&
             (!basis->frames[PTOP_LEFT] || !basis->frames[PTOP_RIGHT]))
        basis->mode = PTOP_COMPARE_ABSOLUTE;
}

static void scale_side(struct side *side, enum ptop_compare_mode mode, uint32_t frames,
                       uint32_t runs) {
    const struct ptop_result *result = side->result;
    const struct ptop_measure *measure = &result->scope.measure;
    const bool is_sampled = measure->kind == PTOP_SAMPLES;
    const bool is_periodic = is_sampled && measure->interval > 0;
    const double period = counts_time(measure) ? 1 : (double)measure->interval;
    side->least_variance = is_periodic ? period * period * result->scope.threads.len : 0;
    if (mode == PTOP_COMPARE_SHARE) {
        side->scale = result->weight != 0 ? 1 / fabs(result->weight) : 0;
        side->fixed_weight = is_sampled ? result->weight : 0;
        return;
    }
    side->scale = counts_time(measure) ? (double)measure->interval : 1;
    side->scale /= mode == PTOP_COMPARE_PER_FRAME ? frames : runs;
    side->fixed_weight = is_periodic ? result->scope_weight : 0;
}

static bool is_exact(const struct side *side) {
    return side->result->scope.measure.method == PTOP_EXACT;
}

/* `figures` may be NULL, for none. */
static struct ptop_change change_of(const struct ptop_comparison *comparison,
                                    const double *figures) {
    struct ptop_change change = {0};
    if (!figures)
        return (struct ptop_change){.is_within_noise = true};
    for (uint32_t i = 0; i < PTOP_SIDES; i++)
        change.value[i] =
            figures[ptop_figure_at(i, PTOP_FIGURE_WEIGHT)] * comparison->sides[i].scale;
    change.delta = change.value[PTOP_RIGHT] - change.value[PTOP_LEFT];
    const uint32_t heavier = change.delta > 0 ? PTOP_RIGHT : PTOP_LEFT;
    double variance = 0;
    for (uint32_t i = 0; i < PTOP_SIDES; i++) {
        const struct side *side = &comparison->sides[i];
        const double weight = figures[ptop_figure_at(i, PTOP_FIGURE_WEIGHT)];
        double own = figures[ptop_figure_at(i, i == heavier ? PTOP_FIGURE_UPWARD_VARIANCE
                                                            : PTOP_FIGURE_DOWNWARD_VARIANCE)];
        if (side->fixed_weight > 0)
            own *= 1 - fmin(1, fmax(0, weight / side->fixed_weight));
        variance += (own + side->least_variance) * side->scale * side->scale;
    }
    if (comparison->options.runs || !is_exact(&comparison->sides[PTOP_LEFT]) ||
        !is_exact(&comparison->sides[PTOP_RIGHT]))
        change.noise = ptop_noise_margin(change.value[PTOP_LEFT], change.value[PTOP_RIGHT],
                                         variance, comparison->drift);
    change.is_within_noise = fabs(change.delta) <= change.noise;
    return change;
}

/* Rises with the size of the change, and is negative within noise. */
static double rank_by_delta(struct ptop_change change) {
    return change.is_within_noise ? -1 / (1 + fabs(change.delta)) : fabs(change.delta);
}

static double rank_node(const void *context, const double *total) {
    return rank_by_delta(change_of(context, total));
}

static bool take_side(struct side *side, const struct ptop_result *result, struct ptop_error *err) {
    if (side->result != result || side->weighted_serial != result->weighted_serial) {
        free(side->leaf_variance);
        *side = (struct side){0};
        TRY(ptop_noise_of_leaves(result, &side->leaf_variance, err));
    }
    side->result = result;
    side->serial = result->serial;
    side->weighted_serial = result->weighted_serial;
    return true;
}

static bool is_current(const struct side *side, const struct ptop_result *result) {
    return side->result == result && side->serial == result->serial;
}

/* The spread of the runs gives the noise of the whole, and the drift of each row. */
static bool compare_runs(struct ptop_comparison *comparison, struct ptop_error *err) {
    struct ptop_compare_basis *basis = &comparison->basis;
    struct ptop_run_difference runs;
    comparison->drift = PTOP_USUAL_DRIFT;
    basis->whole = change_of(comparison, comparison->merged.total);
    if (!comparison->options.runs || basis->mode == PTOP_COMPARE_SHARE)
        return true;
    TRY(ptop_runs_compare(comparison->options.runs, basis->mode == PTOP_COMPARE_PER_FRAME, &runs,
                          err));
    const double left = runs.value[PTOP_LEFT], right = runs.value[PTOP_RIGHT];
    basis->whole = (struct ptop_change){
        {left, right}, right - left, runs.noise, fabs(right - left) <= runs.noise};
    comparison->drift = runs.noise > 0 ? 2 * runs.noise / (fabs(left) + fabs(right)) : 0;
    return true;
}

static void publish(struct ptop_comparison *comparison) {
    const struct ptop_result *left = comparison->sides[PTOP_LEFT].result;
    struct ptop_result *result = &comparison->result;
    result->calls = comparison->merged.calls;
    result->weight = result->scope_weight = result->calls.total[0];
    result->inverted = left->inverted;
    result->scope = (struct ptop_scope){
        .measure_id = {PTOP_NO_ROW},
        .measure = {.unit = comparison->basis.unit[PTOP_LEFT], .kind = left->scope.measure.kind},
        .frame = {PTOP_NO_ROW},
        .query_range = PTOP_ALL_TIME,
        .range = PTOP_ALL_TIME};
    comparison->figures = (struct ptop_tree_figures){
        .width = PTOP_FIGURES,
        .self = comparison->merged.self,
        .total = comparison->merged.total,
        .rank = comparison->options.order == PTOP_ORDER_BY_DELTA ? rank_node : NULL,
        .context = comparison};
    comparison->valid = true;
}

bool ptop_comparison_run(struct ptop_comparison *comparison, const struct ptop_result *left,
                         const struct ptop_result *right, struct ptop_compare_options options,
                         struct ptop_error *err) {
    struct side *sides = comparison->sides;
    if (comparison->valid && is_current(&sides[PTOP_LEFT], left) &&
        is_current(&sides[PTOP_RIGHT], right) && comparison->options.mode == options.mode &&
        comparison->options.order == options.order && comparison->options.runs == options.runs)
        return true;
    drop_result(comparison);
    comparison->options = options;
    TRY(take_side(&sides[PTOP_LEFT], left, err) && take_side(&sides[PTOP_RIGHT], right, err));
    choose_basis(comparison);
    struct ptop_merged_side parts[PTOP_SIDES];
    for (uint32_t i = 0; i < PTOP_SIDES; i++) {
        scale_side(&sides[i], comparison->basis.mode, comparison->basis.frames[i],
                   comparison->basis.runs[i]);
        parts[i] =
            (struct ptop_merged_side){sides[i].result, sides[i].leaf_variance, sides[i].scale};
    }
    TRY(ptop_merged_tree_build(&comparison->names, parts, &comparison->merged, err) &&
        compare_runs(comparison, err));
    publish(comparison);
    return true;
}

const struct ptop_result *ptop_comparison_result(const struct ptop_comparison *comparison) {
    return &comparison->result;
}

const struct ptop_compare_basis *ptop_comparison_basis(const struct ptop_comparison *comparison) {
    return &comparison->basis;
}

bool ptop_comparison_tree(struct ptop_comparison *comparison, struct ptop_tree **out,
                          struct ptop_error *err) {
    const struct ptop_result *result = &comparison->result;
    TRY(comparison->tree || ptop_tree_new_with(result->profile, &result->calls, result->inverted,
                                               &comparison->figures, &comparison->tree, err));
    *out = comparison->tree;
    return true;
}

static struct ptop_compared compared(const struct ptop_comparison *comparison,
                                     ptop_function_id function, ptop_category_id category,
                                     uint8_t inlining, struct ptop_node_figures figures) {
    struct ptop_compared row = {.function = function,
                                .category = category,
                                .inlining = inlining,
                                .total = change_of(comparison, figures.total),
                                .self = change_of(comparison, figures.self)};
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        row.is_present[side] = figures.total[ptop_figure_at(side, PTOP_FIGURE_LEAVES)] > 0;
    return row;
}

struct ptop_compared ptop_comparison_node(const struct ptop_comparison *comparison,
                                          ptop_node_id node) {
    const struct ptop_node found = ptop_tree_node(comparison->tree, node);
    return compared(comparison, found.function, found.category, found.inlining,
                    ptop_tree_node_figures(comparison->tree, node));
}

struct ranked {
    struct ptop_compared row;
    double self_rank, total_rank;
    const char *name;
};

static double rank_of(struct ptop_change change, enum ptop_compare_order order) {
    return order == PTOP_ORDER_BY_DELTA
               ? rank_by_delta(change)
               : fabs(change.value[PTOP_LEFT]) + fabs(change.value[PTOP_RIGHT]);
}

static int highest_first(const void *a, const void *b) {
    const struct ranked *left = a, *right = b;
    if (left->self_rank != right->self_rank)
        return left->self_rank > right->self_rank ? -1 : 1;
    if (left->total_rank != right->total_rank)
        return left->total_rank > right->total_rank ? -1 : 1;
    return strcmp(left->name, right->name);
}

static bool rank_functions(struct ptop_comparison *comparison,
                           const struct ptop_merged_function *sums, struct ptop_error *err) {
    const struct ptop_profile *profile = comparison->names.profile;
    const enum ptop_compare_order order = comparison->options.order;
    struct ranked *ranked;
    TRY(PTOP_RESERVE(&comparison->functions, profile->functions.len, err) &&
        PTOP_NEW(ranked, profile->functions.len, err));
    uint32_t count = 0;
    for (ptop_function_id id = {0}; id.i < profile->functions.len; id.i++) {
        const struct ptop_merged_function *sum = &sums[id.i];
        const struct ptop_compared row =
            compared(comparison, id, sum->category, sum->inlining,
                     (struct ptop_node_figures){sum->self, sum->total});
        if (row.is_present[PTOP_LEFT] || row.is_present[PTOP_RIGHT])
            ranked[count++] =
                (struct ranked){row, rank_of(row.self, order), rank_of(row.total, order),
                                ptop_function_name(profile, id)};
    }
    qsort(ranked, count, sizeof *ranked, highest_first);
    for (uint32_t i = 0; i < count; i++)
        comparison->functions.at[i] = ranked[i].row;
    comparison->functions.len = count;
    free(ranked);
    return true;
}

bool ptop_comparison_functions(struct ptop_comparison *comparison,
                               const struct ptop_compared_list **out, struct ptop_error *err) {
    *out = &comparison->functions;
    if (comparison->has_functions)
        return true;
    struct ptop_merged_function *sums;
    TRY(PTOP_NEW(sums, comparison->names.profile->functions.len, err));
    ptop_merged_tree_sum_functions(&comparison->merged, sums);
    comparison->has_functions = rank_functions(comparison, sums, err);
    free(sums);
    return comparison->has_functions;
}

bool ptop_comparison_origin(const struct ptop_comparison *comparison, ptop_function_id function,
                            uint32_t side, ptop_function_id *out) {
    const struct ptop_result *result = comparison->sides[side].result;
    const struct ptop_profile *names = comparison->names.profile;
    ptop_string_id name;
    TRY(ptop_strings_find(&result->profile->strings,
                          ptop_string_text(names, names->functions.at[function.i].name), &name));
    const struct ptop_profile *profile = result->profile;
    const uint32_t made = names->functions.at[function.i].flags & PTOP_FUNCTION_MADE;
    out->i = ptop_map_get(&profile->last_of_name, name.i);
    while (out->i && (profile->functions.at[out->i].flags & PTOP_FUNCTION_MADE) != made)
        *out = profile->previous_of_name.at[out->i];
    return out->i != 0;
}
