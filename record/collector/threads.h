/* record/collector/threads.h: the threads of a recording, as rows of the profile.
 * The kernel reuses ids, so a thread is its ids together with the time at which it started. */
#ifndef PTOP_RECORD_COLLECTOR_THREADS_H
#define PTOP_RECORD_COLLECTOR_THREADS_H

#include "core/model/profile.h"
#include "importers/unwind/events.h"

struct ptop_listed_thread {
    uint32_t previous; /* one more than the row of its process's previous thread, or 0 */
    int64_t last_sample;
};

/* The caller sets `profile`, and zeroes the other fields. */
struct ptop_thread_table {
    struct ptop_profile *profile;
    PTOP_ARRAY(struct ptop_listed_thread) listed; /* by row of the profile */

    /* Also those that have no row yet. */
    PTOP_ARRAY(struct ptop_known_thread) threads;
    PTOP_ARRAY(struct ptop_known_process) processes;
    struct ptop_map latest_thread, latest_process; /* by key, to an index + 1 */
};

/* Dense numbers for the thread that had these ids at that time, and for its process. */
struct ptop_thread_numbers {
    uint32_t thread, process;
};
bool ptop_thread_table_number(struct ptop_thread_table *table, const struct ptop_task *task,
                              int64_t time, struct ptop_thread_numbers *out,
                              struct ptop_error *err);
/* The process's number, which is its row in the profile; PTOP_NO_ROW if the thread is unknown. */
uint32_t ptop_thread_table_process(const struct ptop_thread_table *table,
                                   const struct ptop_task *task, int64_t time);
/* Gives the row of the thread that had these ids at that time, and adds one if need be. */
bool ptop_thread_table_list(struct ptop_thread_table *table, const struct ptop_task *task,
                            int64_t time, ptop_thread_id *out, struct ptop_error *err);
/* Adds a row in a process that stands for several threads. It has no tid. */
bool ptop_thread_table_add_group(struct ptop_thread_table *table, uint32_t process, int32_t pid,
                                 const char *name, ptop_thread_id *out, struct ptop_error *err);
/* Takes a thread's start, discovery, name, exec or end. Several samplers may each tell of one
 * start. */
bool ptop_thread_table_track(struct ptop_thread_table *table, const struct ptop_task_event *event,
                             uint32_t sampler, struct ptop_error *err);
/* A name that the program's runtime has for the thread. It counts for more than the kernel's. */
bool ptop_thread_table_rename(struct ptop_thread_table *table, const struct ptop_task *task,
                              int64_t time, struct ptop_text name, struct ptop_error *err);
void ptop_thread_table_free(struct ptop_thread_table *table);

#endif
