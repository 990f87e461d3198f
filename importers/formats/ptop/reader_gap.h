/* importers/formats/ptop/reader_gap.h: a stretch of a .ptop stream whose events are left out. Its
 * other rows are set aside, since later events refer to them. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_READER_GAP_H
#define PTOP_IMPORTERS_FORMATS_PTOP_READER_GAP_H

#include "importers/formats/ptop/read_rows.h"

/* Start with {0}; the owner frees `blocks`. */
struct native_gap {
    struct ptop_buffer blocks;
    struct ptop_trimmed events;
};

/* Takes in the content of one chunk, and does not change the profile. */
bool native_gap_widen(struct native_gap *gap, struct native_rows *rows, struct ptop_text content,
                      struct ptop_error *err);
/* Drops the profile's events, which are older than the gap, adds the rows that were set aside, and
 * empties the gap. */
bool native_gap_close(struct native_gap *gap, struct native_rows *rows, struct ptop_error *err);

#endif
