#include "tui/text/cells.h"

#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/utf8.h"
#include "tui/text/safe.h"

enum { WIDER_THAN_ANY_TERMINAL = 1 << 14 };

/* The screen's own symbols. */
static const struct {
    wchar_t symbol, ascii;
} stand_ins[] = {
    {L'·', '|'}, {L'›', '>'}, {L'‹', '<'}, {L'…', '~'}, {L'▾', '-'}, {L'▸', '+'}, {L'▲', '^'},
    {L'▴', '^'}, {L'×', 'x'}, {L'─', '-'}, {L'╌', '-'}, {L'│', '|'}, {L'┃', '#'}, {L'┤', '|'},
    {L'░', '/'}, {L'█', '#'}, {L'▇', '#'}, {L'▆', '#'}, {L'▅', '='}, {L'▄', '='}, {L'▃', '.'},
    {L'▂', '.'}, {L'▁', '_'}, {L'▉', '#'}, {L'▊', '#'}, {L'▋', '#'}, {L'▌', '#'}, {L'▍', '|'},
    {L'▎', '|'}, {L'▏', '|'}, {L'▕', '|'}, {L'┌', '+'}, {L'↑', '^'}, {L'↓', 'v'}, {L'■', '#'},
    {L'∙', '.'}, {L'├', '|'}, {L'└', '`'},
};

static struct cell ascii_for(wchar_t character) {
    for (size_t i = 0; i < PTOP_COUNT(stand_ins); i++)
        if (stand_ins[i].symbol == character)
            return (struct cell){stand_ins[i].ascii, 1};
    return (struct cell){'?', 1};
}

struct cell cells_take(struct ptop_text *text) {
    const uint32_t code_point = ptop_utf8_take(text);
    if (!safe_is_printable(code_point))
        return (struct cell){code_point == '\t' || code_point == '\n' ? ' ' : '?', 1};
    const wchar_t character = (wchar_t)code_point;
    if (code_point < 0x80)
        return (struct cell){character, 1};
    const int width = MB_CUR_MAX > 1 ? wcwidth(character) : -1;
    return width < 0 ? ascii_for(character) : (struct cell){character, width};
}

int cells_width(struct ptop_text text) {
    int width = 0;
    while (text.len && width < WIDER_THAN_ANY_TERMINAL)
        width += cells_take(&text).width;
    return width;
}

struct ptop_text cells_prefix(struct ptop_text text, int width) {
    size_t len = 0;
    for (struct ptop_text rest = text; rest.len; len = text.len - rest.len) {
        width -= cells_take(&rest).width;
        if (width < 0)
            break;
    }
    return ptop_text_slice(text, 0, len);
}

struct ptop_text cells_take_line(struct ptop_text *text, int width) {
    struct ptop_text line = cells_prefix(*text, PTOP_MAX(width, 2));
    size_t taken = line.len;
    for (size_t at = line.len; line.len < text->len && at > line.len / 2; at--) {
        if (text->at[at] == ' ') {
            line.len = at;
            taken = at + 1;
            break;
        }
    }
    *text = ptop_text_slice(*text, taken, text->len);
    return line;
}

int cells_count_lines(struct ptop_text text, int width, int most) {
    int count = 0;
    for (; text.len && count < most; count++)
        cells_take_line(&text, width);
    return count;
}
