/* importers/symbols/elf/build_id.h: what tells one build of a binary from another. */
#ifndef PTOP_IMPORTERS_SYMBOLS_ELF_BUILD_ID_H
#define PTOP_IMPORTERS_SYMBOLS_ELF_BUILD_ID_H

#include "core/base/text.h"

enum { PTOP_BUILD_ID_MAX = 64 };

struct ptop_build_id {
    uint8_t bytes[PTOP_BUILD_ID_MAX];
    uint8_t len;      /* 0: unknown */
    bool is_breakpad; /* the id was cut, or padded with zeros, to 16 bytes */
};

struct ptop_build_id_text {
    char at[2 * PTOP_BUILD_ID_MAX + 1];
};

/* Each gives an empty id for input that is malformed or too long. */
struct ptop_build_id ptop_build_id_of_bytes(const void *bytes, size_t len);
struct ptop_build_id ptop_build_id_of_hex(struct ptop_text hex);
/* Hyphens are skipped, and the age after the first 32 digits is ignored. */
struct ptop_build_id ptop_build_id_of_breakpad(struct ptop_text breakpad_id);

/* An empty id matches nothing. */
bool ptop_build_id_matches(const struct ptop_build_id *a, const struct ptop_build_id *b);
/* In lower-case hexadecimal. */
struct ptop_build_id_text ptop_build_id_format(const struct ptop_build_id *id);

#endif
