/* importers/symbols/elf/got.h: the functions that the slots of the global offset table point to.
 * Rust calls most functions through these, and so does C with -fno-plt. */
#ifndef PTOP_IMPORTERS_SYMBOLS_ELF_GOT_H
#define PTOP_IMPORTERS_SYMBOLS_ELF_GOT_H

#include "importers/symbols/elf/symtab.h"

/* A zeroed one has not been read. Free `names`. */
struct ptop_got {
    uint64_t start, slot_count;
    const char **names; /* by slot: mangled, and borrowed from the file; NULL for no function */
};

/* Reads the table on first use. *out is NULL unless a slot that leads to a function is there. */
bool ptop_got_target(struct ptop_got *got, Elf *elf, const struct ptop_symtab *symtab,
                     uint64_t address, const char **out, struct ptop_error *err);

#endif
