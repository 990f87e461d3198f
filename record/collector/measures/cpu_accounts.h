/* record/collector/measures/cpu_accounts.h: keeps the weight of the samples equal to the CPU time
 * that the kernel has counted, for each thread, each process and the whole recording. Time that two
 * samplers saw counts once, and time that none saw comes out as a gap. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_CPU_ACCOUNTS_H
#define PTOP_RECORD_COLLECTOR_MEASURES_CPU_ACCOUNTS_H

#include "record/collector/threads.h"

struct ptop_cpu_account {
    int64_t baseline, system_baseline;
    int64_t explained; /* by samples and by gaps */
    int64_t system_gaps;
    int64_t pending;        /* unexplained at the last reading, and not yet a gap */
    int64_t pending_within; /* the same, summed over its threads or processes */
    int64_t window_start, least_in_window;
    uint32_t members; /* its threads or processes that have had a sample or a reading */
    bool is_counted, is_closed;
};

/* Set the period, and zero the rest. */
struct ptop_cpu_accounts {
    int64_t period;
    PTOP_ARRAY(struct ptop_thread_account) threads;
    PTOP_ARRAY(struct ptop_cpu_account) processes;
    struct ptop_cpu_account recording;
    int64_t excess; /* by which the samples of ended processes outweighed their time */
};

/* The part of a CPU sample's weight that has not been counted already. */
bool ptop_cpu_accounts_weigh(struct ptop_cpu_accounts *accounts, struct ptop_thread_numbers numbers,
                             const struct ptop_task_event *event, int64_t *out,
                             struct ptop_error *err);

struct ptop_cpu_gap {
    int64_t time;           /* about when it arose */
    int64_t total, system;  /* 0 if there is none; the second is a part of the first */
    bool is_of_ended_tasks; /* threads or processes that have no account of their own */
};

/* Takes a reading. Those of threads must precede that of their process, and those of processes
 * that of the recording. */
bool ptop_cpu_accounts_settle(struct ptop_cpu_accounts *accounts,
                              struct ptop_thread_numbers numbers,
                              const struct ptop_task_event *event, struct ptop_cpu_gap *out,
                              struct ptop_error *err);
void ptop_cpu_accounts_free(struct ptop_cpu_accounts *accounts);

#endif
