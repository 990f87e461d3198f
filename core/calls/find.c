#include "core/calls/find.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/sort.h"
#include "core/query/search.h"

struct terms {
    struct ptop_term *at;
    uint32_t len, cap;
};

static bool compile_terms(const struct ptop_profile *profile, struct ptop_text search,
                          struct terms *out, struct ptop_error *err) {
    for (struct ptop_text text; ptop_search_next_term(&search, &text); out->len++)
        TRY(PTOP_RESERVE(out, (size_t)out->len + 1, err) &&
            ptop_term_compile(profile, text, &out->at[out->len], err));
    return true;
}

static bool matches_any_term(const struct terms *terms, ptop_function_id function) {
    for (uint32_t i = 0; i < terms->len; i++)
        if (ptop_term_matches(&terms->at[i], function))
            return true;
    return false;
}

static bool heaviest_first(const void *left, const void *right) {
    const struct ptop_match *a = left, *b = right;
    if (a->self != b->self)
        return a->self > b->self;
    return a->total != b->total ? a->total > b->total : a->call.i < b->call.i;
}

/* `first_match` is 0 for a function not yet seen, and else 1 more than its row in the list. */
static bool collect(const struct ptop_result *result, const struct terms *terms,
                    uint32_t *first_match, struct ptop_matches *out, struct ptop_error *err) {
    const struct ptop_calls *calls = &result->calls;
    for (uint32_t row = 1; row < calls->len; row++) {
        TRY(ptop_progress_check_at("searching names", row, calls->len, err));
        const ptop_function_id function = calls->function[row];
        const bool is_new = first_match[function.i] == 0;
        if (is_new) {
            out->of_function[function.i] = matches_any_term(terms, function);
            first_match[function.i] = out->list.len + 1;
        }
        if (!out->of_function[function.i])
            continue;
        const struct ptop_match match = {.total = fabs(calls->total[row]), .call = {row}};
        if (is_new || !result->inverted)
            TRY(PTOP_PUSH(&out->list, err, match));
        if (result->inverted) {
            struct ptop_match *only = &out->list.at[first_match[function.i] - 1];
            only->self += fabs(calls->self[row]);
            if (match.total > only->total)
                *only = (struct ptop_match){only->self, match.total, match.call};
        }
    }
    return true;
}

bool ptop_find(const struct ptop_result *result, struct ptop_text search, struct ptop_matches *out,
               struct ptop_error *err) {
    *out = (struct ptop_matches){0};
    const uint32_t functions = result->profile->functions.len;
    uint32_t *first_match;
    TRY(PTOP_NEW(out->of_function, functions, err) && PTOP_NEW(first_match, functions, err));
    struct terms terms = {0};
    const bool ok = compile_terms(result->profile, search, &terms, err) &&
                    collect(result, &terms, first_match, out, err);
    for (uint32_t i = 0; i < terms.len; i++)
        ptop_term_free(&terms.at[i]);
    free(terms.at);
    free(first_match);
    if (ok && ptop_sort(out->list.at, out->list.len, sizeof *out->list.at, heaviest_first, err))
        return true;
    ptop_matches_free(out);
    return false;
}

void ptop_matches_free(struct ptop_matches *matches) {
    free(matches->list.at);
    free(matches->of_function);
    *matches = (struct ptop_matches){0};
}
