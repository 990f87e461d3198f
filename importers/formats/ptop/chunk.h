/* importers/formats/ptop/chunk.h: the header of a .ptop file and the heads of its chunks. Each ends
 * in a checksum that continues from the previous one, so that a chunk which is missing or out of
 * place is noticed too. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_CHUNK_H
#define PTOP_IMPORTERS_FORMATS_PTOP_CHUNK_H

#include "core/base/text.h"

#define NATIVE_MAGIC "\x89PTOP\r\n\x1A"
#define CHUNK_SYMBOLS "SYMS"
#define CHUNK_DATA "DATA"
#define CHUNK_END "DONE"

enum {
    NATIVE_MAJOR = 1,
    NATIVE_MINOR = 1,
    NATIVE_MAGIC_BYTES = 8,
    NATIVE_HEADER_BYTES = 20,
    CHUNK_KIND_BYTES = 4,
    CHUNK_HEAD_BYTES = 16,
    CHUNK_MOST_BYTES = 256 << 20, /* both before and after decompression */
};

/* For a fault in a chunk, which ends the reading but keeps what came before. */
#define NATIVE_DAMAGE(err, ...)                                                          \
    PTOP_FAIL(err, PTOP_E_INVALID, "an undamaged .ptop file", "Copy the capture again.", \
              __VA_ARGS__)

struct native_header {
    uint16_t major, minor;
    uint32_t root_pid;
};

struct chunk_head {
    char kind[CHUNK_KIND_BYTES];
    uint32_t size, checksum; /* of the body that follows */
};

/* These set or advance *chain, the running checksum. Decoding fails if it does not match. */
void native_header_encode(struct native_header header, uint32_t *chain, char *out);
bool native_header_decode(const char *bytes, uint32_t *chain, struct native_header *out);
void chunk_head_encode(const char *kind, struct ptop_text body, uint32_t *chain, char *out);
bool chunk_head_decode(const char *bytes, uint32_t *chain, struct chunk_head *out);

uint32_t chunk_checksum(struct ptop_text body);

static inline bool chunk_is(const struct chunk_head *head, const char *kind) {
    return memcmp(head->kind, kind, CHUNK_KIND_BYTES) == 0;
}

#endif
