/* importers/symbols/elf/unwind_ranges.h: where functions start and end, from .eh_frame, which
 * stripping leaves in place. libdw only tells the range of one row of a function's table. */
#ifndef PTOP_IMPORTERS_SYMBOLS_ELF_UNWIND_RANGES_H
#define PTOP_IMPORTERS_SYMBOLS_ELF_UNWIND_RANGES_H

#include <gelf.h>

#include "importers/symbols/ranges.h"

/* Fills and sorts `out`. Entries that cannot be read are left out. */
bool ptop_unwind_ranges_read(Elf *elf, struct ptop_code_ranges *out, struct ptop_error *err);

#endif
