/* core/query/function_selector.h: functions as a transform's argument spells them.
 *
 *   NAME                      every function of that name
 *   NAME@LIBRARY, NAME@FILE, NAME@FILE:LINE, NAME@FILE:LINE:COLUMN
 *   ...#N                     after the @ or a qualifier: the Nth of those, from 1
 *   /PATTERN/                 every function whose name matches
 *   short:NAME                those that fit a shortened name best
 *   file:NAME, library:NAME, package:NAME     the functions of that group
 *   root:NAME                 a root of a split; a qualifier may follow
 *
 * A function whose own name is the whole text wins. In a list "\;" is a semicolon; backslashes are
 * special only before a semicolon, where two stand for one. */
#ifndef PTOP_CORE_QUERY_FUNCTION_SELECTOR_H
#define PTOP_CORE_QUERY_FUNCTION_SELECTOR_H

#include "core/model/profile.h"
#include "core/query/transform.h"

#define PTOP_SHORT_NAME_PREFIX "short:"
#define PTOP_ROOT_PREFIX "root:"

/* The functions that each name of an argument stands for. */
struct ptop_selection {
    /* Optional, by function, and set by the caller: a pattern is tried only on these. */
    const bool *candidates;
    PTOP_ARRAY(ptop_function_id) functions; /* rising within each name */
    PTOP_ARRAY(uint32_t) ends;              /* where each name's functions end */
    PTOP_ARRAY(bool)
    is_group; /* for each name. In a path, a group stands for a run of its functions. */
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

/* Appends a name to an argument, with the separator unless it is the last. */
bool ptop_selector_escape(struct ptop_text name, bool is_last, struct ptop_buffer *out,
                          struct ptop_error *err);

/* Moves the next name of an argument, unescaped, to `name`. rest->at is NULL after the last. */
bool ptop_selector_take_name(struct ptop_text *rest, enum ptop_argument argument,
                             struct ptop_buffer *name, struct ptop_error *err);
/* Adds one such name to a selection. */
bool ptop_selection_add(struct ptop_selection *list, const struct ptop_profile *profile,
                        struct ptop_text name, struct ptop_error *err);

#endif
