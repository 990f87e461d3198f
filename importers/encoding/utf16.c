#include "importers/encoding/utf16.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/utf8.h"

enum { LONGEST_MARK = 3, INPUT_BYTES = 32 << 10 };

struct utf16_reader {
    struct ptop_stream stream;
    struct ptop_stream *inner;
    iconv_t converter;
    bool ended;
    size_t input_len; /* between reads: the start of a character that is not whole yet */
    struct ptop_text pending;
    char input[INPUT_BYTES];
    char output[INPUT_BYTES / 2 * 3 + PTOP_UTF8_MAX];
};

static bool refill(struct utf16_reader *self, struct ptop_error *err) {
    size_t count;
    TRY(self->inner->read(self->inner, self->input + self->input_len,
                          sizeof self->input - self->input_len, &count, err));
    self->input_len += count;
    self->ended = count == 0;

    char *in = self->input, *out = self->output;
    size_t room = sizeof self->output;
    while (iconv(self->converter, &in, &self->input_len, &out, &room) == (size_t)-1 &&
           (errno == EILSEQ || self->ended)) {
        const size_t skipped = PTOP_MIN(self->input_len, 2);
        const size_t written = ptop_utf8_encode(PTOP_REPLACEMENT_CHARACTER, out);
        in += skipped;
        self->input_len -= skipped;
        out += written;
        room -= written;
    }
    memmove(self->input, in, self->input_len);
    self->pending = (struct ptop_text){self->output, sizeof self->output - room};
    return true;
}

static bool utf16_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                       struct ptop_error *err) {
    struct utf16_reader *self = (struct utf16_reader *)stream;
    while (!self->pending.len && !self->ended)
        TRY(refill(self, err));
    *got = PTOP_MIN(capacity, self->pending.len);
    memcpy(into, self->pending.at, *got);
    self->pending = ptop_text_slice(self->pending, *got, self->pending.len);
    return true;
}

static void utf16_close(struct ptop_stream *stream) {
    struct utf16_reader *self = (struct utf16_reader *)stream;
    ptop_stream_close(self->inner);
    iconv_close(self->converter);
    free(self);
}

static bool wrap_utf16(struct ptop_stream **stream, bool is_big_endian, struct ptop_error *err) {
    struct utf16_reader *self;
    TRY(PTOP_NEW(self, 1, err));
    self->converter = iconv_open("UTF-8", is_big_endian ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)self->converter == -1) {
        const int cause = errno;
        free(self);
        return cause == ENOMEM ? PTOP_NO_MEMORY(err)
                               : PTOP_FAIL(err, PTOP_E_READ, "a C library that converts UTF-16",
                                           "Save the file as UTF-8.", "cannot convert UTF-16: %s",
                                           strerror(cause));
    }
    self->stream = (struct ptop_stream){utf16_read, utf16_close};
    self->inner = *stream;
    *stream = &self->stream;
    return true;
}

static bool skip_mark(struct ptop_stream *stream, size_t length, struct ptop_error *err) {
    char mark[LONGEST_MARK];
    for (size_t got = 1; length && got; length -= got)
        TRY(stream->read(stream, mark, length, &got, err));
    return true;
}

bool ptop_decode_text(struct ptop_stream **stream, struct ptop_error *err) {
    struct ptop_text head;
    TRY(ptop_stream_peek(stream, LONGEST_MARK, &head, err));
    if (ptop_text_is(head, "\xEF\xBB\xBF"))
        return skip_mark(*stream, head.len, err);
    bool is_big_endian = ptop_text_strip_prefix(&head, "\xFE\xFF");
    if (is_big_endian || ptop_text_strip_prefix(&head, "\xFF\xFE"))
        return skip_mark(*stream, 2, err) && wrap_utf16(stream, is_big_endian, err);
    return true;
}
