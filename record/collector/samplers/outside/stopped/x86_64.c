#include "record/collector/samplers/outside/stopped/stopped.h"

#ifdef __x86_64__

#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "core/base/error.h"

enum {
    RESTART_UNLESS_HANDLED = -514, /* the kernel's ERESTARTNOHAND */
    CODE_SEGMENT_64 = 0x33,
    SYSCALL_INSTRUCTION_BYTES = 2,
};

static bool get(int32_t tid, struct user_regs_struct *out) {
    return ptrace(PTRACE_GETREGS, tid, NULL, out) == 0;
}

bool ptop_stopped_registers(int32_t tid, uint64_t *out) {
    struct user_regs_struct r;
    TRY(get(tid, &r));
    const uint64_t ordered[] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
    memcpy(out, ordered, sizeof ordered);
    return true;
}

bool ptop_stopped_call(int32_t tid, struct ptop_system_call *out) {
    struct user_regs_struct r;
    TRY(get(tid, &r) && r.cs == CODE_SEGMENT_64 && (int64_t)r.orig_rax >= 0);
    *out = (struct ptop_system_call){
        r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}, (int64_t)r.rax, r.rip};
    return true;
}

bool ptop_stopped_confirm_call(int32_t tid, struct ptop_system_call *call) {
    (void)tid;
    (void)call;
    return true;
}

int64_t ptop_stopped_result(int32_t tid) {
    struct user_regs_struct r;
    return get(tid, &r) ? (int64_t)r.rax : 0;
}

bool ptop_stopped_restart_call(int32_t tid) {
    struct user_regs_struct r;
    TRY(get(tid, &r));
    r.rax = (uint64_t)RESTART_UNLESS_HANDLED;
    return ptrace(PTRACE_SETREGS, tid, NULL, &r) == 0;
}

/* Only the first three arguments ever change. */
static void set(int32_t tid, const struct ptop_system_call *call, uint64_t rax, uint64_t rip) {
    struct user_regs_struct r;
    if (!get(tid, &r))
        return;
    r.rdi = call->arguments[0];
    r.rsi = call->arguments[1];
    r.rdx = call->arguments[2];
    r.rax = rax;
    r.rip = rip;
    ptrace(PTRACE_SETREGS, tid, NULL, &r);
}

void ptop_stopped_enter_call(int32_t tid, const struct ptop_system_call *call) {
    set(tid, call, call->number, call->pc - SYSCALL_INSTRUCTION_BYTES);
}

void ptop_stopped_leave_call(int32_t tid, const struct ptop_system_call *call) {
    set(tid, call, (uint64_t)call->result, call->pc);
}

#endif
