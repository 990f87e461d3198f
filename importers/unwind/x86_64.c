#include <elf.h>

#include "importers/unwind/registers.h"

/* In DWARF's order: rax rdx rcx rbx rsi rdi rbp rsp r8 to r15, and then rip. */
enum { RAX = 0, RBP = 6, RSP = 7, RIP = 16, REGISTER_COUNT };
enum { CALL_BYTES = 7 };

enum { WORD = 8, CALL_RELATIVE = 0xe8, CALL_RELATIVE_BYTES = 5, GROUP_5 = 0xff, GROUP_5_CALL = 2 };

/* The length of an instruction with a one-byte opcode, without its prefixes. */
static unsigned instruction_bytes(unsigned modrm, unsigned sib) {
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (mode == 3)
        return 2;
    bool has_sib = base == 4;
    bool is_absolute = mode == 0 && (has_sib ? sib & 7 : base) == 5;
    unsigned displacement = mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0;
    return 2 + has_sib + displacement;
}

static struct ptop_call call_before(const uint8_t *code) {
    const uint8_t *end = code + CALL_BYTES;
    if (end[-CALL_RELATIVE_BYTES] == CALL_RELATIVE) {
        int32_t distance;
        memcpy(&distance, end - sizeof distance, sizeof distance);
        return (struct ptop_call){PTOP_CALL_DIRECT, distance};
    }
    for (unsigned len = 2; len <= CALL_BYTES; len++) {
        const uint8_t *at = end - len;
        if (at[0] == GROUP_5 && (at[1] >> 3 & 7) == GROUP_5_CALL &&
            instruction_bytes(at[1], len > 2 ? at[2] : 0) == len)
            return (struct ptop_call){.kind = PTOP_CALL_INDIRECT};
    }
    return (struct ptop_call){.kind = PTOP_CALL_NONE};
}

/* The first "sub $N, %rsp", and those that go on from it when a large frame is taken by pages. */
static uint64_t local_bytes(const uint8_t *code, size_t bytes) {
    enum { PAGE = 4096, OPCODE_BYTES = 3 };
    uint64_t total = 0;
    for (size_t at = 0; at + OPCODE_BYTES + sizeof(int32_t) <= bytes; at++) {
        int32_t amount;
        if (memcmp(code + at, "\x48\x83\xec", OPCODE_BYTES) == 0)
            amount = code[at + OPCODE_BYTES] <= INT8_MAX ? code[at + OPCODE_BYTES] : 0;
        else if (memcmp(code + at, "\x48\x81\xec", OPCODE_BYTES) == 0)
            memcpy(&amount, code + at + OPCODE_BYTES, sizeof amount);
        else
            continue;
        total += amount > 0 ? (uint64_t)amount : 0;
        if (amount != PAGE)
            break;
    }
    return total;
}

/* "and $N, %rsp", "mov $0, %spl" or "sub %REGISTER, %rsp". */
static bool moves_stack_freely(const uint8_t code[3]) {
    const bool is_and = code[0] == 0x48 && (code[1] == 0x81 || code[1] == 0x83) && code[2] == 0xe4;
    return is_and || (code[0] == 0x40 && code[1] == 0xb4 && code[2] == 0) ||
           ((code[0] == 0x48 || code[0] == 0x4c) && code[1] == 0x29 && (code[2] & 0xc7) == 0xc4);
}

static struct ptop_frame_shape frame_shape(const uint8_t *code, size_t bytes) {
    enum { PROLOGUE_BYTES = 96 };
    struct ptop_frame_shape shape = {
        local_bytes(code, bytes < PROLOGUE_BYTES ? bytes : PROLOGUE_BYTES), false};
    for (size_t at = 0; at + 3 <= bytes && !shape.may_be_larger; at++)
        shape.may_be_larger = moves_stack_freely(code + at);
    return shape;
}

static bool return_from(const struct ptop_stack_copy *stack, uint64_t slot,
                        struct ptop_registers *registers) {
    uint64_t pc;
    if (!ptop_stack_copy_read(stack, slot, WORD, &pc))
        return false;
    ptop_register_set(registers, RIP, pc);
    ptop_register_set(registers, RSP, slot + WORD);
    return true;
}

static bool step_by_frame_pointer(const struct ptop_stack_copy *stack,
                                  struct ptop_registers *registers) {
    uint64_t frame, outer_frame;
    if (!ptop_register_get(registers, RBP, &frame) || frame % WORD != 0 ||
        frame < registers->value[RSP] || !ptop_stack_copy_read(stack, frame, WORD, &outer_frame) ||
        !return_from(stack, frame + WORD, registers))
        return false;
    ptop_register_set(registers, RBP, outer_frame);
    return true;
}

static bool step_over_words(const struct ptop_stack_copy *stack, unsigned words,
                            struct ptop_registers *registers) {
    uint64_t sp = registers->value[RSP], bytes = (uint64_t)words * WORD, frame;
    bool has_frame = ptop_register_get(registers, RBP, &frame) && frame - sp < bytes;
    return !has_frame && return_from(stack, sp + bytes, registers);
}

static bool skip_to_same_return(const struct ptop_stack_copy *stack,
                                struct ptop_registers *registers) {
    uint64_t slot = registers->value[RSP], word;
    for (; ptop_stack_copy_read(stack, slot, WORD, &word); slot += WORD)
        if (word == registers->value[RIP])
            return return_from(stack, slot, registers);
    return false;
}

const struct ptop_machine ptop_x86_64 = {
    .name = "x86_64",
    .elf_machine = EM_X86_64,
    .register_count = REGISTER_COUNT,
    .sp = RSP,
    .fp = RBP,
    .pc = RIP,
    .perf_numbers = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8},
    .thread_id_offsets = {720, 48},
    .exception_register = RAX,
    .call_bytes = CALL_BYTES,
    .call_before = call_before,
    .frame_shape = frame_shape,
    .step_by_frame_pointer = step_by_frame_pointer,
    .step_over_words = step_over_words,
    .skip_to_same_return = skip_to_same_return,
};
