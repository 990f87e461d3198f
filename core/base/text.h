/* core/base/text.h: borrowed slices, growing byte buffers, and matching that ignores the locale. */
#ifndef PTOP_CORE_BASE_TEXT_H
#define PTOP_CORE_BASE_TEXT_H

#include <stddef.h>
#include <string.h>

#include "core/base/error.h"

/* Borrowed, and not ended by a NUL. */
struct ptop_text {
    const char *at;
    size_t len;
};

/* For "%.*s" in a message: at most the first 200 bytes. */
#define PTOP_TEXT_ARG(text) (int)((text).len < 200 ? (text).len : 200), (text).at

static inline struct ptop_text ptop_text_of(const char *string) {
    return (struct ptop_text){string, strlen(string)};
}

static inline bool ptop_text_equal(struct ptop_text a, struct ptop_text b) {
    return a.len == b.len && memcmp(a.at, b.at, a.len) == 0;
}

static inline bool ptop_text_is(struct ptop_text text, const char *string) {
    return ptop_text_equal(text, ptop_text_of(string));
}

static inline struct ptop_text ptop_text_slice(struct ptop_text text, size_t from, size_t to) {
    return (struct ptop_text){text.at + from, to - from};
}

/* A letter of ASCII, a digit or an underscore. */
static inline bool ptop_is_word_byte(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/* These remove the affix when it is there, and say whether it was. */
bool ptop_text_strip_prefix(struct ptop_text *text, const char *prefix);
bool ptop_text_strip_suffix(struct ptop_text *text, const char *suffix);
struct ptop_text ptop_text_trim(struct ptop_text text);

/* Moves the part before the next separator to *part. False once `rest` is used up. */
bool ptop_text_split(struct ptop_text *rest, char separator, struct ptop_text *part);

/* All of the text must be decimal digits that fit. */
bool ptop_text_to_u64(struct ptop_text text, uint64_t *out);

/* A substring test that ignores case in every script. */
bool ptop_text_contains(struct ptop_text text, struct ptop_text part);

/* A copy that ends in a NUL, for the caller to free. */
char *ptop_text_copy(struct ptop_text text, struct ptop_error *err);

/* Owns `at`. Once anything was appended, a NUL follows the `len` bytes. */
struct ptop_buffer {
    char *at;
    size_t len, cap;
};

bool ptop_buffer_reserve(struct ptop_buffer *buffer, size_t more, struct ptop_error *err);
bool ptop_buffer_append(struct ptop_buffer *buffer, struct ptop_text text, struct ptop_error *err);
bool ptop_buffer_printf(struct ptop_buffer *buffer, struct ptop_error *err, const char *format, ...)
    PTOP_PRINTF(3, 4);
/* As a JSON string, with its quotes. */
bool ptop_buffer_append_json(struct ptop_buffer *out, struct ptop_text text,
                             struct ptop_error *err);
void ptop_buffer_free(struct ptop_buffer *buffer);

static inline struct ptop_text ptop_buffer_text(const struct ptop_buffer *buffer) {
    return (struct ptop_text){buffer->len ? buffer->at : "", buffer->len};
}

#endif
