/* importers/encoding/json/times.h: SSE2 parsing of timestamps such as 24873.016736, which make up
 * most of a profile. These functions take a number of up to 15 bytes, and need PTOP_JSON_ROOM.
 * Without SSE2 they take nothing. */
#ifndef PTOP_IMPORTERS_ENCODING_JSON_TIMES_H
#define PTOP_IMPORTERS_ENCODING_JSON_TIMES_H

#include "importers/encoding/json/tokens.h"

/* The text around each time of a run. `after` starts with a comma or a bracket. */
struct time_frame {
    struct ptop_text before, after;
};

#ifdef PTOP_JSON_SSE2
enum { TIME_VECTOR_BYTES = 16 };

struct time_shape {
    unsigned point, len;
    __m128i whole, fraction; /* keep the value of each digit of that part */
    double divisor;
};

PTOP_JSON_INLINE __m128i time_load(const void *at) {
    return _mm_loadu_si128(at);
}

/* A bit for each byte that is no digit. */
PTOP_JSON_INLINE unsigned time_gaps(const char *at) {
    const __m128i moved = _mm_add_epi8(time_load(at), _mm_set1_epi8(0x80 - '0'));
    return (unsigned)_mm_movemask_epi8(_mm_cmpgt_epi8(moved, _mm_set1_epi8(-128 + 9)));
}

PTOP_JSON_INLINE __m128i time_first_digits(unsigned count) {
    static const uint64_t edge[] = {TOKEN_EACH_BYTE(0x0F), TOKEN_EACH_BYTE(0x0F), 0, 0};
    return time_load((const char *)edge + TIME_VECTOR_BYTES - count);
}

PTOP_JSON_INLINE bool time_has_whole_part(const char *at, unsigned point) {
    return at[point] == '.' && (*at != '0' || point == 1);
}

PTOP_JSON_INLINE bool time_find_shape(const char *at, struct time_shape *out) {
    const unsigned gaps = time_gaps(at) | 3u << TIME_VECTOR_BYTES;
    const unsigned point = (unsigned)__builtin_ctz(gaps),
                   len = (unsigned)__builtin_ctz(gaps & (gaps - 1));
    TRY(len < TIME_VECTOR_BYTES && point && len > point + 1 && time_has_whole_part(at, point));
    *out = (struct time_shape){point, len, time_first_digits(point),
                               _mm_xor_si128(time_first_digits(len), time_first_digits(point + 1)),
                               ptop_json_exact_powers[TIME_VECTOR_BYTES - 1 - point]};
    return true;
}

/* The whole part moves up to close the gap of the point. With zeros after them the digits are 15,
 * which is exact, so the division rounds correctly. */
PTOP_JSON_INLINE double time_value(const char *at, const struct time_shape *shape) {
    const __m128i digits =
        _mm_or_si128(_mm_slli_si128(_mm_and_si128(time_load(at), shape->whole), 1),
                     _mm_and_si128(time_load(at), shape->fraction));
    const __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
    const __m128d eights = _mm_cvtepi32_pd(
        _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000)));
    return (_mm_cvtsd_f64(eights) * 1e8 + _mm_cvtsd_f64(_mm_unpackhi_pd(eights, eights))) /
           shape->divisor;
}

/* The comma or bracket after the time, or NULL. */
PTOP_JSON_INLINE const char *time_take(const char *at, double *out) {
    struct time_shape shape;
    if (!time_find_shape(at, &shape) || (at[shape.len] != ',' && at[shape.len] != ']'))
        return NULL;
    *out = time_value(at, &shape);
    return at + shape.len;
}

PTOP_JSON_INLINE bool time_repeats(const char *at, struct ptop_text text) {
    if (text.len <= 1)
        return !text.len || *at == *text.at;
    const int equal = _mm_movemask_epi8(_mm_cmpeq_epi8(time_load(at), time_load(text.at)));
    return !(~(unsigned)equal & ((1u << text.len) - 1));
}

/* Takes a run of times, each with the same text around it, and moves *place past them. Nearly all
 * have the same layout as the longest, and predicting that is cheaper than finding it. A
 * surrounding text of more than one byte must lie in the window. */
PTOP_JSON_INLINE size_t time_take_run(const char **place, const char *end, struct time_frame frame,
                                      double *out, size_t capacity) {
    const char *at = *place;
    struct time_shape usual, other;
    if (frame.before.len > TIME_VECTOR_BYTES || frame.after.len > TIME_VECTOR_BYTES ||
        end - at <= PTOP_JSON_ROOM || !time_repeats(at, frame.before) ||
        !time_find_shape(at + frame.before.len, &usual))
        return 0;
    size_t count = 0;
    for (; count < capacity && end - at > PTOP_JSON_ROOM && time_repeats(at, frame.before);
         count++) {
        const char *first = at + frame.before.len;
        if (__builtin_expect((time_gaps(first) & ((1u << usual.len) - 1)) == 1u << usual.point &&
                                 time_has_whole_part(first, usual.point) &&
                                 time_repeats(first + usual.len, frame.after),
                             1)) {
            out[count] = time_value(first, &usual);
            at = first + usual.len + frame.after.len;
            continue;
        }
        if (!time_find_shape(first, &other) || !time_repeats(first + other.len, frame.after))
            break;
        out[count] = time_value(first, &other);
        at = first + other.len + frame.after.len;
        if (other.point != usual.point || other.len > usual.len)
            usual = other;
    }
    *place = at;
    return count;
}
#else
#define time_take(at, out) ((const char *)NULL)
#define time_take_run(place, end, frame, out, capacity) \
    ((void)(place), (void)(end), (void)(frame), (void)(out), (void)(capacity), (size_t)0)
#endif

#endif
