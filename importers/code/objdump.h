/* importers/code/objdump.h: disassembles with the user's objdump, or the program in $OBJDUMP.
 * No shell is involved, and the command line is fixed. All that objdump gets from a capture is the
 * bytes and their address, in an ELF file that ptop makes. */
#ifndef PTOP_IMPORTERS_CODE_OBJDUMP_H
#define PTOP_IMPORTERS_CODE_OBJDUMP_H

#include "core/model/program/code.h"
#include "importers/code/instructions.h"

/* On success there is at least one instruction. Free *out even on failure. */
bool ptop_objdump(const struct ptop_code_block *block, struct ptop_instructions *out,
                  struct ptop_error *err);

#endif
