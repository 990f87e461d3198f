#include "importers/io/compression/codec.h"

#include <zstd.h>
#include <zstd_errors.h>

static bool zstd_recognises(struct ptop_text head) {
    if (head.len < 4)
        return false;
    bool is_skippable_frame =
        (head.at[0] & 0xF0) == 0x50 && !memcmp(head.at + 1, "\x2A\x4D\x18", 3);
    return is_skippable_frame || !memcmp(head.at, "\x28\xB5\x2F\xFD", 4);
}

static void *zstd_open(void) {
    ZSTD_DCtx *context = ZSTD_createDCtx();
    /* By default the library refuses the windows that `zstd --long=31` writes. */
    if (context)
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return context;
}

static enum ptop_codec_status zstd_step(void *state, struct ptop_codec_step *step) {
    ZSTD_inBuffer input = {step->input.at, step->input.len, 0};
    ZSTD_outBuffer output = {step->output, step->capacity, 0};
    size_t result = ZSTD_decompressStream(state, &output, &input);
    step->input = ptop_text_slice(step->input, input.pos, step->input.len);
    step->produced = output.pos;
    if (!ZSTD_isError(result))
        return result ? PTOP_CODEC_IN_FRAME : PTOP_CODEC_BETWEEN_FRAMES;
    step->fault = ZSTD_getErrorName(result);
    return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? PTOP_CODEC_NO_MEMORY
                                                                     : PTOP_CODEC_CORRUPT;
}

static void zstd_close(void *state) {
    ZSTD_freeDCtx(state);
}

const struct ptop_codec ptop_zstd_codec = {"zstd", zstd_recognises, zstd_open, zstd_step,
                                           zstd_close};
