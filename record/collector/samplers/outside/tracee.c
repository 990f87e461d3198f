#include "record/collector/samplers/outside/tracee.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "record/collector/procfs.h"
#include "record/collector/system.h"

static bool detach(int32_t tid, int signal) {
    ptrace(PTRACE_DETACH, tid, NULL, (void *)(intptr_t)signal);
    return true;
}

enum { SYSCALL_STOP = SIGTRAP | 0x80 };

/* A signal that was being delivered is passed on. A group stop stays in effect. */
static bool detach_after(int32_t tid, int wait_status) {
    const bool is_signal = wait_status >> 16 == 0 && WSTOPSIG(wait_status) != SYSCALL_STOP;
    return detach(tid, is_signal ? WSTOPSIG(wait_status) : 0);
}

#ifdef __x86_64__

enum {
    RESTART_UNLESS_HANDLED = -514, /* the kernel's ERESTARTNOHAND */
    CODE_SEGMENT_64 = 0x33,
    SYSCALL_INSTRUCTION_BYTES = 2,
    MEMORY_DEVICES = 1,     /* the major number of /dev/zero and /dev/urandom */
    KERNEL_LOG_DEVICE = 11, /* the minor number of /dev/kmsg, which gives a line a read */
    SYS_IO_PGETEVENTS = 333,
    SYS_IO_URING_ENTER = 426,
    SYS_EPOLL_PWAIT2 = 441, /* old headers lack these */
};

bool ptop_tracee_registers(int32_t tid, uint64_t *out) {
    struct user_regs_struct r;
    TRY(ptrace(PTRACE_GETREGS, tid, NULL, &r) == 0);
    const uint64_t ordered[] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
    memcpy(out, ordered, sizeof ordered);
    return true;
}

static bool is_among(uint64_t call, const uint16_t *calls, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (calls[i] == call)
            return true;
    return false;
}

bool ptop_tracee_may_have_slept(int32_t tid) {
    static const uint16_t calls[] = {
        SYS_epoll_wait,      SYS_epoll_pwait,     SYS_EPOLL_PWAIT2,    SYS_poll,
        SYS_ppoll,           SYS_select,          SYS_pselect6,        SYS_futex,
        SYS_nanosleep,       SYS_clock_nanosleep, SYS_restart_syscall, SYS_read,
        SYS_readv,           SYS_recvfrom,        SYS_recvmsg,         SYS_recvmmsg,
        SYS_accept,          SYS_accept4,         SYS_wait4,           SYS_waitid,
        SYS_rt_sigtimedwait, SYS_rt_sigsuspend,   SYS_pause,           SYS_semop,
        SYS_semtimedop,      SYS_io_getevents,    SYS_IO_URING_ENTER,  SYS_fsync,
        SYS_fdatasync};
    struct user_regs_struct r;
    return ptrace(PTRACE_GETREGS, tid, NULL, &r) == 0 &&
           is_among(r.orig_rax, calls, PTOP_COUNT(calls));
}

/* When one of these fails with EINTR, it has done nothing. */
static bool is_safe_to_repeat(uint64_t call) {
    static const uint16_t calls[] = {SYS_epoll_wait,   SYS_epoll_pwait,   SYS_EPOLL_PWAIT2,
                                     SYS_semop,        SYS_semtimedop,    SYS_rt_sigtimedwait,
                                     SYS_io_getevents, SYS_IO_PGETEVENTS, SYS_IO_URING_ENTER,
                                     SYS_read,         SYS_readv,         SYS_recvfrom,
                                     SYS_recvmsg,      SYS_recvmmsg,      SYS_write,
                                     SYS_writev,       SYS_sendto,        SYS_sendmsg,
                                     SYS_sendmmsg,     SYS_sendfile,      SYS_splice,
                                     SYS_accept,       SYS_accept4,       SYS_connect};
    return is_among(call, calls, PTOP_COUNT(calls));
}

/* False also if the descriptor cannot be looked at. */
static bool blocks(int32_t tid, int descriptor, struct stat *out) {
    char path[64];
    struct ptop_proc_line info;
    snprintf(path, sizeof path, "fdinfo/%d", descriptor);
    const char *flags =
        ptop_thread_read_line(tid, tid, path, &info) ? strstr(info.text, "flags:") : NULL;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", tid, descriptor);
    return flags && !(strtoul(flags + strlen("flags:"), NULL, 8) & O_NONBLOCK) &&
           stat(path, out) == 0;
}

