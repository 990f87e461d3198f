/* record/collector/samplers/tree/scan.h: the recorded processes and their threads, as /proc last
 * showed them. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_TREE_SCAN_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_TREE_SCAN_H

#include <time.h>

#include "record/collector/procfs.h"

/* What record/collector/samplers/tree/handover.h keeps. */
struct ptop_coverage {
    bool has_preload; /* the preload has been seen in it, in this image */
    bool is_outside;  /* it was given to the outside sampler, or refused by it */
    bool is_refused, is_for_kernel, was_ever_outside;
    uint32_t image, inside_samples, outside_samples; /* of its live thread, at the last look */
    int64_t user_time, system_time;                  /* when a sample was last seen */
    int64_t window_user_time, window_system_time;    /* since when its system time is watched */
};

struct ptop_scanned_thread {
    int32_t tid;
    struct ptop_task_stat stat;
    bool is_new, is_renamed, has_run, is_gone; /* since they were last reported */
    struct ptop_coverage coverage;
};

struct ptop_scanned_process {
    int32_t pid;
    clockid_t clock;
    struct ptop_task_stat stat;
    int64_t cpu_time; /* of all its threads, past and present */
    int64_t scanned_at, image_since, cpu_at_image_start;
    PTOP_ARRAY(struct ptop_scanned_thread) threads; /* by tid */
    bool is_new, has_run, has_execed, is_gone;      /* since they were last reported */
    bool has_just_ended;                            /* in the last update, or before its first */
    bool is_foreign;                                /* its preload would use other ids than ours */
    bool is_excluded; /* followed only because its time will pass to its parent */

    bool has_outside_threads, is_left_to_preload, has_baseline;
    uint64_t address_space_bytes_sent;
    int64_t maps_sent_at;
};

/* A zeroed one is empty. */
struct ptop_scan {
    bool excludes_newcomers; /* every process that is added from now on is excluded */
    PTOP_ARRAY(struct ptop_scanned_process) processes; /* a parent comes before its children */
    struct ptop_map row_of_pid;                        /* to a row + 1 */
    struct ptop_pids found;
    int64_t departed_time; /* of ended processes, where no parent here has taken it over */
};

struct ptop_scanned_process *ptop_scan_find(const struct ptop_scan *scan, int32_t pid);
/* Ignores a process that is known or gone, and ptop itself. */
bool ptop_scan_add(struct ptop_scan *scan, int32_t pid, bool is_excluded, struct ptop_error *err);
/* Reads the processes that have run, or else all, and adds their new children. */
bool ptop_scan_update(struct ptop_scan *scan, int64_t now, bool reads_all, struct ptop_error *err);
/* Clears what is new, and drops what is gone. */
void ptop_scan_sweep(struct ptop_scan *scan);
/* The CPU time of all processes that are not excluded, living or ended. */
int64_t ptop_scan_cpu_time(const struct ptop_scan *scan);
void ptop_scan_free(struct ptop_scan *scan);

static inline bool ptop_scanned_process_lives(const struct ptop_scanned_process *process) {
    return !process->is_gone && !process->is_excluded &&
           (process->stat.state != 'Z' || process->stat.threads > 1);
}

#endif
