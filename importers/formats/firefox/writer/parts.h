/* importers/formats/firefox/writer/parts.h: the parts of a processed profile, version 70. Each
 * writes one or more members of an object, with a comma before each. Strings keep the profile's
 * numbers; other tables have no row for "none", so theirs are 1 less. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_WRITER_PARTS_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_WRITER_PARTS_H

#include "importers/formats/export_job.h"

enum { MILLISECOND_DECIMALS = 6 };

/* Writes `,"key":[...]`, with the statement `cell` for each `row` from `first` up to `end`. */
#define PUT_COLUMN(out, key, row, first, end, cell)                          \
    do {                                                                     \
        put(out, ",\"" key "\":[");                                          \
        for (uint32_t row = (first); row < (end) && !(out)->failed; row++) { \
            put(out, row == (first) ? "" : ",");                             \
            cell;                                                            \
        }                                                                    \
        put(out, "]");                                                       \
    } while (0)

/* Opens a table, for columns and then a brace to follow. */
static inline void begin_table(struct output *out, const char *key, uint32_t length) {
    put_format(out, ",\"%s\":{\"length\":%u", key, length);
}

static inline void put_repeated(struct output *out, const char *key, uint32_t count,
                                const char *cell) {
    put_format(out, ",\"%s\":[", key);
    for (uint32_t i = 0; i < count; i++) {
        put(out, i ? "," : "");
        put(out, cell);
    }
    put(out, "]");
}

/* For a row of a table whose row 0 means none. */
static inline void put_row(struct output *out, uint32_t row, const char *none) {
    if (row)
        put_integer(out, row - 1);
    else
        put(out, none);
}

static inline void put_time(const struct export_job *job, int64_t time) {
    put_decimal(job->out, export_time(job, time), MILLISECOND_DECIMALS);
}

/* The default category comes first, since the viewer takes the first grey one for it. */
static inline uint32_t firefox_category(const struct export_job *job, ptop_category_id id) {
    const uint32_t usual = job->profile->default_category.i;
    return !id.i || id.i == usual ? 0 : id.i - (id.i > usual ? 1u : 0u);
}

/* "libs", and "shared", which holds the strings: none may be added afterwards. */
bool firefox_put_tables(struct export_job *job);
/* A thread's "markers": its own, its spans, and the frames if asked. */
bool firefox_put_markers(struct export_job *job, const struct ptop_thread *thread,
                         bool with_frames);
/* The "markerSchema" of "meta", once all markers are written. */
bool firefox_put_schemas(struct export_job *job);

#endif
