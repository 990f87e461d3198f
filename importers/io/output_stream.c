#include "importers/io/output_stream.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/json_text.h"
#include "core/base/printable.h"
#include "core/base/utf8.h"
#include "importers/io/destination.h"
#include "importers/io/write_all.h"

bool output_new(int descriptor, const char *name, enum compression compression, struct output **out,
                struct ptop_error *err) {
    enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };
    TRY(PTOP_NEW(*out, 1, err));
    struct output *output = *out;
    output->descriptor = descriptor;
    output->name = name;
    output->compression = compression;
    output->err = err;
    if (compression == COMPRESS_GZIP)
        return deflateInit2(&output->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                            MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK ||
               PTOP_NO_MEMORY(err);
    if (compression != COMPRESS_ZSTD)
        return true;
    output->zstd = ZSTD_createCCtx();
    return (output->zstd &&
            !ZSTD_isError(ZSTD_CCtx_setParameter(output->zstd, ZSTD_c_checksumFlag, true))) ||
           PTOP_NO_MEMORY(err);
}

void output_free(struct output *output) {
    if (!output)
        return;
    if (output->compression == COMPRESS_GZIP)
        deflateEnd(&output->gzip);
    ZSTD_freeCCtx(output->zstd);
    free(output);
}

static bool write_all(struct output *output, const char *bytes, size_t size) {
    const size_t done = ptop_write_all(output->descriptor, bytes, size);
    output->size += done;
    return done == size || destination_fail(output->name, output->err);
}

static bool drain_gzip(struct output *output, bool is_last) {
    output->gzip.next_in = (Bytef *)output->plain;
    output->gzip.avail_in = (uInt)output->len;
    do {
        output->gzip.next_out = (Bytef *)output->packed;
        output->gzip.avail_out = PTOP_OUTPUT_BYTES;
        deflate(&output->gzip, is_last ? Z_FINISH : Z_NO_FLUSH);
        TRY(write_all(output, output->packed, PTOP_OUTPUT_BYTES - output->gzip.avail_out));
    } while (output->gzip.avail_out == 0);
    return true;
}

static bool drain_zstd(struct output *output, bool is_last) {
    ZSTD_inBuffer in = {output->plain, output->len, 0};
    size_t pending;
    do {
        ZSTD_outBuffer out = {output->packed, PTOP_OUTPUT_BYTES, 0};
        pending =
            ZSTD_compressStream2(output->zstd, &out, &in, is_last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(pending))
            return PTOP_NO_MEMORY(output->err);
        TRY(write_all(output, output->packed, out.pos));
    } while (is_last ? pending != 0 : in.pos < in.size);
    return true;
}

static void drain(struct output *output, bool is_last) {
    output->failed =
        output->failed ||
        !(output->compression == COMPRESS_GZIP   ? drain_gzip(output, is_last)
          : output->compression == COMPRESS_ZSTD ? drain_zstd(output, is_last)
                                                 : write_all(output, output->plain, output->len));
    output->len = 0;
}

bool output_finish(struct output *output) {
    drain(output, true);
    return !output->failed;
}

void put_text(struct output *output, struct ptop_text text) {
    while (text.len) {
        const size_t count = PTOP_MIN(text.len, PTOP_OUTPUT_BYTES - output->len);
        memcpy(output->plain + output->len, text.at, count);
        output->len += count;
        text = ptop_text_slice(text, count, text.len);
        if (output->len == PTOP_OUTPUT_BYTES)
            drain(output, false);
    }
}

void put_format(struct output *output, const char *format, ...) {
    char text[512 + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put(output, text);
}

void put_decimal(struct output *output, int64_t value, unsigned decimals) {
    struct ptop_json_scratch scratch;
    put_text(output, ptop_json_decimal(value, decimals, &scratch));
}

void put_real(struct output *output, double value) {
    struct ptop_json_scratch scratch;
    if (!isfinite(value))
        value = isnan(value) ? 0 : copysign(DBL_MAX, value);
    put_text(output, ptop_json_real(value, &scratch));
}

/* NULL for a printable character that stands for itself. */
static const char *stand_in(char c, enum spelling spelling) {
    switch (spelling) {
    case AS_MARKUP:
        return c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : NULL;
    case AS_FOLDED_NAME:
        return c == ';' ? ":" : NULL;
    default:
        return NULL;
    }
}

static void put_unusual(struct output *output, uint32_t code_point, enum spelling spelling) {
    char bytes[PTOP_UTF8_MAX];
    struct ptop_json_scratch scratch;
    /* XML has no way to write these two. */
    const bool is_barred = spelling == AS_MARKUP && (code_point == 0xFFFE || code_point == 0xFFFF);
    if (spelling == AS_JSON_VALUE && code_point < ' ')
        put(output, " "); /* only white space between values can be that */
    else if (ptop_is_printable(code_point) && !is_barred)
        put_text(output, (struct ptop_text){bytes, ptop_utf8_encode(code_point, bytes)});
    else if (spelling == AS_JSON_VALUE)
        put_text(output, ptop_json_escape(code_point, &scratch));
    else if (code_point >= 0x80 && !ptop_is_raw_byte(code_point))
        put_format(output, "\\u%04" PRIx32, code_point);
    else
        put_format(output, "\\x%02x", (uint8_t)code_point);
}

void put_spelt(struct output *output, struct ptop_text text, enum spelling spelling) {
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && text.at[plain] >= ' ' && text.at[plain] <= '~' &&
               !stand_in(text.at[plain], spelling))
            plain++;
        put_text(output, ptop_text_slice(text, 0, plain));
        text = ptop_text_slice(text, plain, text.len);
        if (!text.len)
            return;
        const char *other = stand_in(text.at[0], spelling);
        const uint32_t code_point = ptop_utf8_take(&text);
        if (other)
            put(output, other);
        else
            put_unusual(output, code_point, spelling);
    }
}

void put_json_unquoted(struct output *output, struct ptop_text text) {
    struct ptop_json_scratch scratch;
    while (text.len)
        put_text(output, ptop_json_take_piece(&text, PTOP_ESCAPE_UNPRINTABLE, &scratch));
}

void put_json(struct output *output, const char *before, struct ptop_text text) {
    put(output, before);
    put(output, "\"");
    put_json_unquoted(output, text);
    put(output, "\"");
}
