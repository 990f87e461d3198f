/* record/collector/measures/heap/blocks.h: the live blocks of one heap, by address. A zeroed one is
 * empty. Each page of addresses is cut into equal parts, so fine that no two blocks start in one.
 * So blocks that are near in the program are near here too; in a hash table most look-ups would
 * miss the processor's caches. Under glibc, the parts take at most half as much memory as the
 * pages. What every call of malloc and free needs is inline. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_HEAP_BLOCKS_H
#define PTOP_RECORD_COLLECTOR_MEASURES_HEAP_BLOCKS_H

#include "core/base/array.h"
#include "core/base/hash.h"

#define PTOP_LARGEST_BLOCK (UINT64_C(1) << 47)

struct ptop_block {
    uint64_t address; /* 0 for none */
    uint64_t bytes;
    uint32_t site;
    uint32_t interval; /* in which it was allocated */
};

enum {
    PTOP_BLOCK_PAGE_BITS = 14,
    PTOP_BLOCK_PAGE_BYTES = 1 << PTOP_BLOCK_PAGE_BITS,
    PTOP_BLOCK_KEY_BITS = 16,
    PTOP_RECENT_PAGES = 2048
};

struct ptop_block_slot {
    uint64_t bytes_and_key; /* the key is one more than the offset in the page; 0 for none */
    uint32_t site, interval;
};

struct ptop_block_page {
    uint64_t number;
    struct ptop_block_slot *slots;
    uint32_t len, part_bits;
};

struct ptop_blocks {
    PTOP_ARRAY(struct ptop_block_page) pages;
    struct ptop_map row_of_page;        /* to a row + 1 */
    uint32_t recent[PTOP_RECENT_PAGES]; /* rows, which may be out of date */
    uint32_t empty_pages;
};

static inline uint16_t ptop_block_key(uint64_t address) {
    return (uint16_t)(address % PTOP_BLOCK_PAGE_BYTES + 1);
}

static inline uint16_t ptop_block_key_in(const struct ptop_block_slot *slot) {
    return (uint16_t)slot->bytes_and_key;
}

static inline struct ptop_block_slot *ptop_block_slot(const struct ptop_block_page *page,
                                                      uint16_t key) {
    return &page->slots[(key - 1) >> page->part_bits];
}

static inline struct ptop_block_page *ptop_blocks_page(struct ptop_blocks *blocks,
                                                       uint64_t address) {
    const uint64_t number = address / PTOP_BLOCK_PAGE_BYTES;
    uint32_t *row = &blocks->recent[number % PTOP_RECENT_PAGES];
    if (*row >= blocks->pages.len || blocks->pages.at[*row].number != number)
        *row = ptop_map_get(&blocks->row_of_page, number) - 1;
    return *row < blocks->pages.len ? &blocks->pages.at[*row] : NULL;
}

/* None when the address is unknown. */
static inline struct ptop_block ptop_blocks_take(struct ptop_blocks *blocks, uint64_t address) {
    struct ptop_block_page *page = ptop_blocks_page(blocks, address);
    struct ptop_block_slot *slot = page ? ptop_block_slot(page, ptop_block_key(address)) : NULL;
    if (!slot || ptop_block_key_in(slot) != ptop_block_key(address))
        return (struct ptop_block){0};
    const struct ptop_block taken = {address, slot->bytes_and_key >> PTOP_BLOCK_KEY_BITS,
                                     slot->site, slot->interval};
    slot->bytes_and_key = 0;
    blocks->empty_pages += --page->len == 0;
    return taken;
}

/* False, with nothing changed, unless the block's place is there and free. */
static inline bool ptop_blocks_try_to_put(struct ptop_blocks *blocks, struct ptop_block block) {
    const uint16_t key = ptop_block_key(block.address);
    struct ptop_block_page *page = ptop_blocks_page(blocks, block.address);
    struct ptop_block_slot *slot = page ? ptop_block_slot(page, key) : NULL;
    if (!slot || ptop_block_key_in(slot))
        return false;
    *slot = (struct ptop_block_slot){block.bytes << PTOP_BLOCK_KEY_BITS | key, block.site,
                                     block.interval};
    blocks->empty_pages -= page->len++ == 0;
    return true;
}

/* Makes a free place for the address. *replaced is the block that had it, or none. */
bool ptop_blocks_make_room(struct ptop_blocks *blocks, uint64_t address,
                           struct ptop_block *replaced, struct ptop_error *err);

/* Yields each block. Start with *cursor at 0. */
bool ptop_blocks_next(const struct ptop_blocks *blocks, uint64_t *cursor, struct ptop_block *out);
void ptop_blocks_free(struct ptop_blocks *blocks);

#endif
