/* importers/symbols/elf/symtab.h: the functions of an ELF symbol table, one name for each address.
 */
#ifndef PTOP_IMPORTERS_SYMBOLS_ELF_SYMTAB_H
#define PTOP_IMPORTERS_SYMBOLS_ELF_SYMTAB_H

#include <gelf.h>

#include "core/base/hash.h"
#include "importers/symbols/ranges.h"

struct ptop_elf_symbol {
    const char *name; /* mangled; borrowed from the file */
    uint64_t start, end;
    uint32_t preferred; /* the row of the best name for this address */
    uint8_t binding;
    bool is_sized;    /* if not, it is taken to reach the next symbol or the end of its section */
    bool is_obsolete; /* kept for programs that were linked long ago */
};

/* A zeroed one is empty. */
struct ptop_symtab {
    PTOP_ARRAY(struct ptop_elf_symbol) symbols;
    struct ptop_code_ranges ranges;
    struct ptop_index internal_names;
    bool is_complete; /* .symtab, not just the exports in .dynsym */
};

/* `supplement` is NULL, or a file with more of the same binary's symbols. */
bool ptop_symtab_read(struct ptop_symtab *table, Elf *elf, Elf *supplement, struct ptop_error *err);
void ptop_symtab_free(struct ptop_symtab *table);

/* NULL when no symbol covers the address. */
const struct ptop_elf_symbol *ptop_symtab_find(const struct ptop_symtab *table, uint64_t address);
/* "read" for "__libc_read"; `name` itself unless it is an internal name with a better alias. */
const char *ptop_symtab_public_name(const struct ptop_symtab *table, const char *name);

#endif
