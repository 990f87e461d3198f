#include "core/query/check_names.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/pattern.h"
#include "core/base/suggest.h"
#include "core/query/function_selector.h"
#include "core/query/functions/groups.h"
#include "core/query/label_filter.h"

/* The name in row `row` of the table that this kind of argument refers to; false past the end. */
static bool name_in_row(const struct ptop_profile *profile, enum ptop_argument argument,
                        uint32_t row, struct ptop_text *out) {
    ptop_string_id name;
    if (argument == PTOP_ARGUMENT_CATEGORY && row < profile->categories.len)
        name = profile->categories.at[row].name;
    else if (argument == PTOP_ARGUMENT_RESOURCE && row < profile->resources.len)
        name = profile->resources.at[row].name;
    else if (argument == PTOP_ARGUMENT_FUNCTION && row < profile->functions.len)
        name = profile->functions.at[row].name;
    else
        return false;
    *out = ptop_string_text(profile, name);
    return true;
}

static bool check_name(const struct ptop_profile *const *profiles, size_t count,
                       const struct ptop_transform *transform, enum ptop_argument argument,
                       struct ptop_text wanted, struct ptop_error *err) {
    struct ptop_suggestions nearest = {.wanted = wanted};
    for (size_t i = 0; i < count; i++) {
        struct ptop_text name;
        for (uint32_t row = 1; name_in_row(profiles[i], argument, row, &name); row++) {
            if (argument == PTOP_ARGUMENT_FUNCTION &&
                ptop_function_is_made(profiles[i], (ptop_function_id){row}))
                continue;
            if (ptop_text_equal(name, wanted))
                return true;
            ptop_suggestions_consider(&nearest, name);
        }
    }
    ptop_error_set(err, PTOP_E_QUERY, "a name that the capture has, spelt in full",
                   "ptop functions lists the functions with their libraries and categories.",
                   "%s: no %s is named \"%.*s\"", ptop_transform_table[transform->kind].name,
                   argument == PTOP_ARGUMENT_CATEGORY   ? "category"
                   : argument == PTOP_ARGUMENT_RESOURCE ? "library"
                                                        : "function",
                   PTOP_TEXT_ARG(wanted));
    ptop_suggestions_offer(&nearest, err);
    return false;
}

struct checker {
    const struct ptop_profile *const *profiles;
    size_t count;
    const struct ptop_query *query;
    const struct ptop_transform *transform;
    struct ptop_buffer spelling;
    struct ptop_selection selection;
    struct ptop_error *err;
};

/* What a spelling stands for in all the profiles. */
struct meaning {
    const char *name; /* of one of the functions; NULL if there are none */
    bool has_other_names, has_real_function;
};

static bool try_spelling(struct checker *checker, const char *prefix, struct ptop_text name,
                         struct meaning *out) {
    struct ptop_selection *selection = &checker->selection;
    *out = (struct meaning){0};
    checker->spelling.len = 0;
    TRY(ptop_buffer_append(&checker->spelling, ptop_text_of(prefix), checker->err) &&
        ptop_buffer_append(&checker->spelling, name, checker->err));
    for (size_t i = 0; i < checker->count; i++) {
        const struct ptop_profile *profile = checker->profiles[i];
        selection->functions.len = 0;
        TRY(ptop_selection_add(selection, profile, ptop_buffer_text(&checker->spelling),
                               checker->err));
        for (uint32_t row = 0; row < selection->functions.len; row++) {
            const ptop_function_id id = selection->functions.at[row];
            const char *own = ptop_function_name(profile, id);
            out->has_other_names |= out->name && strcmp(out->name, own) != 0;
            out->has_real_function |= !(profile->functions.at[id.i].flags & PTOP_FUNCTION_STAND_IN);
            out->name = own;
        }
    }
    return true;
}

/* Stops at the first match, since most patterns have many. */
static bool has_match(const struct checker *checker, struct ptop_text name, bool *out) {
    struct ptop_pattern pattern;
    TRY(ptop_pattern_compile_if_valid(ptop_pattern_expression(name), &pattern, checker->err));
    for (size_t i = 0; i < checker->count; i++) {
        const struct ptop_profile *profile = checker->profiles[i];
        for (ptop_function_id id = {1}; !*out && id.i < profile->functions.len; id.i++)
            *out = !ptop_function_is_made(profile, id) &&
                   ptop_pattern_matches(&pattern, ptop_function_name(profile, id));
    }
    ptop_pattern_free(&pattern);
    return true;
}

