/* core/model/program/code.h: the machine code of a capture's functions, with its lines and callees.
 * Addresses are relative to the library, like those of locations. */
#ifndef PTOP_CORE_MODEL_PROGRAM_CODE_H
#define PTOP_CORE_MODEL_PROGRAM_CODE_H

#include "core/base/array.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/model/ids.h"

enum { PTOP_LARGEST_CODE_BLOCK = 1 << 20, PTOP_DEEPEST_POSITION = 128 };

/* A line of a function, and the line that this function was inlined at. */
struct ptop_position {
    ptop_position_id caller; /* an earlier row; none in the function that was called */
    ptop_string_id function, file;
    uint32_t line; /* 0 when it is not known */
};

/* The code from this offset up to the next row's comes from this position. */
struct ptop_code_line {
    uint32_t offset;
    ptop_position_id position;
};

/* A function that the code calls or jumps to, or the slot that it calls it through. */
struct ptop_code_target {
    uint64_t address;
    ptop_string_id name;
};

/* One function as it was compiled, or one part of it, such as its cold code. */
struct ptop_code_block {
    ptop_library_id library;
    ptop_string_id name;
    uint64_t address;
    uint64_t base;    /* added to an address, it gives the one that the ELF file states */
    uint32_t machine; /* ELF's e_machine */
    uint32_t size;
    char *bytes;
    PTOP_ARRAY(struct ptop_code_line) lines; /* rising by offset */
    PTOP_ARRAY(struct ptop_code_target) targets;
};

struct ptop_machine_code {
    PTOP_ARRAY(struct ptop_code_block) blocks;
    PTOP_ARRAY(struct ptop_position) positions; /* row 0 is none, once there is any row */
    struct ptop_index position_index;
};

bool ptop_intern_position(struct ptop_machine_code *code, struct ptop_position position,
                          ptop_position_id *out, struct ptop_error *err);
/* Copies the bytes, of which there are 1 to PTOP_LARGEST_CODE_BLOCK. The block becomes the last,
 * without lines or targets. */
bool ptop_add_code_block(struct ptop_machine_code *code, struct ptop_code_block block,
                         struct ptop_text bytes, struct ptop_error *err);
void ptop_machine_code_free(struct ptop_machine_code *code);

static inline bool ptop_code_block_holds(const struct ptop_code_block *block, uint64_t address) {
    return address - block->address < block->size;
}

/* None where the block has no line. */
ptop_position_id ptop_code_block_position(const struct ptop_code_block *block, uint32_t offset);

/* The blocks in order of library and address. Valid until a block is added; free `at`. */
struct ptop_code_index {
    const struct ptop_code_block **at;
    uint32_t len;
};
bool ptop_code_index_build(const struct ptop_machine_code *code, struct ptop_code_index *out,
                           struct ptop_error *err);
/* NULL when no block holds the address. */
const struct ptop_code_block *ptop_code_index_find(const struct ptop_code_index *index,
                                                   ptop_library_id library, uint64_t address);

#endif
