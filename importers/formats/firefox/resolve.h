/* importers/formats/firefox/resolve.h: what the steps that turn a raw file into the model share. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_RESOLVE_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_RESOLVE_H

#include "importers/formats/firefox/numbering.h"
#include "importers/formats/firefox/raw.h"

struct resolver {
    const struct ptop_import *import;
    struct ptop_profile *profile;
    struct ptop_error *err;
    const struct raw_meta *meta; /* the root process's */
    bool is_processed;
    bool has_old_labels, has_category_bits;
    int64_t interval;
    PTOP_ARRAY(ptop_category_id) categories;

    struct raw_process *process; /* the one at hand */
    int64_t time_offset;         /* of its clock against the root's */
};

/* One set of tables, by the file's indexes. */
struct resolved_tables {
    const struct ptop_string_list *strings;
    struct ptop_table_numbering numbering;
    PTOP_ARRAY(ptop_location_id) locations;
    /* A table's stacks are added in one run, so the file's N is our first_stack + N. */
    uint32_t first_stack, stack_count;
};

/* A null gives no category. */
bool resolve_category(const struct resolver *resolver, struct row row, uint32_t column,
                      ptop_category_id *out);

/* These two fill `locations` and `numbering`. */
bool resolve_gecko_frames(const struct resolver *resolver, const struct raw_tables *tables,
                          struct resolved_tables *out);
bool resolve_processed_frames(const struct resolver *resolver, const struct raw_tables *tables,
                              struct resolved_tables *out);

/* Markers whose payloads are allocations go to the raw thread's allocation tables instead. */
bool resolve_markers(const struct resolver *resolver, struct raw_thread *raw,
                     const struct resolved_tables *tables, ptop_thread_id thread);

#endif
