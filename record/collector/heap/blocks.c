#include "record/collector/heap/blocks.h"

#include <stdlib.h>

enum { FIRST_BITS = 4 };

/* The address's slot, or the empty one where it would go. */
static size_t find(const struct ptop_blocks *blocks, uint64_t address) {
    size_t at = ptop_blocks_home(blocks, address);
    while (blocks->slots[at].address && blocks->slots[at].address != address)
        at = (at + 1) & (blocks->cap - 1);
    return at;
}

static bool grow(struct ptop_blocks *blocks, struct ptop_error *err) {
    const unsigned shift = blocks->cap ? blocks->shift - 1 : 64 - FIRST_BITS;
    struct ptop_blocks grown = {
        .len = blocks->len, .cap = (size_t)1 << (64 - shift), .shift = shift};
    TRY(PTOP_NEW(grown.slots, grown.cap, err));
    for (size_t i = 0; i < blocks->cap; i++)
        if (blocks->slots[i].address)
            grown.slots[find(&grown, blocks->slots[i].address)] = blocks->slots[i];
    free(blocks->slots);
    *blocks = grown;
    return true;
}

bool ptop_blocks_put(struct ptop_blocks *blocks, struct ptop_block block,
                     struct ptop_block *replaced, struct ptop_error *err) {
    TRY(blocks->len < blocks->cap / 8 * 5 || grow(blocks, err));
    struct ptop_block *slot = &blocks->slots[find(blocks, block.address)];
    *replaced = *slot;
    *slot = block;
    blocks->len += !replaced->address;
    return true;
}

struct ptop_block ptop_blocks_take(struct ptop_blocks *blocks, uint64_t address) {
    if (blocks->len == 0)
        return (struct ptop_block){0};
    const size_t mask = blocks->cap - 1;
    size_t hole = find(blocks, address);
    const struct ptop_block taken = blocks->slots[hole];
    if (!taken.address)
        return taken;
    /* Later blocks of the run move back into the hole, so that no tombstone is needed. */
    for (size_t at = (hole + 1) & mask; blocks->slots[at].address; at = (at + 1) & mask) {
        const size_t home = ptop_blocks_home(blocks, blocks->slots[at].address);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            blocks->slots[hole] = blocks->slots[at];
            hole = at;
        }
    }
    blocks->slots[hole] = (struct ptop_block){0};
    blocks->len--;
    return taken;
}
