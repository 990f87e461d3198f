#include "tui/widgets/line_edit.h"

#include <stdlib.h>

#include "tui/text/cells.h"

static struct ptop_text part(const struct line_edit *line, size_t from, size_t to) {
    return ptop_text_slice(ptop_buffer_text(&line->text), from, to);
}

/* Whether the byte is inside a character, or begins a mark that combines with the one before. */
static bool continues(const struct line_edit *line, size_t at) {
    struct ptop_text rest = part(line, at, line->text.len);
    return rest.len && ((*rest.at & 0xC0) == 0x80 || cells_take(&rest).width == 0);
}

static size_t before(const struct line_edit *line, size_t at) {
    while (at > 0 && continues(line, --at))
        ;
    return at;
}

static size_t after(const struct line_edit *line, size_t at) {
    while (at < line->text.len && continues(line, ++at))
        ;
    return at;
}

static size_t word_start(const struct line_edit *line) {
    static const char separators[] = " ;,=";
    size_t at = line->caret;
    while (at > 0 && strchr(separators, line->text.at[at - 1]))
        at--;
    while (at > 0 && !strchr(separators, line->text.at[at - 1]))
        at--;
    return at;
}

static void cut(struct line_edit *line, size_t from, size_t to) {
    if (from < to)
        memmove(line->text.at + from, line->text.at + to, line->text.len - to + 1);
    line->text.len -= to - from;
    line->caret = from;
}

bool line_edit_insert(struct line_edit *line, const char *text, struct ptop_error *err) {
    const struct ptop_text added = ptop_text_of(text);
    const size_t tail = line->text.len - line->caret;
    if (!added.len)
        return true;
    TRY(ptop_buffer_append(&line->text, added, err));
    char *at = line->text.at + line->caret;
    memmove(at + added.len, at, tail);
    memcpy(at, added.at, added.len);
    line->caret += added.len;
    return true;
}

bool line_edit_set(struct line_edit *line, const char *text, struct ptop_error *err) {
    cut(line, 0, line->text.len);
    line->recalled = 0;
    return line_edit_insert(line, text, err);
}

static bool recall(struct line_edit *line, uint32_t back, struct ptop_error *err) {
    TRY(line_edit_set(line, back ? line->earlier.at[line->earlier.len - back] : "", err));
    line->recalled = back;
    return true;
}

bool line_edit_act(struct line_edit *line, enum action_id action, struct ptop_error *err) {
    switch (action) {
    case ACT_OLDER_LINE:
        return line->recalled == line->earlier.len || recall(line, line->recalled + 1, err);
    case ACT_NEWER_LINE:
        return line->recalled == 0 || recall(line, line->recalled - 1, err);
    case ACT_CARET_LEFT:
        line->caret = before(line, line->caret);
        break;
    case ACT_CARET_RIGHT:
        line->caret = after(line, line->caret);
        break;
    case ACT_CARET_START:
        line->caret = 0;
        break;
    case ACT_CARET_END:
        line->caret = line->text.len;
        break;
    case ACT_ERASE_BACK:
        cut(line, before(line, line->caret), line->caret);
        break;
    case ACT_ERASE_FORWARD:
        cut(line, line->caret, after(line, line->caret));
        break;
    case ACT_ERASE_WORD:
        cut(line, word_start(line), line->caret);
        break;
    case ACT_ERASE_TO_START:
        cut(line, 0, line->caret);
        break;
    case ACT_ERASE_TO_END:
        cut(line, line->caret, line->text.len);
        break;
    default:
        break;
    }
    return true;
}

bool line_edit_remember(struct line_edit *line, struct ptop_error *err) {
    const struct ptop_text text = ptop_buffer_text(&line->text);
    const uint32_t count = line->earlier.len;
    if (!text.len || (count && ptop_text_is(text, line->earlier.at[count - 1])))
        return true;
    TRY(PTOP_RESERVE(&line->earlier, (size_t)count + 1, err));
    TRY(line->earlier.at[count] = ptop_text_copy(text, err));
    line->earlier.len++;
    return true;
}

int line_edit_draw(const struct line_edit *line, struct pen *pen) {
    const int room = pen_room(pen) - 2; /* for the caret, and an ellipsis after it */
    size_t first = line->caret;
    int width = 0;
    while (first > 0) {
        const size_t previous = before(line, first);
        const int more = cells_width(part(line, previous, first));
        if (width + more > room)
            break;
        width += more;
        first = previous;
    }
    const int caret_column = pen->x + width;
    pen_text(pen, ROLE_PLAIN, part(line, first, line->text.len));
    return caret_column;
}

void line_edit_free(struct line_edit *line) {
    for (uint32_t i = 0; i < line->earlier.len; i++)
        free(line->earlier.at[i]);
    free(line->earlier.at);
    ptop_buffer_free(&line->text);
}
