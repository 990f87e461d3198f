/* importers/unwind/registers.h: all that is known of a thread in one of its calls. */
#ifndef PTOP_IMPORTERS_UNWIND_REGISTERS_H
#define PTOP_IMPORTERS_UNWIND_REGISTERS_H

#include <stddef.h>
#include <string.h>

#include "importers/unwind/machine.h"

/* Borrowed. */
struct ptop_stack_copy {
    const uint8_t *bytes;
    uint64_t address, size;
};

struct ptop_registers {
    const struct ptop_machine *machine;
    uint64_t value[PTOP_MOST_REGISTERS];
    uint64_t lost; /* a bit for each register whose value could not be recovered */
};
_Static_assert(PTOP_MOST_REGISTERS <= 64, "each register has a bit");

/* `size` is at most 8. The machine is little-endian. */
static inline bool ptop_stack_copy_read(const struct ptop_stack_copy *stack, uint64_t address,
                                        size_t size, uint64_t *out) {
    uint64_t offset = address - stack->address;
    if (offset > stack->size || stack->size - offset < size)
        return false;
    *out = 0;
    memcpy(out, stack->bytes + offset, size);
    return true;
}

static inline bool ptop_register_get(const struct ptop_registers *registers, uint64_t number,
                                     uint64_t *out) {
    if (number >= registers->machine->register_count || (registers->lost >> number & 1))
        return false;
    *out = registers->value[number];
    return true;
}

static inline uint64_t ptop_sp(const struct ptop_registers *registers) {
    return registers->value[registers->machine->sp];
}

static inline uint64_t ptop_pc(const struct ptop_registers *registers) {
    return registers->value[registers->machine->pc];
}

static inline void ptop_register_set(struct ptop_registers *registers, unsigned number,
                                     uint64_t value) {
    registers->value[number] = value;
    registers->lost &= ~(UINT64_C(1) << number);
}

static inline void ptop_register_lose(struct ptop_registers *registers, unsigned number) {
    registers->lost |= UINT64_C(1) << number;
}

#endif
