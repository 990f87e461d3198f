/* importers/symbols/dwarf/split_unit.h: the part of a unit that -gsplit-dwarf keeps out of the
 * binary, in a .dwo file or a .dwp package. The binary has its skeleton, with the line table. */
#ifndef PTOP_IMPORTERS_SYMBOLS_DWARF_SPLIT_UNIT_H
#define PTOP_IMPORTERS_SYMBOLS_DWARF_SPLIT_UNIT_H

#include <elfutils/libdw.h>

#include "importers/symbols/dwarf/split_tables.h"
#include "importers/symbols/search.h"

struct ptop_split_unit;

/* *out is NULL unless `skeleton` is one, and a file with its id is found. `package` starts zeroed,
 * and is shared by the units of a binary; close it after them. */
bool ptop_split_unit_open(const struct ptop_search_start *start, Dwarf_Die *skeleton,
                          struct ptop_elf *package, struct ptop_split_unit **out,
                          struct ptop_error *err);
void ptop_split_unit_free(struct ptop_split_unit *unit); /* accepts NULL */

Dwarf_Die *ptop_split_unit_die(struct ptop_split_unit *unit);
/* False unless the entry has DW_AT_ranges, which libdw cannot follow in such a unit. */
bool ptop_split_unit_ranges(const struct ptop_split_unit *unit, Dwarf_Die *die,
                            struct ptop_range_list *out);

#endif
