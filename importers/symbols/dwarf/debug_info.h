/* importers/symbols/dwarf/debug_info.h: functions, inlined calls and lines, from DWARF.
 * A unit is indexed when an address first falls in it. */
#ifndef PTOP_IMPORTERS_SYMBOLS_DWARF_DEBUG_INFO_H
#define PTOP_IMPORTERS_SYMBOLS_DWARF_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "importers/symbols/chain.h"
#include "importers/symbols/elf/symtab.h"
#include "importers/symbols/search.h"

struct ptop_debug_info;

/* Borrows `dwarf`, `symtab`, and `start`, from which split DWARF is sought. */
bool ptop_debug_info_new(Dwarf *dwarf, const struct ptop_symtab *symtab,
                         const struct ptop_search_start *start, struct ptop_debug_info **out,
                         struct ptop_error *err);
void ptop_debug_info_free(struct ptop_debug_info *info); /* accepts NULL */

/* Fills `chain`, outermost first. Its texts last as long as `info`; a name may be "". */
bool ptop_debug_info_look_up(struct ptop_debug_info *info, uint64_t address,
                             struct ptop_symbol chain[PTOP_CHAIN_MAX], uint32_t *len,
                             struct ptop_error *err);

/* Where the next row of the line table begins; 0 if the table does not cover the address. */
uint64_t ptop_debug_info_next_line(const struct ptop_debug_info *info, uint64_t address);

#endif
