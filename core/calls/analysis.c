#include "core/calls/analysis.h"

#include <stdlib.h>

#include "core/calls/span_figures.h"
#include "core/query/apply_transforms.h"
#include "core/query/prepare.h"

/* What a query's calls come with. The trees point at the result's calls. */
struct merged {
    bool exists;
    struct ptop_query query;
    struct ptop_calls calls;    /* while it is not the result */
    struct ptop_tree *trees[2]; /* upright and inverted */
    struct ptop_function_list functions;
    bool has_functions;
};

struct ptop_analysis {
    enum ptop_merge_key key;
    struct ptop_result result;

    /* What the scope, the weighted stacks and the stages were made from, as far as they exist. */
    struct ptop_query query;
    uint64_t generation;
    bool has_scope, has_weighted;

    struct ptop_span_figures spans;
    struct ptop_weighted_stacks weighted;
    PTOP_ARRAY(struct ptop_stage) stages; /* after each transform */
    struct merged current, earlier;       /* both of these stacks */
};

bool ptop_analysis_new(const struct ptop_profile *profile, enum ptop_merge_key key,
                       struct ptop_analysis **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->key = key;
    (*out)->result.profile = profile;
    (*out)->result.weighted = &(*out)->weighted;
    return true;
}

static void drop_stages(struct ptop_analysis *analysis, uint32_t kept) {
    while (analysis->stages.len > kept)
        ptop_stage_free(&analysis->stages.at[--analysis->stages.len]);
}

static void merged_free(struct merged *merged) {
    for (size_t i = 0; i < PTOP_COUNT(merged->trees); i++)
        ptop_tree_free(merged->trees[i]);
    free(merged->functions.at);
    ptop_calls_free(&merged->calls);
    ptop_query_free(&merged->query);
    *merged = (struct merged){0};
}

static void swap_merged(struct ptop_analysis *analysis) {
    const struct merged earlier = analysis->earlier;
    analysis->earlier = analysis->current;
    analysis->earlier.calls = analysis->result.calls;
    analysis->current = earlier;
    analysis->current.calls = (struct ptop_calls){0};
    analysis->result.calls = earlier.calls;
    analysis->result.serial++;
}

/* Leaves the result without calls. */
static void set_calls_aside(struct ptop_analysis *analysis) {
    if (!analysis->current.exists)
        return;
    merged_free(&analysis->earlier);
    swap_merged(analysis);
}

static void drop_weighted(struct ptop_analysis *analysis) {
    set_calls_aside(analysis);
    merged_free(&analysis->earlier);
    drop_stages(analysis, 0);
    ptop_weighted_stacks_free(&analysis->weighted);
    analysis->has_weighted = false;
    analysis->result.weighted_serial++;
}

void ptop_analysis_free(struct ptop_analysis *analysis) {
    if (!analysis)
        return;
    drop_weighted(analysis);
    free(analysis->stages.at);
    ptop_span_figures_free(&analysis->spans);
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
    while (a->own_code == b->own_code && count < a->transforms.len && count < b->transforms.len &&
           ptop_transform_equal(&a->transforms.at[count], &b->transforms.at[count]))
        count++;
    return count;
}

static const struct ptop_stage *last_stage(const struct ptop_analysis *analysis) {
    return analysis->stages.len ? &analysis->stages.at[analysis->stages.len - 1]
                                : &analysis->weighted.base;
}

static bool add_missing_stages(struct ptop_analysis *analysis, const struct ptop_query *query,
                               struct ptop_error *err) {
    TRY(PTOP_RESERVE(&analysis->stages, query->transforms.len, err));
    for (uint32_t i = analysis->stages.len; i < query->transforms.len; i++) {
        struct ptop_stage *stage = &analysis->stages.at[i];
        TRY(ptop_stage_copy(&analysis->weighted, last_stage(analysis), stage, err));
        if (!ptop_stage_transform(&analysis->weighted, stage, query, i, err)) {
            ptop_stage_free(stage);
            return false;
        }
        analysis->stages.len++;
    }
    return true;
}

static bool build_calls(struct ptop_analysis *analysis, const struct ptop_query *query,
                        struct ptop_error *err) {
    const struct ptop_weighted_stacks *weighted = &analysis->weighted;
    struct ptop_calls *calls = &analysis->result.calls;
    if (!ptop_query_has_filters(query))
        return ptop_calls_build(weighted, last_stage(analysis), analysis->key, calls, err);
    struct ptop_stage filtered;
    const bool ok = ptop_stage_copy(weighted, last_stage(analysis), &filtered, err) &&
                    ptop_stage_filter(weighted, &filtered, query, err) &&
                    ptop_calls_build(weighted, &filtered, analysis->key, calls, err);
    ptop_stage_free(&filtered);
    return ok;
}

