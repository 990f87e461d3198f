#include "core/query/search.h"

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

bool ptop_function_matches(const struct ptop_profile *profile, ptop_function_id function,
                           struct ptop_text term) {
    const struct ptop_function *row = &profile->functions.at[function.i];
    return ptop_text_contains(ptop_string_text(profile, row->name), term) ||
           ptop_text_contains(ptop_string_text(profile, row->file), term) ||
           ptop_text_contains(ptop_text_of(ptop_function_library(profile, function)), term);
}

bool ptop_search_next_term(struct ptop_text *search, struct ptop_text *term) {
    while (ptop_text_split(search, ',', term)) {
        *term = ptop_text_trim(*term);
        if (term->len)
            return true;
    }
    return false;
}
