#include "record/launch/refusal.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/collector/procfs.h"

enum { HIGHEST_USABLE_PARANOIA = 2, YAMA_FORBIDS_ALL = 3 };

const char *ptop_refusal_remedy(struct ptop_refusal refusal, struct ptop_obstacles obstacles) {
    if (obstacles.is_others && !obstacles.is_root)
        return "It is another user's process, or is not dumpable. Run the same command with sudo.";
    if (refusal.ptrace && obstacles.is_traced)
        return "A debugger or another tracer is attached to the process. Detach it first.";
    if (obstacles.is_under_seccomp)
        return refusal.ptrace
                   ? "A seccomp filter forbids it. Start the container with --cap-add SYS_PTRACE."
                   : "A seccomp filter forbids it. Start the container with --cap-add PERFMON.";
    if (refusal.perf && !obstacles.is_root && obstacles.perf_paranoid > HIGHEST_USABLE_PARANOIA)
        return "Allow it with: sudo sysctl kernel.perf_event_paranoid=2";
    if (refusal.ptrace && obstacles.yama_scope == YAMA_FORBIDS_ALL)
        return "kernel.yama.ptrace_scope is 3, which forbids ptrace until the next boot. Use perf "
               "events.";
    if (refusal.ptrace && !obstacles.is_root && obstacles.yama_scope > 0)
        return "Allow it with: sudo sysctl kernel.yama.ptrace_scope=0";
    if (!obstacles.is_root)
        return "Run the same command with sudo.";
    return refusal.ptrace
               ? "Root lacks a capability here. Start the container with --cap-add SYS_PTRACE."
               : "Root lacks a capability here. Start the container with --cap-add PERFMON.";
}

/* 0 if there is no such setting. */
static int read_setting(const char *path) {
    struct ptop_buffer text = {0};
    const int value = ptop_proc_append(path, &text, &(struct ptop_error){0}) && text.len
                          ? (int)strtol(text.at, NULL, 10)
                          : 0;
    ptop_buffer_free(&text);
    return value;
}

/* The files of a process that is not dumpable belong to root. */
static bool is_others(int32_t pid) {
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/mem", pid);
    return pid != 0 && stat(path, &status) == 0 && status.st_uid != geteuid();
}

bool ptop_fail_as_refused(struct ptop_refusal refusal, struct ptop_error *err) {
    const struct ptop_obstacles obstacles = {
        .is_root = geteuid() == 0,
        .is_others = is_others(refusal.pid),
        .is_traced = ptop_process_status_number(refusal.pid, "TracerPid:") > 0,
        .is_under_seccomp = prctl(PR_GET_SECCOMP) > 0,
        .perf_paranoid = read_setting("/proc/sys/kernel/perf_event_paranoid"),
        .yama_scope = read_setting("/proc/sys/kernel/yama/ptrace_scope"),
    };
    char subject[32] = "the program", answers[160];
    if (refusal.pid != 0)
        snprintf(subject, sizeof subject, "process %d", refusal.pid);
    if (refusal.perf && refusal.ptrace)
        snprintf(answers, sizeof answers, "perf events (%s) and ptrace (%s) are", refusal.perf,
                 refusal.ptrace);
    else
        snprintf(answers, sizeof answers, refusal.perf ? "perf events (%s) are" : "ptrace (%s) is",
                 refusal.perf ? refusal.perf : refusal.ptrace);
    return PTOP_FAIL(err, PTOP_E_LIMIT, "the right to sample it",
                     ptop_refusal_remedy(refusal, obstacles), "cannot sample %s: %s refused",
                     subject, answers);
}

bool ptop_check_process(int32_t pid, struct ptop_error *err) {
    static const char expected[] = "the id of a running process";
    if (!ptop_proc_is_ours())
        return PTOP_FAIL(err, PTOP_E_READ, "a /proc of this pid namespace",
                         "Mount a new /proc, for example with unshare --mount-proc.",
                         "/proc belongs to another pid namespace");
    const int64_t process = ptop_process_status_number(pid, "Tgid:");
    if (process < 0 || pid == getpid() || ptop_process_has_ended(pid))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, expected, "Find it with pgrep NAME.",
                         "there is no process %d", pid);
    return process == pid ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, expected, "Give the id of the process.",
                     "%d is a thread of process %d", pid, (int)process);
}
