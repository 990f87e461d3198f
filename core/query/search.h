/* core/query/search.h: which functions the implementation filter and a search term select. */
#ifndef PTOP_CORE_QUERY_SEARCH_H
#define PTOP_CORE_QUERY_SEARCH_H

#include "core/model/profile.h"
#include "core/query/transform.h"

bool ptop_function_passes(const struct ptop_profile *profile, ptop_function_id function,
                          enum ptop_implementation implementation);

/* Whether the term is in the function's name, file or library, in any case. */
bool ptop_function_matches(const struct ptop_profile *profile, ptop_function_id function,
                           struct ptop_text term);

/* Takes the next term off a comma-separated search, trimmed; empty ones are passed over. */
bool ptop_search_next_term(struct ptop_text *search, struct ptop_text *term);

#endif
