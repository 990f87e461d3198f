/* importers/formats/ptop/output.h: gathers rows into blocks and blocks into chunks, and writes
 * those. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_OUTPUT_H
#define PTOP_IMPORTERS_FORMATS_PTOP_OUTPUT_H

#include <zstd.h>

#include "importers/formats/ptop/block.h"

struct native_output {
    int descriptor;
    uint64_t size;
    uint32_t chain;
    struct native_block block;
    size_t text_bytes;          /* in the block */
    uint32_t room;              /* rows that may be added to the block without a look */
    struct ptop_buffer content; /* of the chunk in the making */
    struct ptop_buffer chunk;
    ZSTD_CCtx *compressor;
    bool is_hurried;
    struct ptop_error *err; /* where every failure goes */
};

/* Writes the header. Free the output whatever happens. */
bool native_output_open(struct native_output *out, int descriptor, uint32_t root_pid,
                        struct ptop_error *err);
/* Writes all that was gathered, if there is anything. */
bool native_output_flush(struct native_output *out);
bool native_output_end(struct native_output *out);
void native_output_free(struct native_output *out);

bool native_output_start_block(struct native_output *out, enum native_table table);

/* Makes room for a row; texts for it are kept after this. */
static inline bool native_output_prepare(struct native_output *out, enum native_table table) {
    return (out->room && out->block.table == table) || native_output_start_block(out, table);
}

/* The row that room was made for, or up to `room` of them, to be filled in place. */
static inline void *native_output_rows(struct native_output *out, uint32_t count, size_t size) {
    char *first = (char *)out->block.cells.at + out->block.rows * size;
    out->room -= PTOP_MIN(out->room, count);
    out->block.rows += count;
    return first;
}

static inline bool native_output_add(struct native_output *out, const void *row, size_t size) {
    memcpy(native_output_rows(out, 1, size), row, size);
    return true;
}

/* Gives the cell for a text, which is borrowed until the next flush. */
bool native_output_keep(struct native_output *out, struct ptop_text text, uint64_t *cell);

#endif
