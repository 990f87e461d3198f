#include "core/analysis.h"

#include <stdlib.h>

#include "core/reshape.h"

struct ptop_analysis {
    enum ptop_merge_key key;
    struct ptop_result result;

    /* What the stages were made from; they are worthless unless `valid`. */
    bool valid;
    struct ptop_query query;
    uint64_t generation;

    struct ptop_forest forest;
    PTOP_ARRAY(struct ptop_stage) stages; /* after each transform */
    struct ptop_tree *trees[2];           /* upright and inverted */
    struct ptop_function_list functions;
    bool has_functions;
};

bool ptop_analysis_new(const struct ptop_profile *profile, enum ptop_merge_key key,
                       struct ptop_analysis **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->key = key;
    (*out)->result.profile = profile;
    (*out)->result.forest = &(*out)->forest;
    return true;
}

static void drop_stages(struct ptop_analysis *analysis, uint32_t kept) {
    while (analysis->stages.len > kept)
        ptop_stage_free(&analysis->stages.at[--analysis->stages.len]);
}

static void drop_calls(struct ptop_analysis *analysis) {
    for (size_t i = 0; i < PTOP_COUNT(analysis->trees); i++) {
        ptop_tree_free(analysis->trees[i]);
        analysis->trees[i] = NULL;
    }
    free(analysis->functions.at);
    analysis->functions = (struct ptop_function_list){0};
    analysis->has_functions = false;
    ptop_calls_free(&analysis->result.calls);
    analysis->result.serial++;
}

void ptop_analysis_free(struct ptop_analysis *analysis) {
    if (!analysis)
        return;
    drop_calls(analysis);
    drop_stages(analysis, 0);
    free(analysis->stages.at);
    ptop_forest_free(&analysis->forest);
    ptop_scope_free(&analysis->result.scope);
    ptop_query_free(&analysis->query);
    free(analysis);
}

static bool agree_from_to(const struct ptop_query *a, const struct ptop_query *b,
                          enum ptop_option first, enum ptop_option last) {
    for (enum ptop_option option = first; option <= last; option++)
        if (!ptop_query_agree(a, b, option))
            return false;
    return true;
}

static const struct ptop_transform *next_marker_filter(const struct ptop_query *query,
                                                       uint32_t *position) {
    while (*position < query->transforms.len)
        if (ptop_transform_is_marker_filter(query->transforms.at[(*position)++].kind))
            return &query->transforms.at[*position - 1];
    return NULL;
}

static bool same_marker_filters(const struct ptop_query *a, const struct ptop_query *b) {
    for (uint32_t in_a = 0, in_b = 0;;) {
        const struct ptop_transform *left = next_marker_filter(a, &in_a);
        const struct ptop_transform *right = next_marker_filter(b, &in_b);
        if (!left || !right)
            return left == right;
        if (!ptop_transform_equal(left, right))
            return false;
    }
}

static uint32_t shared_transforms(const struct ptop_query *a, const struct ptop_query *b) {
    uint32_t count = 0;
    while (count < a->transforms.len && count < b->transforms.len &&
           ptop_transform_equal(&a->transforms.at[count], &b->transforms.at[count]))
        count++;
    return count;
}

static const struct ptop_stage *last_stage(const struct ptop_analysis *analysis) {
    return analysis->stages.len ? &analysis->stages.at[analysis->stages.len - 1]
                                : &analysis->forest.base;
}

static bool add_missing_stages(struct ptop_analysis *analysis, const struct ptop_query *query,
                               struct ptop_error *err) {
    TRY(PTOP_RESERVE(&analysis->stages, query->transforms.len, err));
    for (uint32_t i = analysis->stages.len; i < query->transforms.len; i++) {
        struct ptop_stage *stage = &analysis->stages.at[i];
        TRY(ptop_stage_copy(&analysis->forest, last_stage(analysis), stage, err));
        analysis->stages.len++;
        TRY(ptop_stage_transform(&analysis->forest, stage, &query->transforms.at[i], err));
    }
    return true;
}

