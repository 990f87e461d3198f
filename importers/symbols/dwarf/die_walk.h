/* importers/symbols/dwarf/die_walk.h: visiting the entries of a DWARF unit that may hold functions.
 */
#ifndef PTOP_IMPORTERS_SYMBOLS_DWARF_DIE_WALK_H
#define PTOP_IMPORTERS_SYMBOLS_DWARF_DIE_WALK_H

#include <elfutils/libdw.h>

#include "core/base/array.h"

/* *mark holds what the visit of the parent left there, or PTOP_NO_ROW at the top. */
typedef bool ptop_die_visitor(void *context, Dwarf_Die *die, uint32_t *mark,
                              struct ptop_error *err);

/* Visits functions, inlined calls, blocks, classes and namespaces, parents first. What is damaged
 * or absurdly deep is passed over. */
bool ptop_die_walk(Dwarf_Die *unit, ptop_die_visitor *visit, void *context, struct ptop_error *err);

#endif
