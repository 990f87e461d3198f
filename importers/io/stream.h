/* importers/io/stream.h: a pull interface for bytes. Inputs, decompressors and decoders are all
 * streams, each wrapping the one before. Needs libc only. */
#ifndef PTOP_IMPORTERS_IO_STREAM_H
#define PTOP_IMPORTERS_IO_STREAM_H

#include "core/base/text.h"

/* An implementation has one of these as its first member. */
struct ptop_stream {
    /* Waits for at least one byte; *got is 0 only at the end. `capacity` is not 0. */
    bool (*read)(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                 struct ptop_error *err);
    /* Frees the stream and the one that it wraps. */
    void (*close)(struct ptop_stream *stream);
};

void ptop_stream_close(struct ptop_stream *stream); /* accepts NULL */

/* Borrows the bytes. */
bool ptop_stream_of_memory(struct ptop_text bytes, struct ptop_stream **out,
                           struct ptop_error *err);

/* Looks at the first `size` bytes, or all if there are fewer, and replaces *stream by one that
 * still begins with them. `head` holds until the stream is closed. As with every function that
 * wraps, the caller closes *stream whether this fails or not. */
bool ptop_stream_peek(struct ptop_stream **stream, size_t size, struct ptop_text *head,
                      struct ptop_error *err);

/* Appends all that is left; more than `limit` bytes is a PTOP_E_LIMIT. */
bool ptop_stream_read_all(struct ptop_stream *stream, uint64_t limit, struct ptop_buffer *out,
                          struct ptop_error *err);

#endif
