/* ptop record --collect-for PID, which the library runs under a bare LD_PRELOAD. */
#include <fcntl.h>
#include <stdio.h>

#include "record/collector/system.h"
#include "tui/commands/record/recording.h"
#include "tui/commands/record/session.h"

/* Whoever reads the program's standard error must not wait for the collector. */
static void announce_and_withdraw(const struct session *session) {

    const char *refusal = session->samplers.preload->probe.refusal;
    if (refusal)
        recording_notice("perf_event_open is refused (%s), so sampling runs no faster than the "
                         "kernel's tick",
                         refusal);
    if (!session->options.output)
        recording_notice("recording to %s", session->file->output.path);
    close(STDERR_FILENO);
    occupy_standard_descriptors();
    dprintf(PTOP_READY_DESCRIPTOR, "%s", session->samplers.preload->socket.address);
    close(PTOP_READY_DESCRIPTOR);
}

bool session_collect_for(struct session *session, int32_t pid, struct ptop_error *err) {
    if (fcntl(PTOP_READY_DESCRIPTOR, F_SETFD, FD_CLOEXEC) != 0)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a command to record",
                         "Write it as in ptop record -- ./app.",
                         "only the preloaded library may use " PTOP_COLLECT_OPTION);

    TRY(session_open_for(session, pid,
                         (struct ptop_sampler_plan){PTOP_ROOT_IS_PRELOADED, .preloaded_pid = pid},
                         err));
    TRY(ptop_collector_start(session->collector, pid, err));
    announce_and_withdraw(session);
    const struct ptop_outcome *outcome = session_finish(session, true, &(int){0});
    return !outcome || session_convert(session, outcome, err);
}
