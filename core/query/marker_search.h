/* core/query/marker_search.h: the search syntax for markers. Terms are separated by commas, and any
 * one suffices. "key:text" tests one field, or name, cat or type; "-key:text" excludes. A term in
 * double quotes is a whole name, in which two quotes stand for one; a leading "-" excludes it. */
#ifndef PTOP_CORE_QUERY_MARKER_SEARCH_H
#define PTOP_CORE_QUERY_MARKER_SEARCH_H

#include "core/model/profile.h"

/* `scratch` is reused from marker to marker. A search without terms matches every marker. */
bool ptop_marker_matches(const struct ptop_profile *profile, const struct ptop_thread *thread,
                         const struct ptop_marker *marker, struct ptop_text search,
                         struct ptop_fields *scratch, bool *out, struct ptop_error *err);

/* Appends the term that means the markers of exactly this name. */
bool ptop_marker_spell_name(struct ptop_text name, struct ptop_buffer *out, struct ptop_error *err);

#endif
