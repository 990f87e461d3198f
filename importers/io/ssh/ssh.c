#include "importers/io/ssh/ssh.h"

#include <errno.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "importers/io/ssh/ssh_session.h"

/* What the host runs is the same for every file. It reads a request and the path from its input,
 * answers in a line, which may follow the chatter of a login script, and then sends the file.
 * The login shell may be csh or fish, so this is one line without a quote, a backslash or a "!".
 *
 * To follow, tail sends the file until the input ends, as it does when ptop or the connection goes
 * away. Beside it a loop waits for the recorder's lock, and then tells the final size. Without
 * flock, a .ptop file counts as being recorded if it lacks its last chunk. */
static const char remote_command[] =
    "exec sh -c '"
    "read mode length && p=$(dd bs=1 count=$length 2>/dev/null; echo x) || exit; p=${p%x}; "
    "refuse() { echo " PTOP_SSH_ANSWER "$1; exit; }; "
    "test -e \"$p\" || refuse missing; test -f \"$p\" || refuse irregular; "
    "test -r \"$p\" || refuse denied; "
    "word() { dd bs=1 skip=$1 count=4 2>/dev/null | tr -cd A-Z; }; "
    "flock -s -n 0 <\"$p\" 2>/dev/null; lock=$?; state=whole; "
    "if test $lock = 0; then :; "
    "elif test -s \"$p\"; then "
    "test x$(word 1 <\"$p\") = xPTOP && state=growing; "
    "test x$(tail -c 16 \"$p\" | word 0) = xDONE && state=whole; "
    "elif test $lock = 1; then state=growing; fi; "
    "echo " PTOP_SSH_ANSWER "$state; "
    "test $mode$state = followgrowing || exec cat \"$p\"; "
    "tail -c +1 -f \"$p\" & sender=$!; exec >/dev/null; "
    "test $lock = 1 && { until flock -s -n 3; do sleep 1; kill -0 $$ 2>/dev/null || exit; done; "
    "echo " PTOP_SSH_SIZE "$(wc -c <&3) >&2; } 3<\"$p\" & "
    "read end; kill $sender"
    "'";

struct remote_file {
    struct ptop_stream stream;
    struct ptop_ssh_session session;
};

static bool remote_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                        struct ptop_error *err) {
    struct ptop_ssh_session *session = &((struct remote_file *)stream)->session;
    TRY(ptop_ssh_session_receive(session, into, capacity, got, err));
    session->done += *got;
    return *got || session->done >= session->final_size || ptop_ssh_session_ends_well(session) ||
           ptop_ssh_session_fail(session, err);
}

static void remote_close(struct ptop_stream *stream) {
    struct remote_file *self = (struct remote_file *)stream;
    ptop_ssh_end(&self->session.ssh);
    free(self);
}

static bool send_request(struct ptop_ssh_session *session, bool follows, struct ptop_text path,
                         struct ptop_error *err) {
    struct ptop_buffer request = {0};
    const bool ok = ptop_buffer_printf(&request, err, "%s %zu\n%s", follows ? "follow" : "read",
                                       path.len, path.at) &&
                    ptop_ssh_session_send(session, ptop_buffer_text(&request), err);
    ptop_buffer_free(&request);
    return ok;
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

bool ptop_ssh_open(const char *url, bool follows, struct ptop_load_progress progress,
                   struct ptop_stream **out, bool *is_being_recorded, struct ptop_error *err) {
    struct remote_file *self;
    *out = NULL;
    TRY(PTOP_NEW(self, 1, err));
    *self = (struct remote_file){.stream = {remote_read, remote_close},
                                 .session.ssh = {.input = -1, .output = -1, .messages = -1}};
    struct ptop_ssh_session *session = &self->session;
    struct ptop_ssh_address address;
    struct ptop_ssh_answer answer;
    const bool ok = ptop_ssh_address_parse(url, &address, err) &&
                    ptop_ssh_session_start(session, &address, remote_command, err) &&
                    send_request(session, follows, ptop_buffer_text(&address.path), err) &&
                    ptop_ssh_session_await(session, &answer, err) &&
                    interpret(ptop_text_of(answer.text), address.path.at, is_being_recorded, err);
    ptop_ssh_address_free(&address);
    if (!ok) {
        remote_close(&self->stream);
        return false;
    }
    session->progress = progress;
    ptop_ssh_session_go_quiet(session);
    *out = &self->stream;
    return true;
}
