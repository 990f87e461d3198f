/* record/launch/snapshot.h: the state and the stack of each thread of a running process.
 * It is a very short recording. A waiting thread is only read, and a running one is stopped for
 * some tens of microseconds. */
#ifndef PTOP_RECORD_LAUNCH_SNAPSHOT_H
#define PTOP_RECORD_LAUNCH_SNAPSHOT_H

#include "record/collector/collector.h"

struct ptop_thread_snapshot {
    int32_t tid;
    const char *name;
    const char *state;   /* "running", "sleeping", "disk", "stopped" or "ended" */
    char waits_in[64];   /* the kernel's function, or empty */
    ptop_stack_id stack; /* empty if it could not be read */
    bool starts_group;   /* it differs from the thread before, in its state or its stack */
    uint32_t group_size;
    int32_t group_tid; /* the lowest in its group */
};

/* Equal threads stand together. The main thread's group comes first, and then the smallest. */
struct ptop_snapshot {
    const struct ptop_profile *profile;
    PTOP_ARRAY(struct ptop_thread_snapshot) threads;
    struct ptop_collector *collector; /* it owns the profile and the names */
    int32_t pid;
    uint32_t warning_count; /* the later warnings of the profile concern only a recording */
};

/* Call it while there is only one thread. Only the symbol directories of the options count.
 * *out must be zeroed, must not move, and is to be freed also on failure. */
bool ptop_snapshot_take(int32_t pid, const struct ptop_record_options *options,
                        struct ptop_snapshot *out, struct ptop_error *err);
void ptop_snapshot_free(struct ptop_snapshot *snapshot);

#endif
