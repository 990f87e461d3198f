/* importers/encoding/json/tokens.h: fast paths for the usual tokens. Each gives up on anything
 * else, and the scanner's slow path then reads the token or reports the error. PTOP_PORTABLE leaves
 * out what is particular to a processor or a compiler. */
#ifndef PTOP_IMPORTERS_ENCODING_JSON_TOKENS_H
#define PTOP_IMPORTERS_ENCODING_JSON_TOKENS_H

#include "importers/encoding/json/scanner.h"

#if defined(__SSE2__) && !defined(PTOP_PORTABLE)
#include <emmintrin.h>
#define PTOP_JSON_SSE2 1
#endif

#define PTOP_JSON_INLINE static inline __attribute__((always_inline))

enum {
    PTOP_JSON_PLAIN_DIGITS = 19, /* always fit in 64 bits */
    PTOP_JSON_ROOM = 64,         /* the bytes that must be left for token_decimal */
};

PTOP_JSON_INLINE bool token_is_digit(char byte) {
    return (unsigned char)(byte - '0') <= 9;
}

/* The first quote, backslash or control character; the NUL at `end` is one. */
PTOP_JSON_INLINE const char *token_find_special(const char *at, const char *end) {
#ifdef PTOP_JSON_SSE2
    for (; end - at >= 16; at += 16) {
        const __m128i bytes = _mm_loadu_si128((const void *)at);
        const __m128i control = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(0x1F)), bytes);
        const __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                           _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        const int found = _mm_movemask_epi8(_mm_or_si128(control, marks));
        if (found)
            return at + __builtin_ctz((unsigned)found);
    }
#else
    (void)end;
#endif
    while (*at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
        at++;
    return at;
}

#define TOKEN_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The first byte is the lowest. */
PTOP_JSON_INLINE uint64_t token_load(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

/* The high bit of each byte that is `byte`. */
PTOP_JSON_INLINE uint64_t token_find_byte(uint64_t word, unsigned char byte) {
    const uint64_t differences = word ^ TOKEN_EACH_BYTE(byte), low = TOKEN_EACH_BYTE(0x7F);
    return ~(((differences & low) + low) | differences | low);
}

/* Each byte is a digit's value, the first the most significant. Joins twos, fours, then all. */
PTOP_JSON_INLINE uint64_t token_join_digits(uint64_t digits) {
    digits = (digits * (10 << 8 | 1)) >> 8 & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000FFFF0000FFFF);
    return digits * (UINT64_C(10000) << 32 | 1) >> 32;
}

extern const uint64_t ptop_json_powers[PTOP_JSON_PLAIN_DIGITS + 1];
/* Each is exact, so one operation with an exact mantissa rounds correctly. */
extern const double ptop_json_exact_powers[23];

/* Appends the digits to *value, eight at a time. Stops after 24. */
PTOP_JSON_INLINE const char *token_digits(const char *at, uint64_t *value) {
    for (int words = 0; words < 3; words++, at += 8) {
        const uint64_t digits = token_load(at) ^ TOKEN_EACH_BYTE('0');
        const uint64_t others = ((digits + TOKEN_EACH_BYTE(0x76)) | digits) & TOKEN_EACH_BYTE(0x80);
        if (others) {
            const unsigned count = (unsigned)__builtin_ctzll(others) / 8;
            *value = *value * ptop_json_powers[count] +
                     token_join_digits(digits << 8 << (56 - 8 * count));
            return at + count;
        }
        *value = *value * ptop_json_powers[8] + token_join_digits(digits);
    }
    return at;
}

/* The end of a plain number; NULL for anything else. */
PTOP_JSON_INLINE const char *token_decimal(const char *at, struct ptop_json_decimal *out) {
    *out = (struct ptop_json_decimal){0};
    if (__builtin_expect(*at == '-', 0)) {
        out->is_negative = true;
        at++;
    }
    /* A well-predicted branch is cheaper than a dependency on a digit count. */
    const bool is_short = at[1] == '.' && token_is_digit(*at);
    out->digits = is_short ? (uint64_t)(*at - '0') : 0;
    const char *end = is_short ? at + 1 : token_digits(at, &out->digits);
    size_t count = (size_t)(end - at);
    if (count == 0 || (*at == '0' && count > 1))
        return NULL;
    if (*end == '.') {
        const char *fraction = end + 1;
        end = token_digits(fraction, &out->digits);
        out->places = (uint8_t)(end - fraction);
        if (out->places == 0)
            return NULL;
        count += out->places;
    }
    return count <= PTOP_JSON_PLAIN_DIGITS && (*end | 0x20) != 'e' ? end : NULL;
}

#endif