static bool build_calls(struct ptop_analysis *analysis, const struct ptop_query *query,
                        struct ptop_error *err) {
    const struct ptop_forest *forest = &analysis->forest;
    struct ptop_calls *calls = &analysis->result.calls;
    if (!query->hide_idle && query->implementation == PTOP_COMBINED && !query->search)
        return ptop_calls_build(forest, last_stage(analysis), analysis->key, calls, err);
    struct ptop_stage filtered;
    const bool ok = ptop_stage_copy(forest, last_stage(analysis), &filtered, err) &&
                    ptop_stage_filter(forest, &filtered, query, err) &&
                    ptop_calls_build(forest, &filtered, analysis->key, calls, err);
    ptop_stage_free(&filtered);
    return ok;
}

static bool run_stages(struct ptop_analysis *analysis, const struct ptop_query *query,
                       struct ptop_error *err) {
    struct ptop_result *result = &analysis->result;
    const struct ptop_profile *profile = result->profile;
    const struct ptop_query *before = &analysis->query;
    const bool same_scope = analysis->valid && analysis->generation == profile->generation &&
                            agree_from_to(before, query, PTOP_OPTION_THREAD, PTOP_OPTION_FRAME_ID);
    const bool same_forest = same_scope && same_marker_filters(before, query);
    const bool same_calls =
        same_forest && agree_from_to(before, query, PTOP_OPTION_TRANSFORM, PTOP_OPTION_SEARCH) &&
        before->hide_idle == query->hide_idle;

    if (!same_scope) {
        struct ptop_scope scope;
        TRY(ptop_scope_resolve(profile, query, &scope, err));
        ptop_scope_free(&result->scope);
        result->scope = scope;
    }
    analysis->valid = false;
    if (!same_calls) {
        drop_calls(analysis);
        drop_stages(analysis, same_forest ? shared_transforms(before, query) : 0);
        if (!same_forest) {
            result->forest_serial++;
            ptop_forest_free(&analysis->forest);
            TRY(ptop_forest_build(profile, &result->scope, query, &analysis->forest, err));
        }
        TRY(add_missing_stages(analysis, query, err) && build_calls(analysis, query, err));
    }

    result->serial += result->inverted != query->invert;
    result->inverted = query->invert;
    result->completeness = profile->completeness;
    result->scope_weight = analysis->forest.scope_weight;
    result->weight = result->calls.total[0];
    analysis->generation = profile->generation;
    analysis->valid = true;
    return true;
}

bool ptop_analysis_run(struct ptop_analysis *analysis, const struct ptop_query *query,
                       struct ptop_error *err) {
    /* First, because copying refuses a query that has no text form, and the result must stand. */
    struct ptop_query copy;
    TRY(ptop_query_copy(query, &copy, err));
    const bool ok = run_stages(analysis, query, err);
    ptop_query_free(ok ? &analysis->query : &copy);
    if (ok)
        analysis->query = copy;
    return ok;
}

const struct ptop_result *ptop_analysis_result(const struct ptop_analysis *analysis) {
    return &analysis->result;
}

const struct ptop_forest *ptop_analysis_forest(const struct ptop_analysis *analysis) {
    return &analysis->forest;
}

bool ptop_analysis_tree(struct ptop_analysis *analysis, struct ptop_tree **out,
                        struct ptop_error *err) {
    const struct ptop_result *result = &analysis->result;
    struct ptop_tree **tree = &analysis->trees[result->inverted];
    TRY(*tree || ptop_tree_new(result->profile, &result->calls, result->inverted, tree, err));
    *out = *tree;
    return true;
}

bool ptop_analysis_functions(struct ptop_analysis *analysis, const struct ptop_function_list **out,
                             struct ptop_error *err) {
    if (!analysis->has_functions) {
        free(analysis->functions.at);
        TRY(ptop_functions_list(analysis->result.profile, &analysis->result.calls,
                                &analysis->functions, err));
        analysis->has_functions = true;
    }
    *out = &analysis->functions;
    return true;
}

bool ptop_analysis_stacks(const struct ptop_analysis *analysis, const struct ptop_forest **forest,
                          struct ptop_stage *stage, struct ptop_error *err) {
    *forest = &analysis->forest;
    return ptop_stage_copy(*forest, last_stage(analysis), stage, err) &&
           ptop_stage_filter(*forest, stage, &analysis->query, err);
}
