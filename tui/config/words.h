/* tui/config/words.h: what the parsers of the config file's lines share. */
#ifndef PTOP_TUI_CONFIG_WORDS_H
#define PTOP_TUI_CONFIG_WORDS_H

#include "core/base/text.h"

#define BAD_LINE(fault, ...) PTOP_FAIL(fault, PTOP_E_ARGUMENTS, "", "", __VA_ARGS__)

static inline bool words_is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

/* Moves the next word off the line. False when there is none. */
static inline bool words_take(struct ptop_text *line, struct ptop_text *word) {
    size_t start = 0;
    while (start < line->len && words_is_blank(line->at[start]))
        start++;
    size_t end = start;
    while (end < line->len && !words_is_blank(line->at[end]))
        end++;
    *word = ptop_text_slice(*line, start, end);
    *line = ptop_text_slice(*line, end, line->len);
    return word->len > 0;
}

#endif
