#include "importers/encoding/json/scalar.h"

#include <math.h>

#include "core/model/builder.h"
#include "importers/encoding/json/tokens.h"

bool ptop_json_scalar(struct ptop_json *json, struct ptop_text *out) {
    const enum ptop_json_type type = ptop_json_peek(json);
    *out = ptop_text_of("");
    return type == PTOP_JSON_STRING   ? ptop_json_string(json, out)
           : type == PTOP_JSON_NUMBER ? ptop_json_raw(json, out)
                                      : ptop_json_skip(json);
}

bool ptop_json_intern(struct ptop_json *json, struct ptop_profile *profile, ptop_string_id *id) {
    struct ptop_text text;
    return ptop_json_scalar(json, &text) && ptop_intern_string(profile, text, id, json->err);
}

/* From its length and its two ends. */
static size_t cache_slot(struct ptop_text text) {
    uint64_t first = 0, last = 0;
    if (text.len >= 8) {
        memcpy(&first, text.at, 8);
        memcpy(&last, text.at + text.len - 8, 8);
    } else if (text.len >= 4) {
        memcpy(&first, text.at, 4);
        memcpy(&last, text.at + text.len - 4, 4);
    } else if (text.len) {
        first = (uint8_t)text.at[0] | (uint64_t)(uint8_t)text.at[text.len / 2] << 8;
        last = (uint8_t)text.at[text.len - 1];
    }
    return (size_t)(((first + text.len) * 0x9E3779B97F4A7C15u + last * 0xD6E8FEB86659FD93u) >> 54);
}

bool ptop_name_cache_intern(struct ptop_name_cache *cache, struct ptop_profile *profile,
                            struct ptop_text text, ptop_string_id *out, struct ptop_error *err) {
    _Static_assert(PTOP_COUNT(cache->ids) == 1 << (64 - 54), "a slot for each hash");
    ptop_string_id *id = &cache->ids[cache_slot(text)];
    TRY(ptop_short_text_equal(text, ptop_string_text(profile, *id)) ||
        ptop_intern_string(profile, text, id, err));
    *out = *id;
    return true;
}

bool ptop_json_position(struct ptop_json *json, int first, uint32_t *out) {
    struct ptop_text text;
    int64_t value;
    TRY(ptop_json_scalar(json, &text));
    const bool valid = ptop_scalar_scale(text, 0, &value) && value >= first && value < INT32_MAX;
    *out = valid ? (uint32_t)(value - first + 1) : 0;
    return true;
}

static struct ptop_text take_digits(struct ptop_text *text) {
    size_t len = 0;
    while (len < text->len && token_is_digit(text->at[len]))
        len++;
    const struct ptop_text digits = {text->at, len};
    *text = ptop_text_slice(*text, len, text->len);
    return digits;
}

static bool take(struct ptop_text *text, char byte) {
    TRY(text->len && text->at[0] == byte);
    *text = ptop_text_slice(*text, 1, text->len);
    return true;
}

static bool add_exponent(struct ptop_text text, int64_t *exponent) {
    enum { LARGEST = 10000 };
    uint64_t size;
    TRY(take(&text, 'e') || take(&text, 'E'));
    const bool negative = !take(&text, '+') && take(&text, '-');
    TRY(ptop_text_to_u64(text, &size) && size <= LARGEST);
    *exponent += negative ? -(int64_t)size : (int64_t)size;
    return true;
}

/* Zeros stand on both sides of the digits. */
static unsigned digit_at(struct ptop_text whole, struct ptop_text fraction, int64_t place) {
    const uint64_t at = (uint64_t)place;
    if (at < whole.len)
        return (unsigned)(whole.at[at] - '0');
    return at - whole.len < fraction.len ? (unsigned)(fraction.at[at - whole.len] - '0') : 0;
}

bool ptop_scalar_scale(struct ptop_text text, int exponent, int64_t *out) {
    const bool negative = take(&text, '-');
    const struct ptop_text whole = take_digits(&text);
    const struct ptop_text fraction = take(&text, '.') ? take_digits(&text) : ptop_text_of("");
    int64_t places = (int64_t)whole.len + exponent;
    TRY(whole.len && (!text.len || add_exponent(text, &places)));
    uint64_t size = 0;
    for (int64_t place = 0; place < places; place++) {
        TRY(size <= INT64_MAX / 10);
        size = size * 10 + digit_at(whole, fraction, place);
    }
    size += digit_at(whole, fraction, places) >= 5;
    TRY(size <= INT64_MAX);
    *out = negative ? -(int64_t)size : (int64_t)size;
    return true;
}

bool ptop_scalar_number(struct ptop_text text, double *out) {
    char copy[PTOP_JSON_LONGEST_NUMBER + 1];
    TRY(text.len && text.len < sizeof copy && (token_is_digit(text.at[0]) || text.at[0] == '-'));
    memcpy(copy, text.at, text.len);
    copy[text.len] = '\0';
    struct ptop_error ignored;
    struct ptop_json json;
    ptop_json_open_text(&json, (struct ptop_text){copy, text.len}, &ignored);
    const bool ok = ptop_json_number(&json, out) && ptop_json_at_end(&json) && isfinite(*out);
    ptop_json_close(&json);
    return ok;
}

/* FNV-1a. */
uint64_t ptop_scalar_key(struct ptop_text text) {
    uint64_t key = 0xCBF29CE484222325u;
    for (size_t i = 0; i < text.len; i++)
        key = (key ^ (unsigned char)text.at[i]) * 0x100000001B3u;
    return key ? key : 1;
}
