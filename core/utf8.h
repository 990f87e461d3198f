/* core/utf8.h: code points to bytes and back. */
#ifndef PTOP_CORE_UTF8_H
#define PTOP_CORE_UTF8_H

#include "core/text.h"

enum { PTOP_UTF8_MAX = 4, PTOP_REPLACEMENT_CHARACTER = 0xFFFD };

/* Takes one code point off the front of a text that is not empty. A byte that is not UTF-8 is
 * read as Windows-1252, which is what an editor that saved it most likely meant. */
uint32_t ptop_utf8_take(struct ptop_text *text);

/* Returns the number of bytes written. A surrogate becomes the replacement character. */
size_t ptop_utf8_encode(uint32_t code_point, char out[PTOP_UTF8_MAX]);

/* Whether the text is UTF-8 and free of NULs. */
bool ptop_utf8_is_clean(struct ptop_text text);

/* Appends the text in a form for which ptop_utf8_is_clean holds. */
bool ptop_utf8_repair(struct ptop_buffer *out, struct ptop_text text, struct ptop_error *err);

#endif
