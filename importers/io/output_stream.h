/* importers/io/output_stream.h: a buffered writer to a descriptor, with optional compression. The
 * first failure fills the error, and later calls do nothing. So a caller needs to check `failed`
 * only to end a long loop early. */
#ifndef PTOP_IMPORTERS_IO_OUTPUT_STREAM_H
#define PTOP_IMPORTERS_IO_OUTPUT_STREAM_H

#include <zlib.h>
#include <zstd.h>

#include "core/base/text.h"

enum compression { COMPRESS_NONE, COMPRESS_GZIP, COMPRESS_ZSTD };
enum { PTOP_OUTPUT_BYTES = 1 << 16 };

struct output {
    bool failed;
    uint64_t size; /* of what reached the descriptor */
    struct ptop_error *err;
    int descriptor;
    const char *name;
    enum compression compression;
    z_stream gzip;
    ZSTD_CCtx *zstd;
    size_t len;
    char plain[PTOP_OUTPUT_BYTES], packed[PTOP_OUTPUT_BYTES];
};

/* Borrows the descriptor and its name. Free *out even on failure. */
bool output_new(int descriptor, const char *name, enum compression compression, struct output **out,
                struct ptop_error *err);
bool output_finish(struct output *output);
void output_free(struct output *output); /* accepts NULL */

void put_text(struct output *output, struct ptop_text text);
static inline void put(struct output *output, const char *string) {
    put_text(output, ptop_text_of(string));
}
/* For at most 512 bytes, and so never for a text of the capture's. */
void put_format(struct output *output, const char *format, ...) PTOP_PRINTF(2, 3);

/* value / 10^decimals, exactly and without trailing zeros. */
void put_decimal(struct output *output, int64_t value, unsigned decimals);
static inline void put_integer(struct output *output, int64_t value) {
    put_decimal(output, value, 0);
}
/* In the fewest digits that read back as the same number; never an infinity. */
void put_real(struct output *output, double value);

/* Untrusted text. Characters that are not printable, or not UTF-8, are escaped or repaired. */
enum spelling {
    AS_JSON_VALUE, /* of text that is JSON already */
    AS_MARKUP,
    AS_FOLDED_NAME,
    AS_ONE_LINE,
};
void put_spelt(struct output *output, struct ptop_text text, enum spelling spelling);
/* Part of a JSON string. */
void put_json_unquoted(struct output *output, struct ptop_text text);
/* A whole JSON string, with its quotes, after `before`. */
void put_json(struct output *output, const char *before, struct ptop_text text);

#endif
