#include "record/collector/stacks/machine.h"

enum { WORD = 8, CALL_RELATIVE = 0xe8, CALL_RELATIVE_BYTES = 5, GROUP_5 = 0xff, GROUP_5_CALL = 2 };

/* Of an instruction with a one-byte opcode, less its prefixes. */
static unsigned instruction_bytes(unsigned modrm, unsigned sib) {
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (mode == 3)
        return 2;
    bool has_sib = base == 4;
    bool is_absolute = mode == 0 && (has_sib ? sib & 7 : base) == 5;
    unsigned displacement = mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0;
    return 2 + has_sib + displacement;
}

struct ptop_call ptop_machine_call_before(const uint8_t code[PTOP_CALL_BYTES]) {
    const uint8_t *end = code + PTOP_CALL_BYTES;
    if (end[-CALL_RELATIVE_BYTES] == CALL_RELATIVE) {
        int32_t distance;
        memcpy(&distance, end - sizeof distance, sizeof distance);
        return (struct ptop_call){PTOP_CALL_DIRECT, distance};
    }
    for (unsigned len = 2; len <= PTOP_CALL_BYTES; len++) {
        const uint8_t *at = end - len;
        if (at[0] == GROUP_5 && (at[1] >> 3 & 7) == GROUP_5_CALL &&
            instruction_bytes(at[1], len > 2 ? at[2] : 0) == len)
            return (struct ptop_call){.kind = PTOP_CALL_INDIRECT};
    }
    return (struct ptop_call){.kind = PTOP_CALL_NONE};
}

static bool return_from(const struct ptop_stack_copy *stack, uint64_t slot,
                        struct ptop_registers *registers) {
    uint64_t pc;
    if (!ptop_stack_copy_read(stack, slot, WORD, &pc))
        return false;
    ptop_register_set(registers, PTOP_REGISTER_PC, pc);
    ptop_register_set(registers, PTOP_REGISTER_SP, slot + WORD);
    return true;
}

bool ptop_machine_step_by_frame_pointer(const struct ptop_stack_copy *stack,
                                        struct ptop_registers *registers) {
    uint64_t frame, outer_frame;
    if (!ptop_register_get(registers, PTOP_REGISTER_FP, &frame) || frame % WORD != 0 ||
        frame < registers->value[PTOP_REGISTER_SP] ||
        !ptop_stack_copy_read(stack, frame, WORD, &outer_frame) ||
        !return_from(stack, frame + WORD, registers))
        return false;
    ptop_register_set(registers, PTOP_REGISTER_FP, outer_frame);
    return true;
}

bool ptop_machine_step_over_words(const struct ptop_stack_copy *stack, unsigned words,
                                  struct ptop_registers *registers) {
    uint64_t sp = registers->value[PTOP_REGISTER_SP], bytes = (uint64_t)words * WORD, frame;
    bool has_frame = ptop_register_get(registers, PTOP_REGISTER_FP, &frame) && frame - sp < bytes;
    return !has_frame && return_from(stack, sp + bytes, registers);
}

bool ptop_machine_skip_to_same_return(const struct ptop_stack_copy *stack,
                                      struct ptop_registers *registers) {
    uint64_t slot = registers->value[PTOP_REGISTER_SP], word;
    for (; ptop_stack_copy_read(stack, slot, WORD, &word); slot += WORD)
        if (word == registers->value[PTOP_REGISTER_PC])
            return return_from(stack, slot, registers);
    return false;
}
