#include "core/query/apply_transforms.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/query/function_selector.h"
#include "core/query/functions/own_code.h"
#include "core/query/label_filter.h"
#include "core/query/search.h"

/* Each step is one pass in node order, so what it knows of a node's parent is complete. */
struct pass {
    const struct ptop_weighted_stacks *weighted;
    const struct ptop_profile *profile;
    ptop_stack_node *parent;
    ptop_function_id *function;
    ptop_stack_node *node_of_leaf;
    uint32_t len;

    struct ptop_selection names;
    const char *argument;
    bool *named, *hidden; /* for each function */

    uint32_t *state;          /* for each node; its meaning is the step's */
    ptop_stack_node *landing; /* where a leaf on each node goes; 0 drops it */
};

#define NO_MATCH UINT32_MAX

static const char task[] = "transforming stacks";

#define EACH_NODE(pass, n) \
    for (ptop_stack_node n = 1; n < (pass)->len; ptop_progress_report_at(task, n++, (pass)->len))

static bool is_named(const struct pass *pass, ptop_stack_node n) {
    return pass->named[pass->function[n].i];
}

static bool is_hidden(const struct pass *pass, ptop_stack_node n) {
    return pass->hidden[pass->function[n].i];
}

/* Of a split; the top node counts too. Steps treat such a root as any other node, with three
 * exceptions: a path need not name it, it always comes back, and it alone makes no stack. */
static bool is_root(const struct pass *pass, ptop_stack_node n) {
    return n <= pass->weighted->root_count;
}

static ptop_stack_node root_of(const struct pass *pass, ptop_stack_node n) {
    return is_root(pass, n) || !pass->weighted->root ? 0 : pass->weighted->root[n];
}

static void restore_roots(struct pass *pass) {
    for (ptop_stack_node n = 1; pass->weighted->root && n < pass->len; n++)
        if (!pass->parent[n])
            pass->parent[n] = root_of(pass, n);
}

static void land(struct pass *pass) {
    for (uint32_t leaf = 0; leaf < pass->weighted->leaves.len; leaf++) {
        const ptop_stack_node from = pass->node_of_leaf[leaf], to = pass->landing[from];
        pass->node_of_leaf[leaf] = to == from || !is_root(pass, to) ? to : 0;
    }
}

static void keep_if(struct pass *pass, ptop_stack_node n, bool kept) {
    pass->landing[n] = kept ? n : 0;
}

/* A removed node's children and leaves go to its nearest ancestor that stays. */
static void remove_if(struct pass *pass, ptop_stack_node n, bool removed) {
    pass->parent[n] = pass->landing[pass->parent[n]];
    pass->landing[n] = removed ? pass->parent[n] : n;
}

/* Whether the node is in the group that the last matched path element names. */
static bool continues_group(const struct pass *pass, uint32_t matched, ptop_stack_node n) {
    return matched && pass->names.is_group.at[matched - 1] &&
           ptop_selection_has(&pass->names, matched - 1, pass->function[n]);
}

/* Sets the node's state to the number of path elements matched from the root, to 1 more than that
 * below the end of the path, or to NO_MATCH. True for the node that matches the last element. */
static bool match_path(struct pass *pass, ptop_stack_node n) {
    const uint32_t matched = pass->state[pass->parent[n]], length = pass->names.ends.len;
    pass->state[n] = matched;
    if (matched > length || continues_group(pass, matched, n))
        return false;
    if (matched < length && ptop_selection_has(&pass->names, matched, pass->function[n]))
        return ++pass->state[n] == length;
    if (!is_hidden(pass, n) && !is_root(pass, n))
        pass->state[n] = matched == length ? length + 1 : NO_MATCH;
    return false;
}

static bool is_under_path(const struct pass *pass, ptop_stack_node n) {
    return pass->state[n] != NO_MATCH && pass->state[n] >= pass->names.ends.len;
}

