#include "tui/remote/client.h"

#include <fcntl.h>
#include <langinfo.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>

#include "record/collector/system.h"
#include "tui/cli/arguments.h"
#include "tui/commands/record/recording.h"
#include "tui/commands/record/session.h"
#include "tui/config/config.h"
#include "tui/text/quantity.h"

/* After so long without a heartbeat, Ctrl-C is unlikely to arrive. */
#define DOUBTFUL_SILENCE (5 * (int64_t)PTOP_NS_PER_S)

static bool asks_for_end(int number) {
    return number != SIGUSR1 && number != SIGUSR2;
}

/* Under nohup the program would ignore it too, if it ran here. */
static bool is_ignored_hangup(int number) {
    struct sigaction action;
    return number == SIGHUP && sigaction(SIGHUP, NULL, &action) == 0 &&
           action.sa_handler == SIG_IGN;
}

static bool goes_on(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    struct client *client = context;
    const int number = ptop_signals_next(&client->signals, -1, &(bool){0});
    if (number && asks_for_end(number) && !is_ignored_hangup(number)) {
        client->has_exited = true;
        client->wait_status = number;
    }
    return !client->has_exited;
}

static void tell_of_copy(const char *host, size_t bytes) {
    recording_notice("copying ptop to %s (%s); this is needed once for each version", host,
                     quantity_bytes((double)bytes).text);
}

static bool obey(void *context, enum ptop_relay_message message, struct ptop_text body,
                 struct ptop_error *err) {
    (void)err;
    struct client *client = context;
    if (message == PTOP_RELAY_EXIT) {
        client->has_exited = true;
        client->wait_status = (int)(ptop_relay_number(body) & UINT16_MAX);
    }
    return true;
}

static bool send_word(struct client *client, enum ptop_relay_message message, const char *word,
                      struct ptop_error *err) {
    return ptop_relay_send(&client->relay, message, (struct ptop_text){word, strlen(word) + 1},
                           err);
}

static bool send_variable(struct client *client, const char *name, struct ptop_error *err) {
    const char *value = getenv(name);
    return !value ||
           (ptop_relay_send(&client->relay, PTOP_RELAY_VARIABLES, ptop_text_of(name), err) &&
            ptop_relay_send(&client->relay, PTOP_RELAY_VARIABLES, ptop_text_of("="), err) &&
            send_word(client, PTOP_RELAY_VARIABLES, value, err));
}

/* A recorded program gets the host's environment. ptop's own screens look as they would here. */
static bool send_environment(struct client *client, uint32_t flags, struct ptop_error *err) {
    static const char *const of_screens[] = {"NO_COLOR", "COLUMNS", "ESCDELAY", "TMUX"};
    TRY(!(flags & PTOP_START_OUTPUT_IS_TERMINAL) || send_variable(client, "TERM", err));
    for (enum option option = 0; option < OPTION_COUNT; option++)
        TRY(!arguments_has_variable(client->command, option) ||
            send_variable(client, arguments_variable(option).text, err));
    if (client->command->runs_program)
        return true;
    for (size_t i = 0; i < PTOP_COUNT(of_screens); i++)
        TRY(send_variable(client, of_screens[i], err));
    const bool is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    return send_word(client, PTOP_RELAY_VARIABLES, is_utf8 ? "LC_ALL=C.UTF-8" : "LC_ALL=C", err);
}

static bool send_config(struct client *client, struct ptop_error *err) {
    struct ptop_buffer text = {0};
    const bool ok =
        config_read_text(&text, err) &&
        ptop_relay_send(&client->relay, PTOP_RELAY_CONFIG, ptop_buffer_text(&text), err);
    ptop_buffer_free(&text);
    return ok;
}

static bool send_window_size(struct client *client, struct ptop_error *err) {
    struct winsize now;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &now) != 0 ||
        (now.ws_row == client->window.ws_row && now.ws_col == client->window.ws_col))
        return true;
    client->window = now;
    return ptop_relay_send_number(&client->relay, PTOP_RELAY_WINDOW_SIZE,
                                  (uint32_t)now.ws_row << 16 | now.ws_col, err);
}

