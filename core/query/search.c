#include "core/query/search.h"

#include <stdlib.h>

#include "core/query/functions/short_names.h"

bool ptop_function_passes(const struct ptop_profile *profile, ptop_function_id function,
                          enum ptop_implementation implementation) {
    const struct ptop_function *row = &profile->functions.at[function.i];
    if (implementation == PTOP_COMBINED)
        return true;
    if (implementation == PTOP_JS)
        return row->flags & (PTOP_FUNCTION_JS | PTOP_FUNCTION_RELEVANT_FOR_JS);
    /* An address in no library is code that a JIT compiler made. */
    const bool is_jit = !row->resource.i && strncmp(ptop_string(profile, row->name), "0x", 2) == 0;
    return !(row->flags & PTOP_FUNCTION_JS) && !is_jit;
}

static bool string_matches(struct ptop_term *term, ptop_string_id id) {
    uint8_t *answer = &term->answers[id.i];
    if (id.i && !*answer) {
        const struct ptop_text text = ptop_string_text(term->profile, id);
        *answer =
            1 + (term->kind == PTOP_TERM_PATTERN ? ptop_pattern_matches(&term->pattern, text.at)
                                                 : ptop_text_contains(text, term->text));
    }
    return *answer > 1;
}

bool ptop_term_matches(struct ptop_term *term, ptop_function_id function) {
    const struct ptop_profile *profile = term->profile;
    const struct ptop_function *row = &profile->functions.at[function.i];
    if (term->kind == PTOP_TERM_SHORT_NAME)
        return ptop_name_fit(term->text, ptop_string_text(profile, row->name)) != PTOP_FIT_NONE;
    return string_matches(term, row->file) ||
           string_matches(term, profile->resources.at[row->resource.i].name) ||
           string_matches(term, row->name);
}

static bool matches_any(struct ptop_term *term) {
    for (ptop_function_id id = {1}; id.i < term->profile->functions.len; id.i++)
        if (ptop_term_matches(term, id))
            return true;
    return false;
}

/* Shortening that only cuts off the start of a name leaves a text that the name holds. */
static bool may_be_shortened(struct ptop_text text) {
    static const char *const signs[] = {"::", "…", "..."};
    for (size_t i = 0; i < PTOP_COUNT(signs); i++)
        if (memmem(text.at, text.len, signs[i], strlen(signs[i])))
            return true;
    return false;
}

bool ptop_term_compile(const struct ptop_profile *profile, struct ptop_text text,
                       struct ptop_term *out, struct ptop_error *err) {
    *out = (struct ptop_term){.profile = profile, .text = text, .kind = PTOP_TERM_TEXT};
    TRY(PTOP_NEW(out->answers, profile->strings.texts.len, err));
    const bool is_pattern = ptop_is_pattern(text);
    if ((!is_pattern && !may_be_shortened(text)) || matches_any(out))
        return true;
    memset(out->answers, 0, profile->strings.texts.len);
    out->kind = is_pattern ? PTOP_TERM_PATTERN : PTOP_TERM_SHORT_NAME;
    if (!is_pattern ||
        ptop_pattern_compile_if_valid(ptop_pattern_expression(text), &out->pattern, err))
        return true;
    free(out->answers);
    return false;
}

void ptop_term_free(struct ptop_term *term) {
    ptop_pattern_free(&term->pattern);
    free(term->answers);
}

/* The length of the pattern that the text starts with, or 0. */
static size_t pattern_length(struct ptop_text text) {
    if (!text.len || text.at[0] != '/')
        return 0;
    size_t end = 1;
    for (size_t depth = 0; end < text.len && (depth || text.at[end] != ','); end++) {
        const char c = text.at[end];
        depth += c == '(' || c == '[' || c == '{' || c == '<';
        depth -= depth && (c == ')' || c == ']' || c == '}' || c == '>');
        if (c == '/' && (end + 1 == text.len || text.at[end + 1] == ','))
            return end + 1;
    }
    return 0;
}

bool ptop_search_next_term(struct ptop_text *search, struct ptop_text *term) {
    while (search->at) {
        *search = ptop_text_trim(*search);
        const size_t len = pattern_length(*search);
        if (len) {
            *term = ptop_text_slice(*search, 0, len);
            *search = ptop_text_slice(*search, len, search->len);
            return true;
        }
        TRY(ptop_text_split(search, ',', term));
        *term = ptop_text_trim(*term);
        if (term->len)
            return true;
    }
    return false;
}

bool ptop_search_check(const struct ptop_profile *const *profiles, size_t count,
                       struct ptop_text search, struct ptop_text *unmatched,
                       struct ptop_error *err) {
    while (ptop_search_next_term(&search, unmatched)) {
        bool found = false;
        for (size_t i = 0; !found && i < count; i++) {
            struct ptop_term term;
            TRY(ptop_term_compile(profiles[i], *unmatched, &term, err));
            found = matches_any(&term);
            ptop_term_free(&term);
        }
        if (!found)
            return ptop_pattern_check(*unmatched, err);
    }
    *unmatched = ptop_text_of("");
    return true;
}
