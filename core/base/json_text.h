/* core/base/json_text.h: writes strings and numbers as JSON. Nothing here allocates or
 * does I/O: each function returns a slice, and the caller sends it to a buffer or a stream. */
#ifndef PTOP_CORE_BASE_JSON_TEXT_H
#define PTOP_CORE_BASE_JSON_TEXT_H

#include "core/base/text.h"

/* Holds the bytes of a returned slice until it is used again. */
struct ptop_json_scratch {
    char at[32];
};

/* Which characters are escaped, besides those that JSON requires. */
enum ptop_json_escapes {
    PTOP_ESCAPE_REQUIRED,    /* no others: for text that stays inside a capture */
    PTOP_ESCAPE_UNPRINTABLE, /* for files, which someone may print */
    PTOP_ESCAPE_NON_ASCII,   /* for standard output: safe on any terminal, in any locale */
};

/* Takes a run of plain characters, or one character that needs an escape, off the front of a text
 * that is not empty. Returns it as it stands between the quotes of a JSON string. */
struct ptop_text ptop_json_take_piece(struct ptop_text *rest, enum ptop_json_escapes escapes,
                                      struct ptop_json_scratch *scratch);

/* The escape sequence of a code point or a raw byte (see utf8.h). */
struct ptop_text ptop_json_escape(uint32_t code_point, struct ptop_json_scratch *scratch);

/* value / 10^decimals, exactly and without trailing zeros. At most 18 decimals. */
struct ptop_text ptop_json_decimal(int64_t value, unsigned decimals,
                                   struct ptop_json_scratch *scratch);

/* Digits that read back as the same value; a whole number below 2^63 has no point or exponent.
 * JSON has no infinity or NaN, so the caller must replace those first. */
struct ptop_text ptop_json_real(double value, struct ptop_json_scratch *scratch);

#endif
