/* record/target/preload/session.h: this process's part in a recording. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_SESSION_H
#define PTOP_RECORD_TARGET_PRELOAD_SESSION_H

#include <sys/types.h>
#include <time.h>

#include "record/target/protocol.h"

/* Set at the start and in a forked child, while there is one thread. */
struct session {
    struct ptop_arena *arena; /* NULL when nothing is recorded */
    pid_t pid;
    uint32_t image;
    bool has_foreign_pid;
    uint64_t period, tick; /* between samples, and between the kernel's ticks */
};

extern struct session session;

/* Joins the recording, unless that has been tried. */
void session_start(void);

/* False in a child of vfork or of a bare clone, which has our memory but none of our rings.
 * Also false under a seccomp filter; see record/target/gate.h. */
bool session_is_ours(void);

/* Says that a fork or an exec is about to make so many images, and that so many have joined or
 * will not come after all. Safe in a child of vfork, as is the third. */
void session_expect_images(uint32_t count);
void session_count_images(uint32_t count);
/* Yama lets only an ancestor read a process's memory, unless the process names another. */
void session_allow_tracer(void);

/* 0 when the clock cannot be read. */
static inline uint64_t clock_nanoseconds(clockid_t clock) {
    struct timespec now;
    return clock_gettime(clock, &now) ? 0
                                      : (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
