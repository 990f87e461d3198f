#include "core/query/label_filter.h"

#include <stdlib.h>

#include "core/base/pattern.h"
#include "core/base/suggest.h"

bool ptop_label_term_parse(struct ptop_text text, struct ptop_label_term *out) {
    *out = (struct ptop_label_term){.key = {"", 0}, .value = text};
    ptop_text_split(&out->value, '=', &out->key);
    out->excludes = ptop_text_strip_suffix(&out->key, "!");
    return out->key.len && out->value.at;
}

static bool has_key(const struct ptop_profile *profile, uint32_t row, struct ptop_text key) {
    return ptop_text_equal(ptop_string_text(profile, profile->labels.at[row].key), key);
}

/* Sets the flag of each row whose own label matches, and says whether there was any. */
static bool mark_rows(const struct ptop_profile *profile, struct ptop_label_term term, bool *marks,
                      bool *found, struct ptop_error *err) {
    *found = false;
    for (uint32_t row = 1; row < profile->labels.len; row++)
        if (has_key(profile, row, term.key) &&
            (!term.value.at ||
             ptop_text_equal(ptop_string_text(profile, profile->labels.at[row].value), term.value)))
            marks[row] = *found = true;
    if (*found || !ptop_is_pattern(term.value))
        return true;
    struct ptop_pattern pattern;
    TRY(ptop_pattern_compile_if_valid(ptop_pattern_expression(term.value), &pattern, err));
    for (uint32_t row = 1; row < profile->labels.len; row++)
        if (has_key(profile, row, term.key) &&
            ptop_pattern_matches(&pattern, ptop_string(profile, profile->labels.at[row].value)))
            marks[row] = *found = true;
    ptop_pattern_free(&pattern);
    return true;
}

static struct ptop_label_term term_at(const struct ptop_query *query, uint32_t position) {
    struct ptop_label_term term;
    ptop_label_term_parse(ptop_text_of(query->labels.at[position]), &term);
    return term;
}

static bool are_alternatives(struct ptop_label_term a, struct ptop_label_term b) {
    return a.excludes == b.excludes && ptop_text_equal(a.key, b.key);
}

/* Applies the term at `position` with all its alternatives, unless one of those came earlier. */
static bool apply_terms(const struct ptop_profile *profile, const struct ptop_query *query,
                        uint32_t position, bool *marks, bool *kept, struct ptop_error *err) {
    const struct ptop_label_term term = term_at(query, position);
    for (uint32_t i = 0; i < position; i++)
        if (are_alternatives(term_at(query, i), term))
            return true;
    memset(marks, false, profile->labels.len);
    for (uint32_t i = position; i < query->labels.len; i++)
        TRY(!are_alternatives(term_at(query, i), term) ||
            mark_rows(profile, term_at(query, i), marks, &(bool){0}, err));
    for (uint32_t row = 0; row < profile->labels.len; row++) {
        marks[row] |= marks[profile->labels.at[row].rest.i];
        kept[row] &= marks[row] != term.excludes;
    }
    return true;
}

bool ptop_labels_kept(const struct ptop_profile *profile, const struct ptop_query *query,
                      bool **out, struct ptop_error *err) {
    bool *marks;
    TRY(PTOP_NEW(*out, profile->labels.len, err) && PTOP_NEW(marks, profile->labels.len, err));
    memset(*out, true, profile->labels.len);
    bool ok = true;
    for (uint32_t i = 0; ok && i < query->labels.len; i++)
        ok = apply_terms(profile, query, i, marks, *out, err);
    free(marks);
    return ok;
}

static bool refuse(const struct ptop_profile *const *profiles, size_t count,
                   struct ptop_label_term term, struct ptop_error *err) {
    struct ptop_suggestions keys = {.wanted = term.key}, values = {.wanted = term.value};
    bool key_exists = false;
    for (size_t i = 0; i < count; i++) {
        const struct ptop_profile *profile = profiles[i];
        for (uint32_t row = 1; row < profile->labels.len; row++) {
            const struct ptop_label *label = &profile->labels.at[row];
            if (has_key(profile, row, term.key)) {
                key_exists = true;
                ptop_suggestions_consider(&values, ptop_string_text(profile, label->value));
            } else {
                ptop_suggestions_consider(&keys, ptop_string_text(profile, label->key));
            }
        }
    }
    static const char expected[] = "a label that the capture has";
    static const char hint[] = "ptop labels lists the keys and their values.";
    if (key_exists)
        ptop_error_set(err, PTOP_E_QUERY, expected, hint, "no sample has the label %.*s=%.*s",
                       PTOP_TEXT_ARG(term.key), PTOP_TEXT_ARG(term.value));
    else
        ptop_error_set(err, PTOP_E_QUERY, expected, hint, "no sample has a label named \"%.*s\"",
                       PTOP_TEXT_ARG(term.key));
    ptop_suggestions_offer(key_exists ? &values : &keys, err);
    return false;
}

bool ptop_label_check(const struct ptop_profile *const *profiles, size_t count,
                      struct ptop_label_term term, struct ptop_error *err) {
    for (size_t i = 0; i < count; i++) {
        bool *marks, found = false;
        TRY(PTOP_NEW(marks, profiles[i]->labels.len, err));
        const bool ok = mark_rows(profiles[i], term, marks, &found, err);
        free(marks);
        if (!ok || found)
            return ok;
    }
    return ptop_pattern_check(term.value, err) && refuse(profiles, count, term, err);
}
