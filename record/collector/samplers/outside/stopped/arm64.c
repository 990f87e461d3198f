/* Before a stop, the kernel forgets that the thread was in a system call, and the result has
 * overwritten the first argument. So the call is known by its instruction and its number in x8. */
#include "record/collector/samplers/outside/stopped/stopped.h"

#ifdef __aarch64__

#include <elf.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

#include "record/collector/procfs.h"

enum { NUMBER = 8, INSTRUCTION_BYTES = 4 };

/* x0 to x30, sp and pc: the start of a user_regs_struct, and also part of a signal frame. */
#define REGISTER_BYTES offsetof(struct user_regs_struct, pstate)

/* A 32-bit program has a shorter set. */
static bool get(int32_t tid, struct user_regs_struct *out) {
    struct iovec place = {out, sizeof *out};
    return ptrace(PTRACE_GETREGSET, tid, (void *)NT_PRSTATUS, &place) == 0 &&
           place.iov_len == sizeof *out;
}

bool ptop_stopped_registers(int32_t tid, uint64_t *out) {
    struct user_regs_struct r;
    TRY(get(tid, &r));
    memcpy(out, &r, REGISTER_BYTES);
    return true;
}

static bool is_svc(int32_t tid, uint64_t address) {
    return (uint32_t)ptrace(PTRACE_PEEKTEXT, tid, (void *)address, NULL) == 0xd4000001;
}

/* A call that the kernel will repeat has been wound back already, and has no result. */
bool ptop_stopped_call(int32_t tid, struct ptop_system_call *out) {
    struct user_regs_struct r;
    TRY(get(tid, &r) && r.regs[NUMBER] <= UINT16_MAX);
    const bool has_ended = is_svc(tid, r.pc - INSTRUCTION_BYTES);
    TRY(has_ended || is_svc(tid, r.pc));
    *out = (struct ptop_system_call){.number = r.regs[NUMBER],
                                     .result = has_ended ? (int64_t)r.regs[0] : 0,
                                     .pc = has_ended ? r.pc : r.pc + INSTRUCTION_BYTES};
    memcpy(out->arguments, r.regs, sizeof out->arguments);
    return true;
}

/* The return from a signal handler leaves the same registers as the call that the signal ended,
 * but the kernel then has the first argument of rt_sigreturn. The handler's frame, with these very
 * registers, is still below sp. */
static bool may_have_left_handler(int32_t tid) {
    uint8_t below[32 << 10];
    struct iovec parts[sizeof below / 4096];
    struct user_regs_struct r;
    if (!get(tid, &r))
        return true;
    /* From the top down, since a read ends at the first part that is not mapped. */
    const uint64_t part = sizeof below / PTOP_COUNT(parts);
    struct iovec places[PTOP_COUNT(parts)];
    for (size_t i = 0; i < PTOP_COUNT(parts); i++) {
        places[i] = (struct iovec){below + sizeof below - (i + 1) * part, part};
        parts[i] = (struct iovec){(void *)(uintptr_t)(r.sp - (i + 1) * part), part};
    }
    const ssize_t got =
        process_vm_readv(tid, places, PTOP_COUNT(places), parts, PTOP_COUNT(parts), 0);
    const size_t whole = got > 0 ? (size_t)got / part * part : 0;
    return memmem(below + sizeof below - whole, whole, &r, REGISTER_BYTES) != NULL;
}

/* Go takes SIGURG all the time, on a stack of its own where the frame is not seen. It expects calls
 * to end early. */
static bool catches_preemption(int32_t tid) {
    struct ptop_buffer status = {0};
    const char *line = ptop_process_read(tid, "status", &status) && status.at
                           ? strstr(status.at, "SigCgt:")
                           : NULL;
    const bool catches = !line || strtoull(line + strlen("SigCgt:"), NULL, 16) >> (SIGURG - 1) & 1;
    ptop_buffer_free(&status);
    return catches;
}

/* The kernel has kept the first argument. Since Linux 5.3 it tells that at a stop for seccomp, and
 * it knows the kind of a stop by information that the tracer may set. The thread never sees that.
 */
static bool read_first_argument(int32_t tid, uint64_t *out) {
    enum { GET_SYSCALL_INFO = 0x420e, OF_SECCOMP = 3 }; /* old headers lack these */
    struct {
        uint8_t kind;
        uint64_t pc, sp, number, first_argument;
    } call = {0};
    siginfo_t stop;
    TRY(ptrace(PTRACE_GETSIGINFO, tid, NULL, &stop) == 0);
    siginfo_t for_seccomp = stop;
    for_seccomp.si_code = SIGTRAP | PTRACE_EVENT_SECCOMP << 8;
    TRY(ptrace(PTRACE_SETSIGINFO, tid, NULL, &for_seccomp) == 0);
    syscall(SYS_ptrace, GET_SYSCALL_INFO, tid, sizeof call, &call);
    ptrace(PTRACE_SETSIGINFO, tid, NULL, &stop);
    *out = call.first_argument;
    return call.kind == OF_SECCOMP;
}

bool ptop_stopped_confirm_call(int32_t tid, struct ptop_system_call *call) {
    return !may_have_left_handler(tid) && !catches_preemption(tid) &&
           read_first_argument(tid, &call->arguments[0]);
}

int64_t ptop_stopped_result(int32_t tid) {
    struct user_regs_struct r;
    return get(tid, &r) ? (int64_t)r.regs[0] : 0;
}

/* The kernel has decided on a restart before the stop. */
bool ptop_stopped_restart_call(int32_t tid) {
    (void)tid;
    return false;
}

static void set(int32_t tid, const struct ptop_system_call *call, uint64_t x0, uint64_t pc) {
    struct user_regs_struct r;
    if (!get(tid, &r))
        return;
    memcpy(r.regs, call->arguments, sizeof call->arguments);
    r.regs[0] = x0;
    r.pc = pc;
    ptrace(PTRACE_SETREGSET, tid, (void *)NT_PRSTATUS, &(struct iovec){&r, sizeof r});
}

void ptop_stopped_enter_call(int32_t tid, const struct ptop_system_call *call) {
    set(tid, call, call->arguments[0], call->pc - INSTRUCTION_BYTES);
}

void ptop_stopped_leave_call(int32_t tid, const struct ptop_system_call *call) {
    set(tid, call, (uint64_t)call->result, call->pc);
}

#endif
