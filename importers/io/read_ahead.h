/* importers/io/read_ahead.h: pulls a stream on a second thread, so that decompressing
 * overlaps parsing. */
#ifndef PTOP_IMPORTERS_IO_READ_AHEAD_H
#define PTOP_IMPORTERS_IO_READ_AHEAD_H

#include "importers/io/load_progress.h"
#include "importers/io/stream.h"

/* `progress` is what the innermost stream reports to. It is replaced by a relay, so that the
 * caller's function still runs on the loading thread only. Without the memory or a thread to
 * spare, nothing changes. */
void ptop_read_ahead(struct ptop_stream **stream, struct ptop_load_progress *progress);

#endif