/* Sets the node's state to whether it or an ancestor is named, and returns that. */
static bool is_under_named(struct pass *pass, ptop_stack_node n) {
    pass->state[n] = pass->state[pass->parent[n]] || is_named(pass, n);
    return pass->state[n];
}

static void focus_subtree(struct pass *pass) {
    EACH_NODE(pass, n) {
        if (match_path(pass, n))
            pass->parent[n] = 0;
        keep_if(pass, n, is_under_path(pass, n));
    }
    land(pass);
}

/* `state` leads over the nodes that can neither match nor fail. */
static ptop_stack_node match_from_leaf(const struct pass *pass, ptop_stack_node leaf) {
    uint32_t matched = 0;
    for (ptop_stack_node n = pass->state[leaf]; n; n = pass->state[pass->parent[n]]) {
        if (continues_group(pass, matched, n))
            continue;
        if (ptop_selection_has(&pass->names, matched, pass->function[n])) {
            if (++matched == pass->names.ends.len)
                return n;
        } else if (!is_hidden(pass, n)) {
            break;
        }
    }
    return 0;
}

static void focus_subtree_inverted(struct pass *pass) {
    EACH_NODE(pass, n) {
        const bool passed_over = is_hidden(pass, n) && !is_named(pass, n);
        pass->state[n] = passed_over ? pass->state[pass->parent[n]] : n;
    }
    for (uint32_t leaf = 0; leaf < pass->weighted->leaves.len; leaf++)
        pass->node_of_leaf[leaf] = match_from_leaf(pass, pass->node_of_leaf[leaf]);
}

static void focus_function(struct pass *pass) {
    EACH_NODE(pass, n) {
        const bool was_inside = pass->state[pass->parent[n]];
        keep_if(pass, n, is_under_named(pass, n));
        if (!was_inside && is_named(pass, n))
            pass->parent[n] = 0;
    }
    land(pass);
}

static void focus_self(struct pass *pass) {
    EACH_NODE(pass, n) {
        if (is_named(pass, n))
            pass->parent[n] = 0;
        keep_if(pass, n,
                is_named(pass, n) || (is_hidden(pass, n) && pass->landing[pass->parent[n]]));
    }
    land(pass);
}

static void focus_category(struct pass *pass) {
    ptop_string_id name;
    const bool known =
        ptop_strings_find(&pass->profile->strings, ptop_text_of(pass->argument), &name);
    const uint32_t category = known ? ptop_map_get(&pass->profile->category_index, name.i) : 0;
    EACH_NODE(pass, n) {
        remove_if(pass, n, ptop_weighted_stacks_category(pass->weighted, n).i != category);
    }
    land(pass);
}

static void merge_call_node(struct pass *pass) {
    const uint32_t length = pass->names.ends.len;
    EACH_NODE(pass, n) {
        const bool ends_path = match_path(pass, n);
        remove_if(pass, n,
                  ends_path || (pass->state[n] == length && continues_group(pass, length, n)));
    }
    land(pass);
}

static void merge_function(struct pass *pass) {
    EACH_NODE(pass, n) {
        remove_if(pass, n, is_named(pass, n));
    }
    land(pass);
}

/* A stack's first function stays, since it has no caller to merge into. */
static void merge_inlined(struct pass *pass) {
    EACH_NODE(pass, n) {
        remove_if(pass, n,
                  !is_root(pass, pass->parent[n]) &&
                      ptop_node_is_inlined(pass->weighted, n, pass->function[n]));
    }
    land(pass);
}

static void drop_function(struct pass *pass) {
    EACH_NODE(pass, n) {
        keep_if(pass, n, !is_under_named(pass, n));
    }
    land(pass);
}

