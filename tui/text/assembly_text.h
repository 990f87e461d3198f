/* tui/text/assembly_text.h: what the Assembly panel and ptop asm say alike. */
#ifndef PTOP_TUI_TEXT_ASSEMBLY_TEXT_H
#define PTOP_TUI_TEXT_ASSEMBLY_TEXT_H

#include "importers/code/assembly.h"

extern const char assembly_no_code[];

/* Why some of the function's weight is in no row. */
const char *assembly_unlisted_reason(const struct ptop_assembly *assembly);
/* The instruction, without the address or the slot that the name of its callee replaces. */
struct ptop_text assembly_code_text(const struct ptop_assembly_row *row);
/* Of the widest address, in hexadecimal. */
int assembly_address_digits(const struct ptop_assembly *assembly);

#endif
