/* ptop record -p PID */
#include <stdlib.h>
#include <unistd.h>

#include "record/collector/procfs.h"
#include "record/launch/refusal.h"
#include "tui/commands/record/recording.h"
#include "tui/commands/record/watch.h"

static bool is_asked_for(const struct ptop_record_options *options, int32_t pid) {
    for (uint32_t i = 0; i < options->pid_count; i++)
        if (options->pids[i] == pid)
            return true;
    return pid == getpid();
}

/* The workers of a server are often what the user is after. */
static bool tell_of_children(const struct ptop_record_options *options, struct ptop_error *err) {
    struct ptop_pids children = {0};
    struct ptop_buffer list = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < options->pid_count; i++)
        ok = ptop_process_children(options->pids[i], &children, err);
    for (uint32_t i = 0; ok && i < children.len; i++)
        ok = is_asked_for(options, children.at[i]) ||
             ptop_buffer_printf(&list, err, "%s%d", list.len ? "," : "", children.at[i]);
    if (ok && list.len)
        recording_notice(
            "child processes that are already running are not recorded; add them with -p %s",
            list.at);
    free(children.at);
    ptop_buffer_free(&list);
    return ok;
}

bool session_attach(struct session *session, int *wait_status, struct ptop_error *err) {
    const struct ptop_record_options *options = &session->options;
    for (uint32_t i = 0; i < options->pid_count; i++)
        TRY(ptop_check_process(options->pids[i], err));
    session->options.may_run_jcmd = true;
    TRY(session_open_for(session, options->pids[0],
                         (struct ptop_sampler_plan){.roots = PTOP_ROOTS_ARE_RUNNING}, err));
    TRY(tell_of_children(options, err) &&
        ptop_collector_start(session->collector, options->pids[0], err));
    if (session->is_live)
        watch_recording(session, NULL);
    else if (options->duration == 0 && !session->is_watched_by_client)
        recording_notice("recording process %d%s until it ends, or until Ctrl-C", options->pids[0],
                         options->pid_count > 1 ? " and the others" : "");
    const struct ptop_outcome *outcome = session_finish(session, true, wait_status);
    if (!outcome)
        return true;
    if (outcome->has_failed && outcome->file_bytes == 0) {
        *err = outcome->failure;
        return false;
    }
    recording_print(outcome, &session->file->output);
    return session_convert(session, outcome, err);
}
