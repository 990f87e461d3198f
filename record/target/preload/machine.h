/* record/target/preload/machine.h: all that the sampler knows of the processor. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_MACHINE_H
#define PTOP_RECORD_TARGET_PRELOAD_MACHINE_H

#include <stddef.h>
#include <ucontext.h>

#include "record/target/protocol.h"

enum {
    MACHINE_PAGE_BYTES = 4096,
    MACHINE_RED_ZONE_BYTES = 128, /* below sp; an epilogue's saved registers are still there */
};

static inline void machine_registers(const ucontext_t *context, uint64_t out[PTOP_REGISTER_COUNT]) {
    static const uint8_t places[PTOP_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (size_t i = 0; i < PTOP_REGISTER_COUNT; i++)
        out[i] = (uint64_t)context->uc_mcontext.gregs[places[i]];
}

/* Of the function that this stands in: those that unwinding needs. The others are left alone. */
static inline __attribute__((always_inline)) void
machine_registers_here(uint64_t out[PTOP_REGISTER_COUNT]) {
    __asm__ volatile("mov %%rbx, 3*8(%0)\n"
                     "mov %%rbp, 6*8(%0)\n"
                     "mov %%rsp, 7*8(%0)\n"
                     "mov %%r12, 12*8(%0)\n"
                     "mov %%r13, 13*8(%0)\n"
                     "mov %%r14, 14*8(%0)\n"
                     "mov %%r15, 15*8(%0)\n"
                     "lea 0(%%rip), %%rax\n"
                     "mov %%rax, 16*8(%0)"
                     :
                     : "D"(out)
                     : "rax", "memory");
}

static inline uintptr_t machine_stack_pointer(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

/* The syscall instruction leaves its return address in rcx. */
static inline bool machine_is_leaving_kernel(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
}

/* Not memcpy: a sanitizer in the program would check it against the stack's red zones. */
static inline void machine_copy(void *to, uintptr_t from, size_t bytes) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

#endif
