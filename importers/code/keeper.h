/* importers/code/keeper.h: copies functions from binaries into a profile, with their lines and the
 * names of their callees, so that they can be disassembled where the binaries are missing. */
#ifndef PTOP_IMPORTERS_CODE_KEEPER_H
#define PTOP_IMPORTERS_CODE_KEEPER_H

#include "importers/symbols/symbols.h"

/* Of one keeper. Past the second, functions are kept without their lines. */
enum { PTOP_MOST_KEPT_CODE = 16 << 20, PTOP_MOST_KEPT_LINES = 500000 };

/* Zeroed but for the profile, it is ready. The binaries must outlive it. */
struct ptop_code_keeper {
    struct ptop_profile *profile;
    uint32_t bytes, lines;
    uint32_t left_out;         /* functions that were too large, or came after the bound */
    struct ptop_map functions; /* by library and start, to one more than a block, or PTOP_NO_ROW */
    struct ptop_map names;     /* by library and address, to one more than a string */
    struct ptop_map strings;   /* by the address of a text that lasts, to one more than a string */
};

/* Adds the function around `address`, which counts as in the file, unless it was seen before or
 * its bounds are not known. `library` is the binary's row in the profile. *out is its block, or
 * NULL, and is valid until the next call. */
bool ptop_keep_code(struct ptop_code_keeper *keeper, struct ptop_binary *binary,
                    ptop_library_id library, uint64_t address, const struct ptop_code_block **out,
                    struct ptop_error *err);
/* The same for a function that is only known to call another. These stop early, so that room is
 * left for those in which samples fall; without lines they say little, and stop earlier still. */
bool ptop_keep_caller(struct ptop_code_keeper *keeper, struct ptop_binary *binary,
                      ptop_library_id library, uint64_t address, struct ptop_error *err);
void ptop_code_keeper_free(struct ptop_code_keeper *keeper);

#endif
