/* importers/formats/pprof/places.h: pprof's mappings, functions and locations as those of a
 * profile. */
#ifndef PTOP_IMPORTERS_FORMATS_PPROF_PLACES_H
#define PTOP_IMPORTERS_FORMATS_PPROF_PLACES_H

#include "importers/formats/pprof/file.h"

/* The n-th location of the file is calls[end[n - 1]] up to calls[end[n]], innermost first. */
struct ptop_pprof_places {
    uint32_t *end;
    PTOP_ARRAY(ptop_location_id) calls;
};

/* Free *out whether this fails or not. */
bool ptop_pprof_read_places(const struct ptop_pprof_file *file, struct ptop_profile *profile,
                            struct ptop_pprof_places *out, struct ptop_error *err);
void ptop_pprof_places_free(struct ptop_pprof_places *places);

#endif
