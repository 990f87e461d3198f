#include "importers/formats/firefox/slabs.h"

#include <inttypes.h>

enum { VERSION_AT = 8, COUNT_AT = 12, ROOT_AT = 16, HEADER_BYTES = 20, ENTRY_BYTES = 12 };

static const uint8_t item_sizes[] = {1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 1};

static uint64_t little_endian(const char *at, size_t size) {
    uint64_t value = 0;
    while (size--)
        value = value << 8 | (uint8_t)at[size];
    return value;
}

static uint32_t word_at(struct ptop_text file, size_t offset) {
    return (uint32_t)little_endian(file.at + offset, 4);
}

static bool refuse(struct ptop_error *err, size_t offset, const char *cause) {
    ptop_error_set(err, PTOP_E_INVALID, "a whole JSLB container",
                   "Copy, download or save the file again.", "the JSLB container %s", cause);
    err->has_offset = true;
    err->offset = offset;
    return false;
}

bool slabs_open(struct ptop_text file, struct ptop_slabs *out, struct ptop_error *err) {
    if (file.len < HEADER_BYTES)
        return refuse(err, file.len, "ends inside its header");
    if (word_at(file, VERSION_AT) != 1)
        return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "JSLB container version 1",
                         "Save the profile as JSON, or get a newer ptop.",
                         "this is JSLB container version %" PRIu32, word_at(file, VERSION_AT));
    *out = (struct ptop_slabs){file, word_at(file, COUNT_AT), word_at(file, ROOT_AT)};
    if (out->count > (file.len - HEADER_BYTES) / ENTRY_BYTES)
        return refuse(err, file.len, "ends inside its list of slabs");
    for (size_t i = 0; i < out->count; i++) {
        const size_t entry = HEADER_BYTES + i * ENTRY_BYTES;
        const uint32_t type = word_at(file, entry), length = word_at(file, entry + 8);
        if (type > SLAB_JSON)
            return refuse(err, entry, "has a slab of an unknown type");
        if ((uint64_t)word_at(file, entry + 4) + length > file.len)
            return refuse(err, entry, "is cut short: a slab lies past its end");
        if (length % item_sizes[type])
            return refuse(err, entry, "has a slab that ends inside a number");
    }
    if (out->root >= out->count || slabs_get(out, out->root).type != SLAB_JSON)
        return refuse(err, ROOT_AT, "has no JSON slab as its root");
    return true;
}

struct slab slabs_get(const struct ptop_slabs *slabs, uint32_t index) {
    const size_t entry = HEADER_BYTES + (size_t)index * ENTRY_BYTES;
    const enum slab_type type = word_at(slabs->file, entry);
    const uint32_t length = word_at(slabs->file, entry + 8);
    return (struct slab){type,
                         {slabs->file.at + word_at(slabs->file, entry + 4), length},
                         length / item_sizes[type]};
}

double slab_item(const struct slab *slab, uint32_t index) {
    const size_t size = item_sizes[slab->type];
    const uint64_t bits = little_endian(slab->bytes.at + index * size, size);
    switch (slab->type) {
    case SLAB_I8:
        return (int8_t)bits;
    case SLAB_I16:
        return (int16_t)bits;
    case SLAB_I32:
        return (int32_t)bits;
    case SLAB_I64:
        return (double)(int64_t)bits;
    case SLAB_F32:
        return (union {
                   uint32_t bits;
                   float value;
               }){(uint32_t)bits}
            .value;
    case SLAB_F64:
        return (union {
                   uint64_t bits;
                   double value;
               }){bits}
            .value;
    default:
        return (double)bits;
    }
}
