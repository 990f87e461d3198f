/* importers/source/source.h: opens a path, "-" or an http(s) URL as a stream of the profile's own
 * bytes: decompressed, in UTF-8, and without a byte-order mark. */
#ifndef PTOP_IMPORTERS_SOURCE_SOURCE_H
#define PTOP_IMPORTERS_SOURCE_SOURCE_H

#include "importers/stream.h"

/* Called on the loading thread as bytes arrive, and about ten times a second while none do.
 * Bytes are counted before decompression; `total` is 0 when unknown. False cancels the load. */
struct ptop_progress {
    bool (*report)(void *context, uint64_t done, uint64_t total); /* may be NULL */
    void *context;
};

/* On failure *out is NULL. */
bool ptop_source_open(const char *source, struct ptop_progress progress, struct ptop_stream **out,
                      struct ptop_error *err);

#endif
