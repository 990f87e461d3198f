/* tui/text/command_line.h: words and queries as a shell takes them back.
 * What is appended holds only printable characters, whatever went in. */
#ifndef PTOP_TUI_TEXT_COMMAND_LINE_H
#define PTOP_TUI_TEXT_COMMAND_LINE_H

#include "core/query/query.h"

/* Appends one word, quoted if it needs to be, after a space unless the line is empty. */
bool command_line_append_word(struct ptop_buffer *line, const char *word, struct ptop_error *err);

/* The same for words that end in NULs, as /proc gives them. A NUL must follow the text. */
bool command_line_append_words(struct ptop_buffer *line, struct ptop_text words,
                               struct ptop_error *err);

/* Appends each option that the query sets, in the same way. */
bool command_line_append_query(struct ptop_buffer *line, const struct ptop_query *query,
                               struct ptop_error *err);

#endif
