#include "importers/io/output_stream.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/printable.h"
#include "core/base/utf8.h"
#include "importers/io/destination.h"
#include "importers/io/write_all.h"

bool sink_new(int descriptor, const char *name, enum compression compression, struct sink **out,
              struct ptop_error *err) {
    enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };
    TRY(PTOP_NEW(*out, 1, err));
    struct sink *sink = *out;
    sink->descriptor = descriptor;
    sink->name = name;
    sink->compression = compression;
    sink->err = err;
    if (compression == COMPRESS_GZIP)
        return deflateInit2(&sink->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                            MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK ||
               PTOP_NO_MEMORY(err);
    if (compression != COMPRESS_ZSTD)
        return true;
    sink->zstd = ZSTD_createCCtx();
    return (sink->zstd &&
            !ZSTD_isError(ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_checksumFlag, true))) ||
           PTOP_NO_MEMORY(err);
}

void sink_free(struct sink *sink) {
    if (!sink)
        return;
    if (sink->compression == COMPRESS_GZIP)
        deflateEnd(&sink->gzip);
    ZSTD_freeCCtx(sink->zstd);
    free(sink);
}

static bool write_all(struct sink *sink, const char *bytes, size_t size) {
    const size_t done = ptop_write_all(sink->descriptor, bytes, size);
    sink->size += done;
    return done == size || destination_fail(sink->name, sink->err);
}

static bool drain_gzip(struct sink *sink, bool is_last) {
    sink->gzip.next_in = (Bytef *)sink->plain;
    sink->gzip.avail_in = (uInt)sink->len;
    do {
        sink->gzip.next_out = (Bytef *)sink->packed;
        sink->gzip.avail_out = SINK_BYTES;
        deflate(&sink->gzip, is_last ? Z_FINISH : Z_NO_FLUSH);
        TRY(write_all(sink, sink->packed, SINK_BYTES - sink->gzip.avail_out));
    } while (sink->gzip.avail_out == 0);
    return true;
}

static bool drain_zstd(struct sink *sink, bool is_last) {
    ZSTD_inBuffer in = {sink->plain, sink->len, 0};
    size_t pending;
    do {
        ZSTD_outBuffer out = {sink->packed, SINK_BYTES, 0};
        pending =
            ZSTD_compressStream2(sink->zstd, &out, &in, is_last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(pending))
            return PTOP_NO_MEMORY(sink->err);
        TRY(write_all(sink, sink->packed, out.pos));
    } while (is_last ? pending != 0 : in.pos < in.size);
    return true;
}

static void drain(struct sink *sink, bool is_last) {
    sink->failed = sink->failed || !(sink->compression == COMPRESS_GZIP ? drain_gzip(sink, is_last)
                                     : sink->compression == COMPRESS_ZSTD
                                         ? drain_zstd(sink, is_last)
                                         : write_all(sink, sink->plain, sink->len));
    sink->len = 0;
}

bool sink_finish(struct sink *sink) {
    drain(sink, true);
    return !sink->failed;
}

void put_text(struct sink *sink, struct ptop_text text) {
    while (text.len) {
        const size_t count = PTOP_MIN(text.len, SINK_BYTES - sink->len);
        memcpy(sink->plain + sink->len, text.at, count);
        sink->len += count;
        text = ptop_text_slice(text, count, text.len);
        if (sink->len == SINK_BYTES)
            drain(sink, false);
    }
}

void put_format(struct sink *sink, const char *format, ...) {
    char text[512 + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put(sink, text);
}

void put_decimal(struct sink *sink, int64_t value, unsigned decimals) {
    char digits[32], *const end = digits + sizeof digits, *at = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    for (; decimals && rest % 10 == 0; decimals--)
        rest /= 10;
    for (unsigned place = 0; rest || place <= decimals; place++, rest /= 10) {
        if (decimals && place == decimals)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--at = '-';
    put_text(sink, (struct ptop_text){at, (size_t)(end - at)});
}

void put_real(struct sink *sink, double value) {
    if (value == floor(value) && fabs(value) < 0x1p63) {
        put_integer(sink, (int64_t)value);
        return;
    }
    value = isnan(value) ? 0 : fmax(-DBL_MAX, fmin(value, DBL_MAX));
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    put(sink, text);
}

/* NULL for a printable character that stands for itself. */
static const char *stand_in(char c, enum spelling spelling) {
    switch (spelling) {
    case AS_JSON_STRING:
        return c == '"' ? "\\\"" : c == '\\' ? "\\\\" : NULL;
    case AS_MARKUP:
        return c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : NULL;
    case AS_FOLDED_NAME:
        return c == ';' ? ":" : NULL;
    default:
        return NULL;
    }
}

static void put_unusual(struct sink *sink, uint32_t code_point, enum spelling spelling) {
    char bytes[PTOP_UTF8_MAX];
    const bool is_json = spelling == AS_JSON_STRING || spelling == AS_JSON_VALUE;
    /* XML has no way to write these two. */
    const bool is_barred = spelling == AS_MARKUP && (code_point == 0xFFFE || code_point == 0xFFFF);
    if (spelling == AS_JSON_VALUE && code_point < ' ')
        put(sink, " "); /* only white space between values can be that */
    else if (ptop_is_printable(code_point) && !is_barred)
        put_text(sink, (struct ptop_text){bytes, ptop_utf8_encode(code_point, bytes)});
    else if (ptop_is_raw_byte(code_point))
        put_format(sink, "%sx%02x", is_json ? "\\\\" : "\\", (uint8_t)code_point);
    else if (is_json || code_point >= 0x80)
        put_format(sink, "\\u%04" PRIx32, code_point);
    else
        put_format(sink, "\\x%02" PRIx32, code_point);
}

void put_spelt(struct sink *sink, struct ptop_text text, enum spelling spelling) {
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && text.at[plain] >= ' ' && text.at[plain] <= '~' &&
               !stand_in(text.at[plain], spelling))
            plain++;
        put_text(sink, ptop_text_slice(text, 0, plain));
        text = ptop_text_slice(text, plain, text.len);
        if (!text.len)
            return;
        const char *other = stand_in(text.at[0], spelling);
        const uint32_t code_point = ptop_utf8_take(&text);
        if (other)
            put(sink, other);
        else
            put_unusual(sink, code_point, spelling);
    }
}

void put_json(struct sink *sink, const char *before, struct ptop_text text) {
    put(sink, before);
    put(sink, "\"");
    put_spelt(sink, text, AS_JSON_STRING);
    put(sink, "\"");
}
