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

enum {
    MEMORY_DEVICES = 1,     /* the major number of /dev/zero and /dev/urandom */
    KERNEL_LOG_DEVICE = 11, /* the minor number of /dev/kmsg, which gives a line a read */
    SYS_IO_URING_ENTER = 426,
    SYS_EPOLL_PWAIT2 = 441, /* old headers lack these */
};

static bool is_among(uint64_t call, const uint16_t *calls, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (calls[i] == call)
            return true;
    return false;
}

bool ptop_tracee_may_have_slept(int32_t tid) {
    static const uint16_t calls[] = {
        SYS_epoll_pwait,
        SYS_EPOLL_PWAIT2,
        SYS_ppoll,
        SYS_pselect6,
        SYS_futex,
        SYS_nanosleep,
        SYS_clock_nanosleep,
        SYS_restart_syscall,
        SYS_read,
        SYS_readv,
        SYS_recvfrom,
        SYS_recvmsg,
        SYS_recvmmsg,
        SYS_accept,
        SYS_accept4,
        SYS_wait4,
        SYS_waitid,
        SYS_rt_sigtimedwait,
        SYS_rt_sigsuspend,
        SYS_semop,
        SYS_semtimedop,
        SYS_io_getevents,
        SYS_IO_URING_ENTER,
        SYS_fsync,
        SYS_fdatasync,
#ifdef SYS_poll /* newer processors have only the forms with a signal mask */
        SYS_epoll_wait,
        SYS_poll,
        SYS_select,
        SYS_pause,
#endif
    };
    struct ptop_system_call call;
    return ptop_stopped_call(tid, &call) && is_among(call.number, calls, PTOP_COUNT(calls));
}

/* When one of these fails with EINTR, it has done nothing. */
static bool is_safe_to_repeat(uint64_t call) {
    static const uint16_t calls[] = {
        SYS_epoll_pwait,   SYS_EPOLL_PWAIT2,   SYS_semop,    SYS_semtimedop, SYS_rt_sigtimedwait,
        SYS_io_getevents,  SYS_IO_URING_ENTER, SYS_read,     SYS_readv,      SYS_recvfrom,
        SYS_recvmsg,       SYS_recvmmsg,       SYS_write,    SYS_writev,     SYS_sendto,
        SYS_sendmsg,       SYS_sendmmsg,       SYS_sendfile, SYS_splice,     SYS_accept,
        SYS_accept4,       SYS_connect,
#ifdef SYS_epoll_wait
        SYS_epoll_wait,
#endif
#ifdef SYS_io_pgetevents
        SYS_io_pgetevents,
#endif
    };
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

/* Which argument is the buffer of a read or write. Its length is the next one. */
static size_t buffer_of(const struct ptop_system_call *call) {
    return call->number == SYS_getrandom ? 0 : 1;
}

static bool is_short(const struct ptop_system_call *call) {
    static const uint16_t calls[] = {SYS_getrandom, SYS_write, SYS_sendto, SYS_recvfrom, SYS_read};
    return is_among(call->number, calls, PTOP_COUNT(calls)) && call->result > 0 &&
           (uint64_t)call->result < call->arguments[buffer_of(call) + 1];
}

/* Whether a short call would have gone on without the stop. */
static bool was_cut_short(int32_t tid, const struct ptop_system_call *call) {
    enum { DESCRIPTOR = 0, FLAGS = 3, SENDER = 4 };
    const uint64_t *arguments = call->arguments;
    const int descriptor = (int)arguments[DESCRIPTOR];
    struct stat file;
    switch (call->number) {
    case SYS_write:
        return blocks(tid, descriptor, &file) && !S_ISREG(file.st_mode) && !S_ISBLK(file.st_mode);
    case SYS_sendto:
        return !(arguments[FLAGS] & MSG_DONTWAIT) && blocks(tid, descriptor, &file);
    case SYS_recvfrom:
        return arguments[FLAGS] == MSG_WAITALL && arguments[SENDER] == 0 &&
               blocks(tid, descriptor, &file) && is_stream_socket(tid, descriptor);
    case SYS_read:
        return blocks(tid, descriptor, &file) && S_ISCHR(file.st_mode) &&
               major(file.st_rdev) == MEMORY_DEVICES && minor(file.st_rdev) < KERNEL_LOG_DEVICE;
    default:
        return call->number == SYS_getrandom;
    }
}

bool ptop_tracee_leave_interrupt(int32_t tid, struct ptop_unfinished_call *call) {
    struct ptop_system_call rest;
    if (!ptop_stopped_call(tid, &rest))
        return detach(tid, 0);
    const bool has_failed = rest.result == -EINTR && is_safe_to_repeat(rest.number);
    if (!(has_failed || is_short(&rest)) || !ptop_stopped_confirm_call(tid, &rest) ||
        (has_failed ? ptop_stopped_restart_call(tid) : !was_cut_short(tid, &rest)))
        return detach(tid, 0);
    *call = (struct ptop_unfinished_call){PTOP_CALL_TO_BE_ENTERED, rest};
    if (!has_failed) {
        rest.arguments[buffer_of(&rest)] += (uint64_t)rest.result;
        rest.arguments[buffer_of(&rest) + 1] -= (uint64_t)rest.result;
    }
    ptop_stopped_enter_call(tid, &rest);
    ptrace(PTRACE_SYSCALL, tid, NULL, NULL);
    return false;
}

bool ptop_tracee_leave_stop(int32_t tid, int wait_status, struct ptop_unfinished_call *call) {
    const bool is_in_call = WSTOPSIG(wait_status) == SYSCALL_STOP;
    if (call->state == PTOP_CALL_TO_BE_ENTERED && is_in_call) {
        /* A call that had done nothing is now as good as new. */
        call->state = call->first.result < 0 ? PTOP_CALL_FINISHED : PTOP_CALL_ENTERED;
        if (call->state == PTOP_CALL_FINISHED)
            return detach(tid, 0);
        ptrace(PTRACE_SYSCALL, tid, NULL, NULL);
        return false;
    }
    /* The program sees both parts as one call. A real signal in between ends the call early, as
     * it would without a tracer. */
    if (call->state != PTOP_CALL_FINISHED) {
        const int64_t more = is_in_call ? ptop_stopped_result(tid) : 0;
        call->first.result += PTOP_MAX(more, 0);
        ptop_stopped_leave_call(tid, &call->first);
    }
    call->state = PTOP_CALL_FINISHED;
    return detach_after(tid, wait_status);
}
