/* importers/formats/firefox/link/view.h: the view that a Firefox Profiler link asks for, as a
 * query. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_VIEW_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_VIEW_H

#include "core/model/profile.h"
#include "core/query/query.h"
#include "importers/formats/firefox/numbering.h"

/* `settings` is the link's query string. One that cannot be applied is left out, and becomes a
 * warning of the profile. The caller frees the query even on failure. */
bool ptop_link_read_view(struct ptop_text settings, const struct ptop_numbering *numbering,
                         struct ptop_profile *profile, struct ptop_query *query,
                         struct ptop_error *err);
/* Appends what the link's list of markers is searched for. It is no part of the query. */
bool ptop_link_read_marker_search(struct ptop_text settings, struct ptop_buffer *out,
                                  struct ptop_error *err);

#endif
