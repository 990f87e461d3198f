/* tui/text/safe.h: untrusted text on its way out, so that it never acts as a control sequence. */
#ifndef PTOP_TUI_TEXT_SAFE_H
#define PTOP_TUI_TEXT_SAFE_H

#include <stdio.h>

#include "core/base/text.h"

/* False for C0 and C1 controls, DEL, line separators and the controls that reorder text. */
bool safe_is_printable(uint32_t code_point);

/* Writes UTF-8, with an escape such as \x1b or \u202e for each character that is not printable.
 * A terminal whose locale is not UTF-8 gets an escape for all that is not ASCII. */
void safe_print(FILE *out, struct ptop_text text);

/* The columns that safe_print takes. */
size_t safe_width(FILE *out, struct ptop_text text);

/* As safe_print, with "..." for the middle of a text that is wider than `columns`.
 * Returns the columns taken. */
size_t safe_print_within(FILE *out, struct ptop_text text, size_t columns);

#endif
