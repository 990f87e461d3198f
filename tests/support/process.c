#include "tests/support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_LIMIT_S = 60, CANNOT_RUN = 127 };

PTOP_PRINTF(1, 0) static const char *script_of(const char *format, va_list arguments) {
    char *command;
    assert_true(vasprintf(&command, format, arguments) >= 0);
    own(command, free);
    const char *build = getenv("PTOP_BUILD");
    char *folder = realpath(build ? build : "build", NULL);
    assert_non_null(folder);
    own(folder, free);
    return format_text("unset COLUMNS TMUX; export XDG_CONFIG_HOME=/dev/null LC_ALL=C.UTF-8 "
                       "TERM=xterm PATH='%s':\"$PATH\"; %s",
                       folder, command);
}

__attribute__((noreturn)) static void become_shell(const char *script, int in, int out, int err) {
    if (dup2(in, STDIN_FILENO) >= 0 && dup2(out, STDOUT_FILENO) >= 0 &&
        dup2(err, STDERR_FILENO) >= 0) {
        signal(SIGINT, SIG_DFL);
        signal(SIGPIPE, SIG_DFL);
        alarm(TIME_LIMIT_S);
        execlp("bash", "bash", "-o", "pipefail", "-c", script, (char *)NULL);
    }
    _exit(CANNOT_RUN);
}

static struct outcome wait_for(pid_t pid) {
    int status;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    if (WIFSIGNALED(status))
        return (struct outcome){.status = -1, .signal = WTERMSIG(status)};
    return (struct outcome){.status = WEXITSTATUS(status)};
}

static bool read_more(int descriptor, struct ptop_buffer *buffer) {
    char bytes[1 << 16];
    const ssize_t got = read(descriptor, bytes, sizeof bytes);
    if (got > 0)
        MUST(ptop_buffer_append(buffer, (struct ptop_text){bytes, (size_t)got}, &test_error));
    return got > 0;
}

static const char *contents_of(const char *path) {
    const int descriptor = open(path, O_RDONLY);
    assert_true(descriptor >= 0);
    struct ptop_buffer buffer = {0};
    while (read_more(descriptor, &buffer))
        continue;
    close(descriptor);
    return buffer.at ? own(buffer.at, free) : "";
}

static void remove_file(void *path) {
    unlink(path);
}

const char *file_of(const char *text) {
    const char *folder = getenv("TMPDIR");
    char *path = format_text("%s/ptop-test.XXXXXX", folder ? folder : P_tmpdir);
    const int descriptor = mkstemp(path);
    assert_true(descriptor >= 0);
    own(path, remove_file);
    assert_int_equal(write(descriptor, text, strlen(text)), strlen(text));
    close(descriptor);
    return path;
}

static struct outcome run_script(const char *script) {
    const char *out = file_of(""), *err = file_of("");
    const pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0)
        become_shell(script, open("/dev/null", O_RDONLY), open(out, O_WRONLY), open(err, O_WRONLY));
    struct outcome outcome = wait_for(pid);
    outcome.out = contents_of(out);
    outcome.err = contents_of(err);
    return outcome;
}

struct outcome shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *script = script_of(format, arguments);
    va_end(arguments);
    return run_script(script);
}

const char *output_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *script = script_of(format, arguments);
    va_end(arguments);
    const struct outcome outcome = run_script(script);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static void end_session(void *pointer) {
    struct terminal_session *session = pointer;
    if (session->pid > 0) {
        kill(session->pid, SIGKILL);
        waitpid(session->pid, NULL, 0);
    }
    close(session->terminal);
    ptop_buffer_free(&session->shown);
    free(session);
}

struct terminal_session *pty_start(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *script = script_of(format, arguments);
    va_end(arguments);

    struct terminal_session *session;
    MUST(PTOP_NEW(session, 1, &test_error));
    session->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    own(session, end_session);
    assert_true(grantpt(session->terminal) == 0 && unlockpt(session->terminal) == 0);
    session->pid = fork();
    assert_true(session->pid >= 0);
    if (session->pid == 0) {
        setsid();
        const int terminal = open(ptsname(session->terminal), O_RDWR);
        become_shell(script, terminal, terminal, terminal);
    }
    return session;
}

static bool read_terminal(struct terminal_session *session) {
    struct pollfd wanted = {.fd = session->terminal, .events = POLLIN};
    assert_int_equal(poll(&wanted, 1, TIME_LIMIT_S * 1000), 1);
    return read_more(session->terminal, &session->shown);
}

void pty_await(struct terminal_session *session, const char *text) {
    while (!strstr(ptop_buffer_text(&session->shown).at, text) && read_terminal(session))
        continue;
    assert_holds(ptop_buffer_text(&session->shown).at, text);
}

void pty_type(struct terminal_session *session, const char *keys) {
    assert_int_equal(write(session->terminal, keys, strlen(keys)), strlen(keys));
}

struct outcome pty_finish(struct terminal_session *session) {
    while (read_terminal(session))
        continue;
    struct outcome outcome = wait_for(session->pid);
    session->pid = 0;
    outcome.out = ptop_buffer_text(&session->shown).at;
    outcome.err = "";
    return outcome;
}

void check_holds(const char *text, const char *part, bool wanted, const char *file, int line) {
    if ((strstr(text, part) != NULL) == wanted)
        return;
    fprintf(stderr, "%s \"%s\" in:\n%.4000s\n", wanted ? "Missing" : "Unwanted", part, text);
    _fail(file, line);
}
