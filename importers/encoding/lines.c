#include "importers/encoding/lines.h"

#include <inttypes.h>

#include "core/model/builder.h"
#include "core/model/damage.h"

/* Small enough to stay in the processor's cache while it is parsed. */
enum { READ_BYTES = 256 << 10 };

struct ptop_lines ptop_lines_of_stream(struct ptop_stream *in, struct ptop_error *err) {
    return (struct ptop_lines){.in = in, .err = err, .unread = {"", 0}};
}

struct ptop_lines ptop_lines_of_text(struct ptop_text text) {
    return (struct ptop_lines){.unread = text};
}

void ptop_lines_free(struct ptop_lines *lines) {
    ptop_buffer_free(&lines->window);
}

static bool refill(struct ptop_lines *lines) {
    struct ptop_buffer *window = &lines->window;
    if (lines->unread.len > PTOP_MAX_LINE_BYTES) {
        ptop_error_set(lines->err, PTOP_E_LIMIT, "lines of at most 256 MiB",
                       "Check that this is the right file.", "a line is too long");
        lines->err->line = lines->number + 1;
        return false;
    }
    if (lines->unread.len && lines->unread.at != window->at)
        memmove(window->at, lines->unread.at, lines->unread.len);
    window->len = lines->unread.len;
    size_t got;
    TRY(ptop_buffer_reserve(window, READ_BYTES, lines->err));
    TRY(lines->in->read(lines->in, window->at + window->len, READ_BYTES, &got, lines->err));
    window->len += got;
    lines->unread = (struct ptop_text){window->at, window->len};
    if (!got)
        lines->in = NULL;
    return true;
}

/* The first `searched` bytes are known to end no line. */
static const char *find_line_end(struct ptop_lines *lines, size_t searched) {
    enum { LONGEST_END = 3 }; /* CR CR LF, from converting twice */
    const struct ptop_text text = lines->unread;
    if (!lines->separator) {
        searched -= PTOP_MIN(searched, LONGEST_END);
        const char *carriage = memchr(text.at + searched, '\r', text.len - searched);
        if (memchr(text.at + searched, '\n', text.len - searched))
            lines->separator = '\n';
        else if (carriage && (!lines->in || text.at + text.len - carriage >= LONGEST_END))
            lines->separator = '\r';
        else
            return NULL;
    }
    return memchr(text.at + searched, lines->separator, text.len - searched);
}

bool ptop_lines_next(struct ptop_lines *lines, struct ptop_text *line) {
    const char *end;
    for (size_t searched = 0; !(end = find_line_end(lines, searched)) && lines->in;) {
        searched = lines->unread.len;
        lines->failed = !refill(lines);
        TRY(!lines->failed);
    }
    TRY(lines->unread.len);
    size_t len = end ? (size_t)(end - lines->unread.at) : lines->unread.len;
    line->at = lines->unread.at;
    lines->lacks_end = !end;
    lines->unread = ptop_text_slice(lines->unread, len + !lines->lacks_end, lines->unread.len);
    while (len && (ptop_is_blank(line->at[len - 1]) || line->at[len - 1] == '\r'))
        len--;
    line->len = len;
    lines->number++;
    return true;
}

void ptop_lines_skip(struct ptop_lines *lines, uint64_t number) {
    if (!lines->skipped++ || number < lines->first_skipped)
        lines->first_skipped = number;
}

bool ptop_lines_warn(const struct ptop_lines *lines, const char *why, struct ptop_profile *profile,
                     struct ptop_error *err) {
    TRY(!lines->skipped || ptop_note_damage(profile, err, "line %" PRIu64 " was skipped for %s",
                                            lines->first_skipped, why));
    if (lines->skipped == 1)
        return ptop_add_warning(profile, err, "1 line was skipped for %s: line %" PRIu64, why,
                                lines->first_skipped);
    return !lines->skipped ||
           ptop_add_warning(profile, err,
                            "%" PRIu64 " lines were skipped for %s; the first is line %" PRIu64,
                            lines->skipped, why, lines->first_skipped);
}

bool ptop_looks_like_text(struct ptop_text head) {
    enum { BYTES_PER_STRAY = 32, ESCAPE = 0x1B };
    size_t strays = 0;
    for (size_t i = 0; i < head.len; i++) {
        const unsigned char byte = (unsigned char)head.at[i];
        strays += byte < '\t' || (byte > '\r' && byte < ' ' && byte != ESCAPE);
    }
    return strays <= 1 + head.len / BYTES_PER_STRAY;
}

struct ptop_text ptop_take_last_word(struct ptop_text *text) {
    size_t start = text->len;
    while (start && !ptop_is_blank(text->at[start - 1]))
        start--;
    const struct ptop_text word = ptop_text_slice(*text, start, text->len);
    while (start && ptop_is_blank(text->at[start - 1]))
        start--;
    text->len = start;
    return word;
}
