#include "tui/remote/agent.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>

#include "record/collector/procfs.h"
#include "record/collector/system.h"
#include "record/launch/child.h"
#include "record/launch/remote/login.h"
#include "tui/cli/arguments.h"
#include "tui/cli/failure.h"
#include "tui/remote/served.h"

enum { LARGEST_REQUEST = 16 << 20, STEP_MS = 10, GRACE_MS = 3000, LAST_TRY_MS = 13000 };
enum { OURS, THEIRS };

/* There is one, and the command goes on using its words. */
static struct agent {
    struct ptop_relay relay;
    struct ptop_signals signals;
    struct ptop_buffer words, variables;
    struct served served;
    PTOP_ARRAY(char *) word_list;
    struct winsize window;
    uint32_t flags;
    pid_t command; /* 0 before it starts, and after it has been waited for */
    int wait_status, early_signal;
    bool may_start, has_exited, was_told_to_end;
} agent;

static bool append_request(struct ptop_buffer *text, struct ptop_text more,
                           struct ptop_error *err) {
    return text->len + more.len <= LARGEST_REQUEST
               ? ptop_buffer_append(text, more, err)
               : PTOP_FAIL(err, PTOP_E_LIMIT, "at most 16 MiB", "Shorten the command.",
                           "the command is too long");
}

/* The command tells the two apart by whether the signal was queued. */
static bool pass_signal(int number, bool is_for_group, struct ptop_error *err) {
    if (!agent.command && !agent.has_exited) {
        agent.early_signal = number;
        return true;
    }
    if (!agent.command) {
        /* The user will not wait for the rest of the output. */
        return number == SIGUSR1 || number == SIGUSR2 ||
               (ptop_relay_abort(&agent.relay, PTOP_RELAY_OUTPUT, err) &&
                ptop_relay_abort(&agent.relay, PTOP_RELAY_ERRORS, err));
    }
    if (!is_for_group || kill(-agent.command, number) != 0)
        sigqueue(agent.command, number, (union sigval){0});
    return true;
}

static bool obey(void *context, enum ptop_relay_message message, struct ptop_text body,
                 struct ptop_error *err) {
    (void)context;
    const uint32_t number = ptop_relay_number(body);
    switch (message) {
    case PTOP_RELAY_WORDS:
        return append_request(&agent.words, body, err);
    case PTOP_RELAY_VARIABLES:
        return append_request(&agent.variables, body, err);
    case PTOP_RELAY_CONFIG:
        return append_request(&agent.served.config, body, err);
    case PTOP_RELAY_HOST:
        return append_request(&agent.served.host, body, err);
    case PTOP_RELAY_TIMEOUT:
        agent.relay.timeout = PTOP_MAX(number, 1) * (int64_t)PTOP_NS_PER_S;
        return true;
    case PTOP_RELAY_START:
        agent.flags = number;
        agent.may_start = true;
        return true;
    case PTOP_RELAY_WINDOW_SIZE:
        agent.window =
            (struct winsize){.ws_row = (uint16_t)(number >> 16), .ws_col = (uint16_t)number};
        ioctl(agent.relay.channels[PTOP_RELAY_OUTPUT].descriptor, TIOCSWINSZ, &agent.window);
        return true;
    case PTOP_RELAY_SIGNAL:
    case PTOP_RELAY_GROUP_SIGNAL:
        return pass_signal((int)(number % NSIG), message == PTOP_RELAY_GROUP_SIGNAL, err);
    case PTOP_RELAY_FILE_REPLY:
        send(agent.relay.channels[PTOP_RELAY_FILES].descriptor, body.at, body.len, MSG_NOSIGNAL);
        return true;
    default:
        return true;
    }
}

/* A terminal that is not the whole screen leaves line ends to the user's own. */
static bool open_terminal(int ends[2]) {
    struct termios modes;
    ends[OURS] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    TRY(ends[OURS] >= 0 && grantpt(ends[OURS]) == 0 && unlockpt(ends[OURS]) == 0);
    const char *path = ptsname(ends[OURS]);
    TRY(path && (ends[THEIRS] = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC)) >= 0 &&
        tcgetattr(ends[THEIRS], &modes) == 0);
    modes.c_cc[VSUSP] = _POSIX_VDISABLE;
    if (!(agent.flags & PTOP_START_FULL_SCREEN))
        modes.c_oflag &= ~(tcflag_t)OPOST;
    return tcsetattr(ends[THEIRS], TCSANOW, &modes) == 0 &&
           ioctl(ends[OURS], TIOCSWINSZ, &agent.window) == 0;
}

