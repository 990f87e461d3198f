#include "importers/formats/ptop/output.h"

#include <errno.h>
#include <stdlib.h>

#include "importers/formats/ptop/chunk.h"
#include "importers/io/write_all.h"

/* A block is read once for each column, so it is kept small enough for the processor's cache. */
enum { BLOCK_ROWS = 2048, CHUNK_USUAL_BYTES = 1 << 20 };
enum { USUAL_LEVEL = 1, HURRIED_LEVEL = -1000 };

static bool fail_to_write(int number, struct ptop_error *err) {
    const char *hint = number == ENOSPC || number == EDQUOT ? "Free some space, or write elsewhere."
                       : number == EPIPE ? "Keep the reader running until the capture ends."
                       : number == EFBIG ? "Raise the limit on file size (ulimit -f)."
                                         : "Check that the output can be written.";
    return PTOP_FAIL(err, PTOP_E_WRITE, "an output that takes the whole capture", hint,
                     "cannot write the capture: %s", strerror(number));
}

static bool write_all(struct native_output *out, const char *bytes, size_t size) {
    const size_t done = ptop_write_all(out->descriptor, bytes, size);
    out->size += done;
    return done == size || fail_to_write(errno, out->err);
}

bool native_output_open(struct native_output *out, int descriptor, uint32_t root_pid,
                        struct ptop_error *err) {
    *out = (struct native_output){
        .descriptor = descriptor, .compressor = ZSTD_createCCtx(), .err = err};
    if (!out->compressor)
        return PTOP_NO_MEMORY(err);
    char header[NATIVE_HEADER_BYTES];
    native_header_encode((struct native_header){NATIVE_MAJOR, NATIVE_MINOR, root_pid}, &out->chain,
                         header);
    return write_all(out, header, sizeof header);
}

static const char *chunk_kind_for(enum native_table table) {
    static const char symbols[] = CHUNK_SYMBOLS, data[] = CHUNK_DATA;
    return table <= TABLE_LOCATIONS || (table >= TABLE_POSITIONS && table <= TABLE_CODE_TARGETS)
               ? symbols
               : data;
}

static bool write_chunk(struct native_output *out) {
    const size_t bound = ZSTD_compressBound(out->content.len);
    if (bound > CHUNK_MOST_BYTES)
        return PTOP_FAIL(out->err, PTOP_E_LIMIT, "names and payloads of at most 250 MiB",
                         "Use a capture with shorter ones.",
                         "a name or a marker's payload is too long for a .ptop file");
    TRY(ptop_buffer_reserve(&out->chunk, CHUNK_HEAD_BYTES + bound, out->err));
    char *body = out->chunk.at + CHUNK_HEAD_BYTES;
    const size_t size =
        ZSTD_compressCCtx(out->compressor, body, bound, out->content.at, out->content.len,
                          out->is_hurried ? HURRIED_LEVEL : USUAL_LEVEL);
    if (ZSTD_isError(size))
        return PTOP_NO_MEMORY(out->err);
    out->content.len = 0;
    chunk_head_encode(chunk_kind_for(out->block.table), (struct ptop_text){body, size}, &out->chain,
                      out->chunk.at);
    return write_all(out, out->chunk.at, CHUNK_HEAD_BYTES + size);
}

static bool close_block(struct native_output *out) {
    TRY(!out->block.rows || native_block_encode(&out->block, &out->content, out->err));
    out->block.rows = out->block.texts.len = out->room = 0;
    out->text_bytes = 0;
    return true;
}

bool native_output_flush(struct native_output *out) {
    return close_block(out) && (!out->content.len || write_chunk(out));
}

bool native_output_start_block(struct native_output *out, enum native_table table) {
    TRY(close_block(out));
    if (out->content.len >= CHUNK_USUAL_BYTES ||
        chunk_kind_for(table) != chunk_kind_for(out->block.table))
        TRY(native_output_flush(out));
    TRY(PTOP_RESERVE(&out->block.cells, BLOCK_ROWS * native_layouts[table].width, out->err));
    out->block.table = table;
    out->room = BLOCK_ROWS;
    return true;
}

bool native_output_keep(struct native_output *out, struct ptop_text text, uint64_t *cell) {
    TRY(!text.len || PTOP_PUSH(&out->block.texts, out->err, text));
    *cell = text.len ? out->block.texts.len : 0;
    out->text_bytes += text.len;
    if (out->text_bytes >= CHUNK_USUAL_BYTES)
        out->room = 0;
    return true;
}

bool native_output_end(struct native_output *out) {
    char head[CHUNK_HEAD_BYTES];
    chunk_head_encode(CHUNK_END, ptop_text_of(""), &out->chain, head);
    return write_all(out, head, sizeof head);
}

void native_output_free(struct native_output *out) {
    native_block_free(&out->block);
    ptop_buffer_free(&out->content);
    ptop_buffer_free(&out->chunk);
    ZSTD_freeCCtx(out->compressor);
}
