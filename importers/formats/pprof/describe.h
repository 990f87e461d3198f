/* importers/formats/pprof/describe.h: what a pprof file says about itself, as measures and facts.
 */
#ifndef PTOP_IMPORTERS_FORMATS_PPROF_DESCRIBE_H
#define PTOP_IMPORTERS_FORMATS_PPROF_DESCRIBE_H

#include "importers/formats/pprof/file.h"

/* The n-th sample type becomes the n-th measure. */
/* *factors turns the values of each measure into its unit. The caller frees it, even on failure. */
bool ptop_pprof_describe(const struct ptop_pprof_file *file, struct ptop_profile *profile,
                         double **factors, struct ptop_error *err);

#endif
