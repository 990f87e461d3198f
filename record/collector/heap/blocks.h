/* record/collector/heap/blocks.h: the live blocks of one heap, by address. A zeroed table is
 * empty. It holds them in place, since a look-up is mostly a miss in the processor's cache. */
#ifndef PTOP_RECORD_COLLECTOR_HEAP_BLOCKS_H
#define PTOP_RECORD_COLLECTOR_HEAP_BLOCKS_H

#include "core/array.h"

struct ptop_block {
    uint64_t address; /* 0 for none */
    uint64_t bytes;
    uint32_t site;
    uint32_t interval; /* in which it was allocated */
};

struct ptop_blocks {
    struct ptop_block *slots;
    size_t len, cap;
    unsigned shift;
};

/* *replaced is the block that had the address, or none. */
bool ptop_blocks_put(struct ptop_blocks *blocks, struct ptop_block block,
                     struct ptop_block *replaced, struct ptop_error *err);
/* None when the address is unknown. */
struct ptop_block ptop_blocks_take(struct ptop_blocks *blocks, uint64_t address);

static inline size_t ptop_blocks_home(const struct ptop_blocks *blocks, uint64_t address) {
    address *= UINT64_C(0x9E3779B97F4A7C15);
    return (size_t)((address ^ address >> 32) * UINT64_C(0xD6E8FEB86659FD93) >> blocks->shift);
}

static inline void ptop_blocks_prefetch(const struct ptop_blocks *blocks, uint64_t address) {
    if (blocks->cap) {
        const struct ptop_block *home = &blocks->slots[ptop_blocks_home(blocks, address)];
        __builtin_prefetch(home);
        __builtin_prefetch(&home[1].bytes);
    }
}

#endif
