/* importers/symbols/elf/variables.h: the global and static variables of an ELF symbol table. */
#ifndef PTOP_IMPORTERS_SYMBOLS_ELF_VARIABLES_H
#define PTOP_IMPORTERS_SYMBOLS_ELF_VARIABLES_H

#include <gelf.h>

#include "core/base/text.h"
#include "importers/symbols/ranges.h"

/* A zeroed one has yet to be read. */
struct ptop_variables {
    bool is_read;
    PTOP_ARRAY(const char *) names; /* mangled; borrowed from the file */
    struct ptop_code_ranges ranges;
};

/* Appends "name" or "name+offset", or nothing if no variable covers the address. `elf` is the
 * same at each call. */
bool ptop_variables_name(struct ptop_variables *variables, Elf *elf, uint64_t address,
                         struct ptop_buffer *out, struct ptop_error *err);
void ptop_variables_free(struct ptop_variables *variables);

#endif
