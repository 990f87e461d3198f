#include "core/base/utf8.h"

static bool is_surrogate(uint32_t code_point) {
    return code_point >= 0xD800 && code_point <= 0xDFFF;
}

/* The length of the well-formed sequence at the front, or 0. */
static size_t decode(struct ptop_text text, uint32_t *out) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)text.at[0];
    if (lead < 0x80) {
        *out = lead;
        return 1;
    }
    const size_t len = lead >= 0xF8   ? 0
                       : lead >= 0xF0 ? 4
                       : lead >= 0xE0 ? 3
                       : lead >= 0xC0 ? 2
                                      : 0;
    if (len == 0 || len > text.len)
        return 0;
    uint32_t value = lead & (0x7Fu >> len);
    for (size_t i = 1; i < len; i++) {
        const uint8_t next = (uint8_t)text.at[i];
        if ((next & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (next & 0x3Fu);
    }
    *out = value;
    return value < smallest[len] || value > 0x10FFFF || is_surrogate(value) ? 0 : len;
}

uint32_t ptop_utf8_take(struct ptop_text *text) {
    uint32_t code_point = 0;
    size_t len = decode(*text, &code_point);
    if (len == 0) {
        code_point = PTOP_RAW_BYTE + (uint32_t)(uint8_t)text->at[0];
        len = 1;
    }
    *text = ptop_text_slice(*text, len, text->len);
    return code_point;
}

size_t ptop_utf8_encode(uint32_t code_point, char out[PTOP_UTF8_MAX]) {
    if (code_point < 0x80) {
        out[0] = (char)code_point;
        return 1;
    }
    if (is_surrogate(code_point) || code_point > 0x10FFFF)
        code_point = PTOP_REPLACEMENT_CHARACTER;
    const size_t len = code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t i = len - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    out[0] = (char)(0xF00u >> len | code_point);
    return len;
}

bool ptop_utf8_is_clean(struct ptop_text text) {
    for (size_t i = 0; i < text.len;) {
        uint32_t code_point = 0;
        const size_t len = decode(ptop_text_slice(text, i, text.len), &code_point);
        if (len == 0 || code_point == 0)
            return false;
        i += len;
    }
    return true;
}

bool ptop_utf8_repair(struct ptop_buffer *out, struct ptop_text text, struct ptop_error *err) {
    TRY(ptop_buffer_reserve(out, text.len, err));
    while (text.len) {
        const uint32_t code_point = ptop_utf8_take(&text);
        if (ptop_is_raw_byte(code_point)) {
            TRY(ptop_buffer_printf(out, err, "\\x%02x", (uint8_t)code_point));
            continue;
        }
        char bytes[PTOP_UTF8_MAX];
        const size_t len =
            ptop_utf8_encode(code_point ? code_point : PTOP_REPLACEMENT_CHARACTER, bytes);
        TRY(ptop_buffer_append(out, (struct ptop_text){bytes, len}, err));
    }
    return true;
}
