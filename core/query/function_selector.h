/* core/query/function_selector.h: functions as a transform's argument spells them.
 *
 *   NAME                      every function of that name
 *   NAME@LIBRARY, NAME@FILE, NAME@FILE:LINE, NAME@FILE:LINE:COLUMN
 *   ...#N                     after the @ or a qualifier: the Nth of those, from 1
 *
 * A function whose own name holds the @ wins. In a list "\;" is a semicolon; backslashes are
 * special only before a semicolon, where two stand for one. */
#ifndef PTOP_CORE_QUERY_FUNCTION_SELECTOR_H
#define PTOP_CORE_QUERY_FUNCTION_SELECTOR_H

#include "core/model/profile.h"
#include "core/query/transform.h"

/* The functions that each name of an argument stands for. */
struct ptop_selection {
    PTOP_ARRAY(ptop_function_id) functions; /* rising within each name */
    PTOP_ARRAY(uint32_t) ends;              /* where each name's functions end */
};

/* A name that the profile lacks stands for no function. Start with {0}; free it even on failure. */
bool ptop_selector_resolve(const struct ptop_profile *profile,
                           const struct ptop_transform *transform, struct ptop_selection *out,
                           struct ptop_error *err);
bool ptop_selection_has(const struct ptop_selection *list, uint32_t name,
                        ptop_function_id function);
void ptop_selection_free(struct ptop_selection *list);

/* Appends the shortest argument that means exactly these functions, in this order. */
bool ptop_selector_spell(const struct ptop_profile *profile, const ptop_function_id *functions,
                         uint32_t count, struct ptop_buffer *out, struct ptop_error *err);

/* Appends a name as the end of an argument, where it means every function that has it. */
bool ptop_selector_escape(struct ptop_text name, struct ptop_buffer *out, struct ptop_error *err);

/* Fails, offering the nearest names, on a function, library or category that none of the
 * profiles has. */
bool ptop_selector_check(const struct ptop_profile *const *profiles, size_t count,
                         const struct ptop_transform *transform, struct ptop_error *err);

#endif
