/* ptop record --host HOST: the ptop on the host records, and this one writes the files. */
#include <sys/wait.h>

#include "record/collector/system.h"
#include "tui/cli/failure.h"
#include "tui/commands/record/recording.h"
#include "tui/commands/record/watch.h"
#include "tui/remote/client.h"

struct remote {
    struct session *session;
    struct client client;
    struct ptop_output output; /* without -o, an attach opens it when the process's name comes */
    enum { AWAITS_NAME, AWAITS_CONTENT, IS_WRITING, IS_CLOSED, IS_REPORTED } stage;
    enum { VIEWER_NONE, VIEWER_AWAITED, VIEWER_OPEN } viewing;
    struct ptop_child viewer;
    pid_t converter;
};

static const struct ptop_relay_channel *capture_of(const struct remote *remote) {
    return &remote->client.relay.channels[PTOP_RELAY_CAPTURE];
}

static bool accept_name(struct remote *remote, struct ptop_error *err) {
    struct ptop_relay *relay = &remote->client.relay;
    const struct ptop_text waiting = ptop_relay_peek(relay, PTOP_RELAY_CAPTURE);
    const size_t length = strnlen(waiting.at, waiting.len);
    if (length == waiting.len)
        return (!capture_of(remote)->has_ended && length <= LONGEST_FILE_NAME) ||
               ptop_relay_abort(relay, PTOP_RELAY_CAPTURE, err);
    TRY(remote->output.descriptor >= 0 ||
        ptop_output_open(&remote->output, &remote->session->options, waiting.at, err));
    if (remote->session->options.keep_last) {
        remote->client.files.capture = &remote->output;
        recording_tell_how_to_save(remote->session->options.keep_last);
    }
    remote->stage = AWAITS_CONTENT;
    return ptop_relay_consume(relay, PTOP_RELAY_CAPTURE, length + 1, err);
}

/* An existing file is overwritten only once there is something to write. */
static bool advance_capture(struct remote *remote, struct ptop_error *err) {
    struct ptop_relay *relay = &remote->client.relay;
    TRY(remote->stage != AWAITS_NAME || accept_name(remote, err));
    if (remote->stage == AWAITS_CONTENT && ptop_relay_peek(relay, PTOP_RELAY_CAPTURE).len) {
        TRY(ptop_output_vacate(&remote->output, err));
        client_connect(&remote->client, PTOP_RELAY_CAPTURE, remote->output.descriptor);
        remote->stage = IS_WRITING;
    }
    if (remote->stage >= IS_CLOSED || !ptop_relay_is_done(relay, PTOP_RELAY_CAPTURE))
        return true;
    remote->stage = IS_CLOSED;
    if (capture_of(remote)->delivered)
        return ptop_output_close(&remote->output, err);
    ptop_output_abandon(&remote->output);
    return true;
}

/* In a process of its own, since the program may still run and the heartbeat must go on. */
static bool start_conversion(struct remote *remote, struct ptop_error *err) {
    if ((remote->converter = fork()) != 0)
        return remote->converter > 0 || PTOP_FAIL_SYSTEM(err, "start a process");
    struct failure failure = {0};
    ptop_close(&remote->client.session.ssh.input);
    if (session_convert(remote->session, &(struct ptop_outcome){0}, &failure.error))
        _exit(EXIT_DONE);
    failure_print(stderr, &failure, false);
    _exit((int)failure_status(&failure));
}

static bool report_capture(struct remote *remote, struct ptop_error *err) {
    const struct ptop_relay_channel *capture = capture_of(remote);
    remote->stage = IS_REPORTED;
    if (capture->fault)
        recording_notice("the recording ended early: cannot write %s: %s", remote->output.path,
                         strerror(capture->fault));
    if (capture->delivered == 0)
        return true;
    recording_print_opening(&remote->output, capture->delivered);
    return !remote->session->converted.path || start_conversion(remote, err);
}

