/* importers/io/compression/decompress.h: finds compression by content and undoes it as bytes are
 * pulled. */
#ifndef PTOP_IMPORTERS_IO_COMPRESSION_DECOMPRESS_H
#define PTOP_IMPORTERS_IO_COMPRESSION_DECOMPRESS_H

#include "importers/io/stream.h"

#define PTOP_MAX_DECOMPRESSED_BYTES (UINT64_C(64) << 30)
enum { PTOP_MAX_COMPRESSION_LAYERS = 4 };

/* Wraps *stream once for each layer of compression. A layer that yields more than `limit` bytes
 * is a PTOP_E_LIMIT. The caller closes *stream whether this fails or not. */
bool ptop_decompress(struct ptop_stream **stream, uint64_t limit, bool *was_compressed,
                     struct ptop_error *err);

/* Refuses a decompression bomb early, with a PTOP_E_LIMIT. Both sizes are totals so far. */
bool ptop_check_expansion(uint64_t compressed, uint64_t expanded, struct ptop_error *err);

#endif
