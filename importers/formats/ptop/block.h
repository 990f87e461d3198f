/* importers/formats/ptop/block.h: some rows of one table, to and from coded columns. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_BLOCK_H
#define PTOP_IMPORTERS_FORMATS_PTOP_BLOCK_H

#include "core/base/array.h"
#include "core/base/text.h"
#include "importers/formats/ptop/tables.h"

enum { BLOCK_MOST_ROWS = 65536 };

/* Start with {0} and reuse it. */
struct native_block {
    enum native_table table;
    uint32_t rows;
    PTOP_ARRAY(uint64_t) cells;         /* row after row */
    PTOP_ARRAY(struct ptop_text) texts; /* borrowed; a cell counts them from 1 */
    struct ptop_buffer columns;         /* room for coding */
};

static inline struct ptop_text native_block_text(const struct native_block *block, uint64_t cell) {
    return cell ? block->texts.at[cell - 1] : ptop_text_of("");
}

/* Appends the block to a chunk's content. */
bool native_block_encode(struct native_block *block, struct ptop_buffer *out,
                         struct ptop_error *err);
/* Takes the next block off `content`, which the texts then borrow. A block of an unknown table
 * comes back without rows. Malformed content is PTOP_E_INVALID. */
bool native_block_decode(struct ptop_text *content, struct native_block *block,
                         struct ptop_error *err);
void native_block_free(struct native_block *block);

#endif
