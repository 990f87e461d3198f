/* importers/symbols/elf/plt.h: the stubs through which code calls other libraries. */
#ifndef PTOP_IMPORTERS_SYMBOLS_ELF_PLT_H
#define PTOP_IMPORTERS_SYMBOLS_ELF_PLT_H

#include "importers/symbols/elf/symtab.h"

/* The mangled name of what the stub at `address` leads to; NULL when there is no such stub. */
const char *ptop_plt_target(Elf *elf, const struct ptop_symtab *table, uint64_t address);

#endif
