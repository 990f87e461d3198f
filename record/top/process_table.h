/* record/top/process_table.h: all the processes in /proc, and what each used since the last look.
 * A zeroed table is empty. An update moves the rows, so keep a ptop_process_id, not a pointer. */
#ifndef PTOP_RECORD_TOP_PROCESS_TABLE_H
#define PTOP_RECORD_TOP_PROCESS_TABLE_H

#include "record/collector/procfs.h"
#include "record/top/hot_function.h"

enum { PTOP_LONGEST_COMMAND = 4096 };

/* A pid alone may be given to another process. */
struct ptop_process_id {
    int32_t pid;
    int64_t start_ticks;
};

/* Why a process is not sampled. */
enum ptop_barrier {
    PTOP_BARRIER_NONE,
    /* No sampler can pass these. */
    PTOP_BARRIER_KERNEL_THREAD,
    PTOP_BARRIER_ZOMBIE,
    PTOP_BARRIER_SELF,
    PTOP_BARRIER_OTHER_USER,
    PTOP_BARRIER_PROTECTED, /* it is not dumpable, or has privileges that ptop lacks */
    /* These hold only for probes, so the process may still be recorded. */
    PTOP_BARRIER_NO_PERF,
    PTOP_BARRIER_NO_PROBE_FREE,
    PTOP_BARRIER_PROBE_FAILED,
};

struct ptop_live_process {
    struct ptop_process_id id;
    struct ptop_task_stat stat;
    const char *user;
    char *command;         /* untrusted text, with spaces between its words */
    uint32_t folder_bytes; /* how much of the command is its program's folder */
    uint32_t uid;
    double cpu; /* 1 is a whole processor */
    enum ptop_barrier barrier;
    bool is_new;    /* the previous update did not see it */
    bool is_folded; /* the user has hidden its descendants in the tree */

    /* Set by record/top/probes.h, and valid until its next call. */
    bool is_probed;
    bool is_probe; /* one of ptop's own helpers, which is counted in ptop's row */
    const struct ptop_hot_function *hot; /* or NULL */
    const struct ptop_error *failure;    /* with PTOP_BARRIER_PROBE_FAILED */
};

struct ptop_process_rows {
    struct ptop_live_process *at;
    uint32_t len, cap;
};

struct ptop_process_table {
    struct ptop_process_rows rows;
    struct ptop_map row_of_pid; /* to one more than a row */
    PTOP_ARRAY(char *) users;
    struct ptop_map user_of_uid;
    int64_t updated_at;
};

bool ptop_process_table_update(struct ptop_process_table *table, struct ptop_error *err);
void ptop_process_table_free(struct ptop_process_table *table);

/* These give NULL if there is no such process. */
struct ptop_live_process *ptop_process_with_pid(const struct ptop_process_table *table,
                                                int32_t pid);
struct ptop_live_process *ptop_process_with_id(const struct ptop_process_table *table,
                                               struct ptop_process_id id);

/* Asks the system, and not the table. */
bool ptop_process_still_runs(struct ptop_process_id id);

static inline int64_t ptop_process_time(const struct ptop_live_process *process) {
    return process->stat.user_time + process->stat.system_time;
}

#endif