/* `state` is the nearest node that is not hidden. An inner call takes the outer one's place. */
static void collapse_direct_recursion(struct pass *pass) {
    EACH_NODE(pass, n) {
        const ptop_stack_node caller = pass->state[pass->parent[n]];
        pass->state[n] = is_hidden(pass, n) ? caller : n;
        if (is_named(pass, n) && caller && pass->function[caller].i == pass->function[n].i)
            pass->parent[n] = pass->parent[caller];
    }
}

static void collapse_resource(struct pass *pass) {
    const struct ptop_profile *profile = pass->profile;
    for (uint32_t i = 1; i < profile->resources.len; i++)
        if (strcmp(ptop_string(profile, profile->resources.at[i].name), pass->argument) == 0)
            pass->named[profile->resources.at[i].stand_in.i] = true;
    EACH_NODE(pass, n) {
        const ptop_resource_id resource = profile->functions.at[pass->function[n].i].resource;
        const ptop_function_id stand_in = profile->resources.at[resource.i].stand_in;
        if (pass->named[stand_in.i])
            pass->function[n] = stand_in;
    }
    collapse_direct_recursion(pass);
}

/* `state` is the nearest call of the function or, without one, of any that is named. */
static void collapse_recursion_of(struct pass *pass, ptop_function_id function) {
    EACH_NODE(pass, n) {
        const ptop_stack_node outer = pass->state[pass->parent[n]];
        pass->state[n] =
            (function.i ? pass->function[n].i == function.i : is_named(pass, n)) ? n : outer;
        if (pass->state[n] == n && outer)
            pass->parent[n] = pass->parent[outer];
    }
}

static void collapse_recursion(struct pass *pass) {
    if (pass->names.is_group.at[0]) {
        collapse_recursion_of(pass, (ptop_function_id){0});
        return;
    }
    /* Thousands of functions can share a name: pass only for those below one of their kind. */
    memset(pass->hidden, true, pass->profile->functions.len);
    EACH_NODE(pass, n) {
        if (is_under_named(pass, n) && pass->state[pass->parent[n]])
            pass->hidden[pass->function[n].i] = false;
    }
    for (uint32_t i = 0; i < pass->names.functions.len; i++)
        if (!pass->hidden[pass->names.functions.at[i].i])
            collapse_recursion_of(pass, pass->names.functions.at[i]);
}

static void collapse_function_subtree(struct pass *pass) {
    EACH_NODE(pass, n) {
        const bool was_inside = pass->state[pass->parent[n]];
        is_under_named(pass, n);
        remove_if(pass, n, was_inside);
    }
    /* Here a root may be all that is left of a stack. */
    for (uint32_t leaf = 0; leaf < pass->weighted->leaves.len; leaf++)
        pass->node_of_leaf[leaf] = pass->landing[pass->node_of_leaf[leaf]];
}

static void function_include(struct pass *pass) {
    EACH_NODE(pass, n) {
        keep_if(pass, n, is_under_named(pass, n));
    }
    land(pass);
}

static void stack_prefix(struct pass *pass) {
    EACH_NODE(pass, n) {
        match_path(pass, n);
        keep_if(pass, n, is_under_path(pass, n));
    }
    land(pass);
}

static void stack_suffix(struct pass *pass) {
    EACH_NODE(pass, n) {
        keep_if(pass, n, is_named(pass, n));
    }
    land(pass);
}

static void (*const steps[PTOP_TRANSFORM_COUNT])(struct pass *) = {
    [PTOP_FOCUS_SUBTREE] = focus_subtree,
    [PTOP_FOCUS_SUBTREE_INVERTED] = focus_subtree_inverted,
    [PTOP_FOCUS_FUNCTION] = focus_function,
    [PTOP_FOCUS_SELF] = focus_self,
    [PTOP_FOCUS_CATEGORY] = focus_category,
    [PTOP_MERGE_CALL_NODE] = merge_call_node,
    [PTOP_MERGE_FUNCTION] = merge_function,
    [PTOP_DROP_FUNCTION] = drop_function,
    [PTOP_COLLAPSE_RESOURCE] = collapse_resource,
    [PTOP_COLLAPSE_DIRECT_RECURSION] = collapse_direct_recursion,
    [PTOP_COLLAPSE_RECURSION] = collapse_recursion,
    [PTOP_COLLAPSE_FUNCTION_SUBTREE] = collapse_function_subtree,
    [PTOP_FUNCTION_INCLUDE] = function_include,
    [PTOP_STACK_PREFIX] = stack_prefix,
    [PTOP_STACK_SUFFIX] = stack_suffix,
    [PTOP_MERGE_INLINED] = merge_inlined,
};

