#include "record/collector/heap/blocks.h"

#include <stdlib.h>

enum { PAGE_BYTES = 4096, KEY_BITS = 16, FEWEST_PAGES_TO_TIDY = 4096 };

struct slot {
    uint64_t bytes_and_key; /* the key is one more than the offset in the page; 0 for none */
    uint32_t site, interval;
};

struct ptop_block_page {
    uint64_t number;
    struct slot *slots;
    uint32_t len, cap;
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

/* By the golden ratio, which spreads blocks of one size evenly. */
static uint32_t home_of(const struct ptop_block_page *page, uint16_t key) {
    return (uint32_t)((uint64_t)(key * (UINT32_C(0x9E3779B9) >> 4)) * page->cap >> 32);
}

/* The key's slot, or the empty one where it would go. */
static uint32_t find_slot(const struct ptop_block_page *page, uint16_t key) {
    uint32_t at = home_of(page, key);
    while (key_in(&page->slots[at]) && key_in(&page->slots[at]) != key)
        at = (at + 1) & (page->cap - 1);
    return at;
}

static bool grow(struct ptop_block_page *page, struct ptop_error *err) {
    struct ptop_block_page grown = {page->number, NULL, page->len, PTOP_MAX(2, 2 * page->cap)};
    TRY(PTOP_NEW(grown.slots, grown.cap, err));
    for (const struct slot *slot = page->slots; page->cap-- > 0; slot++)
        if (key_in(slot))
            grown.slots[find_slot(&grown, key_in(slot))] = *slot;
    free(page->slots);
    *page = grown;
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
    const uint32_t count = blocks->pages.len;
    blocks->pages.len = blocks->empty_pages = 0;
    ptop_map_free(&blocks->row_of_page);
    for (uint32_t i = 0; i < count; i++) {
        if (blocks->pages.at[i].len == 0)
            free(blocks->pages.at[i].slots);
        else
            blocks->pages.at[blocks->pages.len++] = blocks->pages.at[i];
    }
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
    uint32_t *row = ptop_map_slot(&blocks->row_of_page, number, err);
    if (!row || !PTOP_PUSH(&blocks->pages, err, (struct ptop_block_page){.number = number}))
        return NULL;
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
    TRY(page->len < page->cap * 3 / 4 || grow(page, err));
    struct slot *slot = &page->slots[find_slot(page, key)];
    *replaced = block_in(page, slot);
    blocks->empty_pages -= page->len == 0;
    page->len += !key_in(slot);
    *slot = (struct slot){block->bytes << KEY_BITS | key, block->site, block->interval};
    return true;
}

struct ptop_block ptop_blocks_take(struct ptop_blocks *blocks, uint64_t address) {
    struct ptop_block_page *page = find_page(blocks, address / PAGE_BYTES);
    if (!page || page->len == 0)
        return (struct ptop_block){0};
    struct slot *slots = page->slots;
    const uint32_t mask = page->cap - 1;
    uint32_t hole = find_slot(page, key_of(address));
    const struct ptop_block taken = block_in(page, &slots[hole]);
    if (!taken.address)
        return taken;
    /* Later blocks of the run move back into the hole, so that no tombstone is needed. */
    for (uint32_t at = (hole + 1) & mask; key_in(&slots[at]); at = (at + 1) & mask) {
        if (((at - home_of(page, key_in(&slots[at]))) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole] = (struct slot){0};
    blocks->empty_pages += --page->len == 0;
    return taken;
}

bool ptop_blocks_next(const struct ptop_blocks *blocks, uint64_t *cursor, struct ptop_block *out) {
    for (uint32_t row; (row = (uint32_t)(*cursor >> 32)) < blocks->pages.len;) {
        const struct ptop_block_page *page = &blocks->pages.at[row];
        const uint32_t at = (uint32_t)(*cursor)++;
        if (at == page->cap)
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
