#include "tui/text/command_line.h"

#include "core/base/utf8.h"
#include "tui/text/safe.h"

static bool needs_no_quotes(struct ptop_text word) {
    static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                   "0123456789_-+.,/:@%=";
    /* zsh expands a leading equals sign. */
    return word.len > 0 && word.at[0] != '=' && strspn(word.at, harmless) == word.len;
}

static bool is_printable(struct ptop_text word) {
    if (!ptop_utf8_is_clean(word))
        return false;
    while (word.len > 0)
        if (!safe_is_printable(ptop_utf8_take(&word)))
            return false;
    return true;
}

static bool append_quoted(struct ptop_buffer *line, struct ptop_text word, struct ptop_error *err) {
    TRY(ptop_buffer_append(line, ptop_text_of("'"), err));
    for (size_t i = 0; i < word.len; i++) {
        const struct ptop_text piece =
            word.at[i] == '\'' ? ptop_text_of("'\\''") : ptop_text_slice(word, i, i + 1);
        TRY(ptop_buffer_append(line, piece, err));
    }
    return ptop_buffer_append(line, ptop_text_of("'"), err);
}

/* Octal, because shells disagree on where a hexadecimal escape ends. */
static bool append_escaped(struct ptop_buffer *line, struct ptop_text word,
                           struct ptop_error *err) {
    TRY(ptop_buffer_append(line, ptop_text_of("$'"), err));
    for (size_t i = 0; i < word.len; i++) {
        const uint8_t byte = (uint8_t)word.at[i];
        if (byte >= ' ' && byte <= '~' && !strchr("'\\!", byte))
            TRY(ptop_buffer_append(line, ptop_text_slice(word, i, i + 1), err));
        else
            TRY(ptop_buffer_printf(line, err, "\\%03o", byte));
    }
    return ptop_buffer_append(line, ptop_text_of("'"), err);
}

static bool append_separator(struct ptop_buffer *line, struct ptop_error *err) {
    return line->len == 0 || line->at[line->len - 1] == ' ' ||
           ptop_buffer_append(line, ptop_text_of(" "), err);
}

bool command_line_append_word(struct ptop_buffer *line, const char *word, struct ptop_error *err) {
    const struct ptop_text text = ptop_text_of(word);
    TRY(append_separator(line, err));
    if (needs_no_quotes(text))
        return ptop_buffer_append(line, text, err);
    return is_printable(text) ? append_quoted(line, text, err) : append_escaped(line, text, err);
}

bool command_line_append_words(struct ptop_buffer *line, struct ptop_text words,
                               struct ptop_error *err) {
    /* A server often writes its state over its command line, and pads that with zeros. */
    while (words.len > 0 && words.at[words.len - 1] == '\0')
        words.len--;
    for (size_t at = 0; at < words.len; at += strlen(words.at + at) + 1)
        TRY(command_line_append_word(line, words.at + at, err));
    return true;
}

static bool append_option(void *context, enum ptop_option option, const char *value,
                          struct ptop_error *err) {
    struct ptop_buffer *line = context;
    TRY(append_separator(line, err));
    if (option == PTOP_OPTION_TRANSFORM)
        TRY(ptop_buffer_append(line, ptop_text_of("-t"), err));
    else
        TRY(ptop_buffer_printf(line, err, "--%s", ptop_option_table[option].name));
    return !value || command_line_append_word(line, value, err);
}

bool command_line_append_query(struct ptop_buffer *line, const struct ptop_query *query,
                               struct ptop_error *err) {
    return ptop_query_visit(query, append_option, line, err);
}
