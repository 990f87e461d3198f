/* ptop record -- PROGRAM */
#include <fcntl.h>

#include "core/base/build.h"
#include "record/collector/system.h"
#include "record/launch/preload.h"
#include "record/launch/unpack.h"
#include "tui/cli/failure.h"
#include "tui/cli/mistakes/next_step.h"
#include "tui/commands/record/recording.h"
#include "tui/commands/record/watch.h"
#include "tui/text/command_line.h"

static bool start_program(struct session *session, char *const *words, const char *preloads,
                          struct ptop_child *out, struct ptop_error *err) {
    struct ptop_environment environment;
    struct ptop_child_setup setup = {words, .log = -1,
                                     .allows_tracer = session->samplers.may_trace};
    bool ok = ptop_preload_environment(preloads, session->samplers.preload->socket.address,
                                       &environment, err) &&
              (!session->is_live || watch_open_log(&session->file->output, &setup.log, err));
    if (session->is_watched_by_client)
        setup.log = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    setup.environment = environment.variables.at;
    ok = ok && ptop_child_prepare(out, setup, &session->signals, err);
    ptop_close(&setup.log);
    ptop_environment_free(&environment);
    TRY(ok);
    if (ptop_collector_start(session->collector, out->pid, err))
        return true;
    ptop_child_cancel(out);
    return false;
}

/* Without a place for its libraries, the portable ptop can still sample from outside. */
static bool must_do_without_preload(const struct ptop_record_options *options) {
    char folder[PATH_MAX];
    struct ptop_error why;
    if (!build_is_portable() || options->sampler != PTOP_SAMPLER_AUTO || options->wants_locks ||
        options->wants_allocations || ptop_unpack_libraries(folder, &why))
        return false;
    recording_notice("%s, so zones and frames are not recorded", why.message);
    return true;
}

static bool prepare(struct session *session, char *const *words, struct ptop_child *out,
                    struct ptop_error *err) {
    for (char *const *word = words; *word; word++)
        TRY(command_line_append_word(&session->command, *word, err));
    const struct ptop_record_options *options = &session->options;
    const enum ptop_obstacle found =
        ptop_uses_preload(options) ? ptop_preload_obstacle(words[0]) : PTOP_NO_OBSTACLE;
    const bool gets_preload =
        ptop_gets_preload(found, ptop_needs_preload(options)) && !must_do_without_preload(options);
    const char *obstacle = ptop_obstacle_text(found);
    const struct ptop_sampler_plan plan = {PTOP_ROOT_IS_CHILD,
                                           .root_ignores_preload = obstacle || !gets_preload};
    struct ptop_buffer preloads = {0};
    const bool ok = session_open(session, words[0], plan, err) &&
                    (!gets_preload || (ptop_preload_list(options, &preloads, err) &&
                                       ptop_preload_runtimes(options, words, &preloads, err))) &&
                    start_program(session, words, preloads.at, out, err);
    ptop_buffer_free(&preloads);
    if (ok && obstacle && options->sampler == PTOP_SAMPLER_PRELOAD)
        recording_notice("%s %s, so the preload cannot record it%s", words[0], obstacle,
                         gets_preload ? "; programs that it starts may be" : "");
    else if (ok && obstacle && (options->wants_locks || options->wants_allocations))
        recording_notice("%s %s, so its locks and allocations cannot be recorded", words[0],
                         obstacle);
    return ok;
}

static void tell_why_not_run(const struct session *session, const char *program, int cause) {
    struct ptop_buffer command = {0};
    const char *hint = next_step_find(session->typed_words, program, &command);
    recording_notice("cannot run %s: %s", program, strerror(cause));
    if (hint)
        failure_print_advice(stderr, hint, command.at);
    ptop_buffer_free(&command);
}

bool session_launch(struct session *session, char *const *words, int *wait_status,
                    struct ptop_error *err) {
    struct ptop_child child;
    TRY(prepare(session, words, &child, err));
    const int exec_error = ptop_child_release(&child);
    if (exec_error != 0)
        ptop_collector_discard(session->collector);
    else if (session->is_live)
        watch_recording(session, &child);
    ptop_child_attend(&child, &session->signals, ptop_collector_finished(session->collector));
    if (child.has_ended)
        session_note_exit(session, &child);
    session->was_told_to_end = child.was_told_to_end;
    const struct ptop_outcome *outcome = session_finish(session, false, wait_status);
    if (!outcome)
        return true;
    if (exec_error != 0)
        tell_why_not_run(session, words[0], exec_error);
    else
        recording_print(outcome, &session->file->output);
    const bool is_converted = session_convert(session, outcome, err);

    /* A limit ends the recording, not the program. */
    ptop_collector_free(session->collector);
    session->collector = NULL;
    ptop_child_attend(&child, &session->signals, -1);
    *wait_status = child.wait_status;
    return is_converted;
}
