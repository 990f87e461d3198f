/* core/query/functions/own_code.h: tells the program's own functions from those of libraries,
 * runtimes and standard headers. */
#ifndef PTOP_CORE_QUERY_FUNCTIONS_OWN_CODE_H
#define PTOP_CORE_QUERY_FUNCTIONS_OWN_CODE_H

#include "core/model/profile.h"

/* Overrides the built-in rules, and earlier calls, for the functions that match a search term. */
bool ptop_owners_add_rule(struct ptop_profile *profile, struct ptop_text term,
                          enum ptop_owner owner, struct ptop_error *err);

/* Classifies the functions that are new since the last call. */
bool ptop_owners_classify(struct ptop_profile *profile, struct ptop_error *err);

/* False for a function that has not been classified. */
static inline bool ptop_is_library_code(const struct ptop_profile *profile,
                                        ptop_function_id function) {
    return function.i < profile->derived.owners.len &&
           profile->derived.owners.at[function.i] == PTOP_LIBRARY_CODE;
}

#endif
