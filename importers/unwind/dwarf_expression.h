/* importers/unwind/dwarf_expression.h: the DWARF expressions of call frame information. */
#ifndef PTOP_IMPORTERS_UNWIND_DWARF_EXPRESSION_H
#define PTOP_IMPORTERS_UNWIND_DWARF_EXPRESSION_H

#include <elfutils/libdw.h>

#include "importers/unwind/registers.h"

struct ptop_expression_input {
    const struct ptop_stack_copy *stack;
    const struct ptop_registers *registers;
    const uint64_t *cfa; /* NULL while the CFA itself is computed */
    uint64_t bias;
};

/* False for an expression that is malformed, does not end, or needs what the input lacks. */
bool ptop_expression_evaluate(const Dwarf_Op *ops, size_t count,
                              const struct ptop_expression_input *input, uint64_t *out);

#endif
