/* record/target/preload/arm64.h: the part of machine.h for ARM64. Include that instead.
 * x86_64.h says what each function is for. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_ARM64_H
#define PTOP_RECORD_TARGET_PRELOAD_ARM64_H

#include "record/target/stack.h"

enum {
    MACHINE_RED_ZONE_BYTES = 0,
    MACHINE_SIGNAL_FRAME_ALIGNMENT = 16,
    MACHINE_LEAST_SIGNAL_STACK_BYTES = 5120,
    MACHINE_RESTORER_FLAG = 0, /* a handler returns into the vDSO */
    MACHINE_TLS_IS_ABOVE_THREAD = true,
};

#define MACHINE_OLDEST_GLIBC "GLIBC_2.17"

static inline void machine_copy(void *to, uintptr_t from, size_t bytes) {
    __asm__ volatile("b 2f\n"
                     "1: ldp q0, q1, [%1], #32\n"
                     "stp q0, q1, [%0], #32\n"
                     "sub %2, %2, #32\n"
                     "2: cmp %2, #32\n"
                     "b.hs 1b\n"
                     "cbz %2, 4f\n"
                     "3: ldr b0, [%1], #1\n"
                     "str b0, [%0], #1\n"
                     "subs %2, %2, #1\n"
                     "b.ne 3b\n"
                     "4:"
                     : "+r"(to), "+r"(from), "+r"(bytes)
                     :
                     : "v0", "v1", "cc", "memory");
}

/* The context has sp and pc straight after x30. */
static inline void machine_registers(const ucontext_t *context, uint64_t out[PTOP_REGISTER_COUNT]) {
    machine_copy(out, (uintptr_t)context->uc_mcontext.regs, PTOP_REGISTER_COUNT * sizeof *out);
}

static inline __attribute__((always_inline)) void
machine_registers_here(uint64_t out[PTOP_REGISTER_COUNT]) {
    __asm__ volatile("stp x19, x20, [%0, #19*8]\n"
                     "stp x21, x22, [%0, #21*8]\n"
                     "stp x23, x24, [%0, #23*8]\n"
                     "stp x25, x26, [%0, #25*8]\n"
                     "stp x27, x28, [%0, #27*8]\n"
                     "stp x29, x30, [%0, #29*8]\n"
                     "mov x16, sp\n"
                     "adr x17, .\n"
                     "stp x16, x17, [%0, #31*8]"
                     :
                     : "r"(out)
                     : "x16", "x17", "memory");
}

static inline uintptr_t machine_stack_pointer(const ucontext_t *context) {
    return context->uc_mcontext.sp;
}

/* Only the instruction before pc tells, and code need not be readable. x8 has the call's number. */
static inline bool machine_is_leaving_kernel(const ucontext_t *context) {
    enum { MOST_CALLS = 1024 };
    const uint32_t svc = 0xd4000001;
    uint32_t before = 0;
    return context->uc_mcontext.regs[8] < MOST_CALLS &&
           stack_copy_carefully(&before, context->uc_mcontext.pc - sizeof before, sizeof before) &&
           before == svc;
}

/* A frame record may be anywhere in its frame, so the compiler is asked. */
static inline __attribute__((always_inline)) uintptr_t machine_callers_stack_pointer(void) {
#ifdef __clang__
    return (uintptr_t)__builtin_sponentry();
#else
    return (uintptr_t)__builtin_dwarf_cfa();
#endif
}

/* The hint is xpaclri, which does nothing on a processor without pointer authentication. */
static inline uintptr_t machine_without_signature(uintptr_t return_address) {
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint #7" : "+r"(link));
    return link;
}

static inline uint32_t machine_count_alone(_Atomic uint32_t *counter) {
    return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

/* A signal frame starts with the signal's information, and the context follows. */
static inline uintptr_t machine_signal_frame(const ucontext_t *context) {
    return (uintptr_t)context - sizeof(siginfo_t);
}

/* The context ends in a list of records. Where wide vector registers overflow it, one of the
 * records points to the rest. */
static inline void machine_note_moved_frame(ucontext_t *context, uintptr_t shift) {
    enum { POINTS_TO_REST = 0x45585401 };
    struct __attribute__((may_alias)) record {
        uint32_t magic, size;
        uint64_t rest;
    } * record;
    for (size_t at = 0; at + sizeof *record <= sizeof context->uc_mcontext.__reserved;
         at += record->size) {
        record = (void *)(context->uc_mcontext.__reserved + at);
        if (record->size == 0)
            break;
        if (record->magic == POINTS_TO_REST)
            record->rest += shift;
    }
}

static inline __attribute__((always_inline)) bool
machine_is_entered_by_kernel(const ucontext_t *context) {
    return machine_callers_stack_pointer() == machine_signal_frame(context);
}

/* The kernel starts a handler with its return address in x30, and with x29 at a frame record in
 * the signal frame. A guarded function accepts a jump only through x16 or x17. */
static inline __attribute__((always_inline, noreturn)) void
machine_enter_handler(sighandler_t handler, int number, siginfo_t *info, ucontext_t *context,
                      const uint64_t *mask) {
    const uintptr_t frame = machine_signal_frame(context);
    const uintptr_t record =
        *(const uintptr_t *)__builtin_frame_address(0) + (frame - machine_callers_stack_pointer());
    const uintptr_t back = machine_without_signature((uintptr_t)__builtin_return_address(0));
    register const uint64_t *set __asm__("x1") = mask;
    register long first __asm__("x9") = number;
    register siginfo_t *second __asm__("x10") = info;
    register ucontext_t *third __asm__("x11") = context;
    register uintptr_t sp __asm__("x12") = frame, fp __asm__("x13") = record,
                          link __asm__("x14") = back;
    register sighandler_t target __asm__("x16") = handler;
    __asm__ volatile("mov sp, x12\n"
                     "mov x29, x13\n"
                     "mov x30, x14\n"
                     "cbz x1, 1f\n"
                     "mov x0, %[how]\n"
                     "mov x2, #0\n"
                     "mov x3, #8\n"
                     "mov x8, %[call]\n"
                     "svc #0\n"
                     "1: mov x0, x9\n"
                     "mov x1, x10\n"
                     "mov x2, x11\n"
                     "br x16"
                     :
                     : "r"(set), "r"(first), "r"(second), "r"(third), "r"(sp), "r"(fp), "r"(link),
                       "r"(target), [how] "i"(SIG_SETMASK), [call] "i"(SYS_rt_sigprocmask)
                     : "memory");
    __builtin_unreachable();
}

static inline long machine_enter_kernel(long number, long a, long b, long c, long d, long e,
                                        long f) {
    register long call __asm__("x8") = number, first __asm__("x0") = a, second __asm__("x1") = b,
                       third __asm__("x2") = c, fourth __asm__("x3") = d, fifth __asm__("x4") = e,
                       sixth __asm__("x5") = f;
    __asm__ volatile("svc #0"
                     : "+r"(first)
                     : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "memory");
    return first;
}

#endif
