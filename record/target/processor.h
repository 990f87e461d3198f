/* record/target/processor.h: what the recorded program and the collector both know of the
 * processor. Registers are numbered as in DWARF. A processor without a sampler borrows the numbers
 * of x86-64. */
#ifndef PTOP_RECORD_TARGET_PROCESSOR_H
#define PTOP_RECORD_TARGET_PROCESSOR_H

#include <stdint.h>

#ifdef __aarch64__

/* x0 to x30, sp, and then pc. */
enum {
    PTOP_REGISTER_FP = 29,
    PTOP_REGISTER_RETURN = 30, /* the column of the return address in call frame information */
    PTOP_REGISTER_SP = 31,
    PTOP_REGISTER_PC = 32,
    PTOP_REGISTER_COUNT
};
enum { PTOP_HAS_LINK_REGISTER = 1, PTOP_CODE_ALIGNMENT = 4 };
/* Where pointer authentication may sign a return address, at the least. */
#define PTOP_SIGNATURE_BITS (UINT64_MAX << 48)

/* The kernel's name for the clock that ptop_processor_ticks reads. */
#define PTOP_COUNTER_NAME "arch_sys_counter"

/* Without the barrier, two reads may take place in either order. */
static inline uint64_t ptop_processor_ticks(void) {
    uint64_t ticks;
    __asm__ volatile("isb\nmrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

#else

/* rax rdx rcx rbx rsi rdi rbp rsp r8 to r15, and then rip. */
enum {
    PTOP_REGISTER_FP = 6,
    PTOP_REGISTER_SP = 7,
    PTOP_REGISTER_RETURN = 16,
    PTOP_REGISTER_PC = 16,
    PTOP_REGISTER_COUNT
};
enum { PTOP_HAS_LINK_REGISTER = 0, PTOP_CODE_ALIGNMENT = 1 };
#define PTOP_SIGNATURE_BITS UINT64_C(0)

#define PTOP_COUNTER_NAME "tsc"

static inline uint64_t ptop_processor_ticks(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

#endif

#endif
