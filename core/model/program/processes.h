/* core/model/program/processes.h: the processes of a recording. Other captures have only the ids
 * and names that their threads carry. */
#ifndef PTOP_CORE_MODEL_PROGRAM_PROCESSES_H
#define PTOP_CORE_MODEL_PROGRAM_PROCESSES_H

#include "core/base/array.h"
#include "core/base/time.h"
#include "core/model/ids.h"

/* A process with more ancestors is taken to have none. */
enum { PTOP_DEEPEST_PROCESS = 1024 };

struct ptop_process {
    ptop_string_id pid, parent_pid, name;
    ptop_string_id command; /* its latest, quoted for a shell; it may hold passwords */
    struct ptop_range life; /* ends at INT64_MAX if it outlived the recording */

    /* ptop_profile_publish derives these two. */
    ptop_process_id parent; /* or PTOP_NO_ROW; parents form no cycle */
    ptop_string_id label;   /* the name, with the argument that tells it from its namesakes */
};

struct ptop_process_list {
    struct ptop_process *at;
    uint32_t len, cap;
    bool are_linked; /* whether no row has changed since the derived fields were filled */
};

struct ptop_profile;

/* `id` is an existing row, or the next. */
bool ptop_set_process(struct ptop_profile *profile, ptop_process_id id, struct ptop_process process,
                      struct ptop_error *err);
/* Without the memory for it, processes are left as roots that are labelled by their names. */
void ptop_link_processes(struct ptop_profile *profile);

/* The label of the thread's process, or else the process name that the thread carries. */
ptop_string_id ptop_thread_process_label(const struct ptop_profile *profile, ptop_thread_id id);

/* Appends a command line whose arguments each end in a NUL, as in /proc/PID/cmdline. */
bool ptop_command_quote(struct ptop_text arguments, struct ptop_buffer *out,
                        struct ptop_error *err);

#endif
