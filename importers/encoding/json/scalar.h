/* importers/encoding/json/scalar.h: values that one writer gives as numbers and another as strings.
 * Needs libc only. */
#ifndef PTOP_IMPORTERS_ENCODING_JSON_SCALAR_H
#define PTOP_IMPORTERS_ENCODING_JSON_SCALAR_H

#include "core/model/profile.h"
#include "importers/encoding/json/scanner.h"

/* A string's contents or a number's spelling. Any other value is skipped, and gives "". */
bool ptop_json_scalar(struct ptop_json *json, struct ptop_text *out);
/* The same, as a string of the profile. */
bool ptop_json_intern(struct ptop_json *json, struct ptop_profile *profile, ptop_string_id *id);
/* A small cache that avoids most look-ups where a few names repeat. Start zeroed. */
struct ptop_name_cache {
    ptop_string_id ids[1024];
};

bool ptop_name_cache_intern(struct ptop_name_cache *cache, struct ptop_profile *profile,
                            struct ptop_text text, ptop_string_id *out, struct ptop_error *err);

/* As ptop_text_equal, but without a call for short texts. */
static inline bool ptop_short_text_equal(struct ptop_text a, struct ptop_text b) {
    const size_t len = a.len;
    if (len != b.len)
        return false;
    if (len > 16)
        return memcmp(a.at, b.at, len) == 0;
    if (len >= 8)
        return memcmp(a.at, b.at, 8) == 0 && memcmp(a.at + len - 8, b.at + len - 8, 8) == 0;
    if (len >= 4)
        return memcmp(a.at, b.at, 4) == 0 && memcmp(a.at + len - 4, b.at + len - 4, 4) == 0;
    return !len ||
           (a.at[0] == b.at[0] && a.at[len / 2] == b.at[len / 2] && a.at[len - 1] == b.at[len - 1]);
}

/* A line or a column that counts from `first`, as one that counts from 1; else 0. */
bool ptop_json_position(struct ptop_json *json, int first, uint32_t *out);

/* The decimal number times 10 to the `exponent`, to the nearest integer, with no detour through a
 * double. False for other text, and when the result does not fit. */
bool ptop_scalar_scale(struct ptop_text text, int exponent, int64_t *out);
/* The same, for a member's number or string and an exponent from 0 to 9. */
static inline bool ptop_member_scale(const struct ptop_json_member *member, int exponent,
                                     int64_t *out) {
    static const int64_t powers[] = {1,      10,      100,      1000,      10000,
                                     100000, 1000000, 10000000, 100000000, 1000000000};
    const struct ptop_json_decimal *decimal = &member->decimal;
    if (!member->is_plain || decimal->is_negative || decimal->places > exponent)
        return ptop_scalar_scale(member->text, exponent, out);
    return !__builtin_mul_overflow(decimal->digits, powers[exponent - decimal->places], out);
}
/* False unless the text is a finite number. */
bool ptop_scalar_number(struct ptop_text text, double *out);
/* A hash that replaces an id whose text is not needed. Never 0. */
uint64_t ptop_scalar_key(struct ptop_text text);

#endif
