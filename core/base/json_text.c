#include "core/base/json_text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/printable.h"
#include "core/base/utf8.h"

static bool is_plain_ascii(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* For a character that is not plain ASCII. */
static bool needs_escape(uint32_t code_point, enum ptop_json_escapes escapes) {
    return code_point <= '~' || ptop_is_raw_byte(code_point) || escapes == PTOP_ESCAPE_NON_ASCII ||
           (escapes == PTOP_ESCAPE_UNPRINTABLE && !ptop_is_printable(code_point));
}

struct ptop_text ptop_json_take_piece(struct ptop_text *rest, enum ptop_json_escapes escapes,
                                      struct ptop_json_scratch *scratch) {
    const struct ptop_text text = *rest;
    size_t plain = 0;
    while (plain < text.len && is_plain_ascii(text.at[plain]))
        plain++;
    if (plain) {
        *rest = ptop_text_slice(text, plain, text.len);
        return ptop_text_slice(text, 0, plain);
    }
    const uint32_t code_point = ptop_utf8_take(rest);
    return needs_escape(code_point, escapes) ? ptop_json_escape(code_point, scratch)
                                             : ptop_text_slice(text, 0, text.len - rest->len);
}

struct ptop_text ptop_json_escape(uint32_t code_point, struct ptop_json_scratch *scratch) {
    char *const out = scratch->at;
    const size_t size = sizeof scratch->at;
    if (code_point == '"' || code_point == '\\')
        return ptop_text_of(code_point == '"' ? "\\\"" : "\\\\");
    if (ptop_is_raw_byte(code_point)) /* many parsers refuse a lone surrogate */
        snprintf(out, size, "\\\\x%02x", (uint8_t)code_point);
    else if (code_point <= 0xFFFF)
        snprintf(out, size, "\\u%04" PRIx32, code_point);
    else
        snprintf(out, size, "\\u%04" PRIx32 "\\u%04" PRIx32,
                 0xD800 + ((code_point - 0x10000) >> 10), 0xDC00 + (code_point & 0x3FF));
    return ptop_text_of(out);
}

struct ptop_text ptop_json_decimal(int64_t value, unsigned decimals,
                                   struct ptop_json_scratch *scratch) {
    char *const end = scratch->at + sizeof scratch->at, *at = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    for (; decimals && rest % 10 == 0; decimals--)
        rest /= 10;
    for (unsigned place = 0; rest || place <= decimals; place++, rest /= 10) {
        if (decimals && place == decimals)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--at = '-';
    return (struct ptop_text){at, (size_t)(end - at)};
}

struct ptop_text ptop_json_real(double value, struct ptop_json_scratch *scratch) {
    if (value == floor(value) && fabs(value) < 0x1p63)
        return ptop_json_decimal((int64_t)value, 0, scratch);
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(scratch->at, sizeof scratch->at, "%.*g", digits, value);
        if (strtod(scratch->at, NULL) == value)
            break;
    }
    return ptop_text_of(scratch->at);
}
