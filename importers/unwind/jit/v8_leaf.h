/* importers/unwind/jit/v8_leaf.h: whether the innermost function of a V8 stack has made its frame,
 * on x86-64. If it has not, the frame pointer is its caller's, and following it would skip that. */
#ifndef PTOP_IMPORTERS_UNWIND_JIT_V8_LEAF_H
#define PTOP_IMPORTERS_UNWIND_JIT_V8_LEAF_H

#include "importers/unwind/registers.h"

/* Both give the number of words above the stack pointer at which the return address would be, or
 * this. The caller should check that the word there is one. */
enum { PTOP_V8_HAS_FRAME = -1 };

/* For a function of a script, by its name in the JIT map. `memory` is /proc/PID/mem. */
int ptop_v8_script_words(int memory, const char *name, const struct ptop_stack_copy *stack,
                         const struct ptop_registers *registers);
/* For a function that is built into V8, such as the handler of a bytecode. */
int ptop_v8_builtin_words(const struct ptop_stack_copy *stack,
                          const struct ptop_registers *registers);

#endif
