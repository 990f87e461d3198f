#include "importers/encoding/json/member_cache.h"

/* For the first `count` bytes. */
static uint32_t bits_for(size_t count) {
    return count <= PTOP_CACHED_MEMBER_BYTES ? (uint32_t)((UINT64_C(1) << count) - 1) : 0;
}

bool ptop_json_cache_member(struct ptop_json *json, struct ptop_json_cached_member *cached) {
    const uint64_t offset = json->start_offset + (uint64_t)(json->at - json->start);
    const uint64_t line = json->line;
    struct ptop_text key;
    /* The quick ways leave the level's key stale, so a fault here names only the object. */
    ptop_json_current_level(json)->count = 0;
    TRY(ptop_json_next_key(json, &key));
    ptop_json_next_byte(json);
    cached->member.key = key;
    cached->has_new_key = true;
    cached->is_repeat = false;
    cached->key_bits = cached->value_bits = 0;
    /* A refill may have dropped the start of the member. */
    if (!json->failed && offset >= json->start_offset && key.len < PTOP_CACHED_MEMBER_BYTES) {
        const char *first = json->start + (offset - json->start_offset);
        const size_t len = (size_t)(json->at - first);
        cached->key_bits = bits_for(len);
        cached->key_end = (uint8_t)len;
        cached->lines = (uint8_t)(json->line - line);
        memcpy(cached->bytes, first, PTOP_MIN(len, PTOP_CACHED_MEMBER_BYTES));
        memcpy(cached->key, key.at, PTOP_CACHED_MEMBER_BYTES);
        cached->member.key.at = cached->key;
    }
    return ptop_json_member_value(json, &cached->member);
}

/* The value may hold a fault, whose place has the key. */
static bool read_any_value(struct ptop_json *json, struct ptop_json_cached_member *cached) {
    struct ptop_json_level *level = ptop_json_current_level(json);
    level->count++;
    level->key_len = (uint8_t)cached->member.key.len;
    memcpy(level->key, cached->key, sizeof level->key);
    cached->value_bits = 0;
    return ptop_json_member_value(json, &cached->member);
}

bool ptop_json_cache_value(struct ptop_json *json, struct ptop_json_cached_member *cached) {
    struct ptop_json_member *member = &cached->member;
    const char *const first = json->at, *const value = first + cached->key_end, *end = NULL;
    json->line += cached->lines;
    json->at_first = cached->is_repeat = false;
    if (*value == '"') {
        const char *special = token_find_special(value + 1, json->end);
        end = *special == '"' ? special + 1 : NULL;
        member->type = PTOP_JSON_STRING;
        member->is_plain = false;
        member->text = (struct ptop_text){value + 1, (size_t)(special - value - 1)};
    } else if (token_is_digit(*value) && (end = token_decimal(value, &member->decimal))) {
        member->type = PTOP_JSON_NUMBER;
        member->is_plain = true;
        member->text = (struct ptop_text){value, (size_t)(end - value)};
    }
    json->at = end ? end : value;
    if (!end)
        return read_any_value(json, cached);
    /* Only the byte after a number shows that it has ended. */
    cached->value_bits = bits_for((size_t)(end - first) + 1);
    cached->value_end = (uint8_t)(end - first);
    memcpy(cached->bytes, first, PTOP_CACHED_MEMBER_BYTES);
    cached->text_start = (uint8_t)(member->text.at - first);
    return true;
}
