/* record/launch/child.h: running the command as if ptop were not there. */
#ifndef PTOP_RECORD_LAUNCH_CHILD_H
#define PTOP_RECORD_LAUNCH_CHILD_H

#include <signal.h>

#include "core/base/error.h"

/* The signals that would end ptop arrive at a descriptor instead. */
struct ptop_signals {
    _Atomic bool *wants_save; /* unless this is NULL, SIGUSR2 sets it and is not reported */
    pid_t terminal_relay;     /* unless this is 0, its kill(2) stands for a key of the terminal */
    int descriptor;
    sigset_t old_mask;
    struct sigaction old_child_action;
};

/* Call it before any fork: while SIGCHLD is ignored, no child leaves a status. */
void ptop_signals_keep_children(struct ptop_signals *out);
/* Call it while there is only one thread. It lasts until the process ends. */
bool ptop_signals_divert(struct ptop_signals *out, struct ptop_error *err);
/* The next pending signal other than SIGCHLD, or 0. *is_shared says that it came from the
 * terminal or from `child`, and so needs no forwarding to the child. */
int ptop_signals_next(const struct ptop_signals *signals, pid_t child, bool *is_shared);

struct ptop_child {
    pid_t pid;
    int gate; /* a socket: the child waits for a byte, and answers with an errno or by closing */
    bool has_own_session, has_ended;
    bool was_told_to_end; /* ptop has had a signal that asks for that */
    int wait_status;
    int64_t cpu_time; /* with that of the children that it reaped */
};

struct ptop_child_setup {
    char *const *words, *const *environment;
    /* Unless it is -1, the child's output goes to this descriptor, and the child is kept away from
     * the terminal in a session of its own. */
    int log;
    bool allows_tracer; /* Yama would let only ptop itself trace the child, and not its tracer */
};

/* Forks a child that runs nothing until it is released. */
bool ptop_child_prepare(struct ptop_child *out, struct ptop_child_setup setup,
                        const struct ptop_signals *signals, struct ptop_error *err);
/* Returns 0, or the errno of an exec that failed; the child then exits with 126 or 127. */
int ptop_child_release(struct ptop_child *child);
void ptop_child_cancel(struct ptop_child *child);

/* A signal that came to ptop; `is_shared` is as from ptop_signals_next. */
void ptop_child_pass_on(struct ptop_child *child, int number, bool is_shared);
/* Whether it has ended, without waiting. */
bool ptop_child_reap(struct ptop_child *child);
/* Passes signals on until the child has ended, or `descriptor`, which may be -1, is readable. */
void ptop_child_attend(struct ptop_child *child, const struct ptop_signals *signals,
                       int descriptor);

#endif