static bool begin(struct pass *pass, const struct ptop_weighted_stacks *weighted,
                  struct ptop_stage *stage, enum ptop_implementation implementation,
                  struct ptop_error *err) {
    const struct ptop_profile *profile = weighted->profile;
    *pass = (struct pass){.weighted = weighted,
                          .profile = profile,
                          .parent = stage->parent,
                          .function = stage->function,
                          .node_of_leaf = stage->node_of_leaf,
                          .len = weighted->len};
    TRY(ptop_progress_check(task, 0, weighted->len, err));
    TRY(PTOP_NEW(pass->state, weighted->len, err) && PTOP_NEW(pass->landing, weighted->len, err) &&
        PTOP_NEW(pass->named, profile->functions.len, err) &&
        PTOP_NEW(pass->hidden, profile->functions.len, err));
    if (implementation != PTOP_COMBINED)
        for (ptop_function_id id = {1}; id.i < profile->functions.len; id.i++)
            pass->hidden[id.i] = !ptop_function_passes(profile, id, implementation) &&
                                 !ptop_function_is_made(profile, id);
    return true;
}

static void end(struct pass *pass) {
    free(pass->state);
    free(pass->landing);
    free(pass->named);
    free(pass->hidden);
    ptop_selection_free(&pass->names);
}

/* Only the functions in use are worth a text search. */
static void name_functions_in_use(struct pass *pass) {
    memset(pass->named, false, pass->profile->functions.len);
    EACH_NODE(pass, n) {
        pass->named[pass->function[n].i] = true;
    }
}

static bool resolve_names(struct pass *pass, const struct ptop_transform *transform,
                          struct ptop_error *err) {
    const bool may_have_pattern = strchr(transform->argument, '/') != NULL;
    if (may_have_pattern) {
        name_functions_in_use(pass);
        pass->names.candidates = pass->named;
    }
    TRY(ptop_selector_resolve(pass->profile, transform, &pass->names, err));
    memset(pass->named, false, pass->profile->functions.len);
    for (uint32_t i = 0; i < pass->names.functions.len; i++)
        pass->named[pass->names.functions.at[i].i] = true;
    return true;
}

bool ptop_stage_transform(const struct ptop_weighted_stacks *weighted, struct ptop_stage *stage,
                          const struct ptop_query *query, uint32_t position,
                          struct ptop_error *err) {
    const struct ptop_transform *transform = &query->transforms.at[position];
    if (ptop_transform_is_marker_filter(transform->kind))
        return true;
    const struct ptop_transform_info *info = &ptop_transform_table[transform->kind];
    const bool names_functions =
        info->argument == PTOP_ARGUMENT_FUNCTION || info->argument == PTOP_ARGUMENT_FUNCTIONS;
    struct pass pass;
    const bool ok =
        begin(&pass, weighted, stage,
              info->takes_implementation ? transform->implementation : PTOP_COMBINED, err) &&
        (!names_functions || resolve_names(&pass, transform, err));
    if (ok) {
        pass.argument = transform->argument;

        if (info->takes_implementation && (transform->own_code || query->own_code))
            for (ptop_function_id id = {1}; id.i < pass.profile->functions.len; id.i++)
                pass.hidden[id.i] |= ptop_is_library_code(pass.profile, id);
        steps[transform->kind](&pass);
        restore_roots(&pass);
    }
    end(&pass);
    return ok;
}

