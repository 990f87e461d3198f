/* importers/unwind/machine.h: all that the unwinder knows of a processor, as one table for each.
 * The functions serve where there is no call frame information (CFI). */
#ifndef PTOP_IMPORTERS_UNWIND_MACHINE_H
#define PTOP_IMPORTERS_UNWIND_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ptop_stack_copy;
struct ptop_registers;

/* Of any table. */
enum { PTOP_MOST_REGISTERS = 33 };

enum ptop_call_kind { PTOP_CALL_NONE, PTOP_CALL_DIRECT, PTOP_CALL_INDIRECT };

struct ptop_call {
    enum ptop_call_kind kind;
    int64_t distance; /* of a direct call: from the return address to the function */
};

struct ptop_frame_shape {
    uint64_t local_bytes; /* the least stack space that its local variables take */
    bool may_be_larger;   /* by alloca, or for alignment */
};

/* The code that a signal handler returns to, where no CFI describes it. */
struct ptop_signal_return {
    uint32_t instructions[2];
    uint16_t registers_offset; /* from sp to the saved registers, which are in DWARF's order */
};

struct ptop_machine {
    const char *name; /* as uname gives it */
    uint16_t elf_machine;

    /* Registers are numbered as in DWARF. */
    uint8_t register_count, sp, fp, pc;
    /* The link register, in which a call leaves its return address; 0 if calls push it. */
    uint8_t link;
    /* For each register, its bit in the mask of a perf event. */
    uint8_t perf_numbers[PTOP_MOST_REGISTERS];
    /* Whether a return address may carry a signature in its unused bits. */
    bool signs_returns;
    const struct ptop_signal_return *signal_return; /* may be NULL */
    /* Where glibc and musl keep a thread's id, from the address that its pthread_t is. */
    uint16_t thread_id_offsets[2];
    /* The register that carries an exception to its handler. Only functions that throw save it. */
    uint8_t exception_register;

    /* The call instruction with which `call_bytes` of code may end. With a link register, every
     * instruction has that length. */
    uint8_t call_bytes;
    struct ptop_call (*call_before)(const uint8_t *code);
    /* Estimates a function's frame from its prologue. */
    struct ptop_frame_shape (*frame_shape)(const uint8_t *code, size_t bytes);

    /* A step turns the registers into the caller's, or fails and leaves them as they were. With a
     * link register, the new sp is only the lowest that it can be. */
    bool (*step_by_frame_pointer)(const struct ptop_stack_copy *stack,
                                  struct ptop_registers *registers);
    /* Steps out of a function that has no frame, and has pushed `words` words since it was
     * called. On ARM64 they are pairs of words, since sp stays aligned. */
    bool (*step_over_words)(const struct ptop_stack_copy *stack, unsigned words,
                            struct ptop_registers *registers);
    /* Moves sp up to just above the next copy of pc on the stack. May be NULL. */
    bool (*skip_to_same_return)(const struct ptop_stack_copy *stack,
                                struct ptop_registers *registers);
};

extern const struct ptop_machine ptop_x86_64, ptop_arm64;

/* The table for what is recorded here. */
#ifdef __aarch64__
#define PTOP_OWN_MACHINE (&ptop_arm64)
#else
#define PTOP_OWN_MACHINE (&ptop_x86_64)
#endif

#endif
