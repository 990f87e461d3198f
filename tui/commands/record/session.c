#include "tui/commands/record/session.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "record/collector/flight/last_seconds.h"
#include "record/collector/flight/slow_frames.h"
#include "record/collector/procfs.h"
#include "record/collector/system.h"
#include "tui/cli/allocator.h"
#include "tui/commands/output/writing.h"
#include "tui/commands/record/recording.h"
#include "tui/text/command_line.h"

enum { PATIENCE = 2 * PTOP_NS_PER_S, DAEMON_POLL_MS = 100 };

void occupy_standard_descriptors(void) {
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    ptop_close(&descriptor);
}

/* Only a .ptop file can be written as the program runs, and read after a crash. */
bool session_plan_conversion(struct session *session, struct ptop_error *err) {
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

static void tell_of_save(const char *path, const struct ptop_error *failure) {
    if (failure)
        recording_notice("the last seconds were not saved: %s", failure->message);
    else
        recording_notice("saved the last seconds to %s", path);
}

static void send_save(const char *path, const struct ptop_error *failure) {
    struct served_reply reply;
    struct ptop_error err;
    int file = failure ? -1 : open(path, O_RDWR | O_CLOEXEC);
    const bool is_sent = !failure && served_send_file(file, FILE_OF_LAST_SECONDS, "", &reply, &err);
    tell_of_save(is_sent ? reply.path : path, is_sent ? NULL : failure ? failure : &err);
    if (file >= 0)
        (void)!ftruncate(file, 0);
    ptop_close(&file);
}

/* On a host, a save is a file in memory until the client has it. */
static bool save_to_client(struct session *session, struct ptop_last_seconds *last,
                           struct ptop_error *err) {
    const int file = memfd_create("ptop-save", MFD_CLOEXEC);
    snprintf(session->client_save, sizeof session->client_save, "/proc/self/fd/%d", file);
    last->saves_to = session->client_save;
    last->on_saved = send_save;
    if (file >= 0 || PTOP_FAIL_SYSTEM(err, "create a file in memory"))
        return true;
    last->sink.ops->free(&last->sink);
    return false;
}

/* The client writes the real file. It must not get a header alone if nothing is recorded. */
static bool open_file(struct session *session, const char *program, struct ptop_error *err) {
    if (session->client) {
        snprintf(session->client_capture, sizeof session->client_capture, "/proc/self/fd/%d",
                 session->client->capture);
        session->options.output = session->client_capture;
        session->signals.terminal_relay = session->client->agent;
    }
    TRY(session_plan_conversion(session, err) &&
        ptop_file_sink_new(&session->options, program, &session->file, err));
    session->file->waits_for_content = session->client != NULL;
    if (session->client)
        snprintf(session->file->output.path, sizeof session->file->output.path, "the connection");
    return true;
}

/* *out takes over the file. */
static bool choose_sink(struct session *session, struct ptop_sink **out, struct ptop_error *err) {
    const struct ptop_record_options *options = &session->options;
    struct ptop_last_seconds *last;
    *out = &session->file->sink;
    if (options->slow_frame)
        return ptop_slow_frames_new(*out, options->slow_frame, out, err);
    if (!options->keep_last)
        return true;
    TRY(ptop_last_seconds_new(session->file, options->keep_last, &session->wants_save, tell_of_save,
                              &last, err));
    *out = &last->sink;
    session->signals.wants_save = &session->wants_save;
    return !session->client || save_to_client(session, last, err);
}

/* Opening a named pipe waits for a reader, so signals keep their effect until that is done. */
bool session_open(struct session *session, const char *program, struct ptop_sampler_plan plan,
                  struct ptop_error *err) {
    struct ptop_sink *sink;
    allocator_tune_for_recording();
    ptop_signals_keep_children(&session->signals);
    TRY(open_file(session, program, err) && choose_sink(session, &sink, err));
    TRY(ptop_collector_new(&session->options, ptop_buffer_text(&session->command).at, sink,
                           &session->collector, err));
    TRY(ptop_add_samplers(session->collector, &session->options, plan, &session->samplers, err));
    TRY(ptop_signals_divert(&session->signals, err));
    if (session->client)
        served_begin_capture(program);
    else if (session->options.keep_last)
        recording_tell_how_to_save(session->options.keep_last);
    return true;
}

bool session_open_for(struct session *session, int32_t pid, struct ptop_sampler_plan plan,
                      struct ptop_error *err) {
    struct ptop_buffer words = {0};
    struct ptop_task_stat stat = {0};
    char name[sizeof stat.name + 1] = "";
    ptop_process_read(pid, "cmdline", &words);
    bool opened = command_line_append_words(&session->command, ptop_buffer_text(&words), err);
    if (plan.roots == PTOP_ROOTS_ARE_RUNNING && ptop_task_stat_read(pid, 0, &stat))
        memcpy(name, stat.name, sizeof stat.name);
    opened = opened && session_open(session, !*name && words.len ? words.at : name, plan, err);
    ptop_buffer_free(&words);
    return opened;
}

void session_note_exit(const struct session *session, const struct ptop_child *program) {
    ptop_process_tree_root_reaped(session->samplers.tree, program->cpu_time);
    ptop_collector_root_ended(session->collector, program->wait_status);
}

const struct ptop_outcome *session_finish(struct session *session, bool is_running, int *signal) {
    int64_t patient_until = ptop_now() + PATIENCE;
    struct pollfd watched[] = {{ptop_collector_finished(session->collector), POLLIN, 0},
                               {session->signals.descriptor, POLLIN, 0}};
    for (bool has_daemon = false; watched[0].revents == 0;) {
        if (!has_daemon && ptop_process_tree_follows_daemon(session->samplers.tree)) {
            has_daemon = is_running = true;
            if (!session->was_told_to_end)
                recording_notice("the program has left a daemon running; the recording goes on "
                                 "until that ends, or until Ctrl-C");
        }
        /* The Ctrl-C that ended the program may come twice. */
        const int number = ptop_signals_next(&session->signals, 0, &(bool){0});
        if (is_running && (number != 0 || session->was_told_to_end)) {
            ptop_collector_interrupt(session->collector);
            is_running = false;
            patient_until = ptop_now() + PATIENCE;
        } else if (number != 0 && ptop_now() > patient_until) {
            recording_notice("interrupted before the capture was finished");
            session->collector = NULL; /* its threads run on, until the process ends */
            *signal = number;
            return NULL;
        }
        poll(watched, PTOP_COUNT(watched), DAEMON_POLL_MS);
    }
    return ptop_collector_join(session->collector);
}

bool session_convert(const struct session *session, const struct ptop_outcome *outcome,
                     struct ptop_error *err) {
    if (session->client)
        served_end_capture(); /* the client converts it, and its messages follow those so far */
    if (!session->converted.path || outcome->is_empty)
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

void session_free(struct session *session) {
    ptop_collector_free(session->collector);
    ptop_buffer_free(&session->command);
    ptop_buffer_free(&session->capture_path);
}
