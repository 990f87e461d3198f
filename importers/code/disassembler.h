/* importers/code/disassembler.h: finds the code at a capture's addresses, and remembers how it
 * disassembles. What the capture lacks is taken from a binary here that has the same build id. */
#ifndef PTOP_IMPORTERS_CODE_DISASSEMBLER_H
#define PTOP_IMPORTERS_CODE_DISASSEMBLER_H

#include "core/calls/places.h"
#include "importers/code/instructions.h"
#include "importers/code/keeper.h"
#include "importers/load.h"

/* A block of code that was found. */
struct ptop_found_code {
    const struct ptop_profile *owner; /* of the block, its positions and their strings */
    uint32_t block;
    ptop_library_id library;               /* in the capture */
    struct ptop_instructions instructions; /* empty until ptop_disassemble */
    struct ptop_map name_of_target;        /* likewise: by address, to a string */
};

struct ptop_disassembler {
    const struct ptop_profile *profile;
    const char *const *directories; /* that are searched for binaries */
    size_t directory_count;

    PTOP_ARRAY(struct ptop_found_code) found;
    struct ptop_map found_by_block;
    struct ptop_code_index index;

    /* For code from binaries, which goes into a profile of the keeper's own. */
    struct ptop_symbols *symbols;
    struct ptop_code_keeper keeper;
    struct ptop_map binary_of_library;         /* to one more than a row */
    PTOP_ARRAY(struct ptop_binary *) binaries; /* NULL for one that is missing */
};

/* Borrows the capture. */
static inline struct ptop_disassembler ptop_disassembler_of(const struct ptop_capture *capture) {
    return (struct ptop_disassembler){capture->profile, capture->symbol_directories,
                                      .directory_count = capture->symbol_directory_count};
}

struct ptop_code_place {
    uint32_t found; /* a row of `found`; PTOP_NO_ROW where there is no code */
    uint32_t offset;
};

bool ptop_find_code(struct ptop_disassembler *self, const struct ptop_spot *spot,
                    struct ptop_code_place *out, struct ptop_error *err);
/* Runs objdump, the first time. */
bool ptop_disassemble(struct ptop_found_code *code, struct ptop_error *err);
void ptop_disassembler_free(struct ptop_disassembler *self);

static inline const struct ptop_code_block *ptop_found_block(const struct ptop_found_code *code) {
    return &code->owner->code.blocks.at[code->block];
}

#endif
