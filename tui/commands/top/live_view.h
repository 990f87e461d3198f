/* tui/commands/top/live_view.h: one process in the viewer, while a worker records it as ptop record
 * -p does. The capture is a temporary file without a name, so nothing is ever left behind. */
#ifndef PTOP_TUI_COMMANDS_TOP_LIVE_VIEW_H
#define PTOP_TUI_COMMANDS_TOP_LIVE_VIEW_H

#include <stdio.h>

#include "record/collector/output.h"
#include "record/top/process_table.h"
#include "record/top/worker.h"
#include "tui/cli/options.h"

/* Set the settings, and zero the rest. */
struct live_view {
    const struct settings *settings;
    struct ptop_worker recorder;
    FILE *capture; /* of the process that was shown last, or NULL */
    int32_t pid;
    char name[sizeof((struct ptop_task_stat){0}.name) + 1];
};

/* Returns once the capture can be opened. After a failure the previous capture is still there. */
bool live_view_attach(struct live_view *live, const struct ptop_live_process *process,
                      struct ptop_error *err);
/* Takes over the terminal until the user leaves, and then ends the recording. */
bool live_view_show(struct live_view *live, struct ptop_error *err);
/* Copies the capture to a new, private file in the current directory, and says which. */
bool live_view_save(struct live_view *live, struct ptop_output *out, struct ptop_error *err);
void live_view_free(struct live_view *live);

#endif