/* Leaves the explicit form of the name in the checker's spelling. */
static bool check_function(struct checker *checker, struct ptop_text name) {
    const struct ptop_query *query = checker->query;
    struct meaning plain, other = {0};
    bool matches = false;
    TRY(!ptop_is_pattern(name) || has_match(checker, name, &matches));
    checker->spelling.len = 0;
    if (matches)
        return ptop_buffer_append(&checker->spelling, name, checker->err);
    TRY(try_spelling(checker, "", name, &plain));
    if (plain.has_real_function)
        return true;
    /* A library's name is also that of its stand-in, so this comes before the plain meaning. */
    char prefix[16];
    snprintf(prefix, sizeof prefix, "%s:", ptop_grouping_name(query->group_by));
    TRY(query->group_by == PTOP_GROUP_BY_FUNCTION || try_spelling(checker, prefix, name, &other));
    TRY(other.name || !query->split_by || try_spelling(checker, PTOP_ROOT_PREFIX, name, &other));
    if (other.name)
        return true;
    if (plain.name)
        return try_spelling(checker, "", name, &plain);
    if (ptop_is_pattern(name))
        return ptop_pattern_check(name, checker->err) &&
               PTOP_FAIL(checker->err, PTOP_E_QUERY,
                         "a pattern that matches part of a function's name",
                         "ptop functions lists the functions.", "%s: no function matches %.*s",
                         ptop_transform_table[checker->transform->kind].name, PTOP_TEXT_ARG(name));
    TRY(try_spelling(checker, PTOP_SHORT_NAME_PREFIX, name, &other));
    if (!other.name)
        return check_name(checker->profiles, checker->count, checker->transform,
                          PTOP_ARGUMENT_FUNCTION, name, checker->err);
    return other.has_other_names || try_spelling(checker, "", ptop_text_of(other.name), &other);
}

bool ptop_transform_check_names(const struct ptop_profile *const *profiles, size_t count,
                                const struct ptop_query *query, struct ptop_transform *transform,
                                struct ptop_error *err) {
    const enum ptop_argument argument = ptop_transform_table[transform->kind].argument;
    struct ptop_text rest = ptop_text_of(transform->argument);
    if (argument == PTOP_ARGUMENT_TEXT || argument == PTOP_ARGUMENT_NONE)
        return true;
    if (argument == PTOP_ARGUMENT_CATEGORY || argument == PTOP_ARGUMENT_RESOURCE)
        return check_name(profiles, count, transform, argument, rest, err);

    struct checker checker = {profiles, count, query, transform, .err = err};
    struct ptop_buffer name = {0}, rewritten = {0};
    bool ok = true, differs = false;
    while (ok && rest.at) {
        ok = ptop_selector_take_name(&rest, argument, &name, err) &&
             check_function(&checker, ptop_buffer_text(&name)) &&
             ptop_selector_escape(ptop_buffer_text(&checker.spelling), !rest.at, &rewritten, err);
        differs |= !ptop_text_equal(ptop_buffer_text(&name), ptop_buffer_text(&checker.spelling));
    }
    if (ok && differs) {
        free(transform->argument);
        transform->argument = rewritten.at;
    } else {
        ptop_buffer_free(&rewritten);
    }
    ptop_buffer_free(&name);
    ptop_buffer_free(&checker.spelling);
    ptop_selection_free(&checker.selection);
    return ok;
}

bool ptop_query_check_labels(const struct ptop_profile *const *profiles, size_t count,
                             const struct ptop_query *query, struct ptop_error *err) {
    for (uint32_t i = 0; i < query->labels.len; i++) {
        struct ptop_label_term term;
        ptop_label_term_parse(ptop_text_of(query->labels.at[i]), &term);
        TRY(ptop_label_check(profiles, count, term, err));
    }
    const struct ptop_split split = ptop_query_split(query);
    return split.kind != PTOP_SPLIT_BY_LABEL ||
           ptop_label_check(profiles, count, (struct ptop_label_term){.key = split.key}, err);
}
