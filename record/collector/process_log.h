/* record/collector/process_log.h: the parent, command line and lifetime of each process.
 * The thread table adds the profile's row for a process, and this fills it in. Several samplers
 * report the same things, late and out of order, so each report is judged by its own time. */
#ifndef PTOP_RECORD_COLLECTOR_PROCESS_LOG_H
#define PTOP_RECORD_COLLECTOR_PROCESS_LOG_H

#include "record/collector/threads.h"

/* After this much of command lines, only the programs are kept. */
enum { PTOP_MOST_KEPT_COMMANDS = 64 << 20 };

/* A zeroed one is empty. */
struct ptop_process_log {
    PTOP_ARRAY(struct ptop_logged_process) processes; /* by row of the profile */
    struct ptop_buffer command;
    size_t command_bytes;
};

/* Call it after the thread table has had the event. Most kinds of event are ignored. */
bool ptop_process_log_track(struct ptop_process_log *log, struct ptop_thread_table *threads,
                            const struct ptop_task_event *event, struct ptop_error *err);
void ptop_process_log_free(struct ptop_process_log *log);

#endif
