#include "tui/text/thread_text.h"

#include <stdio.h>

const char *thread_name(const struct ptop_profile *profile, const struct ptop_thread *thread) {
    return ptop_string(profile, thread->name.i ? thread->name : thread->tid);
}

bool thread_stands_for_process(const struct ptop_profile *profile, ptop_thread_id id) {
    const struct ptop_thread *thread = &profile->threads.at[id.i];
    return thread->process_plus_one && thread->name.i == thread->process_name.i;
}

const char *thread_title(const struct ptop_profile *profile, ptop_thread_id id) {
    return ptop_string(profile, thread_stands_for_process(profile, id)
                                    ? ptop_thread_process_label(profile, id)
                                    : profile->threads.at[id.i].name);
}

struct thread_ids thread_ids_of(const struct ptop_profile *profile,
                                const struct ptop_thread *thread) {
    struct thread_ids ids = {"-"};
    if (thread->pid.i || thread->tid.i)
        snprintf(ids.text, sizeof ids.text, "%s:%s", ptop_string(profile, thread->pid),
                 ptop_string(profile, thread->tid));
    return ids;
}

bool thread_has_own_ids(const struct ptop_profile *profile, const struct ptop_thread *thread) {
    return thread->pid.i && strcmp(thread_ids_of(profile, thread).text, "0:0") != 0;
}
