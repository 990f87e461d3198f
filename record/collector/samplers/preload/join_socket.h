/* record/collector/samplers/preload/join_socket.h: the socket at which a program gets the arena. It
 * never waits. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_JOIN_SOCKET_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_JOIN_SOCKET_H

#include <poll.h>

#include "core/base/error.h"
#include "record/target/protocol.h"

enum { PTOP_JOIN_CALLERS = 128 };

struct ptop_join_socket {
    int listener;
    char address[PTOP_ADDRESS_BYTES]; /* the value of PTOP_COLLECTOR_VARIABLE */
    char token[PTOP_TOKEN_BYTES];
    uint32_t caller_count;
    struct ptop_caller {
        int socket;
        uint32_t received;
        struct ptop_hello hello;
    } callers[PTOP_JOIN_CALLERS]; /* clients with an incomplete request, oldest first */
};

struct ptop_admitted {
    uint32_t len;
    int32_t pids[2 * PTOP_JOIN_CALLERS];
};

/* Close it even on failure. */
bool ptop_join_socket_open(int arena, struct ptop_join_socket *out, struct ptop_error *err);
void ptop_join_socket_close(struct ptop_join_socket *join_socket);

/* Fills at most PTOP_JOIN_CALLERS + 1 entries, and returns how many. */
nfds_t ptop_join_socket_watch(const struct ptop_join_socket *join_socket, struct pollfd *out);
/* Sends the arena's descriptor to each client that has sent the token. */
void ptop_join_socket_answer(struct ptop_join_socket *join_socket, int arena,
                             struct ptop_admitted *out);

#endif
