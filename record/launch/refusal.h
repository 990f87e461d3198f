/* record/launch/refusal.h: when the kernel refuses to sample a process, the one thing that would
 * allow it. */
#ifndef PTOP_RECORD_LAUNCH_REFUSAL_H
#define PTOP_RECORD_LAUNCH_REFUSAL_H

#include <stdint.h>

#include "core/base/error.h"

struct ptop_refusal {
    int32_t pid;               /* 0 for a program that ptop would start */
    const char *perf, *ptrace; /* what each answered; NULL if it was not asked */
};

/* The system's settings that may explain the refusal. */
struct ptop_obstacles {
    bool is_root, is_others; /* the second: the process is another user's, or is not dumpable */
    bool is_traced, is_under_seccomp;
    int perf_paranoid, yama_scope;
};

/* A literal, as a hint. */
const char *ptop_refusal_remedy(struct ptop_refusal refusal, struct ptop_obstacles obstacles);
/* Returns false. */
bool ptop_fail_as_refused(struct ptop_refusal refusal, struct ptop_error *err);

/* Fails unless that is the id of another running process. */
bool ptop_check_process(int32_t pid, struct ptop_error *err);

#endif
