/* record/launch/child.h: running the command as if ptop were not there. */
#ifndef PTOP_RECORD_LAUNCH_CHILD_H
#define PTOP_RECORD_LAUNCH_CHILD_H

#include <signal.h>

#include "core/base/error.h"

/* The signals that would end ptop arrive at a descriptor instead. */
struct ptop_signals {
    int descriptor;
    sigset_t old_mask;
    struct sigaction old_child_action;
};

/* Call it before any fork: while SIGCHLD is ignored, no child leaves a status. */
void ptop_signals_keep_children(struct ptop_signals *out);
/* Call it while there is only one thread. It lasts until the process ends. */
bool ptop_signals_divert(struct ptop_signals *out, struct ptop_error *err);
/* The next that has come other than SIGCHLD, or 0. *is_shared says that it came from the terminal
 * or from `child`, and so has reached the child already if that was meant. */
int ptop_signals_next(const struct ptop_signals *signals, pid_t child, bool *is_shared);

struct ptop_child {
    pid_t pid;
    int gate; /* a socket: the child waits for a byte, and answers with an errno or by closing */
    bool has_own_session, has_ended;
    int wait_status;
};

/* Forks a child that runs nothing until it is released. Unless `log` is -1, it is kept away from
 * the terminal, in a session of its own, and its output goes to that descriptor. */
bool ptop_child_prepare(struct ptop_child *out, char *const *words, char *const *environment,
                        int log, const struct ptop_signals *signals, struct ptop_error *err);
/* Returns 0, or the errno of an exec that failed; the child then exits with 126 or 127. */
int ptop_child_release(struct ptop_child *child);
void ptop_child_cancel(struct ptop_child *child);

/* A signal that came to ptop; `is_shared` is as from ptop_signals_next. */
void ptop_child_pass_on(const struct ptop_child *child, int number, bool is_shared);
/* Whether it has ended, without waiting. */
bool ptop_child_reap(struct ptop_child *child);
/* Passes signals on until the child has ended, or `descriptor`, which may be -1, is readable. */
void ptop_child_attend(struct ptop_child *child, const struct ptop_signals *signals,
                       int descriptor);

#endif
