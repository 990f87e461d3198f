#include "core/base/hash.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"

enum { FIRST_CAPACITY = 16 };

static uint64_t mix(uint64_t value) {
    value *= 0x9E3779B97F4A7C15u;
    value ^= value >> 32;
    value *= 0xD6E8FEB86659FD93u;
    return value ^ value >> 32;
}

uint32_t ptop_hash_bytes(const void *bytes, size_t size) {
    const uint8_t *at = bytes;
    uint64_t hash = size, word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
        hash ^= hash >> 29;
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *at++;
    return (uint32_t)mix(hash ^ word);
}

/* Keeps a table at most two thirds full. */
static size_t capacity_for(size_t keys, size_t cap) {
    cap = cap ? cap : FIRST_CAPACITY;
    while (keys > cap / 3 * 2 && cap <= SIZE_MAX / 2)
        cap *= 2;
    return cap;
}

bool ptop_index_next(const struct ptop_index *index, struct ptop_probe *probe, uint32_t *row) {
    while (index->cap) {
        const struct ptop_index_slot slot =
            index->slots[((size_t)probe->hash + probe->steps++) & (index->cap - 1)];
        if (!slot.row_plus_one)
            break;
        if (slot.hash == probe->hash) {
            *row = slot.row_plus_one - 1;
            return true;
        }
    }
    return false;
}

static void index_place(struct ptop_index_slot *slots, size_t cap, struct ptop_index_slot slot) {
    size_t at = slot.hash & (cap - 1);
    while (slots[at].row_plus_one)
        at = (at + 1) & (cap - 1);
    slots[at] = slot;
}

bool ptop_index_add(struct ptop_index *index, uint32_t hash, uint32_t row, struct ptop_error *err) {
    const size_t cap = capacity_for(index->len + 1, index->cap);
    if (cap != index->cap) {
        struct ptop_index_slot *slots;
        TRY(PTOP_NEW(slots, cap, err));
        for (size_t i = 0; i < index->cap; i++)
            if (index->slots[i].row_plus_one)
                index_place(slots, cap, index->slots[i]);
        free(index->slots);
        index->slots = slots;
        index->cap = cap;
    }
    index_place(index->slots, cap, (struct ptop_index_slot){hash, row + 1});
    index->len++;
    return true;
}

void ptop_index_clear(struct ptop_index *index) {
    if (index->len)
        memset(index->slots, 0, index->cap * sizeof *index->slots);
    index->len = 0;
}

void ptop_index_free(struct ptop_index *index) {
    free(index->slots);
    *index = (struct ptop_index){0};
}

static uint64_t key_of(const struct ptop_map_slot *slot) {
    return ptop_pair(slot->key_high, slot->key_low);
}

static size_t home_of(const struct ptop_map *map, uint64_t key) {
    return (size_t)mix(key) & (map->cap - 1);
}

/* The key's slot, or the empty one where it would go. */
static struct ptop_map_slot *map_find(const struct ptop_map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->slots[at].value && key_of(&map->slots[at]) != key)
        at = (at + 1) & (map->cap - 1);
    return &map->slots[at];
}

uint32_t ptop_map_get(const struct ptop_map *map, uint64_t key) {
    return map->cap ? map_find(map, key)->value : 0;
}

bool ptop_map_reserve(struct ptop_map *map, size_t keys, struct ptop_error *err) {
    struct ptop_map grown = {.cap = capacity_for(keys, map->cap)};
    if (grown.cap == map->cap)
        return true;
    TRY(PTOP_NEW(grown.slots, grown.cap, err));
    for (size_t i = 0; i < map->cap; i++) {
        if (map->slots[i].value) {
            *map_find(&grown, key_of(&map->slots[i])) = map->slots[i];
            grown.len++;
        }
    }
    free(map->slots);
    *map = grown;
    return true;
}

uint32_t *ptop_map_slot(struct ptop_map *map, uint64_t key, struct ptop_error *err) {
    if (map->len >= map->cap / 3 * 2 && !ptop_map_reserve(map, map->len + 1, err))
        return NULL;
    struct ptop_map_slot *slot = map_find(map, key);
    if (!slot->value) {
        *slot = (struct ptop_map_slot){(uint32_t)key, (uint32_t)(key >> 32), 0};
        map->len++;
    }
    return &slot->value;
}

void ptop_map_remove(struct ptop_map *map, uint64_t key) {
    if (!ptop_map_get(map, key))
        return;
    /* Later keys of the run move back into the hole, so that no tombstone is needed. */
    const size_t mask = map->cap - 1;
    size_t hole = (size_t)(map_find(map, key) - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        const size_t home = home_of(map, key_of(&map->slots[at]));
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = 0;
    map->len--;
}

void ptop_map_free(struct ptop_map *map) {
    free(map->slots);
    *map = (struct ptop_map){0};
}
