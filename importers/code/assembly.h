/* importers/code/assembly.h: the instructions of one function with their weights, as rows to show.
 * A function that was inlined has code in several blocks; the heaviest comes first. */
#ifndef PTOP_IMPORTERS_CODE_ASSEMBLY_H
#define PTOP_IMPORTERS_CODE_ASSEMBLY_H

#include "importers/code/disassembler.h"

enum { PTOP_MOST_LISTED_BLOCKS = 16 };

enum ptop_assembly_row_kind {
    PTOP_ROW_BLOCK, /* heads a block, and has its weight */
    PTOP_ROW_LINE,  /* the source line of the instructions that follow */
    PTOP_ROW_INSTRUCTION,
    PTOP_ROW_GAP, /* instructions that belong to the function that this one was inlined in */
};

/* Its texts are never NULL, and belong to the profile or the disassembler. */
struct ptop_assembly_row {
    enum ptop_assembly_row_kind kind;
    uint32_t line; /* in the function's file; 0 when it is not known */
    double self, total;
    uint64_t address;   /* as the ELF file states it */
    const char *text;   /* of an instruction; or the symbol of a block */
    const char *callee; /* what the instruction calls, or jumps to outside the block */
    const char *inlined, *inlined_file; /* the innermost function that was inlined here */
    uint32_t inlined_line;
    uint32_t jumps_to; /* a row, or PTOP_NO_ROW */
    uint32_t skipped;  /* by a gap */
    ptop_library_id library;
    bool is_jump_target;
    bool is_foreign; /* it is not the function's, and is shown for context */
};

struct ptop_assembly {
    PTOP_ARRAY(struct ptop_assembly_row) rows;
    struct ptop_places hot;            /* hottest first; each key is the row of an instruction */
    double self, total;                /* of the whole function */
    struct ptop_place_weight unlisted; /* the part where there is no code, or past the last block */
    uint32_t block_count;              /* with those past PTOP_MOST_LISTED_BLOCKS */
};

/* There are no rows if no code was found. Free *out even on failure. */
bool ptop_assembly_list(struct ptop_disassembler *disassembler,
                        const struct ptop_analysis *analysis, ptop_function_id function,
                        struct ptop_assembly *out, struct ptop_error *err);
void ptop_assembly_free(struct ptop_assembly *assembly); /* leaves it zeroed */

/* Whether the capture has addresses for the function that may lead to code, but no lines. */
bool ptop_has_only_addresses(const struct ptop_profile *profile, ptop_function_id function);

#endif
