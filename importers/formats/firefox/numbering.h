/* importers/formats/firefox/numbering.h: the indexes that a Firefox Profiler link uses, as our ids.
 */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_NUMBERING_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_NUMBERING_H

#include "core/model/profile.h"

struct ptop_table_numbering {
    PTOP_ARRAY(ptop_function_id) functions;
    PTOP_ARRAY(ptop_resource_id) resources;
};

/* A zeroed one is empty, which is how any other format leaves it. */
struct ptop_numbering {
    /* The file's shared tables; for a file without them, the threads' tables merged. */
    struct ptop_table_numbering shared;
    /* Each thread's own tables, in file order; empty for a file with shared tables. */
    PTOP_ARRAY(struct ptop_table_numbering) threads;
    PTOP_ARRAY(ptop_category_id) categories;
    bool has_time_zero; /* if not, a link's range counts from the start of the profile's extent */
    int64_t time_zero;
};

/* Fills `shared` from the threads' tables: distinct rows, in order of first appearance.
 * With `threads_repeat`, a thread's own table is cut down to its distinct rows too. */
bool ptop_numbering_merge(struct ptop_numbering *numbering, const struct ptop_profile *profile,
                          bool threads_repeat, struct ptop_error *err);
void ptop_numbering_free(struct ptop_numbering *numbering);

#endif
