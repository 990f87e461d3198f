/* importers/io/compression/codec.h: what decompress.c needs from a compression format. */
#ifndef PTOP_IMPORTERS_IO_COMPRESSION_CODEC_H
#define PTOP_IMPORTERS_IO_COMPRESSION_CODEC_H

#include "core/base/text.h"

enum ptop_codec_status {
    PTOP_CODEC_IN_FRAME,
    PTOP_CODEC_BETWEEN_FRAMES, /* the input may end here */
    PTOP_CODEC_CORRUPT,
    PTOP_CODEC_NO_MEMORY,
};

struct ptop_codec_step {
    struct ptop_text input; /* the codec takes from its front */
    char *output;
    size_t capacity, produced;
    const char *fault; /* a literal that goes with PTOP_CODEC_CORRUPT */
};

struct ptop_codec {
    const char *name;
    bool (*recognises)(struct ptop_text head);
    void *(*open)(void); /* NULL when out of memory */
    enum ptop_codec_status (*step)(void *state, struct ptop_codec_step *step);
    void (*close)(void *state);
};

extern const struct ptop_codec ptop_gzip_codec, ptop_xz_codec, ptop_zstd_codec;

#endif