static bool send_request(struct client *client, uint32_t flags, uint32_t timeout,
                         struct ptop_error *err) {
    struct ptop_relay *relay = &client->relay;
    relay->timeout = timeout * (int64_t)PTOP_NS_PER_S;
    for (char *const *word = client->settings->words; *word; word++)
        TRY(send_word(client, PTOP_RELAY_WORDS, *word, err));
    return send_environment(client, flags, err) &&
           (!(flags & PTOP_START_FULL_SCREEN) || send_config(client, err)) &&
           ptop_relay_send(relay, PTOP_RELAY_HOST, ptop_text_of(client->settings->host), err) &&
           send_window_size(client, err) &&
           ptop_relay_send_number(relay, PTOP_RELAY_TIMEOUT, timeout, err) &&
           ptop_relay_send_number(relay, PTOP_RELAY_START, flags, err);
}

/* It only has to interrupt the wait. */
static void note_resize(int number) {
    (void)number;
}

bool client_start(struct client *client, uint32_t flags, struct ptop_error *err) {
    const struct ptop_login_options options = {
        client->settings->host, {goes_on, client}, tell_of_copy};
    uint32_t timeout;
    client->keyboard = -1;
    ptop_signals_keep_children(&client->signals);
    TRY(ptop_login_timeout(&timeout, err) && ptop_signals_divert(&client->signals, err));
    client->has_session = true;
    if (!ptop_login_to_agent(&options, &client->session, err))
        return client->has_exited;
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = note_resize, .sa_flags = SA_RESTART},
              NULL);
    ptop_relay_init(&client->relay, client->session.ssh.output, client->session.ssh.input, false,
                    obey, client);
    client->is_connected = true;
    return send_request(client, flags, timeout, err);
}

uint32_t client_output_flags(void) {
    struct stat output, errors;
    const bool are_one = fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
                         output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
    return (isatty(STDOUT_FILENO) ? PTOP_START_OUTPUT_IS_TERMINAL : 0U) |
           (are_one ? PTOP_START_ERRORS_JOIN_OUTPUT : 0U);
}

