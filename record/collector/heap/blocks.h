/* record/collector/heap/blocks.h: the live blocks of one heap, by address. A zeroed one is empty.
 * Each page of addresses is cut into equal parts, so fine that no two blocks start in one. So
 * blocks that are near in the program are near here too; in a hash table most look-ups would miss
 * the processor's caches. Under glibc, the parts take at most half as much memory as the pages. */
#ifndef PTOP_RECORD_COLLECTOR_HEAP_BLOCKS_H
#define PTOP_RECORD_COLLECTOR_HEAP_BLOCKS_H

#include "core/array.h"
#include "core/hash.h"

#define PTOP_LARGEST_BLOCK (UINT64_C(1) << 47)

struct ptop_block {
    uint64_t address; /* 0 for none */
    uint64_t bytes;
    uint32_t site;
    uint32_t interval; /* in which it was allocated */
};

enum { PTOP_RECENT_PAGES = 256 };

struct ptop_blocks {
    PTOP_ARRAY(struct ptop_block_page) pages;
    struct ptop_map row_of_page;        /* to one more than a row */
    uint32_t recent[PTOP_RECENT_PAGES]; /* rows, which may be out of date */
    uint32_t empty_pages;
};

/* *replaced is the block that had the address, or none. */
bool ptop_blocks_put(struct ptop_blocks *blocks, const struct ptop_block *block,
                     struct ptop_block *replaced, struct ptop_error *err);
/* None when the address is unknown. */
struct ptop_block ptop_blocks_take(struct ptop_blocks *blocks, uint64_t address);

/* Yields each block. Start with *cursor at 0. */
bool ptop_blocks_next(const struct ptop_blocks *blocks, uint64_t *cursor, struct ptop_block *out);
void ptop_blocks_free(struct ptop_blocks *blocks);

#endif
