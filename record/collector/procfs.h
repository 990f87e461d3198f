/* record/collector/procfs.h: what /proc says about other processes. A process whose state cannot
 * be read is taken to be alive. */
#ifndef PTOP_RECORD_COLLECTOR_PROCFS_H
#define PTOP_RECORD_COLLECTOR_PROCFS_H

#include "core/base/array.h"
#include "core/base/hash.h"
#include "importers/unwind/proc_maps.h"

/* What /proc/PID/stat says of a process, or /proc/PID/task/TID/stat of a thread. */
struct ptop_task_stat {
    char name[16];
    char state;
    int32_t parent, session;
    uint32_t threads, processor; /* the one that it last ran on */
    int64_t user_time, system_time,
        children_time;                         /* in steps of 10 ms; the last is of those reaped */
    int64_t start_ticks;                       /* since the boot */
    uint64_t address_space_bytes, stack_start; /* the second changes with an exec */
    uint64_t resident_bytes, minor_faults, major_faults;
    int wait_status;
    bool has_status, is_kernel_thread;
};

/* A name is cut to 16 bytes, and fields after the 52nd are ignored. A field that is no unsigned
 * number counts as 0. False if the line ends before the 28th. */
bool ptop_task_stat_parse(struct ptop_text line, struct ptop_task_stat *out);
/* A tid of 0 means the whole process. False if it is gone. */
bool ptop_task_stat_read(int32_t pid, int32_t tid, struct ptop_task_stat *out);
/* On the monotonic clock. */
int64_t ptop_task_start_time(const struct ptop_task_stat *stat);

/* These append; a process that is gone adds nothing. */
struct ptop_pids {
    int32_t *at;
    uint32_t len, cap;
};
bool ptop_proc_list_numbers(const char *path, struct ptop_pids *out, struct ptop_error *err);
bool ptop_process_threads(int32_t pid, struct ptop_pids *out, struct ptop_error *err);
bool ptop_thread_children(int32_t pid, int32_t tid, struct ptop_pids *out, struct ptop_error *err);
bool ptop_process_children(int32_t pid, struct ptop_pids *out, struct ptop_error *err);

/* Whether it is in a pid namespace below ours. */
bool ptop_process_is_foreign(int32_t pid);
/* The id by which a thread knows itself, in whatever namespace it is. */
int32_t ptop_thread_own_id(int32_t tid);
/* The number after this label in /proc/PID/status, such as "Uid:"; -1 if there is none. */
int64_t ptop_process_status_number(int32_t pid, const char *label);

/* A zombie has ended. A process lives while any of its threads does. */
bool ptop_thread_has_ended(int32_t pid, int32_t tid);
bool ptop_process_has_ended(int32_t pid);

/* Empties *out first. False if the file of that name in /proc/PID cannot be read. */
bool ptop_process_read(int32_t pid, const char *name, struct ptop_buffer *out);

struct ptop_proc_line {
    char text[192];
};

/* The start of a file in /proc/PID/task/TID, in one read. Sets errno when it fails. */
bool ptop_thread_read_line(int32_t pid, int32_t tid, const char *name, struct ptop_proc_line *out);

/* Adds each process's pid in its own namespace as a key. False if the list may be incomplete. */
bool ptop_process_list_own_pids(struct ptop_map *out);

/* A pidfd, which polls as readable once the process has ended; -1 if there is none. */
int ptop_process_open(int32_t pid);
/* The wait status of an ended process that is not a child, where the kernel tells it. */
bool ptop_process_status(int32_t pid, int pidfd, int *status);

#endif
