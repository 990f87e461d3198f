/* Runs one scenario an instruction at a time, and writes a sample record for each instruction,
 * so that a test meets every state that a real sample could. x86-64 only.
 * Usage: stepper SCENARIO [LIBRARY...] >RECORDS */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include "record/target/protocol.h"

#define KEEP __attribute__((noinline, used))
#define AFTER_CALL() __asm__ volatile("" ::: "memory")

enum { RED_ZONE = 128 };

extern void *__libc_stack_end;
static char *stack_end;
static char **arguments;
static int64_t period = 1;

static void put(const void *bytes, size_t size) {
    if (write(STDOUT_FILENO, bytes, size) != (ssize_t)size)
        _exit(1);
}

static void on_step(int signal, siginfo_t *info, void *context) {
    static const int order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    struct ptop_sample_record sample = {.period = period};
    for (int i = 0; i < PTOP_REGISTER_COUNT; i++)
        sample.registers[i] = ((ucontext_t *)context)->uc_mcontext.gregs[order[i]];
    sample.stack_address = sample.registers[PTOP_REGISTER_SP] - RED_ZONE;
    sample.stack_bytes = (uintptr_t)stack_end - sample.stack_address;
    sample.record = (struct ptop_record){PTOP_RECORD_SAMPLE, sizeof sample + sample.stack_bytes};
    put(&sample, sizeof sample);
    put((void *)sample.stack_address, sample.stack_bytes);
}

struct list {
    struct ptop_modules_record head;
    struct {
        struct ptop_module_record head;
        char path[1024];
    } modules[16];
};

static int add_module(struct dl_phdr_info *info, size_t size, void *context) {
    struct list *list = context;
    struct ptop_module_record *module = &list->modules[list->head.count].head;
    *module = (struct ptop_module_record){sizeof *list->modules, .start = UINT64_MAX,
                                          .bias = info->dlpi_addr};
    for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++) {
        if (at->p_type == PT_LOAD && module->start == UINT64_MAX)
            module->start = info->dlpi_addr + at->p_vaddr;
        if (at->p_type == PT_LOAD)
            module->end = info->dlpi_addr + at->p_vaddr + at->p_memsz;
    }
    snprintf(list->modules[list->head.count].path, sizeof list->modules->path, "%s",
             list->head.count ? info->dlpi_name : arguments[0]);
    list->head.count++;
    return 0;
}

static void put_modules(void) {
    struct list list = {{{PTOP_RECORD_MODULES, sizeof list}, .period = period}};
    dl_iterate_phdr(add_module, &list);
    put(&list, sizeof list);
}

void start_stepping(void), stop_stepping(void), bare_leaf(void), bare_pusher(void);
void bare_caller(void (*callee)(void)), computed_frame(void (*callee)(void));
void wrong_rule(void);

#define FUNCTION(name, body) \
    __asm__(".text; .type " #name ", @function; " #name ": " body "; .size " #name ", . - " #name)
#define WITH_FLAGS(change)                                                \
    ".cfi_startproc; pushfq; .cfi_def_cfa_offset 16; " change "; popfq; " \
    ".cfi_def_cfa_offset 8; ret; .cfi_endproc"

FUNCTION(start_stepping, WITH_FLAGS("orq $256, (%rsp)"));
FUNCTION(stop_stepping, WITH_FLAGS("andq $-257, (%rsp)"));
FUNCTION(bare_leaf, "nop; ret");
FUNCTION(bare_pusher, "push $1; push $2; pop %rax; pop %rax; ret");
FUNCTION(bare_caller, "push %rbp; mov %rsp, %rbp; push $1; push $1; call *%rdi; leave; ret");
/* As OpenSSL does: the old stack pointer is kept in the new frame. The CFA is *(rsp + 8) + 8. */
FUNCTION(computed_frame, ".cfi_startproc; mov %rsp, %rax; .cfi_def_cfa_register %rax; "
                         "sub $64, %rsp; and $-64, %rsp; mov %rax, 8(%rsp); "
                         ".cfi_escape 0x0f, 5, 0x77, 8, 0x06, 0x23, 8; call *%rdi; "
                         "mov 8(%rsp), %rsp; .cfi_def_cfa %rsp, 8; ret; .cfi_endproc");
FUNCTION(wrong_rule, ".cfi_startproc; push $0; pop %rax; ret; .cfi_endproc");

KEEP static void leaf(void) {
    AFTER_CALL();
}

KEEP static void calls(void) {
    struct timespec now;
    start_stepping();
    clock_gettime(CLOCK_MONOTONIC, &now);
    stop_stepping();
    AFTER_CALL();
}

KEEP static void realigned(size_t bytes) {
    _Alignas(128) char fixed[128];
    char *varying = __builtin_alloca(bytes);
    __asm__ volatile("" ::"r"(fixed), "r"(varying) : "memory");
    computed_frame(leaf);
    AFTER_CALL();
}

KEEP static void alignment(void) {
    start_stepping();
    realigned(strlen(arguments[1]));
    stop_stepping();
    AFTER_CALL();
}

KEEP static void handler(int signal, siginfo_t *info, void *context) {
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += 2; /* past the ud2 */
    start_stepping();
    leaf();
    AFTER_CALL();
}

/* The byte before the fault is another function's. */
void faulting(void);
FUNCTION(faulting, ".cfi_startproc; ud2; ret; .cfi_endproc");

KEEP static void signals(void) {
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, NULL);
    faulting();
    AFTER_CALL();
}

