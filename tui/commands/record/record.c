#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "record/collector/collector.h"
#include "record/collector/file_sink.h"
#include "record/collector/measures/wall.h"
#include "record/collector/procfs.h"
#include "record/collector/samplers/blocked.h"
#include "record/collector/samplers/preload/preload.h"
#include "record/collector/system.h"
#include "record/launch/child.h"
#include "record/launch/preload.h"
#include "record/target/protocol.h"
#include "tui/cli/allocator.h"
#include "tui/cli/command.h"
#include "tui/commands/output/writing.h"
#include "tui/commands/record/recording.h"
#include "tui/commands/record/watch.h"
#include "tui/text/command_line.h"

enum { DEFAULT_FREQUENCY = 1000, PATIENCE = 2 * PTOP_NS_PER_S };

struct session {
    struct ptop_record_options options;
    struct ptop_buffer command, preloads;
    struct ptop_signals signals;
    struct ptop_collector *collector; /* it owns the next two */
    struct ptop_file_sink *file;
    struct ptop_preload_sampler *preload;
    struct ptop_environment environment;
    bool is_live;
    /* If -o names another format: that file, and the capture beside it that it is made from. */
    struct ptop_export_options converted;
    struct ptop_buffer capture_path;
};

/* Else the capture could take the number of standard error. The command finds them closed. */
static void occupy_standard_descriptors(void) {
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    ptop_close(&descriptor);
}

static bool add_samplers(struct session *session, int32_t pid, struct ptop_error *err) {
    const struct ptop_record_options *options = &session->options;
    struct ptop_sampler *blocked;
    TRY(ptop_preload_sampler_new(options, pid, &session->preload, err) &&
        ptop_collector_add_sampler(session->collector, &session->preload->sampler, err));
    return !options->wants_wall ||
           (ptop_blocked_sampler_new(ptop_wall_interval(options), &blocked, err) &&
            ptop_collector_add_sampler(session->collector, blocked, err));
}

/* Opening a named pipe waits for a reader, so signals keep their effect until that is done. */
static bool open_session(struct session *session, const char *program, int32_t pid,
                         struct ptop_error *err) {
    allocator_tune_for_recording();
    ptop_signals_keep_children(&session->signals);
    TRY(ptop_file_sink_new(&session->options, program, &session->file, err));
    TRY(ptop_collector_new(&session->options, ptop_buffer_text(&session->command).at,
                           &session->file->sink, &session->collector, err));
    TRY(add_samplers(session, pid, err));
    return ptop_signals_divert(&session->signals, err);
}

/* The Ctrl-C that ended the command may come twice; only a later one gives up on the file. */
static bool await_file(const struct session *session, int *wait_status) {
    const int64_t patient_until = ptop_now() + PATIENCE;
    struct pollfd watched[] = {{ptop_collector_finished(session->collector), POLLIN, 0},
                               {session->signals.descriptor, POLLIN, 0}};
    while (watched[0].revents == 0) {
        const int number = ptop_signals_next(&session->signals, 0, &(bool){0});
        if (number != 0 && ptop_now() > patient_until) {
            *wait_status = number;
            return false;
        }
        poll(watched, PTOP_COUNT(watched), -1);
    }
    return true;
}

static void report(const struct session *session, const struct ptop_outcome *outcome,
                   const char *program) {
    if (outcome->counts.threads != 0 || outcome->has_failed)
        recording_print(outcome, &session->file->output);
    else
        recording_notice("nothing was recorded, and no capture was written: the preloaded library "
                         "never joined from %s, as happens when a program is static or setuid, "
                         "or is built with ThreadSanitizer or MemorySanitizer",
                         program);
}