static void drop_idle(struct pass *pass) {
    const ptop_category_id idle = ptop_idle_category(pass->profile);
    EACH_NODE(pass, n) {
        keep_if(pass, n,
                is_root(pass, n) || ptop_weighted_stacks_category(pass->weighted, n).i != idle.i);
    }
    land(pass);
}

static void remove_hidden(struct pass *pass) {
    EACH_NODE(pass, n) {
        remove_if(pass, n, is_hidden(pass, n));
    }
    land(pass);
}

static bool keep_matching(struct pass *pass, struct ptop_text text, struct ptop_error *err) {
    struct ptop_term term;
    TRY(ptop_term_compile(pass->profile, text, &term, err));
    name_functions_in_use(pass);
    for (ptop_function_id id = {1}; id.i < pass->profile->functions.len; id.i++) {
        ptop_progress_report_at("searching names", id.i, pass->profile->functions.len);
        pass->named[id.i] = pass->named[id.i] && ptop_term_matches(&term, id);
    }
    ptop_term_free(&term);
    function_include(pass);
    return true;
}

static bool keep_labelled(struct pass *pass, const struct ptop_query *query,
                          struct ptop_error *err) {
    bool *kept;
    const bool ok = ptop_labels_kept(pass->profile, query, &kept, err);
    for (uint32_t leaf = 0; ok && leaf < pass->weighted->leaves.len; leaf++)
        if (!kept[ptop_stack_labels(pass->profile, pass->weighted->leaves.at[leaf].stack).i])
            pass->node_of_leaf[leaf] = 0;
    free(kept);
    return ok;
}

/* `state` is the nearest node of own code. A stack without any stays whole, so no weight is lost.
 */
static void charge_own_code(struct pass *pass) {
    EACH_NODE(pass, n) {
        const ptop_stack_node caller = pass->state[pass->parent[n]];
        const bool is_own =
            !is_root(pass, n) && !ptop_is_library_code(pass->profile, pass->function[n]);
        pass->state[n] = is_own ? n : caller;
        pass->landing[n] = pass->state[n] ? pass->state[n] : n;
        if (is_own)
            pass->parent[n] = caller ? caller : root_of(pass, n);
    }
    land(pass);
}

/* Calls within a group become one node. */
static void group(struct pass *pass, enum ptop_grouping grouping) {
    const ptop_function_id *groups = pass->profile->derived.groups[grouping].at;
    EACH_NODE(pass, n) {
        pass->function[n] = groups[pass->function[n].i];
        remove_if(pass, n,
                  pass->parent[n] && pass->function[n].i == pass->function[pass->parent[n]].i);
    }
    land(pass);
}

bool ptop_query_has_filters(const struct ptop_query *query) {
    return query->labels.len || query->hide_idle || query->implementation != PTOP_COMBINED ||
           query->search || query->own_code || query->group_by != PTOP_GROUP_BY_FUNCTION;
}

bool ptop_stage_filter(const struct ptop_weighted_stacks *weighted, struct ptop_stage *stage,
                       const struct ptop_query *query, struct ptop_error *err) {
    struct pass pass;
    bool ok = begin(&pass, weighted, stage, query->implementation, err) &&
              (!query->labels.len || keep_labelled(&pass, query, err));
    if (ok && query->hide_idle)
        drop_idle(&pass);
    if (ok && query->implementation != PTOP_COMBINED)
        remove_hidden(&pass);
    struct ptop_text search = ptop_text_of(query->search ? query->search : ""), term;
    while (ok && ptop_search_next_term(&search, &term))
        ok = keep_matching(&pass, term, err);
    if (ok && query->own_code)
        charge_own_code(&pass);
    if (ok && query->group_by != PTOP_GROUP_BY_FUNCTION)
        group(&pass, query->group_by);
    end(&pass);
    return ok;
}
