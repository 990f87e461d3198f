/* importers/formats/pprof/prune.h: the functions that drop_frames and keep_frames take out of
 * stacks. */
#ifndef PTOP_IMPORTERS_FORMATS_PPROF_PRUNE_H
#define PTOP_IMPORTERS_FORMATS_PPROF_PRUNE_H

#include "importers/formats/pprof/file.h"

/* *out has a flag for each function of the profile, or is NULL when nothing is dropped. A pattern
 * that cannot be used gives a warning. The caller frees *out, even on failure. */
bool ptop_pprof_find_dropped(const struct ptop_pprof_file *file, struct ptop_profile *profile,
                             bool **out, struct ptop_error *err);

#endif
