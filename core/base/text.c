#include "core/base/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <wctype.h>

#include "core/base/array.h"
#include "core/base/json_text.h"
#include "core/base/utf8.h"

bool ptop_text_strip_prefix(struct ptop_text *text, const char *prefix) {
    const size_t len = strlen(prefix);
    if (text->len < len || memcmp(text->at, prefix, len) != 0)
        return false;
    *text = ptop_text_slice(*text, len, text->len);
    return true;
}

bool ptop_text_strip_suffix(struct ptop_text *text, const char *suffix) {
    const size_t len = strlen(suffix);
    if (text->len < len || memcmp(text->at + text->len - len, suffix, len) != 0)
        return false;
    text->len -= len;
    return true;
}

static bool is_blank(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct ptop_text ptop_text_trim(struct ptop_text text) {
    while (text.len && is_blank(text.at[0]))
        text = ptop_text_slice(text, 1, text.len);
    while (text.len && is_blank(text.at[text.len - 1]))
        text.len--;
    return text;
}

bool ptop_text_split(struct ptop_text *rest, char separator, struct ptop_text *part) {
    if (!rest->at)
        return false;
    const char *found = memchr(rest->at, separator, rest->len);
    *part = (struct ptop_text){rest->at, found ? (size_t)(found - rest->at) : rest->len};
    *rest = found ? ptop_text_slice(*rest, part->len + 1, rest->len) : (struct ptop_text){NULL, 0};
    return true;
}

bool ptop_text_to_u64(struct ptop_text text, uint64_t *out) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.len; i++) {
        const unsigned digit = (unsigned)(text.at[i] - '0');
        if (digit > 9 || value > (UINT64_MAX - digit) / 10)
            return false;
        value = value * 10 + digit;
    }
    *out = value;
    return text.len > 0;
}

/* Not the user's locale, so that a search finds the same everywhere. */
static locale_t unicode;

static void load_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* By way of the capital, because some have two small forms, such as the Greek sigma. */
static uint32_t to_lower(uint32_t c) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unicode);
    return unicode ? towlower_l(towupper_l(c, unicode), unicode) : c;
}

static uint32_t take_lower(struct ptop_text *text) {
    const uint8_t first = (uint8_t)text->at[0];
    if (first >= 0x80)
        return to_lower(ptop_utf8_take(text));
    *text = ptop_text_slice(*text, 1, text->len);
    return first >= 'A' && first <= 'Z' ? first + 0x20u : first;
}

static bool starts_with(struct ptop_text text, struct ptop_text part) {
    while (part.len)
        if (!text.len || take_lower(&text) != take_lower(&part))
            return false;
    return true;
}

bool ptop_text_contains(struct ptop_text text, struct ptop_text part) {
    if (!part.len)
        return true;
    const uint32_t first = take_lower(&part);
    while (text.len)
        if (take_lower(&text) == first && starts_with(text, part))
            return true;
    return false;
}

char *ptop_text_copy(struct ptop_text text, struct ptop_error *err) {
    char *copy = ptop_allocate(text.len + 1, 1, err);
    if (copy && text.len)
        memcpy(copy, text.at, text.len);
    return copy;
}

bool ptop_buffer_reserve(struct ptop_buffer *buffer, size_t more, struct ptop_error *err) {
    if (buffer->at && more < buffer->cap - buffer->len)
        return true;
    if (more > SIZE_MAX / 2 - buffer->len)
        return PTOP_NO_MEMORY(err);
    const size_t cap = PTOP_MAX(buffer->len + more + 1, buffer->cap + buffer->cap / 2 + 64);
    char *bytes = realloc(buffer->at, cap);
    if (!bytes)
        return PTOP_NO_MEMORY(err);
    bytes[buffer->len] = '\0';
    buffer->at = bytes;
    buffer->cap = cap;
    return true;
}

bool ptop_buffer_append(struct ptop_buffer *buffer, struct ptop_text text, struct ptop_error *err) {
    TRY(ptop_buffer_reserve(buffer, text.len, err));
    if (text.len)
        memcpy(buffer->at + buffer->len, text.at, text.len);
    buffer->len += text.len;
    buffer->at[buffer->len] = '\0';
    return true;
}

bool ptop_buffer_printf(struct ptop_buffer *buffer, struct ptop_error *err, const char *format,
                        ...) {
    va_list arguments;
    va_start(arguments, format);
    const int len = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (len < 0)
        return PTOP_NO_MEMORY(err);
    TRY(ptop_buffer_reserve(buffer, (size_t)len, err));
    va_start(arguments, format);
    vsnprintf(buffer->at + buffer->len, (size_t)len + 1, format, arguments);
    va_end(arguments);
    buffer->len += (size_t)len;
    return true;
}

void ptop_buffer_free(struct ptop_buffer *buffer) {
    free(buffer->at);
    *buffer = (struct ptop_buffer){0};
}

bool ptop_buffer_append_json(struct ptop_buffer *out, struct ptop_text text,
                             struct ptop_error *err) {
    TRY(ptop_buffer_append(out, ptop_text_of("\""), err));
    struct ptop_json_scratch scratch;
    while (text.len)
        TRY(ptop_buffer_append(out, ptop_json_take_piece(&text, PTOP_ESCAPE_REQUIRED, &scratch),
                               err));
    return ptop_buffer_append(out, ptop_text_of("\""), err);
}
