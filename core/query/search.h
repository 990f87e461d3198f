/* core/query/search.h: which functions the implementation filter and a search term select. */
#ifndef PTOP_CORE_QUERY_SEARCH_H
#define PTOP_CORE_QUERY_SEARCH_H

#include "core/base/pattern.h"
#include "core/model/profile.h"
#include "core/query/transform.h"

bool ptop_function_passes(const struct ptop_profile *profile, ptop_function_id function,
                          enum ptop_implementation implementation);

/* A term is sought in a function's name, file and library, in any case. If no function holds it as
 * it stands, it may be a /PATTERN/ or a shortened name. Borrows the profile and the text. */
struct ptop_term {
    const struct ptop_profile *profile;
    struct ptop_text text;
    enum { PTOP_TERM_TEXT, PTOP_TERM_PATTERN, PTOP_TERM_SHORT_NAME } kind;
    struct ptop_pattern pattern;
    uint8_t *answers; /* by string: 0 until it is tested, then 1 more than whether it matches */
};

/* An invalid pattern matches nothing. On failure *out needs no freeing. */
bool ptop_term_compile(const struct ptop_profile *profile, struct ptop_text text,
                       struct ptop_term *out, struct ptop_error *err);
bool ptop_term_matches(struct ptop_term *term, ptop_function_id function);
void ptop_term_free(struct ptop_term *term);

/* Takes the next term off a comma-separated search, trimmed; empty ones are passed over. A comma
 * within the brackets of a pattern does not end it. */
bool ptop_search_next_term(struct ptop_text *search, struct ptop_text *term);

/* What to say of a term that matches nothing, which goes in as PTOP_TEXT_ARG. */
#define PTOP_VAIN_SEARCH "no function, file or library matches \"%.*s\""

/* Gives the first term that matches no function in any of the profiles, or an empty text. Fails if
 * that term is an invalid pattern. */
bool ptop_search_check(const struct ptop_profile *const *profiles, size_t count,
                       struct ptop_text search, struct ptop_text *unmatched,
                       struct ptop_error *err);

#endif
