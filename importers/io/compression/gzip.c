#include "importers/io/compression/codec.h"

#include <limits.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "core/base/array.h"

enum { EXPECT_GZIP_HEADER = 16 };

static bool gzip_recognises(struct ptop_text head) {
    return ptop_text_strip_prefix(&head, "\x1F\x8B");
}

static void *gzip_open(void) {
    z_stream *zlib = calloc(1, sizeof *zlib);
    if (zlib && inflateInit2(zlib, MAX_WBITS + EXPECT_GZIP_HEADER) != Z_OK) {
        free(zlib);
        return NULL;
    }
    return zlib;
}

/* Tools that write whole blocks leave zeros after a member, and gzip itself accepts them. */
static void skip_padding(struct ptop_text *input) {
    while (input->len && !*input->at)
        *input = ptop_text_slice(*input, 1, input->len);
}

static enum ptop_codec_status gzip_step(void *state, struct ptop_codec_step *step) {
    z_stream *zlib = state;
    if (zlib->total_in == 0) {
        skip_padding(&step->input);
        if (!step->input.len)
            return PTOP_CODEC_BETWEEN_FRAMES;
    }
    zlib->next_in = (const Bytef *)step->input.at;
    zlib->avail_in = (uInt)PTOP_MIN(step->input.len, UINT_MAX);
    zlib->next_out = (Bytef *)step->output;
    zlib->avail_out = (uInt)PTOP_MIN(step->capacity, UINT_MAX);
    int result = inflate(zlib, Z_NO_FLUSH);
    size_t consumed = (size_t)((const char *)zlib->next_in - step->input.at);
    step->input = ptop_text_slice(step->input, consumed, step->input.len);
    step->produced = (size_t)((char *)zlib->next_out - step->output);
    switch (result) {
    case Z_OK:
    case Z_BUF_ERROR:
        return PTOP_CODEC_IN_FRAME;
    case Z_STREAM_END:
        inflateReset(zlib);
        return PTOP_CODEC_BETWEEN_FRAMES;
    case Z_MEM_ERROR:
        return PTOP_CODEC_NO_MEMORY;
    default:
        step->fault = zlib->msg ? zlib->msg : zError(result);
        return PTOP_CODEC_CORRUPT;
    }
}

static void gzip_close(void *state) {
    inflateEnd(state);
    free(state);
}

const struct ptop_codec ptop_gzip_codec = {"gzip", gzip_recognises, gzip_open, gzip_step,
                                           gzip_close};
