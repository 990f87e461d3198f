/* record/collector/procfs.h: what the system says about other processes. In doubt, they live. */
#ifndef PTOP_RECORD_COLLECTOR_PROCFS_H
#define PTOP_RECORD_COLLECTOR_PROCFS_H

#include "core/base/hash.h"
#include "importers/unwind/proc_maps.h"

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

/* Their pids, each followed by a space; those that can be found. */
void ptop_process_children(int32_t pid, struct ptop_buffer *out);

/* Adds, as a key, the pid by which each process knows itself, in whatever namespace it is.
 * False unless the list is sure to be whole. */
bool ptop_process_list_own_pids(struct ptop_map *out);

/* A pidfd, which polls as readable once the process has ended; -1 if there is none. */
int ptop_process_open(int32_t pid);
/* The wait status of an ended process that is not a child, where the kernel tells it. */
bool ptop_process_status(int32_t pid, int pidfd, int *status);

#endif
