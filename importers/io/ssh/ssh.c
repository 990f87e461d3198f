#include "importers/io/ssh/ssh.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/array.h"
#include "importers/io/ssh/ssh_process.h"

/* What the host runs is the same for every file. It reads a request and the path from its input,
 * answers in a line, which may follow the chatter of a login script, and then sends the file.
 * The login shell may be csh or fish, so this is one line without a quote, a backslash or a "!".
 *
 * To follow, tail sends the file until the input ends, as it does when ptop or the connection goes
 * away. Beside it a loop waits for the recorder's lock, and then tells the final size. Without
 * flock, a .ptop file counts as being recorded if it lacks its last chunk. */
#define ANSWER "ptop-answer "
#define SIZE "ptop-size "
static const char remote_command[] =
    "exec sh -c '"
    "read mode length && p=$(dd bs=1 count=$length 2>/dev/null; echo x) || exit; p=${p%x}; "
    "refuse() { echo " ANSWER "$1; exit; }; "
    "test -e \"$p\" || refuse missing; test -f \"$p\" || refuse irregular; "
    "test -r \"$p\" || refuse denied; "
    "word() { dd bs=1 skip=$1 count=4 2>/dev/null | tr -cd A-Z; }; "
    "flock -s -n 0 <\"$p\" 2>/dev/null; lock=$?; state=whole; "
    "if test $lock = 0; then :; "
    "elif test -s \"$p\"; then "
    "test x$(word 1 <\"$p\") = xPTOP && state=growing; "
    "test x$(tail -c 16 \"$p\" | word 0) = xDONE && state=whole; "
    "elif test $lock = 1; then state=growing; fi; "
    "echo " ANSWER "$state; "
    "test $mode$state = followgrowing || exec cat \"$p\"; "
    "tail -c +1 -f \"$p\" & sender=$!; exec >/dev/null; "
    "test $lock = 1 && { until flock -s -n 3; do sleep 1; kill -0 $$ 2>/dev/null || exit; done; "
    "echo " SIZE "$(wc -c <&3) >&2; } 3<\"$p\" & "
    "read end; kill $sender"
    "'";

enum { KEPT_MESSAGE_BYTES = 600, LONGEST_LINE = 256, MOST_CHATTER = 1 << 20, EXIT_MS = 5000 };

struct line {
    char at[LONGEST_LINE];
    size_t len;
};

struct remote_file {
    struct ptop_stream stream;
    struct ptop_ssh_process ssh;
    struct ptop_load_progress progress; /* none while ssh logs in */
    bool echoes_messages;
    struct line message;
    char said[KEPT_MESSAGE_BYTES + 1]; /* the latest messages */
    uint64_t done, final_size;
};

/* Keeps the end of a line that is too long. Says whether the byte completes it. */
static bool extend_line(struct line *line, char byte, struct ptop_text *out) {
    if (byte == '\n') {
        *out = ptop_text_trim((struct ptop_text){line->at, line->len});
        line->len = 0;
        return true;
    }
    if (line->len == sizeof line->at)
        memmove(line->at, line->at + 1, --line->len);
    /* What a host says is shown as it is, so it must hold no control sequence. */
    line->at[line->len++] = (char)(byte >= ' ' && byte <= '~' ? byte : byte == '\r' ? ' ' : '?');
    return false;
}

static void note_message(struct remote_file *self, struct ptop_text message) {
    if (ptop_text_strip_prefix(&message, SIZE)) {
        ptop_text_to_u64(message, &self->final_size);
        return;
    }
    if (self->echoes_messages)
        dprintf(STDERR_FILENO, "%.*s\n", (int)message.len, message.at);
    if (message.len == 0)
        return;
    const size_t room = KEPT_MESSAGE_BYTES - message.len - 1;
    const char *kept = self->said;
    while (strlen(kept) > room)
        kept += PTOP_MIN(strcspn(kept, " ") + 1, strlen(kept));
    const size_t length = strlen(kept);
    memmove(self->said, kept, length);
    snprintf(self->said + length, sizeof self->said - length, "%s%.*s", length ? " " : "",
             (int)message.len, message.at);
}

static void read_messages(struct remote_file *self) {
    char bytes[4096];
    const ssize_t count = read(self->ssh.messages, bytes, sizeof bytes);
    struct ptop_text line;
    for (ssize_t i = 0; i < count; i++)
        if (extend_line(&self->message, bytes[i], &line))
            note_message(self, line);
    if (count == 0) {
        close(self->ssh.messages);
        self->ssh.messages = -1;
    }
}

/* A master connection that outlives ssh may hold the pipe open, so its end is not waited for. */
static bool ends_well(struct remote_file *self) {
    enum { MOST_READS = 32 };
    ptop_ssh_await(&self->ssh, EXIT_MS);
    for (int i = 0;
         i < MOST_READS && poll(&(struct pollfd){self->ssh.messages, POLLIN, 0}, 1, 0) > 0; i++)
        read_messages(self);
    struct ptop_text line;
    if (self->message.len && extend_line(&self->message, '\n', &line))
        note_message(self, line);
    return self->ssh.wait_status == 0;
}

