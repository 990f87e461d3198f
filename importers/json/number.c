#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/array.h"
#include "importers/json/window.h"

enum { LONGEST_NUMBER = 1024, EXACT_DIGITS = 19, LARGEST_EXPONENT = 100000 };

/* Each is exact, so one operation with an exact mantissa rounds correctly. */
static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char byte) {
    return (unsigned char)(byte - '0') <= 9;
}

static const char *take_digits(const char *at, uint64_t *value) {
    for (; is_digit(*at); at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

static const char *take_exponent(const char *at, int *exponent) {
    const bool negative = *at == '-';
    at += negative || *at == '+';
    if (!is_digit(*at))
        return NULL;
    int size = 0;
    for (; is_digit(*at); at++)
        size = PTOP_MIN(size * 10 + (*at - '0'), LARGEST_EXPONENT);
    *exponent += negative ? -size : size;
    return at;
}

/* strtod gets no decimal point, so the locale's cannot matter. */
static double convert_exactly(const char *first, const char *end, int exponent) {
    char text[LONGEST_NUMBER + 16];
    size_t len = 0;
    for (; first < end; first++)
        if (*first != '.')
            text[len++] = *first;
    snprintf(text + len, sizeof text - len, "e%d", exponent);
    return strtod(text, NULL);
}

static inline double convert(uint64_t mantissa, const char *first, const char *end, int exponent) {
    const int most = (int)PTOP_COUNT(powers) - 1;
    if (end - first > EXACT_DIGITS || mantissa >> 53 || exponent < -most || exponent > most)
        return convert_exactly(first, end, exponent);
    const double value = (double)(int64_t)mantissa;
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

static bool lacks_digit(struct ptop_json *json, const char *at) {
    json->at = at;
    return ptop_json_unexpected(json, "a digit");
}

bool ptop_json_scan_number(struct ptop_json *json, double *out) {
    if (!ptop_json_have(json, LONGEST_NUMBER + 2) && json->failed)
        return false;
    const bool negative = *json->at == '-';
    const char *first = json->at + negative;
    if (!is_digit(*first))
        return lacks_digit(json, first);

    uint64_t mantissa = 0;
    const char *at = *first == '0' ? first + 1 : take_digits(first, &mantissa);
    ptrdiff_t decimals = 0;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = take_digits(fraction, &mantissa);
        decimals = at - fraction;
        if (decimals == 0)
            return lacks_digit(json, at);
    }
    const char *digits_end = at;
    int exponent = 0;
    if ((*at | 0x20) == 'e' && !(at = take_exponent(at + 1, &exponent)))
        return lacks_digit(json, digits_end + 1 + (digits_end[1] == '-' || digits_end[1] == '+'));
    if (at - json->at > LONGEST_NUMBER)
        return ptop_json_over_limit(json, "at most 1,024 characters in a number",
                                    "a number is too long");
    json->at = at;
    if (out) {
        const double size = convert(mantissa, first, digits_end, exponent - (int)decimals);
        *out = negative ? -size : size;
    }
    return true;
}

/* The end of a null, or of a number that needs no care; NULL for anything else. */
static const char *take_plain(const char *at, const char *end, double *out) {
    enum { SURELY_EXACT_DIGITS = 15 };
    if (!is_digit(*at)) {
        *out = NAN;
        return end - at >= 4 && memcmp(at, "null", 4) == 0 ? at + 4 : NULL;
    }
    uint64_t mantissa = 0;
    const char *point = *at == '0' ? at + 1 : take_digits(at, &mantissa);
    if (*point != '.') {
        *out = (double)(int64_t)mantissa;
        return point - at <= SURELY_EXACT_DIGITS ? point : NULL;
    }
    const char *after = take_digits(point + 1, &mantissa);
    if (after == point + 1 || after - at > EXACT_DIGITS)
        return NULL;
    *out = convert(mantissa, at, after, (int)(point + 1 - after));
    return after;
}

size_t ptop_json_take_numbers(struct ptop_json *json, double *out, size_t capacity) {
    const char *at = json->at;
    size_t count = 0;
    for (bool is_first = json->at_first; count < capacity && (is_first || *at == ',');
         is_first = false) {
        const char *after = take_plain(at + !is_first, json->end, &out[count]);
        /* Only a separator shows that the number was whole, and not cut by the window. */
        if (!after || (*after != ',' && *after != ']'))
            break;
        at = after;
        count++;
    }
    json->at = at;
    json->at_first &= count == 0;
    ptop_json_current_level(json)->count += count;
    return count;
}