KEEP static void bare(void) {
    start_stepping();
    bare_leaf();
    bare_pusher();
    bare_caller(leaf);
    stop_stepping();
    AFTER_CALL();
}

KEEP static void wrong(void) {
    start_stepping();
    wrong_rule();
    stop_stepping();
    AFTER_CALL();
}

KEEP static void jit(void) {
    /* push rbp; mov rbp, rsp; call rdi; pop rbp; ret */
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
    void *page =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    start_stepping();
    ((void (*)(void (*)(void)))page)(leaf);
    stop_stepping();
    AFTER_CALL();
}

KEEP static void coroutine(void) {
    start_stepping();
    leaf();
    stop_stepping();
    AFTER_CALL();
}

KEEP static void context(void) {
    static _Alignas(16) char stack[1 << 16];
    ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inner.uc_link = &outer;
    makecontext(&inner, coroutine, 0);
    stack_end = stack + sizeof stack;
    swapcontext(&outer, &inner);
}

/* As Go does: the function returns to just past the start of one that has a zero above it. */
void start_goroutine(void (*body)(void));
FUNCTION(start_goroutine,
         "push $0; push $0; lea stack_bottom + 1(%rip), %rax; push %rax; jmp *%rdi");
FUNCTION(stack_bottom, ".cfi_startproc; nop; add $16, %rsp; ret; .cfi_endproc");

KEEP static void goroutine(void) {
    start_goroutine(coroutine);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the point */
KEEP static void recurse(int depth) {
    if (depth > 1) {
        recurse(depth - 1);
    } else {
        start_stepping();
        stop_stepping();
    }
    AFTER_CALL();
}

KEEP static void deep(void) {
    recurse(2000);
    AFTER_CALL();
}

static _Unwind_Reason_Code go_on(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                 struct _Unwind_Exception *exception,
                                 struct _Unwind_Context *context, void *argument) {
    return _URC_NO_REASON;
}

KEEP static void thrower(void) {
    static struct _Unwind_Exception exception;
    start_stepping();
    _Unwind_ForcedUnwind(&exception, go_on, NULL);
    AFTER_CALL();
}

KEEP static void caught(int *unused) {
    stop_stepping();
    put_modules();
    _exit(0);
}

/* The way of a C++ exception to its handler, without the need for a C++ compiler. */
KEEP static void catcher(void) {
    __attribute__((cleanup(caught))) int guard = 0;
    thrower();
}

/* Each library's `work` is called, and its address goes to standard error. */
KEEP static void libraries(void) {
    for (char **path = arguments + 2; *path; path++) {
        void *library = dlopen(*path, RTLD_NOW);
        void (*work)(void) = dlsym(library, "work");
        fprintf(stderr, "%p\n", (void *)work);
        start_stepping();
        work();
        stop_stepping();
        put_modules();
        dlclose(library);
        period++;
    }
}

/* The loader's entry point calls this, and has no call frame information in many versions. */
KEEP static void before_main(int count, char **words) {
    arguments = words;
    stack_end = (char *)__libc_stack_end + 64;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    put_modules();
    if (strcmp(words[1], "loader") == 0)
        coroutine();
    AFTER_CALL();
}
__attribute__((section(".preinit_array"), used)) static void *const preinit = before_main;

int main(void) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"calls", calls},     {"alignment", alignment}, {"signals", signals},
                     {"bare", bare},       {"wrong", wrong},         {"jit", jit},
                     {"context", context}, {"deep", deep},           {"libraries", libraries},
                     {"throw", catcher},   {"goroutine", goroutine}};
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(arguments[1], scenarios[i].name) == 0)
            scenarios[i].run();
    put_modules();
    return 0;
}
