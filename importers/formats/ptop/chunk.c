#include "importers/formats/ptop/chunk.h"

#include <zlib.h>

enum { WORD = 4 };

static const char magic[] = NATIVE_MAGIC;

static void put_word(char *at, uint32_t value) {
    for (unsigned i = 0; i < WORD; i++)
        at[i] = (char)(value >> 8 * i);
}

static uint32_t word_at(const char *at) {
    uint32_t value = 0;
    for (unsigned i = 0; i < WORD; i++)
        value |= (uint32_t)(uint8_t)at[i] << 8 * i;
    return value;
}

static uint32_t crc_after(uint32_t before, const char *bytes, size_t size) {
    return (uint32_t)crc32_z(before, (const Bytef *)bytes, size);
}

static void seal(char *bytes, size_t size, uint32_t *chain) {
    *chain = crc_after(*chain, bytes, size - WORD);
    put_word(bytes + size - WORD, *chain);
}

static bool is_sealed(const char *bytes, size_t size, uint32_t *chain) {
    *chain = crc_after(*chain, bytes, size - WORD);
    return *chain == word_at(bytes + size - WORD);
}

uint32_t chunk_checksum(struct ptop_text body) {
    return crc_after(0, body.at, body.len);
}

void native_header_encode(struct native_header header, uint32_t *chain, char *out) {

    memcpy(out, magic, NATIVE_MAGIC_BYTES);
    put_word(out + NATIVE_MAGIC_BYTES, header.major | (uint32_t)header.minor << 16);
    put_word(out + NATIVE_MAGIC_BYTES + WORD, header.root_pid);
    *chain = 0;
    seal(out, NATIVE_HEADER_BYTES, chain);
}

bool native_header_decode(const char *bytes, uint32_t *chain, struct native_header *out) {
    const uint32_t version = word_at(bytes + NATIVE_MAGIC_BYTES);
    *out = (struct native_header){(uint16_t)version, (uint16_t)(version >> 16),
                                  word_at(bytes + NATIVE_MAGIC_BYTES + WORD)};
    *chain = 0;
    return memcmp(bytes, magic, NATIVE_MAGIC_BYTES) == 0 &&
           is_sealed(bytes, NATIVE_HEADER_BYTES, chain);
}

void chunk_head_encode(const char *kind, struct ptop_text body, uint32_t *chain, char *out) {
    memcpy(out, kind, CHUNK_KIND_BYTES);
    put_word(out + WORD, (uint32_t)body.len);
    put_word(out + 2 * WORD, chunk_checksum(body));
    seal(out, CHUNK_HEAD_BYTES, chain);
}

bool chunk_head_decode(const char *bytes, uint32_t *chain, struct chunk_head *out) {
    memcpy(out->kind, bytes, CHUNK_KIND_BYTES);
    out->size = word_at(bytes + WORD);
    out->checksum = word_at(bytes + 2 * WORD);
    return is_sealed(bytes, CHUNK_HEAD_BYTES, chain);
}
