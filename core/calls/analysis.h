/* core/calls/analysis.h: runs queries on one profile, and redoes only the stages whose input
 * changed:
 *
 *   scope, marker filters, split -> weight per stack -> each transform
 *   -> labels, idle, implementation, search, own code, groups -> calls -> tree or function list
 *
 * The calls before the latest are kept too, so that one step back costs nothing.
 * The analysis borrows the profile. One thread at a time may use it. */
#ifndef PTOP_CORE_CALLS_ANALYSIS_H
#define PTOP_CORE_CALLS_ANALYSIS_H

#include "core/calls/functions.h"
#include "core/calls/tree.h"

struct ptop_result {
    const struct ptop_profile *profile;
    struct ptop_completeness completeness;
    struct ptop_scope scope;
    uint64_t scope_serial; /* changes whenever that does, or the profile grows */
    struct ptop_calls calls;
    const struct ptop_weighted_stacks *weighted; /* what the calls were made from */
    uint64_t weighted_serial;                    /* changes whenever that does */
    double scope_weight;                         /* before any transform or filter */
    double weight;                               /* what is kept */
    bool inverted;
    uint64_t serial; /* changes whenever the ids of the calls or of the tree do */
};

struct ptop_analysis;

/* On failure *out is NULL. */
bool ptop_analysis_new(const struct ptop_profile *profile, enum ptop_merge_key key,
                       struct ptop_analysis **out, struct ptop_error *err);
void ptop_analysis_free(struct ptop_analysis *analysis); /* accepts NULL */

/* The profile must be ready for the query, as core/query/prepare.h says.
 * A name that the profile lacks matches nothing: core/query/check_names.h reports those.
 * After a PTOP_E_QUERY the previous result still stands; after any other failure there is none
 * until a run succeeds. */
bool ptop_analysis_run(struct ptop_analysis *analysis, const struct ptop_query *query,
                       struct ptop_error *err);

/* These belong to the analysis, and hold until the result's serial changes. */
const struct ptop_result *ptop_analysis_result(const struct ptop_analysis *analysis);
bool ptop_analysis_tree(struct ptop_analysis *analysis, struct ptop_tree **out,
                        struct ptop_error *err);
bool ptop_analysis_functions(struct ptop_analysis *analysis, const struct ptop_function_list **out,
                             struct ptop_error *err);

/* *of_function has a row for every function, of which at least those asked for are filled, as
 * core/calls/span_figures.h says. They are read once for each scope. */
bool ptop_analysis_spans(struct ptop_analysis *analysis, const ptop_function_id *functions,
                         uint32_t count, const struct ptop_distribution **of_function,
                         struct ptop_error *err);

/* The stacks that the calls were merged from, which still have their locations. The weighted stacks
 * belong to the analysis; the caller frees the stage, even on failure. */
bool ptop_analysis_stacks(const struct ptop_analysis *analysis,
                          const struct ptop_weighted_stacks **weighted, struct ptop_stage *stage,
                          struct ptop_error *err);

#endif
