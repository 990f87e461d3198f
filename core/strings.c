#include "core/strings.h"

#include <stdlib.h>

#include "core/utf8.h"

enum { PAGE_BYTES = 64 * 1024 };

bool ptop_strings_init(struct ptop_strings *strings, struct ptop_error *err) {
    ptop_string_id empty;
    *strings = (struct ptop_strings){0};
    return ptop_strings_intern(strings, ptop_text_of(""), &empty, err);
}

void ptop_strings_free(struct ptop_strings *strings) {
    for (uint32_t i = 0; i < strings->pages.len; i++)
        free(strings->pages.at[i]);
    free(strings->pages.at);
    free(strings->texts.at);
    ptop_index_free(&strings->index);
}

static bool find(const struct ptop_strings *strings, struct ptop_text text, uint32_t hash,
                 ptop_string_id *out) {
    struct ptop_probe probe = {hash, 0};
    for (uint32_t row; ptop_index_next(&strings->index, &probe, &row);) {
        if (ptop_text_equal(strings->texts.at[row], text)) {
            out->i = row;
            return true;
        }
    }
    return false;
}

bool ptop_strings_find(const struct ptop_strings *strings, struct ptop_text text,
                       ptop_string_id *out) {
    return find(strings, text, ptop_hash_bytes(text.at, text.len), out);
}

static char *take_room(struct ptop_strings *strings, size_t size, struct ptop_error *err) {
    if (size > strings->free_bytes) {
        const bool alone = size > PAGE_BYTES / 4;
        char *page;
        if (!PTOP_RESERVE(&strings->pages, (size_t)strings->pages.len + 1, err) ||
            !PTOP_NEW(page, alone ? size : PAGE_BYTES, err))
            return NULL;
        strings->pages.at[strings->pages.len++] = page;
        if (alone)
            return page;
        strings->free_at = page;
        strings->free_bytes = PAGE_BYTES;
    }
    strings->free_at += size;
    strings->free_bytes -= size;
    return strings->free_at - size;
}

static bool add(struct ptop_strings *strings, struct ptop_text text, uint32_t hash,
                ptop_string_id *out, struct ptop_error *err) {
    char *copy = take_room(strings, text.len + 1, err);
    TRY(copy && PTOP_RESERVE(&strings->texts, (size_t)strings->texts.len + 1, err));
    TRY(ptop_index_add(&strings->index, hash, strings->texts.len, err));
    memcpy(copy, text.at, text.len);
    out->i = strings->texts.len++;
    strings->texts.at[out->i] = (struct ptop_text){copy, text.len};
    return true;
}

bool ptop_strings_intern(struct ptop_strings *strings, struct ptop_text text, ptop_string_id *out,
                         struct ptop_error *err) {
    uint32_t hash = ptop_hash_bytes(text.at, text.len);
    if (find(strings, text, hash, out))
        return true;
    if (ptop_utf8_is_clean(text))
        return add(strings, text, hash, out, err);

    struct ptop_buffer repaired = {0};
    bool ok = ptop_utf8_repair(&repaired, text, err);
    if (ok) {
        text = ptop_buffer_text(&repaired);
        hash = ptop_hash_bytes(text.at, text.len);
        ok = find(strings, text, hash, out) || add(strings, text, hash, out, err);
    }
    ptop_buffer_free(&repaired);
    return ok;
}