/* Only a .ptop file can be written as the program runs, and read after a crash. */
static bool plan_conversion(struct session *session, struct ptop_error *err) {
    const struct ptop_export_options wanted = {.path = session->options.output,
                                               .replaces = session->options.replaces_output};
    struct stat status;
    if (!wanted.path || !ptop_export_format_of(&wanted) ||
        ptop_text_strip_suffix(&(struct ptop_text){wanted.path, strlen(wanted.path)}, ".ptop") ||
        (stat(wanted.path, &status) == 0 && !S_ISREG(status.st_mode)))
        return true;
    TRY(ptop_export_check(&wanted, &(bool){0}, err) &&
        ptop_buffer_printf(&session->capture_path, err, "%s.ptop", wanted.path));
    session->converted = wanted;
    session->options.output = session->capture_path.at;
    return true;
}

static bool convert(const struct session *session, const struct ptop_outcome *outcome,
                    struct ptop_error *err) {
    if (!session->converted.path || outcome->counts.threads == 0)
        return true;
    struct writing writing = {0};
    struct ptop_buffer text = {0};
    const bool ok = writing_convert(&writing, session->options.output, &session->converted, err) &&
                    writing_spell_outcome(&writing, session->converted.path, &text, err);
    if (ok)
        recording_notice("%s", text.at);
    ptop_buffer_free(&text);
    writing_free(&writing);
    return ok;
}

static bool run_program(struct session *session, char *const *words, int *wait_status,
                        struct ptop_error *err) {
    TRY(ptop_preload_list(&session->options, &session->preloads, err));
    for (char *const *word = words; *word; word++)
        TRY(command_line_append_word(&session->command, *word, err));
    TRY(open_session(session, words[0], 0, err));
    struct ptop_collector *collector = session->collector;
    TRY(ptop_preload_environment(session->preloads.at, session->preload->socket.address,
                                 &session->environment, err));
    const char *obstacle = ptop_preload_obstacle(words[0]);
    if (obstacle)
        recording_notice("%s %s, so it cannot be recorded; programs that it starts may be",
                         words[0], obstacle);

    struct ptop_child child;
    int log = -1;
    TRY(!session->is_live || watch_open_log(&session->file->output, &log, err));
    const bool prepared = ptop_child_prepare(&child, words, session->environment.variables.at, log,
                                             &session->signals, err);
    ptop_close(&log);
    TRY(prepared);
    if (!ptop_collector_start(collector, child.pid, err)) {
        ptop_child_cancel(&child);
        return false;
    }
    const int exec_error = ptop_child_release(&child);
    if (session->is_live && exec_error == 0)
        watch_recording(collector, session->file, &child, &session->signals);
    ptop_child_attend(&child, &session->signals, ptop_collector_finished(collector));
    if (child.has_ended)
        ptop_collector_root_ended(collector, child.wait_status);
    if (!await_file(session, wait_status)) {
        recording_notice("interrupted before the capture was finished");
        session->collector = NULL; /* its threads run on, until the process ends */
        return true;
    }
    const struct ptop_outcome *outcome = ptop_collector_join(collector);
    if (exec_error != 0)
        recording_notice("cannot run %s: %s", words[0], strerror(exec_error));
    else
        report(session, outcome, words[0]);
    const bool is_converted = convert(session, outcome, err);

    /* A bound ends the recording, not the program. */
    ptop_collector_free(collector);
    session->collector = NULL;
    ptop_child_attend(&child, &session->signals, -1);
    *wait_status = child.wait_status;
    return is_converted;
}

static bool open_session_for(struct session *session, int32_t pid, struct ptop_error *err) {
    struct ptop_buffer words = {0};
    const bool is_known = ptop_process_read(pid, "cmdline", &words);
    bool opened = true;
    for (size_t at = 0; opened && at < words.len; at += strlen(words.at + at) + 1)
        opened = command_line_append_word(&session->command, words.at + at, err);
    opened = opened && open_session(session, is_known ? words.at : "", pid, err);
    ptop_buffer_free(&words);
    return opened;
}

/* Whoever reads the program's standard error must not wait for the collector. */
static void announce_and_withdraw(const struct session *session) {

    const char *refusal = session->preload->probe.refusal;
    if (refusal)
        recording_notice("perf_event_open is refused (%s), so sampling runs no faster than the "
                         "kernel's tick",
                         refusal);
    if (!session->options.output)
        recording_notice("recording to %s", session->file->output.path);
    close(STDERR_FILENO);
    occupy_standard_descriptors();
    dprintf(PTOP_READY_DESCRIPTOR, "%s", session->preload->socket.address);
    close(PTOP_READY_DESCRIPTOR);
}

