#include "record/collector/samplers/perf_probe.h"

#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "record/collector/system.h"

static int open_event(void) {
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = PTOP_NS_PER_MS,
                                         .disabled = true,
                                         .exclude_kernel = true,
                                         .exclude_hv = true};
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

struct ptop_perf_probe ptop_probe_perf(void) {
    struct ptop_perf_probe probe = {.event = -1, .is_under_seccomp = prctl(PR_GET_SECCOMP) > 0};
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        _exit(open_event() < 0 ? errno : 0);
    }
    int status;
    const bool has_answer = child > 0 && waitpid(child, &status, 0) == child;
    if (has_answer && status != 0)
        probe.refusal = WIFEXITED(status) ? strerror(WEXITSTATUS(status)) : "a seccomp filter";
    else if (!has_answer || (probe.event = open_event()) < 0)
        probe.refusal = strerror(errno);
    return probe;
}
