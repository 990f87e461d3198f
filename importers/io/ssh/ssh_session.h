/* importers/io/ssh/ssh_session.h: a dialogue with a shell command on a host. The command's answers
 * are lines that start with PTOP_SSH_ANSWER, since a login script may print other text first. */
#ifndef PTOP_IMPORTERS_IO_SSH_SSH_SESSION_H
#define PTOP_IMPORTERS_IO_SSH_SSH_SESSION_H

#include "importers/io/load_progress.h"
#include "importers/io/ssh/ssh_process.h"

#define PTOP_SSH_ANSWER "ptop-answer "
/* On standard error, it announces the size of an output that does not end by itself. */
#define PTOP_SSH_SIZE "ptop-size "

enum { PTOP_SSH_KEPT_MESSAGE_BYTES = 600, PTOP_SSH_LONGEST_LINE = 256 };

struct ptop_ssh_line {
    char at[PTOP_SSH_LONGEST_LINE];
    size_t len;
};

struct ptop_ssh_session {
    struct ptop_ssh_process ssh;
    struct ptop_load_progress progress; /* called during each wait; none at first */
    bool echoes_messages;
    struct ptop_ssh_line message;
    char said[PTOP_SSH_KEPT_MESSAGE_BYTES + 1]; /* the latest messages, made printable */
    uint64_t done, final_size;
};

struct ptop_ssh_answer {
    char text[PTOP_SSH_LONGEST_LINE + 1]; /* printable */
};

/* Messages are shown on a terminal at first: logging in may need the user to read something, as
 * when a key is to be touched. Call ptop_ssh_end on the process even after a failure. */
bool ptop_ssh_session_start(struct ptop_ssh_session *out, const struct ptop_ssh_address *address,
                            const char *command, struct ptop_error *err);
/* Stops showing messages, and forgets those so far. */
void ptop_ssh_session_go_quiet(struct ptop_ssh_session *session);

/* Fails only by being cancelled. If the command has ended, the next answer will tell why. */
bool ptop_ssh_session_send(struct ptop_ssh_session *session, struct ptop_text bytes,
                           struct ptop_error *err);
/* Reads nothing beyond the answer's line. */
bool ptop_ssh_session_await(struct ptop_ssh_session *session, struct ptop_ssh_answer *out,
                            struct ptop_error *err);
/* *got is 0 at the end of the output, or once `done` has reached its announced size. */
bool ptop_ssh_session_receive(struct ptop_ssh_session *session, char *into, size_t capacity,
                              size_t *got, struct ptop_error *err);
/* For when ssh.messages is readable. */
void ptop_ssh_session_read_messages(struct ptop_ssh_session *session);

/* Waits for ssh to exit, and says whether it succeeded. */
bool ptop_ssh_session_ends_well(struct ptop_ssh_session *session);
/* After that, fails with how it ended and what it said. */
bool ptop_ssh_session_fail(const struct ptop_ssh_session *session, struct ptop_error *err);

#endif
