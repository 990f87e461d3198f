/* importers/symbols/binary.h: what the cache needs to know of a binary. Others use symbols.h. */
#ifndef PTOP_IMPORTERS_SYMBOLS_BINARY_H
#define PTOP_IMPORTERS_SYMBOLS_BINARY_H

#include "importers/symbols/search.h"
#include "importers/symbols/symbols.h"

/* Takes `file`, even on failure, and borrows `search`. */
bool ptop_binary_new(struct ptop_search *search, const char *path, struct ptop_elf *file,
                     struct ptop_binary **out, struct ptop_error *err);
void ptop_binary_free(struct ptop_binary *binary);
const struct ptop_elf *ptop_binary_file(const struct ptop_binary *binary);

#endif
