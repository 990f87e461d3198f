#include "record/collector/measures/heap/blocks.h"

#include <stdlib.h>

enum { FEWEST_PAGES_TO_TIDY = 256 };

static struct ptop_block block_in(const struct ptop_block_page *page,
                                  const struct ptop_block_slot *slot) {
    return (struct ptop_block){
        ptop_block_key_in(slot) ? page->number * PTOP_BLOCK_PAGE_BYTES + ptop_block_key_in(slot) - 1
                                : 0,
        slot->bytes_and_key >> PTOP_BLOCK_KEY_BITS, slot->site, slot->interval};
}

static uint32_t count_parts(const struct ptop_block_page *page) {
    return PTOP_BLOCK_PAGE_BYTES >> page->part_bits;
}

static bool separate(struct ptop_block_page *page, uint16_t key, uint16_t other,
                     struct ptop_error *err) {
    struct ptop_block_page finer = *page;
    while (!(((key - 1) ^ (other - 1)) >> finer.part_bits))
        finer.part_bits--;
    TRY(PTOP_NEW(finer.slots, count_parts(&finer), err));
    for (const struct ptop_block_slot *slot = page->slots; slot < page->slots + count_parts(page);
         slot++)
        if (ptop_block_key_in(slot))
            *ptop_block_slot(&finer, ptop_block_key_in(slot)) = *slot;
    free(page->slots);
    page->slots = finer.slots;
    page->part_bits = finer.part_bits;
    return true;
}

/* An empty page is likely to be used again, so empty pages are freed only when they are the
 * majority. */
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
    struct ptop_block_page page = {.number = number, .part_bits = PTOP_BLOCK_PAGE_BITS};
    uint32_t *row = ptop_map_slot(&blocks->row_of_page, number, err);
    if (!row || !PTOP_RESERVE(&blocks->pages, (size_t)blocks->pages.len + 1, err) ||
        !PTOP_NEW(page.slots, 1, err))
        return NULL;
    blocks->pages.at[blocks->pages.len++] = page;
    *row = blocks->pages.len;
    blocks->empty_pages++;
    return &blocks->pages.at[*row - 1];
}

bool ptop_blocks_make_room(struct ptop_blocks *blocks, uint64_t address,
                           struct ptop_block *replaced, struct ptop_error *err) {
    *replaced = ptop_blocks_take(blocks, address);
    struct ptop_block_page *page = ptop_blocks_page(blocks, address);
    TRY(page || (page = add_page(blocks, address / PTOP_BLOCK_PAGE_BYTES, err)));
    const uint16_t key = ptop_block_key(address),
                   other = ptop_block_key_in(ptop_block_slot(page, key));
    return !other || separate(page, key, other, err);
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
