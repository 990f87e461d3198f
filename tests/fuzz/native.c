/* No mutation of a .ptop file gets past its checksums and compression. So an input without the
 * magic is taken as bare blocks, and is sealed here. */
#include <zstd.h>

#include "importers/formats/ptop/block.h"
#include "importers/formats/ptop/chunk.h"
#include "tests/fuzz/targets.h"

enum { MOST_UNPACKED_BYTES = 1 << 16 };

static bool is_file(struct ptop_text input) {
    return ptop_text_strip_prefix(&input, NATIVE_MAGIC);
}

static void append(struct ptop_buffer *out, const char *bytes, size_t size) {
    REQUIRE(ptop_buffer_append(out, (struct ptop_text){bytes, size}, &fuzz_error));
}

static void append_chunk(struct ptop_buffer *file, const char *kind, struct ptop_text body,
                         uint32_t *chain) {
    char head[CHUNK_HEAD_BYTES];
    chunk_head_encode(kind, body, chain, head);
    append(file, head, sizeof head);
    append(file, body.at, body.len);
}

static void seal(struct ptop_text blocks, bool is_finished, struct ptop_buffer *file) {
    char header[NATIVE_HEADER_BYTES];
    uint32_t chain;
    native_header_encode((struct native_header){.major = NATIVE_MAJOR}, &chain, header);
    append(file, header, sizeof header);
    struct ptop_buffer body = {0};
    const size_t room = ZSTD_compressBound(blocks.len);
    REQUIRE(ptop_buffer_reserve(&body, room, &fuzz_error));
    body.len = ZSTD_compress(body.at, room, blocks.at, blocks.len, ZSTD_minCLevel());
    REQUIRE(!ZSTD_isError(body.len));
    append_chunk(file, CHUNK_DATA, ptop_buffer_text(&body), &chain);
    if (is_finished)
        append_chunk(file, CHUNK_END, ptop_text_of(""), &chain);
    ptop_buffer_free(&body);
}

void fuzz_native(struct ptop_text input) {
    struct ptop_buffer file = {0};
    if (!is_file(input)) {
        struct random random = random_of(input);
        seal(input, !one_in(&random, 4), &file);
        input = ptop_buffer_text(&file);
    }
    fuzz_file(input);
    ptop_buffer_free(&file);
}

static void unseal(struct ptop_text file, struct ptop_buffer *blocks) {
    for (size_t at = NATIVE_HEADER_BYTES; at + CHUNK_HEAD_BYTES <= file.len;) {
        struct chunk_head head;
        chunk_head_decode(file.at + at, &(uint32_t){0}, &head);
        at += CHUNK_HEAD_BYTES;
        REQUIRE(ptop_buffer_reserve(blocks, MOST_UNPACKED_BYTES, &fuzz_error));
        const size_t size = ZSTD_decompress(blocks->at + blocks->len, MOST_UNPACKED_BYTES,
                                            file.at + at, PTOP_MIN(head.size, file.len - at));
        blocks->len += ZSTD_isError(size) ? 0 : size;
        at += head.size;
    }
}

static void change_block(struct native_block *block, struct random *random) {
    const struct native_layout *layout = &native_layouts[block->table];
    const uint32_t column = random_below(random, layout->width);
    uint64_t *cell = &block->cells.at[random_below(random, block->rows) * layout->width + column];
    if (layout->columns[column].type == CELL_TEXT)
        *cell = random_below(random, block->texts.len + 1);
    else
        *cell = one_in(random, 3) ? *cell + random_below(random, 5) - 2 : extreme_bits(random);
}

/* Changes a cell in a few of the blocks, and repeats some. */
static void recode(struct ptop_text blocks, struct random *random, struct ptop_buffer *out) {
    struct native_block block = {0};
    while (blocks.len && native_block_decode(&blocks, &block, &fuzz_error)) {
        if (block.rows && one_in(random, 16))
            change_block(&block, random);
        for (int copies = 1 + one_in(random, 128); block.rows && copies; copies--)
            REQUIRE(native_block_encode(&block, out, &fuzz_error));
    }
    native_block_free(&block);
}

bool mutate_cell(struct ptop_buffer *input, struct random *random) {
    const struct ptop_text old = ptop_buffer_text(input);
    struct ptop_buffer changed = {0};
    if (is_file(old))
        unseal(old, &changed);
    else
        recode(old, random, &changed);
    ptop_buffer_free(input);
    *input = changed;
    return changed.len > 0;
}