static bool open_stream(enum ptop_relay_stream stream, int all[PTOP_RELAY_STREAM_COUNT][2]) {
    int *ends = all[stream], pipe_ends[2];
    if (stream == PTOP_RELAY_FILES)
        return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    if (stream == PTOP_RELAY_OUTPUT && (agent.flags & PTOP_START_OUTPUT_IS_TERMINAL))
        return open_terminal(ends);
    const bool is_input = stream == PTOP_RELAY_INPUT;
    if ((is_input && (agent.flags & PTOP_START_FULL_SCREEN)) ||
        (stream == PTOP_RELAY_ERRORS && (agent.flags & PTOP_START_ERRORS_JOIN_OUTPUT))) {
        ends[OURS] = is_input ? fcntl(all[PTOP_RELAY_OUTPUT][OURS], F_DUPFD_CLOEXEC, 0) : -1;
        ends[THEIRS] = fcntl(all[PTOP_RELAY_OUTPUT][THEIRS], F_DUPFD_CLOEXEC, 0);
        return ends[THEIRS] >= 0;
    }
    TRY(pipe2(pipe_ends, O_CLOEXEC) == 0);
    ends[OURS] = pipe_ends[is_input];
    ends[THEIRS] = pipe_ends[!is_input];
    return true;
}

/* The options come from the user's variables, and never from the host's. */
static void adopt_variables(void) {
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (arguments_has_variable(&record_command, option))
            unsetenv(arguments_variable(option).text);
    for (size_t at = 0; at < agent.variables.len; at += strlen(agent.variables.at + at) + 1)
        putenv(agent.variables.at + at);
}

static void become_command(int ends[PTOP_RELAY_STREAM_COUNT][2]) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        dup2(ends[PTOP_RELAY_INPUT + standard][THEIRS], standard);
        close(ends[PTOP_RELAY_INPUT + standard][THEIRS]);
    }
    if (agent.flags & PTOP_START_FULL_SCREEN)
        ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    ptop_relay_free(&agent.relay);
    close(agent.signals.descriptor);
    agent.served.capture = ends[PTOP_RELAY_CAPTURE][THEIRS];
    agent.served.files = ends[PTOP_RELAY_FILES][THEIRS];
    served_begin(agent.served);
    adopt_variables();
    sigprocmask(SIG_SETMASK, &agent.signals.old_mask, NULL);
}

static bool start_command(bool *is_command, struct ptop_error *err) {
    static const enum ptop_relay_stream order[] = {PTOP_RELAY_OUTPUT, PTOP_RELAY_INPUT,
                                                   PTOP_RELAY_ERRORS, PTOP_RELAY_CAPTURE,
                                                   PTOP_RELAY_FILES};
    int ends[PTOP_RELAY_STREAM_COUNT][2];
    for (size_t at = 0; at < agent.words.len; at += strlen(agent.words.at + at) + 1)
        TRY(PTOP_PUSH(&agent.word_list, err, agent.words.at + at));
    TRY(PTOP_PUSH(&agent.word_list, err, NULL));
    for (size_t i = 0; i < PTOP_COUNT(order); i++) {
        TRY(open_stream(order[i], ends) || PTOP_FAIL_SYSTEM(err, "create a pipe or a terminal"));
        fcntl(ends[order[i]][OURS], F_SETFL, O_NONBLOCK);
        ptop_relay_connect(&agent.relay, order[i], ends[order[i]][OURS]);
    }
    agent.served.agent = getpid();
    const pid_t pid = fork();
    TRY(pid >= 0 || PTOP_FAIL_SYSTEM(err, "start a process"));
    agent.command = pid;
    *is_command = pid == 0;
    if (*is_command)
        become_command(ends);
    for (size_t i = 0; !*is_command && i < PTOP_RELAY_STREAM_COUNT; i++)
        close(ends[i][THEIRS]);
    return *is_command || !agent.early_signal || pass_signal(agent.early_signal, false, err);
}

