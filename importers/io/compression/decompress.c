#include "importers/io/compression/decompress.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "importers/io/compression/codec.h"

enum { HEAD_BYTES = 10, INPUT_BYTES = 128 << 10 };

static const struct ptop_codec *const codecs[] = {&ptop_zstd_codec, &ptop_gzip_codec,
                                                  &ptop_xz_codec};

/* Recognised only to say what to do about them. */
static const struct {
    const char *name, *magic, *hint;
} other_containers[] = {
    {"a zip archive", "PK\x03\x04", "Unpack it with `unzip FILE` and open the profile inside."},
    {"a 7z archive", "7z\xBC\xAF\x27\x1C",
     "Unpack it with `7z x FILE` and open the profile inside."},
    {"a RAR archive", "Rar!\x1A\x07", "Unpack it with `unrar x FILE` and open the profile inside."},
    {"compressed with bzip2", "BZh91AY&SY", "Pipe it in with `bzip2 -dc FILE | ptop -`."},
    {"compressed with lz4", "\x04\x22\x4D\x18", "Pipe it in with `lz4 -dc FILE | ptop -`."},
};

struct decompressor {
    struct ptop_stream stream;
    struct ptop_stream *inner;
    const struct ptop_codec *codec;
    void *state;
    enum ptop_codec_status status;
    bool may_hold_output; /* the last step stopped for lack of room */
    uint64_t consumed, produced, limit;
    const uint64_t *input_consumed; /* what the innermost layer has consumed */
    struct ptop_text pending;
    char input[INPUT_BYTES];
};

static bool fail_as_damaged(const struct decompressor *self, const char *fault,
                            struct ptop_error *err) {
    ptop_error_set(err, PTOP_E_COMPRESSION, "whole, undamaged compressed data",
                   "Copy or download the capture again.",
                   "the %s data is damaged near compressed byte %" PRIu64 ": %s", self->codec->name,
                   self->consumed, fault);
    err->has_offset = true;
    err->offset = self->produced;
    return false;
}

/* A zstd block that repeats earlier text takes about 10 bytes for 128 KiB. Only a run of one byte,
 * or compression inside compression, does better. */
bool ptop_check_expansion(uint64_t compressed, uint64_t expanded, struct ptop_error *err) {
    enum { HARMLESS_BYTES = 256 << 20, LARGEST_RATIO = 20000 };
    return expanded <= HARMLESS_BYTES || expanded / LARGEST_RATIO <= compressed ||
           PTOP_FAIL(err, PTOP_E_LIMIT, "at most 20,000 bytes for each compressed one",
                     "If you trust the file, decompress it first.",
                     "%" PRIu64 " compressed bytes expand to more than %" PRIu64
                     ", as a decompression bomb does",
                     compressed, expanded);
}

static bool run_step(struct decompressor *self, char *into, size_t capacity, size_t *got,
                     struct ptop_error *err) {
    struct ptop_codec_step step = {.input = self->pending, .output = into, .capacity = capacity};
    self->status = self->codec->step(self->state, &step);
    self->consumed += self->pending.len - step.input.len;
    self->pending = step.input;
    self->produced += step.produced;
    self->may_hold_output = self->status == PTOP_CODEC_IN_FRAME && step.produced == capacity;
    *got = step.produced;
    if (self->status == PTOP_CODEC_NO_MEMORY)
        return PTOP_NO_MEMORY(err);
    if (self->status == PTOP_CODEC_CORRUPT)
        return fail_as_damaged(self, step.fault, err);
    if (self->produced > self->limit)
        return PTOP_FAIL(
            err, PTOP_E_LIMIT, "at most 64 GiB after decompression", "Record a shorter capture.",
            "the %s data expands to more than %" PRIu64 " bytes", self->codec->name, self->limit);
    return ptop_check_expansion(*self->input_consumed, self->produced, err);
}

static bool decompressor_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                              struct ptop_error *err) {
    struct decompressor *self = (struct decompressor *)stream;
    for (*got = 0; *got == 0;) {
        if (!self->pending.len && !self->may_hold_output) {
            size_t count;
            TRY(self->inner->read(self->inner, self->input, sizeof self->input, &count, err));
            if (!count)
                return self->status == PTOP_CODEC_BETWEEN_FRAMES ||
                       fail_as_damaged(self, "it is cut short", err);
            self->pending = (struct ptop_text){self->input, count};
        }
        TRY(run_step(self, into, capacity, got, err));
    }
    return true;
}

static void decompressor_close(struct ptop_stream *stream) {
    struct decompressor *self = (struct decompressor *)stream;
    self->codec->close(self->state);
    ptop_stream_close(self->inner);
    free(self);
}

static bool wrap(struct ptop_stream **stream, const struct ptop_codec *codec, uint64_t limit,
                 const uint64_t **input_consumed, struct ptop_error *err) {
    struct decompressor *self;
    TRY(PTOP_NEW(self, 1, err));
    self->state = codec->open();
    if (!self->state) {
        free(self);
        return PTOP_NO_MEMORY(err);
    }
    self->stream = (struct ptop_stream){decompressor_read, decompressor_close};
    self->inner = *stream;
    self->codec = codec;
    self->limit = limit;
    if (!*input_consumed)
        *input_consumed = &self->consumed;
    self->input_consumed = *input_consumed;
    *stream = &self->stream;
    return true;
}

static const struct ptop_codec *find_codec(struct ptop_text head) {
    for (size_t i = 0; i < PTOP_COUNT(codecs); i++)
        if (codecs[i]->recognises(head))
            return codecs[i];
    return NULL;
}

static bool refuse_other_container(struct ptop_text head, struct ptop_error *err) {
    for (size_t i = 0; i < PTOP_COUNT(other_containers); i++)
        if (ptop_text_strip_prefix(&head, other_containers[i].magic))
            return PTOP_FAIL(err, PTOP_E_UNKNOWN_FORMAT, "plain, zstd, gzip or xz data",
                             other_containers[i].hint, "the input is %s", other_containers[i].name);
    return true;
}

bool ptop_decompress(struct ptop_stream **stream, uint64_t limit, bool *was_compressed,
                     struct ptop_error *err) {
    const uint64_t *input_consumed = NULL;
    for (unsigned layers = 0;; layers++) {
        *was_compressed = layers > 0;
        struct ptop_text head;
        TRY(ptop_stream_peek(stream, HEAD_BYTES, &head, err));
        const struct ptop_codec *codec = find_codec(head);
        if (!codec)
            return refuse_other_container(head, err);
        if (layers == PTOP_MAX_COMPRESSION_LAYERS)
            return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 4 layers of compression",
                             "Decompress it first.", "the input is compressed more than %u times",
                             layers);
        TRY(wrap(stream, codec, limit, &input_consumed, err));
    }
}