static bool fail_with_messages(const struct remote_file *self, struct ptop_error *err) {
    const int status = self->ssh.wait_status;
    char ending[64];
    if (WIFSIGNALED(status))
        snprintf(ending, sizeof ending, "ssh was ended by signal %d", WTERMSIG(status));
    else
        snprintf(ending, sizeof ending, "ssh ended with status %d", WEXITSTATUS(status));
    return PTOP_FAIL(err, PTOP_E_READ, "a host on which ssh can run sh",
                     "Check that ssh HOST true works.", "%s%s%s", ending, *self->said ? ": " : "",
                     self->said);
}

/* *got is 0 at the end of ssh's output, or at the file's final size. */
static bool receive(struct remote_file *self, char *into, size_t capacity, size_t *got,
                    struct ptop_error *err) {
    for (*got = 0; self->done < self->final_size;) {
        struct pollfd watched[] = {{self->ssh.output, POLLIN, 0}, {self->ssh.messages, POLLIN, 0}};
        poll(watched, PTOP_COUNT(watched), PTOP_PROGRESS_PERIOD_MS);
        TRY(ptop_load_progress_report(self->progress, self->done, 0, err));
        if (watched[1].revents)
            read_messages(self);
        if (!watched[0].revents)
            continue;
        const ssize_t count = read(self->ssh.output, into, capacity);
        if (count >= 0) {
            *got = (size_t)count;
            break;
        }
        if (errno != EINTR)
            return PTOP_FAIL(err, PTOP_E_READ, "the output of ssh", "Run the command again.",
                             "cannot read from ssh: %s", strerror(errno));
    }
    return true;
}

static bool remote_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                        struct ptop_error *err) {
    struct remote_file *self = (struct remote_file *)stream;
    TRY(receive(self, into, capacity, got, err));
    self->done += *got;
    return *got || self->done >= self->final_size || ends_well(self) ||
           fail_with_messages(self, err);
}

static void remote_close(struct ptop_stream *stream) {
    struct remote_file *self = (struct remote_file *)stream;
    ptop_ssh_end(&self->ssh);
    free(self);
}

/* It fits the socket's buffer. If ssh has failed already, reading will tell why. */
static bool send_request(const struct remote_file *self, bool follows, struct ptop_text path,
                         struct ptop_error *err) {
    struct ptop_buffer request = {0};
    TRY(ptop_buffer_printf(&request, err, "%s %zu\n%s", follows ? "follow" : "read", path.len,
                           path.at));
    send(self->ssh.input, request.at, request.len, MSG_NOSIGNAL);
    ptop_buffer_free(&request);
    return true;
}

static bool interpret(struct ptop_text answer, const char *path, bool *is_being_recorded,
                      struct ptop_error *err) {
    *is_being_recorded = ptop_text_is(answer, "growing");
    return *is_being_recorded || ptop_text_is(answer, "whole") ||
           PTOP_FAIL(err, PTOP_E_READ, "a readable file on the host",
                     "Check the path: it starts at the root, or with /~/ at your home directory.",
                     "cannot read %.600s on the host: %s", path,
                     ptop_text_is(answer, "missing")  ? strerror(ENOENT)
                     : ptop_text_is(answer, "denied") ? strerror(EACCES)
                                                      : "Not a regular file");
}

/* Byte by byte, so as not to take any of the file. */
static bool await_answer(struct remote_file *self, const char *path, bool *is_being_recorded,
                         struct ptop_error *err) {
    struct line chatter = {0};
    size_t got = 1;
    for (size_t seen = 0; got && seen < MOST_CHATTER; seen++) {
        char byte;
        struct ptop_text line;
        TRY(receive(self, &byte, 1, &got, err));
        if (!got || !extend_line(&chatter, byte, &line))
            continue;
        const char *start = memmem(line.at, line.len, ANSWER, strlen(ANSWER));
        if (start)
            return interpret(
                ptop_text_slice(line, (size_t)(start - line.at) + strlen(ANSWER), line.len), path,
                is_being_recorded, err);
        note_message(self, line);
    }
    ends_well(self);
    return fail_with_messages(self, err);
}

bool ptop_ssh_open(const char *url, bool follows, struct ptop_load_progress progress,
                   struct ptop_stream **out, bool *is_being_recorded, struct ptop_error *err) {
    struct remote_file *self;
    *out = NULL;
    TRY(PTOP_NEW(self, 1, err));
    /* Logging in may need the user to read something, as when a key is to be touched. */
    *self = (struct remote_file){.stream = {remote_read, remote_close},
                                 .ssh = {.input = -1, .output = -1, .messages = -1},
                                 .echoes_messages = isatty(STDERR_FILENO),
                                 .final_size = UINT64_MAX};
    struct ptop_ssh_address address;
    const bool ok = ptop_ssh_address_parse(url, &address, err) &&
                    ptop_ssh_start(&address, remote_command, &self->ssh, err) &&
                    send_request(self, follows, ptop_buffer_text(&address.path), err) &&
                    await_answer(self, address.path.at, is_being_recorded, err);
    ptop_ssh_address_free(&address);
    if (!ok) {
        remote_close(&self->stream);
        return false;
    }
    self->progress = progress;
    self->echoes_messages = false;
    self->said[0] = '\0';
    *out = &self->stream;
    return true;
}
