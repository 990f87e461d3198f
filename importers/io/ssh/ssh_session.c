#include "importers/io/ssh/ssh_session.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/array.h"

enum { MOST_CHATTER = 1 << 20, EXIT_MS = 5000 };

bool ptop_ssh_session_start(struct ptop_ssh_session *out, const struct ptop_ssh_address *address,
                            const char *command, struct ptop_error *err) {
    *out = (struct ptop_ssh_session){.echoes_messages = isatty(STDERR_FILENO),
                                     .final_size = UINT64_MAX};
    return ptop_ssh_start(address, command, &out->ssh, err);
}

void ptop_ssh_session_go_quiet(struct ptop_ssh_session *session) {
    session->echoes_messages = false;
    session->said[0] = '\0';
}

/* Keeps the end of a line that is too long. Says whether the byte completes it. */
static bool extend_line(struct ptop_ssh_line *line, char byte, struct ptop_text *out) {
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

static void note_message(struct ptop_ssh_session *session, struct ptop_text message) {
    if (ptop_text_strip_prefix(&message, PTOP_SSH_SIZE)) {
        ptop_text_to_u64(message, &session->final_size);
        return;
    }
    if (session->echoes_messages)
        dprintf(STDERR_FILENO, "%.*s\n", (int)message.len, message.at);
    if (message.len == 0)
        return;
    const size_t room = PTOP_SSH_KEPT_MESSAGE_BYTES - message.len - 1;
    const char *kept = session->said;
    while (strlen(kept) > room)
        kept += PTOP_MIN(strcspn(kept, " ") + 1, strlen(kept));
    const size_t length = strlen(kept);
    memmove(session->said, kept, length);
    snprintf(session->said + length, sizeof session->said - length, "%s%.*s", length ? " " : "",
             (int)message.len, message.at);
}

void ptop_ssh_session_read_messages(struct ptop_ssh_session *session) {
    char bytes[4096];
    const ssize_t count = read(session->ssh.messages, bytes, sizeof bytes);
    struct ptop_text line;
    for (ssize_t i = 0; i < count; i++)
        if (extend_line(&session->message, bytes[i], &line))
            note_message(session, line);
    if (count == 0) {
        close(session->ssh.messages);
        session->ssh.messages = -1;
    }
}

/* A master connection that outlives ssh may hold the pipe open, so its end is not waited for. */
bool ptop_ssh_session_ends_well(struct ptop_ssh_session *session) {
    enum { MOST_READS = 32 };
    ptop_ssh_await(&session->ssh, EXIT_MS);
    for (int i = 0;
         i < MOST_READS && poll(&(struct pollfd){session->ssh.messages, POLLIN, 0}, 1, 0) > 0; i++)
        ptop_ssh_session_read_messages(session);
    struct ptop_text line;
    if (session->message.len && extend_line(&session->message, '\n', &line))
        note_message(session, line);
    return session->ssh.wait_status == 0;
}

bool ptop_ssh_session_fail(const struct ptop_ssh_session *session, struct ptop_error *err) {
    const int status = session->ssh.wait_status;
    char ending[64];
    if (WIFSIGNALED(status))
        snprintf(ending, sizeof ending, "ssh was ended by signal %d", WTERMSIG(status));
    else
        snprintf(ending, sizeof ending, "ssh ended with status %d", WEXITSTATUS(status));
    return PTOP_FAIL(err, PTOP_E_READ, "a host on which ssh can run sh",
                     "Check that ssh HOST true works.", "%s%s%s", ending,
                     *session->said ? ": " : "", session->said);
}

bool ptop_ssh_session_receive(struct ptop_ssh_session *session, char *into, size_t capacity,
                              size_t *got, struct ptop_error *err) {
    for (*got = 0; session->done < session->final_size;) {
        struct pollfd watched[] = {{session->ssh.output, POLLIN, 0},
                                   {session->ssh.messages, POLLIN, 0}};
        poll(watched, PTOP_COUNT(watched), PTOP_PROGRESS_PERIOD_MS);
        TRY(ptop_load_progress_report(session->progress, session->done, 0, err));
        if (watched[1].revents)
            ptop_ssh_session_read_messages(session);
        if (!watched[0].revents)
            continue;
        const ssize_t count = read(session->ssh.output, into, capacity);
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

bool ptop_ssh_session_send(struct ptop_ssh_session *session, struct ptop_text bytes,
                           struct ptop_error *err) {
    for (size_t done = 0; done < bytes.len;) {
        struct pollfd watched[] = {{session->ssh.input, POLLOUT, 0},
                                   {session->ssh.messages, POLLIN, 0},
                                   {session->ssh.output, 0, 0}};
        poll(watched, PTOP_COUNT(watched), PTOP_PROGRESS_PERIOD_MS);
        TRY(ptop_load_progress_report(session->progress, done, bytes.len, err));
        if (watched[1].revents)
            ptop_ssh_session_read_messages(session);
        const ssize_t sent = send(session->ssh.input, bytes.at + done, bytes.len - done,
                                  MSG_NOSIGNAL | MSG_DONTWAIT);
        if (watched[2].revents || (sent < 0 && errno != EAGAIN && errno != EINTR))
            break;
        done += (size_t)PTOP_MAX(sent, 0);
    }
    return true;
}

bool ptop_ssh_session_await(struct ptop_ssh_session *session, struct ptop_ssh_answer *out,
                            struct ptop_error *err) {
    struct ptop_ssh_line chatter = {0};
    size_t got = 1;
    for (size_t seen = 0; got && seen < MOST_CHATTER; seen++) {
        char byte;
        struct ptop_text line;
        TRY(ptop_ssh_session_receive(session, &byte, 1, &got, err));
        if (!got || !extend_line(&chatter, byte, &line))
            continue;
        const char *start = memmem(line.at, line.len, PTOP_SSH_ANSWER, strlen(PTOP_SSH_ANSWER));
        if (!start) {
            note_message(session, line);
            continue;
        }
        start += strlen(PTOP_SSH_ANSWER);
        snprintf(out->text, sizeof out->text, "%.*s", (int)(line.at + line.len - start), start);
        return true;
    }
    ptop_ssh_session_ends_well(session);
    return ptop_ssh_session_fail(session, err);
}
