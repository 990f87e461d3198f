/* record/target/preload/x86_64.h: the part of machine.h for x86-64. Include that instead. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_X86_64_H
#define PTOP_RECORD_TARGET_PRELOAD_X86_64_H

enum {
    MACHINE_RED_ZONE_BYTES = 128, /* below sp; an epilogue's saved registers are still there */
    MACHINE_SIGNAL_FRAME_ALIGNMENT = 64,
    MACHINE_LEAST_SIGNAL_STACK_BYTES = 2048,
    MACHINE_RESTORER_FLAG = 0x04000000, /* SA_RESTORER, which libc adds to every action */
    MACHINE_TLS_IS_ABOVE_THREAD = false,
};

#define MACHINE_OLDEST_GLIBC "GLIBC_2.2.5"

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

/* The sp of the function that called the one that this stands in. */
static inline __attribute__((always_inline)) uintptr_t machine_callers_stack_pointer(void) {
    return (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(void *);
}

static inline uintptr_t machine_without_signature(uintptr_t return_address) {
    return return_address;
}

/* Adds 1 in one instruction, which no handler can interrupt. Other threads must not use it. */
static inline uint32_t machine_count_alone(_Atomic uint32_t *counter) {
    uint32_t before = 1;
    __asm__ volatile("xadd %0, %1" : "+r"(before), "+m"(*counter));
    return before;
}

/* A signal frame starts with the handler's return address, and the context follows. */
static inline uintptr_t machine_signal_frame(const ucontext_t *context) {
    return (uintptr_t)context - sizeof(void *);
}

static inline void machine_note_moved_frame(ucontext_t *context, uintptr_t shift) {
    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (fpregset_t)((uintptr_t)context->uc_mcontext.fpregs + shift);
}

/* Of the handler that this stands in. */
static inline __attribute__((always_inline)) bool
machine_is_entered_by_kernel(const ucontext_t *context) {
    return (uintptr_t)__builtin_frame_address(0) + sizeof(void *) == machine_signal_frame(context);
}

/* Goes to the context's frame, sets the mask unless that is NULL, and jumps to the handler. */
static inline __attribute__((always_inline, noreturn)) void
machine_enter_handler(sighandler_t handler, int number, siginfo_t *info, ucontext_t *context,
                      const uint64_t *mask) {
    register sighandler_t target __asm__("r12") = handler;
    register long first __asm__("r13") = number;
    register siginfo_t *second __asm__("r14") = info;
    register ucontext_t *third __asm__("r15") = context;
    __asm__ volatile("lea -8(%%r15), %%rsp\n"
                     "test %%rsi, %%rsi\n"
                     "jz 1f\n"
                     "xor %%edx, %%edx\n"
                     "mov $8, %%r10d\n"
                     "syscall\n"
                     "1: mov %%r13, %%rdi\n"
                     "mov %%r14, %%rsi\n"
                     "mov %%r15, %%rdx\n"
                     "xor %%eax, %%eax\n"
                     "jmp *%%r12"
                     :
                     : "r"(target), "r"(first), "r"(second), "r"(third), "a"(SYS_rt_sigprocmask),
                       "D"(SIG_SETMASK), "S"(mask)
                     : "memory");
    __builtin_unreachable();
}

/* A failure is a negative error number. */
static inline long machine_enter_kernel(long number, long a, long b, long c, long d, long e,
                                        long f) {
    register long fourth __asm__("r10") = d, fifth __asm__("r8") = e, sixth __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

#endif
