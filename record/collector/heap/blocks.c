#include "record/collector/heap/blocks.h"

#include <stdlib.h>

enum { PAGE_BITS = 14, PAGE_BYTES = 1 << PAGE_BITS, KEY_BITS = 16, FEWEST_PAGES_TO_TIDY = 256 };

struct slot {
    uint64_t bytes_and_key; /* the key is one more than the offset in the page; 0 for none */
    uint32_t site, interval;
};

struct ptop_block_page {
    uint64_t number;
    struct slot *slots;
    uint32_t len, part_bits;
};

static uint16_t key_of(uint64_t address) {
    return (uint16_t)(address % PAGE_BYTES + 1);
}

static uint16_t key_in(const struct slot *slot) {
    return (uint16_t)slot->bytes_and_key;
}

static struct ptop_block block_in(const struct ptop_block_page *page, const struct slot *slot) {
    return (struct ptop_block){key_in(slot) ? page->number * PAGE_BYTES + key_in(slot) - 1 : 0,
                               slot->bytes_and_key >> KEY_BITS, slot->site, slot->interval};
}

static uint32_t count_parts(const struct ptop_block_page *page) {
    return PAGE_BYTES >> page->part_bits;
}

static struct slot *slot_of(const struct ptop_block_page *page, uint16_t key) {
    return &page->slots[(key - 1) >> page->part_bits];
}

static bool separate(struct ptop_block_page *page, uint16_t key, uint16_t other,
                     struct ptop_error *err) {
    struct ptop_block_page finer = *page;
    while (!(((key - 1) ^ (other - 1)) >> finer.part_bits))
        finer.part_bits--;
    TRY(PTOP_NEW(finer.slots, count_parts(&finer), err));
    for (const struct slot *slot = page->slots; slot < page->slots + count_parts(page); slot++)
        if (key_in(slot))
            *slot_of(&finer, key_in(slot)) = *slot;
    free(page->slots);
    page->slots = finer.slots;
    page->part_bits = finer.part_bits;
    return true;
}

static inline struct ptop_block_page *find_page(struct ptop_blocks *blocks, uint64_t number) {
    uint32_t *row = &blocks->recent[number % PTOP_RECENT_PAGES];
    if (*row >= blocks->pages.len || blocks->pages.at[*row].number != number)
        *row = ptop_map_get(&blocks->row_of_page, number) - 1;
    return *row < blocks->pages.len ? &blocks->pages.at[*row] : NULL;
}

/* A page that has emptied is likely to be used again, so they go only when they are the most. */
static bool drop_empty_pages(struct ptop_blocks *blocks, struct ptop_error *err) {
    for (uint32_t i = blocks->pages.len; i-- > 0;) {
        struct ptop_block_page *page = &blocks->pages.at[i];
        if (page->len == 0) {
            free(page->slots);
            page->slots = NULL;
            *page = blocks->pages.at[--blocks->pages.len];
        }
    }
    blocks->empty_pages = 0;
    ptop_map_free(&blocks->row_of_page);
    for (uint32_t i = 0; i < blocks->pages.len; i++) {
        uint32_t *row = ptop_map_slot(&blocks->row_of_page, blocks->pages.at[i].number, err);
        TRY(row);
        *row = i + 1;
    }
    return true;
}

static struct ptop_block_page *add_page(struct ptop_blocks *blocks, uint64_t number,
                                        struct ptop_error *err) {
    if (blocks->empty_pages > PTOP_MAX(FEWEST_PAGES_TO_TIDY, blocks->pages.len / 2) &&
        !drop_empty_pages(blocks, err))
        return NULL;
    struct ptop_block_page page = {.number = number, .part_bits = PAGE_BITS};
    uint32_t *row = ptop_map_slot(&blocks->row_of_page, number, err);
    if (!row || !PTOP_RESERVE(&blocks->pages, (size_t)blocks->pages.len + 1, err) ||
        !PTOP_NEW(page.slots, 1, err))
        return NULL;
    blocks->pages.at[blocks->pages.len++] = page;
    *row = blocks->pages.len;
    blocks->empty_pages++;
    return &blocks->pages.at[*row - 1];
}

bool ptop_blocks_put(struct ptop_blocks *blocks, const struct ptop_block *block,
                     struct ptop_block *replaced, struct ptop_error *err) {
    const uint64_t number = block->address / PAGE_BYTES;
    const uint16_t key = key_of(block->address);
    struct ptop_block_page *page = find_page(blocks, number);
    TRY(page || (page = add_page(blocks, number, err)));
    const uint16_t other = key_in(slot_of(page, key));
    TRY(!other || other == key || separate(page, key, other, err));
    struct slot *slot = slot_of(page, key);
    *replaced = block_in(page, slot);
    blocks->empty_pages -= page->len == 0;
    page->len += !key_in(slot);
    *slot = (struct slot){block->bytes << KEY_BITS | key, block->site, block->interval};
    return true;
}

struct ptop_block ptop_blocks_take(struct ptop_blocks *blocks, uint64_t address) {
    struct ptop_block_page *page = find_page(blocks, address / PAGE_BYTES);
    struct slot *slot = page ? slot_of(page, key_of(address)) : NULL;
    if (!slot || key_in(slot) != key_of(address))
        return (struct ptop_block){0};
    const struct ptop_block taken = block_in(page, slot);
    *slot = (struct slot){0};
    blocks->empty_pages += --page->len == 0;
    return taken;
}

bool ptop_blocks_next(const struct ptop_blocks *blocks, uint64_t *cursor, struct ptop_block *out) {
    for (uint32_t row; (row = (uint32_t)(*cursor >> 32)) < blocks->pages.len;) {
        const struct ptop_block_page *page = &blocks->pages.at[row];
        const uint32_t at = (uint32_t)(*cursor)++;
        if (at == count_parts(page))
            *cursor = ptop_pair(row + 1, 0);
        else if ((*out = block_in(page, &page->slots[at])).address)
            return true;
    }
    return false;
}

void ptop_blocks_free(struct ptop_blocks *blocks) {
    for (uint32_t i = 0; i < blocks->pages.len; i++)
        free(blocks->pages.at[i].slots);
    free(blocks->pages.at);
    ptop_map_free(&blocks->row_of_page);
}
