/* importers/encoding/lines.h: the lines of a stream, and a tally of those that a reader skipped. */
#ifndef PTOP_IMPORTERS_ENCODING_LINES_H
#define PTOP_IMPORTERS_ENCODING_LINES_H

#include "core/model/profile.h"
#include "importers/io/stream.h"

enum { PTOP_MAX_LINE_BYTES = 256 << 20 };

struct ptop_lines {
    struct ptop_stream *in; /* borrowed; NULL once it has ended */
    struct ptop_error *err;
    struct ptop_buffer window;
    struct ptop_text unread;
    char separator; /* 0 until the first line end has shown it */

    uint64_t number; /* of the latest line, from 1 */
    bool lacks_end;  /* the input stops in the latest line */
    bool failed;
    uint64_t skipped, first_skipped;
};

struct ptop_lines ptop_lines_of_stream(struct ptop_stream *in, struct ptop_error *err);
/* Borrows the text. These cannot fail, and need no freeing. */
struct ptop_lines ptop_lines_of_text(struct ptop_text text);
void ptop_lines_free(struct ptop_lines *lines);

/* The line has no blanks at its end, and holds until the next call. False at the end of the input,
 * and when `failed` is set. Lines end in LF or CRLF; in CR only if the input starts that way. */
bool ptop_lines_next(struct ptop_lines *lines, struct ptop_text *line);

void ptop_lines_skip(struct ptop_lines *lines, uint64_t number);
/* `why` ends the sentence "3 lines were skipped for". */
bool ptop_lines_warn(const struct ptop_lines *lines, const char *why, struct ptop_profile *profile,
                     struct ptop_error *err);

/* Whether control characters are as rare as in text. */
bool ptop_looks_like_text(struct ptop_text head);

static inline bool ptop_is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool ptop_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* How many digits the text starts with. */
static inline size_t ptop_count_digits(struct ptop_text text) {
    size_t count = 0;
    while (count < text.len && ptop_is_digit(text.at[count]))
        count++;
    return count;
}

/* Takes the last blank-separated word off the text, with the blanks before it. */
struct ptop_text ptop_take_last_word(struct ptop_text *text);

#endif
