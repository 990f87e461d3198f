/* tui/text/thread_text.h: how a thread is named to the user. */
#ifndef PTOP_TUI_TEXT_THREAD_TEXT_H
#define PTOP_TUI_TEXT_THREAD_TEXT_H

#include "core/model/profile.h"

/* Its name, or else its tid. */
const char *thread_name(const struct ptop_profile *profile, const struct ptop_thread *thread);

/* Whether it has the name of its recorded process, whose label then says more. */
bool thread_stands_for_process(const struct ptop_profile *profile, ptop_thread_id id);
/* That label, or else its name. */
const char *thread_title(const struct ptop_profile *profile, ptop_thread_id id);

/* "PID:TID", as --thread takes it; "-" if it has neither. */
struct thread_ids {
    char text[128];
};
struct thread_ids thread_ids_of(const struct ptop_profile *profile,
                                const struct ptop_thread *thread);

/* A ProfileCapture has no threads, and the one that stands for it goes by 0:0. */
bool thread_has_own_ids(const struct ptop_profile *profile, const struct ptop_thread *thread);

#endif