/* The host's messages have waited, so as not to disturb the viewer. */
static bool leave_viewer(struct remote *remote, struct ptop_error *err) {
    struct client *client = &remote->client;
    const bool was_open = remote->viewing == VIEWER_OPEN;
    remote->viewing = VIEWER_NONE;
    client_connect(client, PTOP_RELAY_ERRORS, STDERR_FILENO);
    const bool runs = client->relay.link == PTOP_LINK_OPEN;
    if (!client->settings->program)
        return !was_open || !runs || remote->stage >= IS_CLOSED ||
               client_pass_on(client, SIGINT, false, err);
    if (was_open)
        watch_tell_of_log(&remote->output);
    if (was_open && runs)
        recording_notice("it is still running on %s; Ctrl-C interrupts it", client->settings->host);
    return true;
}

static bool advance_viewer(struct remote *remote, struct ptop_error *err) {
    if (remote->viewing == VIEWER_OPEN)
        return !ptop_child_reap(&remote->viewer) || leave_viewer(remote, err);
    if (remote->viewing == VIEWER_NONE)
        return true;
    if (capture_of(remote)->delivered == 0)
        return remote->stage < IS_CLOSED || leave_viewer(remote, err);
    TRY(watch_start_viewer(remote->output.path, &remote->client.signals, &remote->viewer, err));
    remote->viewing = VIEWER_OPEN;
    return true;
}

/* While the viewer is open, the terminal's keys are the viewer's. */
static bool pass_on_signals(struct remote *remote, struct ptop_error *err) {
    struct client *client = &remote->client;
    bool is_shared;
    for (int number; (number = ptop_signals_next(&client->signals, -1, &is_shared)) != 0;) {
        const bool has_viewer = remote->viewing == VIEWER_OPEN;
        if (has_viewer && !is_shared && number != SIGUSR1 && number != SIGUSR2)
            ptop_child_pass_on(&remote->viewer, number, false);
        TRY((has_viewer && is_shared) || client_pass_on(client, number, is_shared, err));
    }
    return true;
}

/* `log` is -1 unless the program's output goes there. */
static bool attend(struct remote *remote, int log, struct ptop_error *err) {
    struct client *client = &remote->client;
    const bool is_live = remote->session->is_live;
    const bool reads = client->settings->program && !(is_live && isatty(STDIN_FILENO));
    client_connect(client, PTOP_RELAY_INPUT, reads ? STDIN_FILENO : -1);
    client_connect(client, PTOP_RELAY_OUTPUT, log >= 0 ? log : STDOUT_FILENO);
    if (is_live)
        remote->viewing = VIEWER_AWAITED;
    else
        client_connect(client, PTOP_RELAY_ERRORS, STDERR_FILENO);
    while (!client_is_done(client) || remote->viewing != VIEWER_NONE || remote->stage < IS_CLOSED) {
        TRY(client_turn(client, err) && pass_on_signals(remote, err) &&
            advance_capture(remote, err));
        if (remote->stage == IS_CLOSED && remote->viewing == VIEWER_NONE)
            TRY(report_capture(remote, err));
        TRY(advance_viewer(remote, err));
    }
    return (remote->stage == IS_REPORTED || report_capture(remote, err)) &&
           client_check_end(client, err);
}

static bool record(struct remote *remote, struct ptop_error *err) {
    struct session *session = remote->session;
    char *const *program = remote->client.settings->program;
    int log = -1;
    TRY(session_plan_conversion(session, err));
    TRY((!program && !session->options.output) ||
        ptop_output_open(&remote->output, &session->options, program ? program[0] : "", err));
    TRY(client_start(&remote->client, session->is_live ? 0 : client_output_flags(), err));
    if (!remote->client.is_connected)
        return true;
    TRY(!session->is_live || !program || watch_open_log(&remote->output, &log, err));
    const bool ok = attend(remote, log, err);
    ptop_close(&log);
    return ok;
}

bool session_record_on_host(struct session *session, const struct settings *settings,
                            int *wait_status, struct ptop_error *err) {
    struct remote remote = {
        session, {.command = &record_command, .settings = settings}, .output.descriptor = -1};
    const bool ok = record(&remote, err);
    *wait_status = remote.client.wait_status;
    if (capture_of(&remote)->delivered)
        ptop_close(&remote.output.descriptor);
    ptop_output_abandon(&remote.output);
    client_free(&remote.client);
    if (remote.viewing == VIEWER_OPEN)
        ptop_child_attend(&remote.viewer, &remote.client.signals, -1);
    int converted = 0;
    if (remote.converter > 0 && waitpid(remote.converter, &converted, 0) > 0 && converted != 0)
        *wait_status = converted;
    return ok;
}
