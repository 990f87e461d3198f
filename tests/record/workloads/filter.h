/* tests/record/workloads/filter.h: for programs that install a seccomp filter. */
#ifndef PTOP_TESTS_RECORD_WORKLOADS_FILTER_H
#define PTOP_TESTS_RECORD_WORKLOADS_FILTER_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD_CALL BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define OTHERWISE(action) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##action)
#define RULE(call, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), OTHERWISE(action)
#define ALLOW(call) RULE(call, ALLOW)
#define FILTER(rules) (&(struct sock_fprog){sizeof(rules) / sizeof *(rules), rules})

/* The kernel refuses strict mode to a process that has a filter already, as in a container. */
static inline bool enter_strict_mode(void) {
    return prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0;
}

#endif
