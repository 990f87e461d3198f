/* importers/formats/ptop/read_cells.h: checks a block's cells against the types of their columns.
 */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_READ_CELLS_H
#define PTOP_IMPORTERS_FORMATS_PTOP_READ_CELLS_H

#include "importers/formats/ptop/chunk.h"
#include "importers/formats/ptop/read_rows.h"

/* Fails for a value in the block at hand. */
#define NATIVE_IMPOSSIBLE(rows, column)                     \
    NATIVE_DAMAGE((rows)->err, "a %s has an impossible %s", \
                  native_layouts[(rows)->block.table].name, column)

/* Checks every index, and turns the file's numbers into the profile's. */
bool native_cells_resolve(struct native_rows *self);

#endif
