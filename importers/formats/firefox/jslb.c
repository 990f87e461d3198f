/* A JSLB container is read as one JSON document: each placeholder for a JSON slab is replaced by
 * that slab as the bytes go by. Those for numbers stay, and the table reader looks them up. */
#include "core/model/builder.h"
#include "importers/formats/firefox/reader.h"
#include "importers/formats/firefox/slabs.h"

enum { MOST_NESTED_SLABS = 64, MOST_EXPANSION = 8 };

struct splicer {
    struct ptop_stream stream;
    const struct ptop_slabs *slabs;
    struct ptop_text ready;                     /* to be given out before anything else */
    struct ptop_text unread[MOST_NESTED_SLABS]; /* of each slab that is open */
    uint32_t open;
    uint64_t allowance; /* slabs that name each other twice over would expand without end */
};

static bool is_space(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static bool take_token(struct ptop_text *text, const char *token) {
    while (text->len && is_space(text->at[0]))
        *text = ptop_text_slice(*text, 1, text->len);
    return ptop_text_strip_prefix(text, token);
}

static bool take_index(struct ptop_text *text, uint64_t *index) {
    take_token(text, "");
    size_t digits = 0;
    while (digits < text->len && text->at[digits] >= '0' && text->at[digits] <= '9')
        digits++;
    TRY(ptop_text_to_u64(ptop_text_slice(*text, 0, digits), index));
    *text = ptop_text_slice(*text, digits, text->len);
    return true;
}

/* Splits the text around its first {"$s": N} for a JSON slab. Inside a string those quotes would
 * be escaped, so no parsing is needed. */
static bool split_at_placeholder(const struct ptop_slabs *slabs, struct ptop_text *text,
                                 struct ptop_text *before, struct slab *slab) {
    static const char key[] = "\"$s\"";
    struct ptop_text rest = *text;
    for (const char *found; (found = memmem(rest.at, rest.len, key, strlen(key)));) {
        rest = ptop_text_slice(rest, (size_t)(found - rest.at) + strlen(key), rest.len);
        *before = (struct ptop_text){text->at, (size_t)(found - text->at)};
        while (before->len && is_space(before->at[before->len - 1]))
            before->len--;
        uint64_t index;
        if (!ptop_text_strip_suffix(before, "{") || !take_token(&rest, ":") ||
            !take_index(&rest, &index) || !take_token(&rest, "}") || index >= slabs->count)
            continue;
        *slab = slabs_get(slabs, (uint32_t)index);
        if (slab->type == SLAB_JSON) {
            *text = rest;
            return true;
        }
    }
    return false;
}

static bool open_slab(struct splicer *self, struct slab slab, struct ptop_error *err) {
    if (self->open == MOST_NESTED_SLABS || slab.bytes.len >= self->allowance)
        return PTOP_FAIL(err, PTOP_E_INVALID, "slabs that form a tree", "Save the profile again.",
                         "the slabs of the JSLB container refer to each other without end");
    self->allowance -= slab.bytes.len + 1;
    self->unread[self->open++] = slab.bytes;
    return true;
}

static bool splice(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                   struct ptop_error *err) {
    struct splicer *self = (struct splicer *)stream;
    while (self->ready.len == 0 && self->open) {
        struct slab slab;
        if (split_at_placeholder(self->slabs, &self->unread[self->open - 1], &self->ready, &slab))
            TRY(open_slab(self, slab, err));
        else
            self->ready = self->unread[--self->open];
    }
    *got = PTOP_MIN(capacity, self->ready.len);
    memcpy(into, self->ready.at, *got);
    self->ready = ptop_text_slice(self->ready, *got, self->ready.len);
    return true;
}

static bool read_container(struct ptop_text file, struct ptop_import *import,
                           struct ptop_error *err) {
    static const struct ptop_json_format *const formats[] = {&ptop_firefox_format};
    struct ptop_slabs slabs;
    TRY(slabs_open(file, &slabs, err));
    struct splicer splicer = {.stream = {.read = splice},
                              .slabs = &slabs,
                              .ready = {"", 0},
                              .allowance = (uint64_t)file.len * MOST_EXPANSION};
    TRY(open_slab(&splicer, slabs_get(&slabs, slabs.root), err));
    struct ptop_import inner = *import;
    inner.slabs = &slabs;
    if (ptop_json_import(&splicer.stream, formats, PTOP_COUNT(formats), &inner, err))
        return ptop_add_fact(import->profile, "Container", ptop_text_of("JSLB"), err);
    /* They would count in the spliced text, which is in no file. */
    err->has_offset = false;
    err->line = 0;
    return false;
}

static bool read_jslb(struct ptop_stream *in, struct ptop_import *import, struct ptop_error *err) {
    /* Offsets and lengths have 32 bits each. */
    const uint64_t largest = UINT64_C(2) << 32;
    struct ptop_buffer file = {0};
    const bool ok = ptop_stream_read_all(in, largest, &file, err) &&
                    read_container(ptop_buffer_text(&file), import, err);
    ptop_buffer_free(&file);
    return ok;
}

static enum ptop_match sniff_jslb(struct ptop_text head) {
    return ptop_text_strip_prefix(&head, SLABS_MAGIC) ? PTOP_MATCH_SURE : PTOP_MATCH_NO;
}

const struct ptop_importer ptop_jslb_importer = {sniff_jslb, read_jslb};