/* A datagram is short by nature, even with MSG_WAITALL. */
static bool is_stream_socket(int32_t tid, int descriptor) {
    char path[64], protocol[32] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", tid, descriptor);
    return getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1) > 0 &&
           (strncmp(protocol, "TCP", 3) == 0 || strcmp(protocol, "UNIX-STREAM") == 0);
}

/* Whether the system call was cut short by the stop. */
static bool was_cut_short(int32_t tid, const struct user_regs_struct *r) {
    struct stat file;
    const int descriptor = (int)r->rdi;
    TRY((int64_t)r->rax > 0 && r->rax < (r->orig_rax == SYS_getrandom ? r->rsi : r->rdx));
    switch (r->orig_rax) {
    case SYS_getrandom:
        return true;
    case SYS_write:
        return blocks(tid, descriptor, &file) && !S_ISREG(file.st_mode) && !S_ISBLK(file.st_mode);
    case SYS_sendto:
        return !(r->r10 & MSG_DONTWAIT) && blocks(tid, descriptor, &file);
    case SYS_recvfrom:
        return r->r10 == MSG_WAITALL && r->r8 == 0 && blocks(tid, descriptor, &file) &&
               is_stream_socket(tid, descriptor);
    case SYS_read:
        return blocks(tid, descriptor, &file) && S_ISCHR(file.st_mode) &&
               major(file.st_rdev) == MEMORY_DEVICES && minor(file.st_rdev) < KERNEL_LOG_DEVICE;
    default:
        return false;
    }
}

static void set_transfer(struct user_regs_struct *r, uint64_t call, uint64_t buffer,
                         uint64_t length) {
    *(call == SYS_getrandom ? &r->rdi : &r->rsi) = buffer;
    *(call == SYS_getrandom ? &r->rsi : &r->rdx) = length;
}

bool ptop_tracee_leave_interrupt(int32_t tid, struct ptop_unfinished_call *call) {
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &r) != 0 || r.cs != CODE_SEGMENT_64)
        return detach(tid, 0);
    if ((int64_t)r.rax == -EINTR && is_safe_to_repeat(r.orig_rax)) {
        r.rax = (uint64_t)RESTART_UNLESS_HANDLED;
        ptrace(PTRACE_SETREGS, tid, NULL, &r);
    }
    if (!was_cut_short(tid, &r))
        return detach(tid, 0);
    const bool is_random = r.orig_rax == SYS_getrandom;
    *call = (struct ptop_unfinished_call){
        PTOP_CALL_TO_BE_ENTERED,   r.orig_rax, r.rip, is_random ? r.rdi : r.rsi,
        is_random ? r.rsi : r.rdx, r.rax};
    set_transfer(&r, call->number, call->buffer + call->done, call->length - call->done);
    r.rax = call->number;
    r.rip -= SYSCALL_INSTRUCTION_BYTES;
    ptrace(PTRACE_SETREGS, tid, NULL, &r);
    ptrace(PTRACE_SYSCALL, tid, NULL, NULL);
    return false;
}

bool ptop_tracee_leave_stop(int32_t tid, int wait_status, struct ptop_unfinished_call *call) {
    const bool is_in_call = WSTOPSIG(wait_status) == SYSCALL_STOP;
    struct user_regs_struct r;
    if (call->state == PTOP_CALL_TO_BE_ENTERED && is_in_call) {
        call->state = PTOP_CALL_ENTERED;
        ptrace(PTRACE_SYSCALL, tid, NULL, NULL);
        return false;
    }
    /* The program sees both parts as one call. A real signal in between ends the call early, as
     * it would without a tracer. */
    if (call->state != PTOP_CALL_FINISHED && ptrace(PTRACE_GETREGS, tid, NULL, &r) == 0) {
        r.rax = call->done + (is_in_call && (int64_t)r.rax > 0 ? r.rax : 0);
        r.rip = call->pc;
        set_transfer(&r, call->number, call->buffer, call->length);
        ptrace(PTRACE_SETREGS, tid, NULL, &r);
    }
    call->state = PTOP_CALL_FINISHED;
    return detach_after(tid, wait_status);
}

#else

bool ptop_tracee_registers(int32_t tid, uint64_t *out) {
    (void)tid;
    (void)out;
    return false;
}

bool ptop_tracee_may_have_slept(int32_t tid) {
    (void)tid;
    return false;
}

bool ptop_tracee_leave_interrupt(int32_t tid, struct ptop_unfinished_call *call) {
    (void)call;
    return detach(tid, 0);
}

bool ptop_tracee_leave_stop(int32_t tid, int wait_status, struct ptop_unfinished_call *call) {
    (void)call;
    return detach_after(tid, wait_status);
}

#endif
