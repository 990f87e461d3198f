/* core/base/hash.h: two open-addressing tables. A zeroed one is empty and ready for use. */
#ifndef PTOP_CORE_BASE_HASH_H
#define PTOP_CORE_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"

uint32_t ptop_hash_bytes(const void *bytes, size_t size);

/* A hash index over the rows of another table. The caller compares the candidate rows. */
struct ptop_index {
    struct ptop_index_slot {
        uint32_t hash, row_plus_one;
    } * slots;
    size_t len, cap;
};

struct ptop_probe {
    uint32_t hash, steps;
};

/* Yields each row that was added with probe->hash. Start with `steps` at 0. */
bool ptop_index_next(const struct ptop_index *index, struct ptop_probe *probe, uint32_t *row);
bool ptop_index_add(struct ptop_index *index, uint32_t hash, uint32_t row, struct ptop_error *err);
static inline void ptop_index_prefetch(const struct ptop_index *index, uint32_t hash) {
    if (index->cap)
        __builtin_prefetch(&index->slots[hash & (index->cap - 1)]);
}
/* Keeps its memory. */
void ptop_index_clear(struct ptop_index *index);
void ptop_index_free(struct ptop_index *index);

/* Maps 64-bit keys to values other than 0. */
struct ptop_map {
    struct ptop_map_slot {
        uint32_t key_low, key_high, value;
    } * slots;
    size_t len, cap;
};

static inline uint64_t ptop_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

/* 0 when the key is absent. */
uint32_t ptop_map_get(const struct ptop_map *map, uint64_t key);
/* The key's value, to be read or set before the next call; a new key's is 0. NULL on failure. */
uint32_t *ptop_map_slot(struct ptop_map *map, uint64_t key, struct ptop_error *err);
void ptop_map_remove(struct ptop_map *map, uint64_t key);
bool ptop_map_reserve(struct ptop_map *map, size_t keys, struct ptop_error *err);
void ptop_map_free(struct ptop_map *map);

#endif
