/* importers/symbols/bytes.h: checked reads from the little-endian tables of a binary. */
#ifndef PTOP_IMPORTERS_SYMBOLS_BYTES_H
#define PTOP_IMPORTERS_SYMBOLS_BYTES_H

#include "core/base/text.h"

/* Empty if the offset is past the end. */
static inline struct ptop_text ptop_bytes_from(struct ptop_text bytes, uint64_t offset) {
    return offset < bytes.len ? (struct ptop_text){bytes.at + offset, bytes.len - offset}
                              : ptop_text_of("");
}

/* `size` is at most 8. */
static inline bool ptop_bytes_read(struct ptop_text bytes, uint64_t offset, size_t size,
                                   uint64_t *out) {
    *out = 0;
    TRY(offset <= bytes.len && bytes.len - offset >= size);
    for (size_t i = 0; i < size; i++)
        *out |= (uint64_t)(uint8_t)bytes.at[offset + i] << 8 * i;
    return true;
}

static inline bool ptop_bytes_take(struct ptop_text *rest, size_t size, uint64_t *out) {
    TRY(ptop_bytes_read(*rest, 0, size, out));
    *rest = ptop_bytes_from(*rest, size);
    return true;
}

/* An unsigned LEB128 number. */
static inline bool ptop_bytes_take_varint(struct ptop_text *rest, uint64_t *out) {
    *out = 0;
    uint64_t byte;
    for (unsigned shift = 0; shift < 64 && ptop_bytes_take(rest, 1, &byte); shift += 7) {
        *out |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

#endif
