/* importers/io/load_progress.h: the callback through which a load reports progress and is
 * cancelled. */
#ifndef PTOP_IMPORTERS_IO_LOAD_PROGRESS_H
#define PTOP_IMPORTERS_IO_LOAD_PROGRESS_H

#include "core/base/error.h"

enum { PTOP_PROGRESS_PERIOD_MS = 100 };

/* Called on the loading thread as bytes arrive, and about ten times a second while none do.
 * Bytes are counted before decompression; `total` is 0 when unknown. False cancels the load. */
struct ptop_load_progress {
    bool (*report)(void *context, uint64_t done, uint64_t total); /* may be NULL */
    void *context;
};

static inline bool ptop_load_progress_report(struct ptop_load_progress progress, uint64_t done,
                                             uint64_t total, struct ptop_error *err) {
    return !progress.report || progress.report(progress.context, done, total) ||
           PTOP_FAIL(err, PTOP_E_CANCELLED, "a load that runs to its end", "Run the command again.",
                     "loading was cancelled");
}

#endif
