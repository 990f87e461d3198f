/* importers/formats/perf/data.h: perf.data as the text that the user's own perf script makes of it.
 * Only that perf knows every record of its version, and where the recorded binaries are kept. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_DATA_H
#define PTOP_IMPORTERS_FORMATS_PERF_DATA_H

#include "importers/io/load_progress.h"
#include "importers/io/stream.h"

/* Other bytes pass unchanged. perf needs to seek, so it gets a temporary copy unless `location`,
 * where the stream comes from, is the path of the perf.data itself.
 * The caller closes *stream whether this fails or not. */
bool ptop_convert_perf_data(struct ptop_stream **stream, const char *location,
                            struct ptop_load_progress progress, struct ptop_error *err);

#endif
