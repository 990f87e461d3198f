#include "importers/io/compression/codec.h"

#include <lzma.h>
#include <stdlib.h>

/* Enough for the largest dictionary that xz writes, of 1.5 GiB. */
#define MOST_MEMORY (UINT64_C(2) << 30)

struct xz {
    lzma_stream stream;
    bool is_in_frame;
};

static bool xz_recognises(struct ptop_text head) {
    return ptop_text_strip_prefix(&head, "\xFD\x37zXZ");
}

static void *xz_open(void) {
    return calloc(1, sizeof(struct xz));
}

static enum ptop_codec_status status_of(lzma_ret result, const char **fault) {
    if (result == LZMA_OK || result == LZMA_BUF_ERROR)
        return PTOP_CODEC_IN_FRAME;
    if (result == LZMA_STREAM_END)
        return PTOP_CODEC_BETWEEN_FRAMES;
    *fault = result == LZMA_FORMAT_ERROR     ? "what follows is not xz"
             : result == LZMA_OPTIONS_ERROR  ? "it has an unknown filter or option"
             : result == LZMA_MEMLIMIT_ERROR ? "it asks for more than 2 GiB of memory"
                                             : "it fails its checks";
    return result == LZMA_MEM_ERROR ? PTOP_CODEC_NO_MEMORY : PTOP_CODEC_CORRUPT;
}

static enum ptop_codec_status xz_step(void *state, struct ptop_codec_step *step) {
    struct xz *self = state;
    if (!self->is_in_frame) {
        /* Zeros may pad a stream. */
        while (step->input.len && !step->input.at[0])
            step->input = ptop_text_slice(step->input, 1, step->input.len);
        if (!step->input.len)
            return PTOP_CODEC_BETWEEN_FRAMES;
        if (lzma_stream_decoder(&self->stream, MOST_MEMORY, 0) != LZMA_OK)
            return PTOP_CODEC_NO_MEMORY;
    }
    self->stream.next_in = (const uint8_t *)step->input.at;
    self->stream.avail_in = step->input.len;
    self->stream.next_out = (uint8_t *)step->output;
    self->stream.avail_out = step->capacity;
    const lzma_ret result = lzma_code(&self->stream, LZMA_RUN);
    step->input =
        ptop_text_slice(step->input, step->input.len - self->stream.avail_in, step->input.len);
    step->produced = step->capacity - self->stream.avail_out;
    self->is_in_frame = result != LZMA_STREAM_END;
    return status_of(result, &step->fault);
}

static void xz_close(void *state) {
    struct xz *self = state;
    lzma_end(&self->stream);
    free(self);
}

const struct ptop_codec ptop_xz_codec = {"xz", xz_recognises, xz_open, xz_step, xz_close};
