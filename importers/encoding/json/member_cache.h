/* importers/encoding/json/member_cache.h: a fast path for a list of objects from one writer, which
 * gives the keys in the same order and often repeats a value. Each member is compared with the
 * member at the same position in the previous object, and only what differs is scanned. Needs libc
 * only. */
#ifndef PTOP_IMPORTERS_ENCODING_JSON_MEMBER_CACHE_H
#define PTOP_IMPORTERS_ENCODING_JSON_MEMBER_CACHE_H

#include "importers/encoding/json/window.h"

enum { PTOP_CACHED_MEMBER_BYTES = 32, PTOP_CACHED_MEMBERS = 16 };

struct ptop_json_cached_member {
    struct ptop_json_member member;
    bool has_new_key, is_repeat;
    uint32_t key_note, value_note; /* the reader's, for what it made of them */

    char bytes[PTOP_CACHED_MEMBER_BYTES]; /* from the end of the member before */
    uint32_t key_bits,
        value_bits; /* a bit for each byte that must be equal; 0 if they do not fit */
    uint8_t key_end, text_start, value_end, lines;
    char key[PTOP_JSON_SHORT_KEY];
};

/* Start zeroed. */
struct ptop_json_member_cache {
    struct ptop_json_cached_member places[PTOP_CACHED_MEMBERS];
};

/* The slow paths: for a member whose key differs from the cached one, and for one whose value
 * does. */
bool ptop_json_cache_member(struct ptop_json *json, struct ptop_json_cached_member *cached);
bool ptop_json_cache_value(struct ptop_json *json, struct ptop_json_cached_member *cached);

/* A bit for each byte that differs. */
PTOP_JSON_INLINE uint32_t ptop_json_cache_differences(const char *a, const char *b) {
    uint32_t equal = 0;
#ifdef PTOP_JSON_SSE2
    for (int i = 0; i < PTOP_CACHED_MEMBER_BYTES; i += 16)
        equal |= (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const void *)(a + i)),
                                                            _mm_loadu_si128((const void *)(b + i))))
                 << i;
#else
    for (int i = 0; i < PTOP_CACHED_MEMBER_BYTES && a[i] == b[i]; i++)
        equal |= UINT32_C(1) << i;
#endif
    return ~equal;
}

/* A fast path for an unread value, which is most often "{}". It is allowed to take nothing. */
PTOP_JSON_INLINE bool ptop_json_take_empty_object(struct ptop_json *json) {
    TRY(json->at[0] == '{' && json->at[1] == '}');
    json->at += 2;
    return true;
}

/* As ptop_json_next_member, for the member at `place`, from 0. NULL once the object is left. */
PTOP_JSON_INLINE struct ptop_json_cached_member *
ptop_json_next_cached_member(struct ptop_json *json, struct ptop_json_member_cache *member_cache,
                             size_t place) {
    struct ptop_json_cached_member *cached =
        &member_cache->places[PTOP_MIN(place, PTOP_CACHED_MEMBERS - 1)];
    if (cached->key_bits && json->end - json->at >= PTOP_CACHED_MEMBER_BYTES + PTOP_JSON_ROOM) {
        const uint32_t differences = ptop_json_cache_differences(json->at, cached->bytes);
        cached->has_new_key = false;
        if (cached->value_bits && !(differences & cached->value_bits)) {
            cached->is_repeat = true;
            cached->member.text.at = json->at + cached->text_start;
            json->at += cached->value_end;
            json->line += cached->lines;
            json->at_first = false;
            return cached;
        }
        if (!(differences & cached->key_bits))
            return ptop_json_cache_value(json, cached) ? cached : NULL;
    }
    if (*json->at == '}') {
        json->at++;
        json->depth--;
        json->at_first = false;
        return NULL;
    }
    return ptop_json_cache_member(json, cached) ? cached : NULL;
}

#endif
