#include "importers/source/encoding.h"

#include <stdlib.h>

#include "core/array.h"
#include "core/utf8.h"

enum { LONGEST_MARK = 3, INPUT_BYTES = 32 << 10 };
enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_BITS = 0x3FF };

struct utf16_reader {
    struct ptop_stream stream;
    struct ptop_stream *inner;
    bool is_big_endian, ended;
    size_t input_len; /* between reads: the start of a character that is not whole yet */
    struct ptop_text pending;
    char input[INPUT_BYTES];
    char output[INPUT_BYTES / 2 * 3 + PTOP_UTF8_MAX];
};

static uint32_t unit_at(const struct utf16_reader *self, size_t offset) {
    uint32_t first = (uint8_t)self->input[offset], second = (uint8_t)self->input[offset + 1];
    return self->is_big_endian ? first << 8 | second : second << 8 | first;
}

static bool is_surrogate(uint32_t unit, uint32_t half) {
    return (unit & ~(uint32_t)SURROGATE_BITS) == half;
}

/* The length of the character at `offset`, or 0 if it is not all there. */
static size_t decode_character(const struct utf16_reader *self, size_t offset, uint32_t *out) {
    size_t left = self->input_len - offset;
    if (left < 2)
        return 0;
    *out = unit_at(self, offset);
    if (!is_surrogate(*out, HIGH_SURROGATE))
        return 2;
    if (left < 4)
        return 0;
    uint32_t low = unit_at(self, offset + 2);
    if (!is_surrogate(low, LOW_SURROGATE))
        return 2;
    *out = 0x10000 + ((*out & SURROGATE_BITS) << 10 | (low & SURROGATE_BITS));
    return 4;
}

static bool refill(struct utf16_reader *self, struct ptop_error *err) {
    size_t count;
    TRY(self->inner->read(self->inner, self->input + self->input_len,
                          sizeof self->input - self->input_len, &count, err));
    self->input_len += count;
    self->ended = count == 0;

    size_t used = 0, written = 0, length;
    uint32_t code_point;
    for (; (length = decode_character(self, used, &code_point)) != 0; used += length)
        written += ptop_utf8_encode(code_point, self->output + written);
    self->input_len -= used;
    memmove(self->input, self->input + used, self->input_len);
    if (self->ended && self->input_len)
        written += ptop_utf8_encode(PTOP_REPLACEMENT_CHARACTER, self->output + written);
    self->pending = (struct ptop_text){self->output, written};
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
    free(self);
}

static bool wrap_utf16(struct ptop_stream **stream, bool is_big_endian, struct ptop_error *err) {
    struct utf16_reader *self;
    TRY(PTOP_NEW(self, 1, err));
    self->stream = (struct ptop_stream){utf16_read, utf16_close};
    self->inner = *stream;
    self->is_big_endian = is_big_endian;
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
