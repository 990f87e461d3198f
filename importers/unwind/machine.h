/* importers/unwind/machine.h: what unwinding must know of the processor where there is no
 * call frame information. A step turns the registers into the caller's, or fails and leaves them.
 */
#ifndef PTOP_IMPORTERS_UNWIND_MACHINE_H
#define PTOP_IMPORTERS_UNWIND_MACHINE_H

#include "importers/unwind/registers.h"

/* How many bytes before a return address it takes to recognise the call. */
enum { PTOP_CALL_BYTES = 7 };

/* It carries an exception to its handler, and only the functions that throw one save it. */
enum { PTOP_REGISTER_EXCEPTION = 0 };

enum ptop_call_kind { PTOP_CALL_NONE, PTOP_CALL_DIRECT, PTOP_CALL_INDIRECT };

struct ptop_call {
    enum ptop_call_kind kind;
    int64_t distance; /* of a direct call: from the return address to the function */
};

/* The call with which these bytes may end. */
struct ptop_call ptop_machine_call_before(const uint8_t code[PTOP_CALL_BYTES]);

struct ptop_frame_shape {
    uint64_t local_bytes; /* what a function takes for its variables, at the least */
    bool may_be_larger;   /* by alloca, or for alignment */
};

/* As far as it can be told from a function's first bytes. */
struct ptop_frame_shape ptop_machine_frame_shape(const uint8_t *code, size_t bytes);

bool ptop_machine_step_by_frame_pointer(const struct ptop_stack_copy *stack,
                                        struct ptop_registers *registers);
/* Out of a function that has no frame, and has put `words` on the stack since it was called. */
bool ptop_machine_step_over_words(const struct ptop_stack_copy *stack, unsigned words,
                                  struct ptop_registers *registers);
/* Moves sp up to just above the next copy of pc on the stack. */
bool ptop_machine_skip_to_same_return(const struct ptop_stack_copy *stack,
                                      struct ptop_registers *registers);

#endif
