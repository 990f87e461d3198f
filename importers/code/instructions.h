/* importers/code/instructions.h: reads what "objdump -d --no-show-raw-insn" prints for one block of
 * code, in GNU's layout or LLVM's. The text is untrusted: what is no instruction of the block is
 * skipped, and only lack of memory is a failure. */
#ifndef PTOP_IMPORTERS_CODE_INSTRUCTIONS_H
#define PTOP_IMPORTERS_CODE_INSTRUCTIONS_H

#include "core/base/array.h"
#include "core/base/text.h"

enum { PTOP_LONGEST_INSTRUCTION = 200 }; /* bytes of text; the rest is dropped */

enum ptop_operand {
    PTOP_OPERAND_NONE,
    PTOP_OPERAND_JUMP,
    PTOP_OPERAND_CALL,
    PTOP_OPERAND_DATA, /* the address that objdump worked out in a comment */
};

struct ptop_instruction {
    uint64_t operand_address; /* unless the operand is none */
    uint32_t offset;          /* in the block */
    uint32_t text;            /* an offset into the list's texts */
    uint32_t jumps_to;        /* a row; PTOP_NO_ROW unless it jumps within the block */
    enum ptop_operand operand;
    bool is_jump_target;
};

/* A zeroed one is empty. */
struct ptop_instructions {
    struct ptop_instruction *at; /* rising by offset, so there is at most one for each byte */
    uint32_t len, cap;
    struct ptop_buffer texts; /* printable ASCII; each ends in a NUL */
};

/* The block has `size` bytes, from `address`. Free *out even on failure. */
bool ptop_instructions_parse(struct ptop_text listing, uint64_t address, uint32_t size,
                             struct ptop_instructions *out, struct ptop_error *err);
/* The last that starts at or before the offset; PTOP_NO_ROW if there is none. */
uint32_t ptop_instructions_find(const struct ptop_instructions *list, uint64_t offset);
void ptop_instructions_free(struct ptop_instructions *list);

#endif
