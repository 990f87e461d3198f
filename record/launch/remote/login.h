/* record/launch/remote/login.h: logs in to a host, copies the portable ptop there unless it is
 * there already, and starts it as an agent. All of that uses one connection. */
#ifndef PTOP_RECORD_LAUNCH_REMOTE_LOGIN_H
#define PTOP_RECORD_LAUNCH_REMOTE_LOGIN_H

#include "importers/io/ssh/ssh_session.h"
#include "record/launch/remote/relay.h"

/* Starts the agent. The directory in which it is to work follows. */
#define PTOP_AGENT_OPTION "--serve"
/* The agent's first line. After it the connection is a relay. */
#define PTOP_AGENT_GREETING PTOP_SSH_ANSWER "ready " PTOP_RELAY_VERSION "\n"

struct ptop_login_options {
    const char *host;                   /* [USER@]HOST[:PORT] */
    struct ptop_load_progress progress; /* can cancel, also while ssh asks for a password */
    void (*on_copy)(const char *host, size_t bytes);
};

/* End the session even on failure. */
bool ptop_login_to_agent(const struct ptop_login_options *options, struct ptop_ssh_session *out,
                         struct ptop_error *err);
/* How long a connection may be silent, from PTOP_HOST_TIMEOUT. */
bool ptop_login_timeout(uint32_t *seconds, struct ptop_error *err);

#endif