static bool collect_for(struct session *session, int32_t pid, struct ptop_error *err) {
    if (fcntl(PTOP_READY_DESCRIPTOR, F_SETFD, FD_CLOEXEC) != 0)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a command to record",
                         "Write it as in ptop record -- ./app.",
                         "only the preloaded library gives " PTOP_COLLECT_OPTION);
    TRY(open_session_for(session, pid, err));
    TRY(ptop_collector_start(session->collector, pid, err));
    announce_and_withdraw(session);
    struct pollfd watched[] = {{ptop_collector_finished(session->collector), POLLIN, 0},
                               {session->signals.descriptor, POLLIN, 0}};
    while (watched[0].revents == 0) {
        if (ptop_signals_next(&session->signals, 0, &(bool){0}) != 0)
            ptop_collector_interrupt(session->collector);
        poll(watched, PTOP_COUNT(watched), -1);
    }
    return convert(session, ptop_collector_join(session->collector), err);
}

static bool check(const struct settings *settings, struct ptop_error *err) {
    const char *output = settings->recording.output;
    if ((settings->program != NULL) == (settings->collect_for != 0))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a command to record",
                         "Write it as in ptop record -- ./app.", "record takes one command");
    if (settings->collect_for && (settings->is_live || (output && strcmp(output, "-") == 0)))
        return PTOP_FAIL(
            err, PTOP_E_ARGUMENTS, "a file, which ptop can follow as it grows",
            "Set PTOP_OUTPUT to a file, or use ptop record.",
            "with LD_PRELOAD alone, the terminal and standard output are the program's");
    return !settings->is_live || watch_check(output, err);
}

static bool run(struct request *request, struct ptop_error *err) {
    const struct settings *settings = request->settings;
    struct session session = {.options = settings->recording, .is_live = settings->is_live};
    session.options.symbol_directories = settings->symbol_directories.at;
    session.options.symbol_directory_count = settings->symbol_directories.len;
    if (session.options.frequency == 0)
        session.options.frequency = DEFAULT_FREQUENCY;
    occupy_standard_descriptors();
    const bool done =
        plan_conversion(&session, err) &&
        (settings->program ? run_program(&session, settings->program, &request->wait_status, err)
                           : collect_for(&session, settings->collect_for, err));
    ptop_collector_free(session.collector);
    ptop_environment_free(&session.environment);
    ptop_buffer_free(&session.command);
    ptop_buffer_free(&session.preloads);
    ptop_buffer_free(&session.capture_path);
    return done;
}

const struct command record_command = {
    .name = "record",
    .operands = "PROGRAM...",
    .summary = "Run a program, and record where its time goes",
    .description = "Runs a program, samples the stacks of all its threads and child processes, and "
                   "writes a capture. It exits as the program did. Each option is also a "
                   "variable, such as PTOP_OUTPUT. See ptop-record(1).",
    .options = OPTION_BIT(OPTION_OUTPUT) | OPTION_BIT(OPTION_FORCE) | OPTION_BIT(OPTION_FREQUENCY) |
               OPTION_BIT(OPTION_DELAY) | OPTION_BIT(OPTION_DURATION) |
               OPTION_BIT(OPTION_EVENT_LIMIT) | OPTION_BIT(OPTION_FRAME_LIMIT) |
               OPTION_BIT(OPTION_LIVE) | OPTION_BIT(OPTION_WALL) | OPTION_BIT(OPTION_LOCKS) |
               OPTION_BIT(OPTION_ALLOCATIONS) | OPTION_BIT(OPTION_NO_GL_FRAMES) |
               OPTION_BIT(OPTION_COLLECT_FOR),
    .runs_program = true,
    .check = check,
    .run = run,
};
