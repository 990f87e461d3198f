/* record/target/stack.h: how much of a thread's stack can be read. */
#ifndef PTOP_RECORD_TARGET_STACK_H
#define PTOP_RECORD_TARGET_STACK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "record/target/gate.h"
#include "record/target/libc.h"

/* Weak, so that the library does not name the loader as a need. That would move the loader up in
 * the program's order of search, past the sight of a dlsym(RTLD_NEXT) such as ASan's. */
extern void *__libc_stack_end __attribute__((weak));

/* All between sp and `high` is readable if sp is within. Zeroed when nothing is known. */
struct stack_bounds {
    uintptr_t low, high;
};

static inline bool stack_holds(struct stack_bounds stack, uintptr_t sp) {
    return sp >= stack.low && sp < stack.high;
}

/* Of the stack that the process began on. */
static inline struct stack_bounds stack_of_main(void) {
    /* The kernel keeps at least this much clear below it, whatever its limit. */
    const rlim_t reserved = 128 << 20;
    const uintptr_t high = (uintptr_t)__libc_stack_end;
    struct rlimit limit;
    if (syscall(SYS_getrlimit, RLIMIT_STACK, &limit) != 0)
        return (struct stack_bounds){0};
    return (struct stack_bounds){
        high - (limit.rlim_cur < reserved ? limit.rlim_cur : reserved) / 4 * 3, high};
}

/* Whether no call lies above, on that stack. */
static inline bool stack_is_at_start(uintptr_t sp) {
    return (uintptr_t)__libc_stack_end - sp < 2 * sizeof sp;
}

/* The kernel stops at the first page that cannot be read, where a plain copy would crash. */
static inline size_t stack_copy_carefully(void *to, uintptr_t from, size_t bytes) {
    const struct iovec local = {to, bytes}, remote = {(void *)from, bytes};
    if (!gate_enter())
        return 0;
    const long got = syscall(SYS_process_vm_readv, gettid(), &local, 1, &remote, 1, 0);
    gate_leave();
    return got > 0 ? (size_t)got : 0;
}

#endif
