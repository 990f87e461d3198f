/* core/base/utf8.h: code points to bytes and back. */
#ifndef PTOP_CORE_BASE_UTF8_H
#define PTOP_CORE_BASE_UTF8_H

#include "core/base/text.h"

enum { PTOP_UTF8_MAX = 4, PTOP_REPLACEMENT_CHARACTER = 0xFFFD };

/* A byte that is not UTF-8, as in a path, is this number plus the byte. The sum is a surrogate,
 * which no text holds and which is not printable. Writers spell it as in \xe9. */
enum { PTOP_RAW_BYTE = 0xDC00 };

static inline bool ptop_is_raw_byte(uint32_t code_point) {
    return (code_point & ~UINT32_C(0xFF)) == PTOP_RAW_BYTE;
}

/* Takes one code point, or one raw byte, off the front of a text that is not empty. */
uint32_t ptop_utf8_take(struct ptop_text *text);

/* Returns the number of bytes written. A surrogate becomes the replacement character. */
size_t ptop_utf8_encode(uint32_t code_point, char out[PTOP_UTF8_MAX]);

/* Whether the text is UTF-8 and free of NULs. */
bool ptop_utf8_is_clean(struct ptop_text text);

/* Appends the text in a form for which ptop_utf8_is_clean holds. */
bool ptop_utf8_repair(struct ptop_buffer *out, struct ptop_text text, struct ptop_error *err);

#endif
