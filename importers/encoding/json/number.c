#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "importers/encoding/json/times.h"
#include "importers/encoding/json/window.h"

enum { LARGEST_EXPONENT = 100000 };

const uint64_t ptop_json_powers[] = {1u,
                                     10u,
                                     100u,
                                     1000u,
                                     10000u,
                                     100000u,
                                     1000000u,
                                     10000000u,
                                     100000000u,
                                     1000000000u,
                                     10000000000u,
                                     100000000000u,
                                     1000000000000u,
                                     10000000000000u,
                                     100000000000000u,
                                     1000000000000000u,
                                     10000000000000000u,
                                     100000000000000000u,
                                     1000000000000000000u,
                                     10000000000000000000u};

const double ptop_json_exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                         1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                         1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

#if defined(__SIZEOF_INT128__) && !defined(PTOP_PORTABLE)
/* JavaScript prints 17 digits. The quotient has 62 or 63 bits, and its last one says whether the
 * division left anything, so converting it rounds as the exact value would. */
static double divide_exactly(uint64_t digits, unsigned places) {
    __extension__ typedef unsigned __int128 wide;
    const int raised = __builtin_clzll(digits),
              divisor_raised = __builtin_clzll(ptop_json_powers[places]);
    const uint64_t divisor = ptop_json_powers[places] << divisor_raised;
    const wide dividend = (wide)(digits << raised) << 62;
    const uint64_t quotient = (uint64_t)(dividend / divisor);
    const uint64_t scale_bits = (uint64_t)(1023 - 62 - raised + divisor_raised) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return (double)(int64_t)(quotient | ((wide)quotient * divisor != dividend)) * scale;
}
#else
static double divide_exactly(uint64_t digits, unsigned places) {
    char text[32];
    snprintf(text, sizeof text, "%llue-%u", (unsigned long long)digits, places);
    return strtod(text, NULL);
}
#endif

PTOP_JSON_INLINE double value_of(struct ptop_json_decimal decimal) {
    double size = (double)(int64_t)decimal.digits;
    if (decimal.digits >> 53)
        size = divide_exactly(decimal.digits, decimal.places);
    else if (decimal.places)
        size /= ptop_json_exact_powers[decimal.places];
    return decimal.is_negative ? -size : size;
}

