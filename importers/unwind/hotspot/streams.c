#include "importers/unwind/hotspot/streams.h"

struct stream {
    struct ptop_text bytes;
    size_t at;
    uint32_t release;
};

static bool read_byte(struct stream *stream, uint32_t *out) {
    TRY(stream->at < stream->bytes.len);
    *out = (uint8_t)stream->bytes.at[stream->at++];
    return true;
}

/* The UNSIGNED5 coding of Pack200. Since Java 20 it avoids the byte 0. */
static bool read_unsigned(struct stream *stream, uint32_t *out) {
    enum { MOST_BYTES = 5, BITS = 6, FIRST_TO_GO_ON = 192 };
    const uint32_t excluded = stream->release >= 20;
    uint32_t byte = FIRST_TO_GO_ON;
    *out = 0;
    for (unsigned i = 0; i < MOST_BYTES && byte >= FIRST_TO_GO_ON; i++) {
        TRY(read_byte(stream, &byte) && byte >= excluded);
        *out += (byte - excluded) << (BITS * i);
    }
    return true;
}

static bool read_signed(struct stream *stream, int64_t *out) {
    uint32_t zigzag;
    TRY(read_unsigned(stream, &zigzag));
    *out = zigzag & 1 ? -(int64_t)(zigzag >> 1) - 1 : zigzag >> 1;
    return true;
}

static bool read_steps(struct stream *stream, int64_t *bytecodes, int64_t *lines) {
    enum { END = 0, ESCAPE = 0xff, LINE_BITS = 3 };
    uint32_t byte;
    TRY(read_byte(stream, &byte) && byte != END);
    *bytecodes = byte >> LINE_BITS;
    *lines = byte & ((1 << LINE_BITS) - 1);
    return byte != ESCAPE || (read_signed(stream, bytecodes) && read_signed(stream, lines));
}

uint32_t hotspot_line_of(struct ptop_text table, uint32_t release, int64_t bytecode) {
    struct stream stream = {table, 0, release};
    int64_t start = 0, line = 0, best_start = 0, best_line = 0;
    /* The entries are in no particular order. */
    for (int64_t bytecodes, lines; read_steps(&stream, &bytecodes, &lines);) {
        start += bytecodes;
        line += lines;
        if (start >= best_start && start <= (bytecode < 0 ? 0 : bytecode)) {
            best_start = start;
            best_line = line;
        }
    }
    return best_line > 0 && best_line <= UINT16_MAX ? (uint32_t)best_line : 0;
}

void hotspot_scopes_at(struct ptop_text table, uint32_t release, uint32_t offset,
                       struct hotspot_scopes *out) {
    for (out->len = 0; offset != 0; out->len++) {
        struct stream stream = {table, offset, release};
        uint32_t method, bytecode_plus_one;
        if (out->len == HOTSPOT_MOST_SCOPES || !read_unsigned(&stream, &offset) ||
            !read_unsigned(&stream, &method) || !read_unsigned(&stream, &bytecode_plus_one)) {
            out->len = 0;
            return;
        }
        out->at[out->len] = (struct hotspot_scope){method, (int64_t)bytecode_plus_one - 1};
    }
}
