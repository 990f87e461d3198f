#include "importers/symbols/elf/build_id.h"

enum { BREAKPAD_BYTES = 16 };

static int digit_value(char c) {
    if (c >= '0' && c <= '9')
        return c - '0';
    c |= 'a' - 'A';
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

struct ptop_build_id ptop_build_id_of_bytes(const void *bytes, size_t len) {
    struct ptop_build_id id = {0};
    if (len && len <= PTOP_BUILD_ID_MAX) {
        memcpy(id.bytes, bytes, len);
        id.len = (uint8_t)len;
    }
    return id;
}

struct ptop_build_id ptop_build_id_of_hex(struct ptop_text hex) {
    struct ptop_build_id id = {0};
    if (hex.len % 2 || hex.len / 2 > PTOP_BUILD_ID_MAX)
        return id;
    for (size_t i = 0; i < hex.len; i += 2) {
        const int high = digit_value(hex.at[i]), low = digit_value(hex.at[i + 1]);
        if (high < 0 || low < 0)
            return (struct ptop_build_id){0};
        id.bytes[id.len++] = (uint8_t)(high << 4 | low);
    }
    return id;
}

struct ptop_build_id ptop_build_id_of_breakpad(struct ptop_text breakpad_id) {
    char digits[2 * BREAKPAD_BYTES];
    size_t len = 0;
    for (size_t i = 0; i < breakpad_id.len && len < sizeof digits; i++)
        if (breakpad_id.at[i] != '-')
            digits[len++] = breakpad_id.at[i];
    const struct ptop_build_id guid = ptop_build_id_of_hex((struct ptop_text){digits, len});
    static const uint8_t unknown[BREAKPAD_BYTES];
    if (guid.len != BREAKPAD_BYTES || memcmp(guid.bytes, unknown, sizeof unknown) == 0)
        return (struct ptop_build_id){0};
    /* It is printed as a GUID, whose first three fields are little-endian numbers. */
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6};
    struct ptop_build_id id = guid;
    for (size_t i = 0; i < sizeof order; i++)
        id.bytes[i] = guid.bytes[order[i]];
    id.is_breakpad = true;
    return id;
}

bool ptop_build_id_matches(const struct ptop_build_id *a, const struct ptop_build_id *b) {
    if (!a->len || !b->len)
        return false;
    if (!a->is_breakpad && !b->is_breakpad)
        return a->len == b->len && memcmp(a->bytes, b->bytes, a->len) == 0;
    for (size_t i = 0; i < BREAKPAD_BYTES; i++)
        if ((i < a->len ? a->bytes[i] : 0) != (i < b->len ? b->bytes[i] : 0))
            return false;
    return true;
}

struct ptop_build_id_text ptop_build_id_format(const struct ptop_build_id *id) {
    static const char digits[] = "0123456789abcdef";
    struct ptop_build_id_text text = {0};
    for (size_t i = 0; i < id->len; i++) {
        text.at[2 * i] = digits[id->bytes[i] >> 4];
        text.at[2 * i + 1] = digits[id->bytes[i] & 15];
    }
    return text;
}
