#include "importers/io/stream.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/array.h"

/* Gives out some bytes, and then those of another stream, if there is one. */
struct prefixed {
    struct ptop_stream stream;
    struct ptop_text unread;
    struct ptop_stream *rest;
    bool rest_ended;
    char *owned;
};

static bool prefixed_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                          struct ptop_error *err) {
    struct prefixed *self = (struct prefixed *)stream;
    if (self->unread.len == 0 && !self->rest_ended)
        return self->rest->read(self->rest, into, capacity, got, err);
    *got = PTOP_MIN(capacity, self->unread.len);
    if (*got) {
        memcpy(into, self->unread.at, *got);
        self->unread = ptop_text_slice(self->unread, *got, self->unread.len);
    }
    return true;
}

static void prefixed_close(struct ptop_stream *stream) {
    struct prefixed *self = (struct prefixed *)stream;
    ptop_stream_close(self->rest);
    free(self->owned);
    free(self);
}

void ptop_stream_close(struct ptop_stream *stream) {
    if (stream)
        stream->close(stream);
}

bool ptop_stream_of_memory(struct ptop_text bytes, struct ptop_stream **out,
                           struct ptop_error *err) {
    struct prefixed *self;
    *out = NULL;
    TRY(PTOP_NEW(self, 1, err));
    *self = (struct prefixed){{prefixed_read, prefixed_close}, .unread = bytes, .rest_ended = true};
    *out = &self->stream;
    return true;
}

bool ptop_stream_peek(struct ptop_stream **stream, size_t size, struct ptop_text *head,
                      struct ptop_error *err) {
    struct prefixed *self;
    TRY(PTOP_NEW(self, 1, err));
    *self = (struct prefixed){{prefixed_read, prefixed_close}, .rest = *stream};
    *stream = &self->stream;
    TRY(PTOP_NEW(self->owned, size, err));
    self->unread.at = self->owned;
    while (self->unread.len < size && !self->rest_ended) {
        size_t got;
        TRY(self->rest->read(self->rest, self->owned + self->unread.len, size - self->unread.len,
                             &got, err));
        self->unread.len += got;
        self->rest_ended = got == 0;
    }
    *head = self->unread;
    return true;
}

bool ptop_stream_read_all(struct ptop_stream *stream, uint64_t limit, struct ptop_buffer *out,
                          struct ptop_error *err) {
    enum { STEP = 256 * 1024 };
    const size_t start = out->len;
    for (size_t got = STEP; got;) {
        TRY(ptop_buffer_reserve(out, STEP, err));
        TRY(stream->read(stream, out->at + out->len, STEP, &got, err));
        out->len += got;
        out->at[out->len] = '\0';
        if (out->len - start > limit)
            return PTOP_FAIL(err, PTOP_E_LIMIT, "a size within the limits of ptop-formats(5)",
                             "Use a shorter capture.", "the input is longer than %" PRIu64 " bytes",
                             limit);
    }
    return true;
}
