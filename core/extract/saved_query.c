/* What an extract may say about the query that made it. */
#include <stdlib.h>

#include "core/extract/extract.h"

static bool holds(const struct ptop_strings *strings, struct ptop_text name, bool is_whole) {
    if (ptop_strings_find(strings, name, &(ptop_string_id){0}))
        return true;
    for (uint32_t i = 0; !is_whole && i < strings->texts.len; i++)
        if (ptop_text_contains(strings->texts.at[i], name))
            return true;
    return false;
}

/* Whole names are separated by semicolons, and the terms of a search by commas. */
static bool redact(const struct ptop_strings *strings, char **value, bool is_whole,
                   struct ptop_error *err) {
    bool is_held = true;
    struct ptop_text rest = ptop_text_of(*value ? *value : ""), name;
    while (is_held && ptop_text_split(&rest, is_whole ? ';' : ',', &name))
        is_held = holds(strings, ptop_text_trim(name), is_whole);
    if (is_held)
        return true;
    char *dots = ptop_text_copy(ptop_text_of("..."), err);
    TRY(dots);
    free(*value);
    *value = dots;
    return true;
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
    return redact(strings, &out->search, false, err) &&
           redact(strings, &out->frame_marker, false, err);
}
