/* What an extract may say about the query that made it. */
#include <stdlib.h>

#include "core/base/pattern.h"
#include "core/extract/extract.h"
#include "core/query/label_filter.h"

static bool holds(const struct ptop_strings *strings, struct ptop_text name, bool is_whole) {
    if (ptop_strings_find(strings, name, &(ptop_string_id){0}))
        return true;
    for (uint32_t i = 0; !is_whole && i < strings->texts.len; i++)
        if (ptop_text_contains(strings->texts.at[i], name))
            return true;
    return false;
}

/* For a pattern, or a name with a prefix: no word of it may be one that was dropped. */
static bool holds_words(const struct ptop_strings *strings, struct ptop_text text) {
    for (size_t start = 0, end = 0; start < text.len; start = ++end) {
        while (end < text.len &&
               (ptop_is_word_byte(text.at[end]) || (unsigned char)text.at[end] >= 0x80))
            end++;
        TRY(holds(strings, ptop_text_slice(text, start, end), false));
    }
    return true;
}

static bool holds_name(const struct ptop_strings *strings, struct ptop_text name, bool is_whole) {
    static const char *const prefixes[] = {"short:", "root:", "file:", "library:", "package:"};
    if (ptop_is_pattern(name))
        return holds_words(strings, name);
    for (size_t i = 0; is_whole && i < PTOP_COUNT(prefixes); i++)
        if (ptop_text_strip_prefix(&name, prefixes[i]))
            return holds_words(strings, name);
    return holds(strings, name, is_whole);
}

static bool blank_out(char **value, struct ptop_error *err) {
    char *dots = ptop_text_copy(ptop_text_of("..."), err);
    TRY(dots);
    free(*value);
    *value = dots;
    return true;
}

/* Whole names are separated by semicolons, and the terms of a search by commas. */
static bool redact(const struct ptop_strings *strings, char **value, bool is_whole,
                   struct ptop_error *err) {
    bool is_held = true;
    struct ptop_text rest = ptop_text_of(*value ? *value : ""), name;
    while (is_held && ptop_text_split(&rest, is_whole ? ';' : ',', &name))
        is_held = holds_name(strings, ptop_text_trim(name), is_whole);
    return is_held || blank_out(value, err);
}

bool ptop_extract_redact_query(const struct ptop_extract *extract, const struct ptop_query *query,
                               struct ptop_query *out, struct ptop_error *err) {
    const struct ptop_strings *strings = &extract->profile->strings;
    TRY(ptop_query_copy(query, out, err));
    for (uint32_t i = 0; i < out->threads.len; i++)
        TRY(redact(strings, &out->threads.at[i], false, err));
    for (uint32_t i = 0; i < out->transforms.len; i++) {
        struct ptop_transform *transform = &out->transforms.at[i];
        TRY(redact(strings, &transform->argument, !ptop_transform_is_marker_filter(transform->kind),
                   err));
    }
    for (uint32_t i = 0; i < out->labels.len; i++) {
        struct ptop_label_term term;
        ptop_label_term_parse(ptop_text_of(out->labels.at[i]), &term);
        TRY((holds(strings, term.key, true) && holds_name(strings, term.value, true)) ||
            blank_out(&out->labels.at[i], err));
    }
    return redact(strings, &out->search, false, err) &&
           redact(strings, &out->frame_marker, false, err);
}
