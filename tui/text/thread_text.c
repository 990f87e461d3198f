#include "tui/text/thread_text.h"

#include <stdio.h>

const char *thread_name(const struct ptop_profile *profile, const struct ptop_thread *thread) {
    return ptop_string(profile, thread->name.i ? thread->name : thread->tid);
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
