#include "core/model/program/code.h"

#include <stdlib.h>

#include "core/base/bisect.h"

_Static_assert(sizeof(struct ptop_position) == 16, "no padding, since it is hashed as bytes");

bool ptop_intern_position(struct ptop_machine_code *code, struct ptop_position position,
                          ptop_position_id *out, struct ptop_error *err) {
    TRY(code->positions.len || PTOP_PUSH(&code->positions, err, (struct ptop_position){0}));
    struct ptop_probe probe = {ptop_hash_bytes(&position, sizeof position), 0};
    while (ptop_index_next(&code->position_index, &probe, &out->i))
        if (memcmp(&code->positions.at[out->i], &position, sizeof position) == 0)
            return true;
    out->i = code->positions.len;
    return PTOP_PUSH(&code->positions, err, position) &&
           ptop_index_add(&code->position_index, probe.hash, out->i, err);
}

bool ptop_add_code_block(struct ptop_machine_code *code, struct ptop_code_block block,
                         struct ptop_text bytes, struct ptop_error *err) {
    TRY(PTOP_RESERVE(&code->blocks, (size_t)code->blocks.len + 1, err));
    char *copy = ptop_allocate(bytes.len, 1, err);
    TRY(copy);
    code->blocks.at[code->blocks.len++] =
        (struct ptop_code_block){block.library,
                                 block.name,
                                 block.address,
                                 block.base,
                                 block.machine,
                                 (uint32_t)bytes.len,
                                 .bytes = memcpy(copy, bytes.at, bytes.len)};
    return true;
}

void ptop_machine_code_free(struct ptop_machine_code *code) {
    for (uint32_t i = 0; i < code->blocks.len; i++) {
        free(code->blocks.at[i].bytes);
        free(code->blocks.at[i].lines.at);
        free(code->blocks.at[i].targets.at);
    }
    free(code->blocks.at);
    free(code->positions.at);
    ptop_index_free(&code->position_index);
}

ptop_position_id ptop_code_block_position(const struct ptop_code_block *block, uint32_t offset) {
    uint32_t started;
    PTOP_BISECT(started, block->lines.len, block->lines.at[started].offset <= offset);
    return started ? block->lines.at[started - 1].position : (ptop_position_id){0};
}

static bool starts_by(const struct ptop_code_block *block, ptop_library_id library,
                      uint64_t address) {
    return block->library.i != library.i ? block->library.i < library.i : block->address <= address;
}

static int by_address(const void *left, const void *right) {
    const struct ptop_code_block *a = *(const struct ptop_code_block *const *)left,
                                 *b = *(const struct ptop_code_block *const *)right;
    return starts_by(b, a->library, a->address) - starts_by(a, b->library, b->address);
}

bool ptop_code_index_build(const struct ptop_machine_code *code, struct ptop_code_index *out,
                           struct ptop_error *err) {
    out->len = 0;
    TRY(out->at = ptop_allocate(code->blocks.len, sizeof(void *), err));
    for (; out->len < code->blocks.len; out->len++)
        out->at[out->len] = &code->blocks.at[out->len];
    qsort(out->at, out->len, sizeof(void *), by_address);
    return true;
}

const struct ptop_code_block *ptop_code_index_find(const struct ptop_code_index *index,
                                                   ptop_library_id library, uint64_t address) {
    uint32_t started;
    PTOP_BISECT(started, index->len, starts_by(index->at[started], library, address));
    const struct ptop_code_block *block = started ? index->at[started - 1] : NULL;
    return block && block->library.i == library.i && ptop_code_block_holds(block, address) ? block
                                                                                           : NULL;
}
