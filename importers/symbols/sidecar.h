/* importers/symbols/sidecar.h: the names that samply can save beside a profile. */
#ifndef PTOP_IMPORTERS_SYMBOLS_SIDECAR_H
#define PTOP_IMPORTERS_SYMBOLS_SIDECAR_H

#include "core/model/profile.h"

/* A zeroed one has no names. */
struct ptop_sidecar {
    struct json_t *document;
};

/* What it knows of one library. A zeroed one knows nothing. */
struct ptop_sidecar_library {
    const struct json_t *strings, *symbols;
    struct ptop_map symbol_of_address; /* an index plus one */
};

/* A missing file is no fault, and a damaged one only adds a warning to the profile. */
bool ptop_sidecar_read(const char *profile_path, struct ptop_profile *profile,
                       struct ptop_sidecar *out, struct ptop_error *err);
void ptop_sidecar_free(struct ptop_sidecar *sidecar);

/* Borrows from the sidecar. Free it after a failure too. */
bool ptop_sidecar_open_library(const struct ptop_sidecar *sidecar, struct ptop_text breakpad_id,
                               struct ptop_sidecar_library *out, struct ptop_error *err);
void ptop_sidecar_library_free(struct ptop_sidecar_library *library);
/* The address is spelled as in the profile. NULL when it has no name. */
const char *ptop_sidecar_name(const struct ptop_sidecar_library *library, uint64_t address);

#endif
