/* tui/text/cells.h: untrusted text measured in terminal cells, in the current locale. */
#ifndef PTOP_TUI_TEXT_CELLS_H
#define PTOP_TUI_TEXT_CELLS_H

#include <wchar.h>

#include "core/base/text.h"

struct cell {
    wchar_t character;
    int width; /* 0 for a combining mark, 2 for a wide character */
};

/* Takes one character off a text that is not empty, and gives what to show for it: never a
 * control, and ASCII in place of what the locale lacks. */
struct cell cells_take(struct ptop_text *text);

/* Stops counting at a width that no terminal has. */
int cells_width(struct ptop_text text);

/* The longest start of the text that fits. */
struct ptop_text cells_prefix(struct ptop_text text, int width);

/* Takes off one line, broken at a space where there is one. Always takes something. */
struct ptop_text cells_take_line(struct ptop_text *text, int width);
int cells_count_lines(struct ptop_text text, int width, int most);

#endif
