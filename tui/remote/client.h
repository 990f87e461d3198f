/* tui/remote/client.h: the user's end of --host. It sends the command line as it was typed, and
 * the ptop on the host parses it again. */
#ifndef PTOP_TUI_REMOTE_CLIENT_H
#define PTOP_TUI_REMOTE_CLIENT_H

#include <sys/ioctl.h>

#include "record/launch/child.h"
#include "record/launch/remote/login.h"
#include "tui/cli/command.h"
#include "tui/remote/received_files.h"

/* Set the first two members and `files`, and zero the rest. */
struct client {
    const struct command *command;
    const struct settings *settings;
    struct received_files files;
    struct ptop_signals signals;
    struct ptop_ssh_session session;
    struct ptop_relay relay;
    struct winsize window;
    int keyboard; /* if it is a terminal, it is read only in the foreground; borrowed */
    bool has_session, is_connected;
    bool has_exited; /* the command has, or the user has interrupted the login */
    int wait_status;
};

/* Logs in, and starts the command. `flags` are ptop_relay_start_flags. From now on signals arrive
 * at client->signals. If the user interrupts the login, that is no failure, but `is_connected`
 * stays false. Free the client whatever happens. */
bool client_start(struct client *client, uint32_t flags, struct ptop_error *err);
/* The flags that make the command's output behave as it would here. */
uint32_t client_output_flags(void);
/* Connects a stream to a copy of the descriptor. */
void client_connect(struct client *client, enum ptop_relay_stream stream, int descriptor);

/* Waits for a moment, and moves what can be moved. The caller then reads the signals. */
bool client_turn(struct client *client, struct ptop_error *err);
/* `is_shared` is as from ptop_signals_next. */
bool client_pass_on(struct client *client, int number, bool is_shared, struct ptop_error *err);
/* Whether the connection has ended, and all that came through it has been delivered. */
bool client_is_done(const struct client *client);
/* Fails if the connection was lost before the command ended. */
bool client_check_end(struct client *client, struct ptop_error *err);
void client_free(struct client *client);

/* Runs ptop top or ptop dump on the host. */
bool client_run(const struct command *command, struct request *request, struct ptop_error *err);

#endif
