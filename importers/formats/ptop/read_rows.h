/* importers/formats/ptop/read_rows.h: checks the rows of a block and adds them to a profile. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_READ_ROWS_H
#define PTOP_IMPORTERS_FORMATS_PTOP_READ_ROWS_H

#include "core/model/profile.h"
#include "importers/formats/ptop/block.h"

struct native_rows {
    struct ptop_profile *profile;
    PTOP_ARRAY(uint32_t) ids[RENUMBERED_TYPES]; /* the profile's id for each row of the file */
    struct ptop_completeness told;              /* by the latest state */
    uint32_t recolored;                         /* of the renamed locations */
    struct native_block block;
    struct ptop_error *err;
};

/* Free the rows whatever happens. */
bool native_rows_init(struct native_rows *rows, struct ptop_profile *profile,
                      struct ptop_error *err);
/* Reads the blocks of one chunk. A fault is PTOP_E_INVALID; the rows before it are kept. */
bool native_rows_read(struct native_rows *rows, struct ptop_text content, struct ptop_error *err);
void native_rows_free(struct native_rows *rows);

#endif
