#include "core/base/utf8.h"
#include "importers/encoding/json/window.h"

static bool read_hex(const char *at, uint32_t *out) {
    *out = 0;
    for (size_t i = 0; i < 4; i++) {
        const uint32_t digit = (uint32_t)(at[i] - '0'), letter = (uint32_t)((at[i] | 0x20) - 'a');
        if (digit > 9 && letter > 5)
            return false;
        *out = *out << 4 | (digit <= 9 ? digit : letter + 10);
    }
    return true;
}

/* The length of the escape at `at`, or 0 if there is none. Never reads past a NUL. */
static size_t read_escape(const char *at, uint32_t *code_point) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (at[1] != 'u') {
        const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
        *code_point = letter ? (uint32_t)meanings[letter - letters] : 0;
        return letter ? 2 : 0;
    }
    if (!read_hex(at + 2, code_point))
        return 0;
    uint32_t low;
    if (*code_point >> 10 != 0xD800 >> 10 || at[6] != '\\' || at[7] != 'u' ||
        !read_hex(at + 8, &low) || low >> 10 != 0xDC00 >> 10)
        return 6;
    *code_point = 0x10000 + ((*code_point & 0x3FF) << 10 | (low & 0x3FF));
    return 12;
}

static bool decode(struct ptop_json *json, struct ptop_text *text) {
    struct ptop_buffer *decoded = &json->decoded;
    decoded->len = 0;
    if (!ptop_buffer_reserve(decoded, text->len, json->err))
        return ptop_json_stop(json);
    for (const char *at = text->at; at < text->at + text->len;) {
        uint32_t code_point;
        if (*at == '\\') {
            at += read_escape(at, &code_point);
            decoded->len += ptop_utf8_encode(code_point, decoded->at + decoded->len);
        } else {
            decoded->at[decoded->len++] = *at++;
        }
    }
    *text = (struct ptop_text){decoded->at, decoded->len};
    return true;
}

static bool fail_at(struct ptop_json *json, size_t position, const char *wanted) {
    json->at += json->failed ? 0 : position;
    return ptop_json_unexpected(json, wanted);
}

/* json->at stays on the opening quote, so that a refill keeps all of the string. */
bool ptop_json_finish_string(struct ptop_json *json, size_t position, struct ptop_text *out) {
    enum { LONGEST_ESCAPE = 12 };
    bool escaped = false;
    while (json->at[position] != '"') {
        uint32_t code_point;
        if (json->at[position] == '\\') {
            const bool whole = ptop_json_have(json, position + LONGEST_ESCAPE);
            const size_t len = json->failed ? 0 : read_escape(json->at + position, &code_point);
            if (!len && !whole && !memchr(json->at + 1, '"', (size_t)(json->end - json->at)))
                return fail_at(json, (size_t)(json->end - json->at), "the rest of a string");
            if (!len)
                return fail_at(json, position + 1, "a valid escape");
            position += len;
            escaped = true;
        } else if (json->at + position != json->end || !ptop_json_fill(json, position + 1)) {
            return fail_at(json, position, "the rest of a string");
        }
        position = (size_t)(token_find_special(json->at + position, json->end) - json->at);
    }
    const struct ptop_text text = {json->at + 1, position - 1};
    json->at += position + 1;
    if (out)
        *out = text;
    return !out || !escaped || decode(json, out);
}
