/* importers/formats/firefox/link/setting.h: what the readers of a link's settings share. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_SETTING_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_SETTING_H

#include "core/model/builder.h"
#include "core/query/query.h"
#include "importers/formats/firefox/link/index_list.h"
#include "importers/formats/firefox/numbering.h"

/* The link versions that changed a meaning. */
enum {
    PTOP_LINK_LABELS_IN_JS_PATHS = 4,
    PTOP_LINK_COMPACT_THREADS = 6,
    PTOP_LINK_FIXED_STAND_INS = 10,
    PTOP_LINK_SHARED_TABLES = 15,
    PTOP_LINK_NEWEST = 17,
};

struct ptop_link_view {
    struct ptop_profile *profile;
    const struct ptop_numbering *numbering;
    struct ptop_query *query;
    uint64_t version;
    struct ptop_index_list threads; /* those selected; all exist */
};

/* Fails with the reason why a setting cannot be applied. */
#define PTOP_UNUSABLE(err, ...)                                                          \
    PTOP_FAIL(err, PTOP_E_QUERY, "a link that fits its profile", "Copy the link again.", \
              __VA_ARGS__)

/* After a failure: turns such a reason into a warning, and lets any other error stand. */
bool ptop_link_leave_out(struct ptop_link_view *view, const char *what, struct ptop_text text,
                         struct ptop_error *err);

#endif
