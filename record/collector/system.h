/* record/collector/system.h: small wrappers of system calls. */
#ifndef PTOP_RECORD_COLLECTOR_SYSTEM_H
#define PTOP_RECORD_COLLECTOR_SYSTEM_H

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/clock.h"

/* Closes the descriptor and sets it to -1. Accepts -1. */
static inline void ptop_close(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* The size for a buffer that would like `wanted`. Under ulimit -v or -d, none takes more than an
 * eighth, since the rest of the recorder must fit too. */
static inline size_t ptop_affordable_bytes(size_t wanted) {
    struct rlimit all, data;
    if (getrlimit(RLIMIT_AS, &all) != 0 || getrlimit(RLIMIT_DATA, &data) != 0)
        return wanted;
    const rlim_t share = (all.rlim_cur < data.rlim_cur ? all.rlim_cur : data.rlim_cur) / 8;
    return share < wanted ? (size_t)share : wanted;
}

/* After a call that set errno; `action` follows "cannot". */
#define PTOP_FAIL_SYSTEM(err, action)                                               \
    PTOP_FAIL(err, PTOP_E_LIMIT, "a system that allows what a recording needs",     \
              "Check the limits (ulimit -a) and the sandbox that ptop runs under.", \
              "cannot %s: %s", action, strerror(errno))

#endif