void client_connect(struct client *client, enum ptop_relay_stream stream, int descriptor) {
    if (stream == PTOP_RELAY_INPUT)
        client->keyboard = descriptor;
    ptop_relay_connect(&client->relay, stream, fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
}

bool client_turn(struct client *client, struct ptop_error *err) {
    struct pollfd watched[PTOP_RELAY_MOST_WATCHED] = {{client->signals.descriptor, POLLIN, 0},
                                                      {client->session.ssh.messages, POLLIN, 0}};
    /* A read in the background would stop ptop, and with it the heartbeat. */
    const pid_t foreground = tcgetpgrp(client->keyboard);
    client->relay.channels[PTOP_RELAY_INPUT].is_paused = foreground > 0 && foreground != getpgrp();
    TRY(ptop_relay_turn(&client->relay, watched, err) && send_window_size(client, err));
    if (watched[1].revents)
        ptop_ssh_session_read_messages(&client->session);
    if (client->has_exited && client->relay.link == PTOP_LINK_OPEN) {
        ptop_relay_disconnect(&client->relay, PTOP_LINK_CLOSED);
        ptop_close(&client->session.ssh.input);
    }
    return received_files_advance(&client->files, &client->relay, err);
}

bool client_pass_on(struct client *client, int number, bool is_shared, struct ptop_error *err) {
    struct ptop_relay *relay = &client->relay;
    if (is_ignored_hangup(number))
        return true;
    if (asks_for_end(number) && relay->link != PTOP_LINK_OPEN) {
        for (enum ptop_relay_stream stream = 0; stream < PTOP_RELAY_STREAM_COUNT; stream++)
            TRY(ptop_relay_abort(relay, stream, err));
    } else if (asks_for_end(number) && ptop_now() - relay->heard_at > DOUBTFUL_SILENCE) {
        ptop_relay_disconnect(relay, PTOP_LINK_SILENT);
    }
    return ptop_relay_send_number(relay, is_shared ? PTOP_RELAY_GROUP_SIGNAL : PTOP_RELAY_SIGNAL,
                                  (uint32_t)number, err);
}

bool client_is_done(const struct client *client) {
    if (!client->is_connected)
        return true;
    for (enum ptop_relay_stream stream = PTOP_RELAY_OUTPUT; stream < PTOP_RELAY_STREAM_COUNT;
         stream++)
        TRY(ptop_relay_is_done(&client->relay, stream));
    return client->relay.link != PTOP_LINK_OPEN;
}

bool client_check_end(struct client *client, struct ptop_error *err) {
    static const char expected[] = "a connection that lasts until the command ends";
    const char *host = client->settings->host;
    if (client->has_exited)
        return true;
    if (client->relay.link == PTOP_LINK_SILENT)
        return PTOP_FAIL(err, PTOP_E_READ, expected,
                         "The ptop on the host ends itself and all that it started. On an "
                         "unreliable network, set PTOP_HOST_TIMEOUT to more seconds.",
                         "lost the connection to %s: nothing came for %lld s", host,
                         (long long)((ptop_now() - client->relay.heard_at) / PTOP_NS_PER_S));
    ptop_ssh_session_ends_well(&client->session);
    ptop_ssh_session_fail(&client->session, err);
    return PTOP_FAIL(err, PTOP_E_READ, expected,
                     "The ptop on the host ends itself and all that it started. Run the command "
                     "again.",
                     "lost the connection to %s: %s", host, err->message);
}

void client_free(struct client *client) {
    enum { LEAVING_MS = 2000 };
    received_files_free(&client->files);
    if (client->is_connected)
        ptop_relay_free(&client->relay);
    if (client->is_connected && client->has_exited)
        ptop_ssh_await(&client->session.ssh, LEAVING_MS);
    if (client->has_session)
        ptop_ssh_end(&client->session.ssh);
}

static bool attend(struct client *client, int keyboard, struct ptop_error *err) {
    client_connect(client, PTOP_RELAY_INPUT, keyboard);
    client_connect(client, PTOP_RELAY_OUTPUT, STDOUT_FILENO);
    client_connect(client, PTOP_RELAY_ERRORS, STDERR_FILENO);
    TRY(ptop_relay_abort(&client->relay, PTOP_RELAY_CAPTURE, err));
    while (!client_is_done(client)) {
        bool is_shared;
        TRY(client_turn(client, err));
        for (int number; (number = ptop_signals_next(&client->signals, -1, &is_shared)) != 0;)
            TRY(client_pass_on(client, number, is_shared, err));
    }
    return true;
}

/* Ctrl-C stays a signal, so that it works when the connection does not. */
static bool attend_screen(struct client *client, int terminal, struct ptop_error *err) {
    /* Turns off the mouse, the keypad and any colour, shows the cursor, and leaves the screen. */
    static const char reset[] = "\033[?1000l\033[?1006l\033[?1l\033>\033[m\033[?25h\033[?1049l\r\n";
    struct termios before, raw;
    TRY(tcgetattr(terminal, &before) == 0 || PTOP_FAIL_SYSTEM(err, "read the terminal's modes"));
    raw = before;
    cfmakeraw(&raw);
    raw.c_lflag |= ISIG | NOFLSH;
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;
    tcsetattr(terminal, TCSADRAIN, &raw);
    const bool ok = attend(client, terminal, err);
    const int status = client->wait_status;
    if (!client->has_exited || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
        (void)!write(terminal, reset, strlen(reset));
    tcsetattr(terminal, TCSADRAIN, &before);
    return ok;
}

bool client_run(const struct command *command, struct request *request, struct ptop_error *err) {
    const bool is_top = command == &top_command;
    struct client client = {command, request->settings, .files.are_for_top = is_top};
    occupy_standard_descriptors();
    int terminal = is_top ? open("/dev/tty", O_RDWR | O_CLOEXEC) : -1;
    TRY(!is_top || terminal >= 0 ||
        PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a controlling terminal", "Run the command in a terminal.",
                  "cannot open /dev/tty for keys: %s", strerror(errno)));
    const uint32_t flags = is_top ? PTOP_START_FULL_SCREEN | PTOP_START_OUTPUT_IS_TERMINAL |
                                        PTOP_START_ERRORS_JOIN_OUTPUT
                                  : client_output_flags();
    bool ok = client_start(&client, flags, err);
    if (ok && client.is_connected)
        ok = (is_top ? attend_screen(&client, terminal, err) : attend(&client, -1, err)) &&
             client_check_end(&client, err);
    const int fault = client.relay.channels[PTOP_RELAY_OUTPUT].fault;
    ok = ok && (!fault || fault == EPIPE ||
                PTOP_FAIL(err, PTOP_E_WRITE, "a standard output that can be written",
                          "Free some space, or send the output elsewhere.",
                          "cannot write the output: %s", strerror(fault)));
    request->wait_status = client.wait_status;
    client_free(&client);
    ptop_close(&terminal);
    return ok;
}
