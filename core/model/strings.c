#include "core/model/strings.h"

#include <stdlib.h>

bool ptop_strings_init(struct ptop_strings *strings, struct ptop_error *err) {
    ptop_string_id empty;
    *strings = (struct ptop_strings){0};
    return ptop_strings_intern(strings, ptop_text_of(""), &empty, err);
}

void ptop_strings_free(struct ptop_strings *strings) {
    ptop_string_pool_free(&strings->bytes);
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

/* A look-up is three reads, each of which waits for the one before. */
void ptop_strings_prefetch(const struct ptop_strings *strings, const struct ptop_text *texts,
                           size_t count) {
    uint32_t hashes[PTOP_MOST_PREFETCHED], rows[PTOP_MOST_PREFETCHED];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = ptop_hash_bytes(texts[i].at, texts[i].len);
        ptop_index_prefetch(&strings->index, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (ptop_index_next(&strings->index, &(struct ptop_probe){hashes[i], 0}, &rows[found]))
            __builtin_prefetch(&strings->texts.at[rows[found++]]);
    for (size_t i = 0; i < found; i++) {
        const struct ptop_text text = strings->texts.at[rows[i]];
        __builtin_prefetch(text.at);
        __builtin_prefetch(text.at + text.len);
    }
}

static bool add(struct ptop_strings *strings, struct ptop_text text, uint32_t hash,
                ptop_string_id *out, struct ptop_error *err) {
    char *copy = ptop_string_pool_take(&strings->bytes, text.len + 1, err);
    TRY(copy && PTOP_RESERVE(&strings->texts, (size_t)strings->texts.len + 1, err));
    TRY(ptop_index_add(&strings->index, hash, strings->texts.len, err));
    memcpy(copy, text.at, text.len);
    out->i = strings->texts.len++;
    strings->texts.at[out->i] = (struct ptop_text){copy, text.len};
    return true;
}

static bool replace_nuls(struct ptop_buffer *out, struct ptop_text text, struct ptop_error *err) {
    for (struct ptop_text part; ptop_text_split(&text, '\0', &part);)
        TRY(ptop_buffer_append(out, part, err) &&
            (!text.at || ptop_buffer_append(out, ptop_text_of("\uFFFD"), err)));
    return true;
}

bool ptop_strings_intern(struct ptop_strings *strings, struct ptop_text text, ptop_string_id *out,
                         struct ptop_error *err) {
    uint32_t hash = ptop_hash_bytes(text.at, text.len);
    if (find(strings, text, hash, out))
        return true;
    if (!text.len || !memchr(text.at, '\0', text.len))
        return add(strings, text, hash, out, err);

    struct ptop_buffer repaired = {0};
    bool ok = replace_nuls(&repaired, text, err);
    if (ok) {
        text = ptop_buffer_text(&repaired);
        hash = ptop_hash_bytes(text.at, text.len);
        ok = find(strings, text, hash, out) || add(strings, text, hash, out, err);
    }
    ptop_buffer_free(&repaired);
    return ok;
}