/* Orphans become the agent's children too. False once there is no child at all. */
static bool reap(void) {
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid != agent.command)
            continue;
        agent.command = 0;
        agent.has_exited = true;
        agent.wait_status = status;
        for (enum ptop_relay_stream stream = PTOP_RELAY_OUTPUT; stream < PTOP_RELAY_STREAM_COUNT;
             stream++)
            ptop_relay_drain(&agent.relay, stream);
    }
    return pid == 0;
}

static bool take_turn(struct ptop_error *err) {
    struct pollfd watched[PTOP_RELAY_MOST_WATCHED] = {{agent.signals.descriptor, POLLIN, 0},
                                                      {.fd = -1}};
    TRY(ptop_relay_turn(&agent.relay, watched, err));
    for (int number; (number = ptop_signals_next(&agent.signals, -1, &(bool){0})) != 0;) {
        if (number == SIGUSR1 || number == SIGUSR2)
            TRY(pass_signal(number, false, err));
        else
            agent.was_told_to_end = true;
    }
    reap();
    return true;
}

static bool is_connected(void) {
    return agent.relay.link == PTOP_LINK_OPEN && !agent.was_told_to_end;
}

static bool has_sent_everything(void) {
    for (enum ptop_relay_stream stream = PTOP_RELAY_OUTPUT; stream < PTOP_RELAY_STREAM_COUNT;
         stream++)
        TRY(ptop_relay_is_done(&agent.relay, stream));
    return agent.has_exited;
}

/* *is_finished says that the command's end was reported. */
static bool attend(bool *is_finished, struct ptop_error *err) {
    while (is_connected() && !has_sent_everything())
        TRY(take_turn(err));
    *is_finished = is_connected();
    TRY(!*is_finished ||
        ptop_relay_send_number(&agent.relay, PTOP_RELAY_EXIT, (uint32_t)agent.wait_status, err));
    /* The client hangs up when it has the status. */
    while (is_connected())
        TRY(take_turn(err));
    *is_finished = *is_finished && agent.relay.link == PTOP_LINK_CLOSED;
    return true;
}

/* A process that the command attached to is no descendant, so it is left alone. */
static void signal_descendants(int number) {
    struct ptop_pids found = {0};
    struct ptop_error ignored;
    ptop_process_children(getpid(), &found, &ignored);
    for (uint32_t i = 0; i < found.len; i++)
        ptop_process_children(found.at[i], &found, &ignored);
    for (uint32_t i = 0; i < found.len; i++)
        kill(found.at[i], number);
    if (found.len == 0 && agent.command) /* /proc does not list children here */
        kill(-agent.command, number);
    free(found.at);
}

static void end_everything(void) {
    signal_descendants(SIGTERM);
    signal_descendants(SIGCONT);
    ptop_relay_free(&agent.relay);
    for (const int64_t start = ptop_clock_ms(); reap() && ptop_clock_ms() - start < LAST_TRY_MS;
         poll(NULL, 0, STEP_MS))
        if (ptop_clock_ms() - start >= GRACE_MS)
            signal_descendants(SIGKILL);
}

static bool prepare(const char *folder, struct ptop_error *err) {
    ptop_relay_init(&agent.relay, STDIN_FILENO, STDOUT_FILENO, true, obey, NULL);
    prctl(PR_SET_NAME, "ptop");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    ptop_signals_keep_children(&agent.signals);
    TRY(ptop_signals_divert(&agent.signals, err));
    TRY((chdir(folder) == 0 && setenv("PWD", folder, true) == 0) ||
        PTOP_FAIL_SYSTEM(err, "enter the home directory"));
    return ptop_buffer_append(&agent.relay.unsent, ptop_text_of(PTOP_AGENT_GREETING), err);
}

char *const *agent_serve(const char *folder) {
    struct failure failure = {0};
    struct ptop_error *err = &failure.error;
    bool is_command = false, is_finished = false, ok = prepare(folder, err);
    while (ok && is_connected() && !agent.may_start)
        ok = take_turn(err);
    ok = ok && (!is_connected() || start_command(&is_command, err));
    if (is_command)
        return agent.word_list.at;
    ok = ok && attend(&is_finished, err);
    if (!ok)
        failure_print(stderr, &failure, false);
    if (!is_finished)
        end_everything();
    _exit(ok ? EXIT_DONE : EXIT_BAD_USE);
}