static bool serves(const struct merged *merged, const struct ptop_query *query) {
    return merged->exists &&
           agree_from_to(&merged->query, query, PTOP_OPTION_TRANSFORM, PTOP_OPTION_GROUP_BY) &&
           merged->query.hide_idle == query->hide_idle;
}

static bool update_scope(struct ptop_analysis *analysis, const struct ptop_query *query,
                         struct ptop_error *err) {
    struct ptop_result *result = &analysis->result;
    if (analysis->has_scope && analysis->generation == result->profile->generation &&
        agree_from_to(&analysis->query, query, PTOP_OPTION_THREAD, PTOP_OPTION_FRAME_ID))
        return true;
    struct ptop_scope scope;
    TRY(ptop_scope_resolve(result->profile, query, &scope, err));
    ptop_scope_free(&result->scope);
    result->scope = scope;
    result->scope_serial++;
    ptop_span_figures_free(&analysis->spans);
    drop_weighted(analysis);
    analysis->generation = result->profile->generation;
    return true;
}

/* Drops what the query cannot use. Whatever fails after this, the rest serves the next run. */
static bool turn_to(struct ptop_analysis *analysis, const struct ptop_query *query,
                    struct ptop_error *err) {
    /* First, because copying refuses a query that has no text form, and the result must stand. */
    struct ptop_query copy;
    TRY(ptop_query_copy(query, &copy, err));
    if (!update_scope(analysis, query, err)) {
        ptop_query_free(&copy);
        return false;
    }
    if (!same_marker_filters(&analysis->query, query) ||
        !ptop_query_agree(&analysis->query, query, PTOP_OPTION_SPLIT_BY))
        drop_weighted(analysis);
    drop_stages(analysis, shared_transforms(&analysis->query, query));
    if (serves(&analysis->earlier, query))
        swap_merged(analysis);
    else if (!serves(&analysis->current, query))
        set_calls_aside(analysis);
    ptop_query_free(&analysis->query);
    analysis->query = copy;
    analysis->has_scope = true;
    return true;
}

bool ptop_analysis_run(struct ptop_analysis *analysis, const struct ptop_query *query,
                       struct ptop_error *err) {
    struct ptop_result *result = &analysis->result;
    const struct ptop_profile *profile = result->profile;
    TRY(ptop_query_require_prepared(profile, query, err) && turn_to(analysis, query, err));
    if (!analysis->has_weighted)
        TRY(ptop_weighted_stacks_build(profile, &result->scope, query, &analysis->weighted, err));
    analysis->has_weighted = true;
    TRY(add_missing_stages(analysis, query, err));
    if (!analysis->current.exists) {
        TRY(build_calls(analysis, query, err));
        analysis->current.exists = ptop_query_copy(query, &analysis->current.query, err);
        if (!analysis->current.exists) {
            ptop_calls_free(&result->calls);
            return false;
        }
        result->serial++;
    }

    result->serial += result->inverted != query->invert;
    result->inverted = query->invert;
    result->completeness = profile->completeness;
    result->scope_weight = analysis->weighted.scope_weight;
    result->weight = result->calls.total[0];
    return true;
}

const struct ptop_result *ptop_analysis_result(const struct ptop_analysis *analysis) {
    return &analysis->result;
}

bool ptop_analysis_tree(struct ptop_analysis *analysis, struct ptop_tree **out,
                        struct ptop_error *err) {
    const struct ptop_result *result = &analysis->result;
    struct ptop_tree **tree = &analysis->current.trees[result->inverted];
    TRY(*tree || ptop_tree_new(result->profile, &result->calls, result->inverted, tree, err));
    *out = *tree;
    return true;
}

bool ptop_analysis_functions(struct ptop_analysis *analysis, const struct ptop_function_list **out,
                             struct ptop_error *err) {
    if (!analysis->current.has_functions) {
        free(analysis->current.functions.at);
        TRY(ptop_functions_list(analysis->result.profile, &analysis->result.calls,
                                &analysis->current.functions, err));
        analysis->current.has_functions = true;
    }
    *out = &analysis->current.functions;
    return true;
}

bool ptop_analysis_spans(struct ptop_analysis *analysis, const ptop_function_id *functions,
                         uint32_t count, const struct ptop_distribution **of_function,
                         struct ptop_error *err) {
    const struct ptop_result *result = &analysis->result;
    TRY(ptop_span_figures_learn(&analysis->spans, result->profile, &result->scope, functions, count,
                                err));
    *of_function = analysis->spans.of_function;
    return true;
}

bool ptop_analysis_stacks(const struct ptop_analysis *analysis,
                          const struct ptop_weighted_stacks **weighted, struct ptop_stage *stage,
                          struct ptop_error *err) {
    *weighted = &analysis->weighted;
    return ptop_stage_copy(*weighted, last_stage(analysis), stage, err) &&
           ptop_stage_filter(*weighted, stage, &analysis->query, err);
}