static const char *take_digits(const char *at, uint64_t *value) {
    for (; token_is_digit(*at); at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

static const char *take_exponent(const char *at, int *exponent) {
    const bool negative = *at == '-';
    at += negative || *at == '+';
    if (!token_is_digit(*at))
        return NULL;
    int size = 0;
    for (; token_is_digit(*at); at++)
        size = PTOP_MIN(size * 10 + (*at - '0'), LARGEST_EXPONENT);
    *exponent += negative ? -size : size;
    return at;
}

/* strtod gets no decimal point, so the locale's cannot matter. */
static double convert_exactly(const char *first, const char *end, int exponent) {
    char text[PTOP_JSON_LONGEST_NUMBER + 16];
    size_t len = 0;
    for (; first < end; first++)
        if (*first != '.')
            text[len++] = *first;
    snprintf(text + len, sizeof text - len, "e%d", exponent);
    return strtod(text, NULL);
}

static double convert(uint64_t mantissa, const char *first, const char *end, int exponent) {
    const int most = (int)PTOP_COUNT(ptop_json_exact_powers) - 1;
    if (end - first > PTOP_JSON_PLAIN_DIGITS || mantissa >> 53 || exponent < -most ||
        exponent > most)
        return convert_exactly(first, end, exponent);
    const double value = (double)(int64_t)mantissa;
    return exponent < 0 ? value / ptop_json_exact_powers[-exponent]
                        : value * ptop_json_exact_powers[exponent];
}

static bool lacks_digit(struct ptop_json *json, const char *at) {
    json->at = at;
    return ptop_json_unexpected(json, "a digit");
}

static bool scan_any_number(struct ptop_json *json, double *out) {
    if (!ptop_json_have(json, PTOP_JSON_LONGEST_NUMBER + 2) && json->failed)
        return false;
    const bool negative = *json->at == '-';
    const char *first = json->at + negative;
    if (!token_is_digit(*first))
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
    if (at - json->at > PTOP_JSON_LONGEST_NUMBER)
        return ptop_json_over_limit(json, "at most 1,024 characters in a number",
                                    "a number is too long");
    json->at = at;
    if (out) {
        const double size = convert(mantissa, first, digits_end, exponent - (int)decimals);
        *out = negative ? -size : size;
    }
    return true;
}

bool ptop_json_scan_number(struct ptop_json *json, double *out) {
    struct ptop_json_decimal decimal;
    const char *end = ptop_json_has_room(json, json->at) ? token_decimal(json->at, &decimal) : NULL;
    if (!end)
        return scan_any_number(json, out);
    json->at = end;
    if (out)
        *out = value_of(decimal);
    return true;
}

/* The latest item of a column, with the comma or bracket after it, if they fit in a word.
 * A waiting thread repeats its stack and its CPU time, and a repeat needs no parsing. */
struct memo {
    uint64_t word, mask;
    size_t len;
    double value;
    bool has_places; /* then it is no use, but the next item is likely a time too */
};

#define NO_MEMO ((struct memo){.word = 1})

/* The comma or bracket after a null or a plain number, whose value is then the memo's; NULL for
 * anything else. There is room for a number and a space. */
PTOP_JSON_INLINE const char *take_item(const char *first, double null, struct memo *memo) {
    const char *at = memo->has_places ? time_take(first, &memo->value) : NULL;
    if (at)
        return at;
    const uint64_t word = token_load(first);
    if ((word & memo->mask) == memo->word)
        return first + memo->len;
    at = first;
    if (__builtin_expect(*at == ' ', 0))
        at++;
    if (*at == 'n') {
        memo->value = null;
        memo->has_places = false;
        at = memcmp(at, "null", 4) == 0 ? at + 4 : NULL;
    } else {
        struct ptop_json_decimal decimal;
        at = token_decimal(at, &decimal);
        memo->value = at ? value_of(decimal) : 0;
        memo->has_places = decimal.places;
    }
    if (!at || (*at != ',' && *at != ']'))
        return NULL;
    memo->len = (size_t)(at - first);
    const bool fits = memo->len < sizeof word && !memo->has_places;
    memo->mask = fits ? UINT64_MAX >> (56 - 8 * memo->len) : 0;
    memo->word = fits ? word & memo->mask : 1;
    return at;
}

static size_t count_items(struct ptop_json *json, const char *at, size_t count) {
    json->at = at;
    json->at_first &= count == 0;
    ptop_json_current_level(json)->count += count;
    return count;
}

/* These go on from the comma at *place, after an item like the memo's, and stop on a comma. */
static size_t take_times(const char **place, const char *end, double *out, size_t capacity) {
    const char *at = *place + 1;
    const struct time_frame frame = {{"", 0}, {",", 1}};
    const size_t count = time_take_run(&at, end, frame, out, capacity);
    *place = at - 1;
    return count;
}

PTOP_JSON_INLINE size_t take_copies(const char **place, const char *end, const struct memo *memo,
                                    double *out, size_t capacity) {
    const char *at = *place;
    size_t count = 0;
    for (; count < capacity && end - at > PTOP_JSON_ROOM &&
           (token_load(at + 1) & memo->mask) == memo->word;
         at += memo->len + 1)
        out[count++] = memo->value;
    *place = at;
    return count;
}

size_t ptop_json_take_numbers(struct ptop_json *json, double null, double *out, size_t capacity) {
    enum { FEW_ITEMS = 4 }; /* as in one row of a table, where times make no run */
    const char *at = json->at, *const end = json->end;
    struct memo memo = NO_MEMO;
    size_t count = 0;
    for (bool is_first = json->at_first;
         count < capacity && end - at > PTOP_JSON_ROOM && (is_first || *at == ',');
         is_first = false) {
        const char *after = take_item(at + !is_first, null, &memo);
        if (!after)
            break;
        at = after;
        out[count++] = memo.value;
        if (*at == ',' && !memo.has_places)
            count += take_copies(&at, end, &memo, out + count, capacity - count);
        else if (*at == ',' && count > FEW_ITEMS)
            count += take_times(&at, end, out + count, capacity - count);
    }
    return count_items(json, at, count);
}

/* The rows of a waiting thread differ in their time alone. The frame is that of the last of `count`
 * rows, from its comma on. */
static size_t take_waiting_rows(const char **place, const char *end, struct time_frame frame,
                                size_t time_position, double *const *columns, size_t width,
                                size_t count, size_t capacity) {
    const size_t taken =
        time_take_run(place, end, frame, columns[time_position] + count, capacity - count);
    for (size_t position = 0; taken && position < width; position++) {
        double *const column = columns[position];
        if (!column || position == time_position)
            continue;
        const double value = column[count - 1];
        for (size_t row = count; row < count + taken; row++)
            column[row] = value;
    }
    return taken;
}

size_t ptop_json_take_rows(struct ptop_json *json, double null,
                           double *const columns[PTOP_JSON_WIDEST_ROW], size_t width,
                           size_t capacity) {
    const char *done = json->at, *const end = json->end;
    struct memo memos[PTOP_JSON_WIDEST_ROW];
    size_t count = 0, memo_count = 0;
    for (bool is_first = json->at_first; count < capacity && (is_first || *done == ',');
         is_first = false, count++) {
        const char *at = done + !is_first;
        if (__builtin_expect(*at == ' ', 0))
            at++;
        if (*at != '[')
            break;
        size_t position = 0, time_position = 0;
        const char *time = NULL, *time_end = NULL;
        for (; *at != ']'; position++) {
            if (position == memo_count) {
                if (position == PTOP_JSON_WIDEST_ROW)
                    return count_items(json, done, count);
                memos[memo_count++] = NO_MEMO;
            }
            const char *const first = at + 1;
            if (end - at <= PTOP_JSON_ROOM || !(at = take_item(first, null, &memos[position])))
                return count_items(json, done, count);
            if (!columns[position])
                continue;
            columns[position][count] = memos[position].value;
            if (memos[position].has_places && !time) {
                time = first;
                time_end = at;
                time_position = position;
            }
        }
        for (; position < width; position++)
            if (columns[position])
                columns[position][count] = null;
        const char *const row = done;
        done = at + 1;
        if (time && !is_first) {
            const struct time_frame frame = {{row, (size_t)(time - row)},
                                             {time_end, (size_t)(done - time_end)}};
            count += take_waiting_rows(&done, end, frame, time_position, columns, position,
                                       count + 1, capacity);
        }
    }
    return count_items(json, done, count);
}

size_t ptop_json_take_indexes(struct ptop_json *json, uint32_t limit, uint32_t *out,
                              size_t capacity) {
    const char *at = json->at, *const end = json->end;
    size_t count = 0;
    for (bool is_first = json->at_first;
         count < capacity && end - at > PTOP_JSON_ROOM && (is_first || *at == ',');
         is_first = false) {
        const char *first = at + !is_first;
        if (__builtin_expect(*first == ' ', 0))
            first++;
        uint64_t index = 0;
        const char *after = token_digits(first, &index);
        if ((*after != ',' && *after != ']') || after == first || index >= limit ||
            after - first > (*first == '0' ? 1 : PTOP_JSON_PLAIN_DIGITS))
            break;
        at = after;
        out[count++] = (uint32_t)index;
    }
    return count_items(json, at, count);
}
