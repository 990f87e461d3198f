/* A call leaves its return address in x30. A function that makes calls saves x29 and x30 side by
 * side, as a frame record, and points x29 at that. The record may be anywhere in its frame. */
#include <elf.h>

#include "importers/unwind/registers.h"

/* In DWARF's order, which is also perf's and a signal frame's: x0 to x30, sp, and then pc. */
enum { X0 = 0, FP = 29, LR = 30, SP = 31, PC = 32, REGISTER_COUNT };
enum { INSTRUCTION_BYTES = 4, WORD = 8, PAIR = 2 * WORD };

static uint32_t instruction_at(const uint8_t *code) {
    uint32_t instruction;
    memcpy(&instruction, code, sizeof instruction);
    return instruction;
}

static struct ptop_call call_before(const uint8_t *code) {
    const uint32_t instruction = instruction_at(code);
    if (instruction >> 26 == 0x25) { /* bl */
        const int64_t field = instruction & 0x3ffffff, words = (field ^ 0x2000000) - 0x2000000;
        return (struct ptop_call){PTOP_CALL_DIRECT, (words - 1) * INSTRUCTION_BYTES};
    }
    const bool is_blr = (instruction & 0xfefff000) == 0xd63f0000; /* also with authentication */
    return (struct ptop_call){.kind = is_blr ? PTOP_CALL_INDIRECT : PTOP_CALL_NONE};
}

/* The N of "add TO, sp, #N" or "sub TO, sp, #N", if the instruction is that. */
static bool is_from_sp(uint32_t instruction, uint32_t opcode, uint32_t to, uint64_t *amount) {
    *amount = (uint64_t)(instruction >> 10 & 0xfff) << (instruction >> 22 & 1 ? 12 : 0);
    return (instruction & 0xff8003ff) == (opcode | SP << 5 | to);
}

/* "sub sp, sp, REGISTER", "and sp, REGISTER, #N" or "mov sp, REGISTER" with another than x29. */
static bool moves_stack_freely(uint32_t instruction) {
    return (instruction & 0xffe003ff) == 0xcb2003ff || (instruction & 0xff80001f) == 0x9200001f ||
           ((instruction & 0xfffffc1f) == 0x9100001f && (instruction >> 5 & 31) != FP);
}

/* The variables are all that lies below the frame record. */
static struct ptop_frame_shape frame_shape(const uint8_t *code, size_t bytes) {
    const uint32_t add = 0x91000000, sub = 0xd1000000;
    struct ptop_frame_shape shape = {0, false};
    bool has_record = false;
    for (size_t at = 0; at + INSTRUCTION_BYTES <= bytes; at += INSTRUCTION_BYTES) {
        const uint32_t instruction = instruction_at(code + at);
        uint64_t amount;
        if (is_from_sp(instruction, add, FP, &amount)) {
            shape.local_bytes = amount;
            has_record = true;
        } else if (has_record && is_from_sp(instruction, sub, SP, &amount)) {
            shape.local_bytes += amount;
        }
        shape.may_be_larger |= moves_stack_freely(instruction);
    }
    return shape;
}

static void return_to(uint64_t pc, uint64_t sp, struct ptop_registers *registers) {
    ptop_register_set(registers, PC, pc);
    ptop_register_set(registers, SP, sp);
    ptop_register_lose(registers, LR);
}

static bool step_by_frame_pointer(const struct ptop_stack_copy *stack,
                                  struct ptop_registers *registers) {
    uint64_t frame, outer_frame, pc;
    /* Go keeps the first half of the record just below sp. */
    if (!ptop_register_get(registers, FP, &frame) || frame % WORD != 0 ||
        frame + WORD < registers->value[SP] ||
        !ptop_stack_copy_read(stack, frame, WORD, &outer_frame) ||
        !ptop_stack_copy_read(stack, frame + WORD, WORD, &pc))
        return false;
    ptop_register_set(registers, FP, outer_frame);
    return_to(pc, frame + PAIR, registers);
    return true;
}

/* A function that has made its frame record, but no call yet, has its return address in both. */
static bool step_over_words(const struct ptop_stack_copy *stack, unsigned pairs,
                            struct ptop_registers *registers) {
    struct ptop_registers by_record = *registers;
    uint64_t link;
    if (!ptop_register_get(registers, LR, &link))
        return false;
    if (step_by_frame_pointer(stack, &by_record) && by_record.value[PC] == link)
        *registers = by_record;
    return_to(link, registers->value[SP] + (uint64_t)pairs * PAIR, registers);
    return true;
}

/* "mov x8, #139; svc #0", for rt_sigreturn. At sp are a siginfo_t and then a ucontext_t. */
static const struct ptop_signal_return signal_return = {{0xd2801168, 0xd4000001}, 128 + 184};

const struct ptop_machine ptop_arm64 = {
    .name = "aarch64",
    .elf_machine = EM_AARCH64,
    .register_count = REGISTER_COUNT,
    .sp = SP,
    .fp = FP,
    .pc = PC,
    .link = LR,
    .perf_numbers = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                     17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32},
    .signs_returns = true,
    .signal_return = &signal_return,
    .thread_id_offsets = {208, 32},
    .exception_register = X0,
    .call_bytes = INSTRUCTION_BYTES,
    .call_before = call_before,
    .frame_shape = frame_shape,
    .step_by_frame_pointer = step_by_frame_pointer,
    .step_over_words = step_over_words,
};
