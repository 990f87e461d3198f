/* record/collector/samplers/preload/join_socket.h: the socket at which a program gets the arena. It
 * never waits. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_JOIN_SOCKET_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_JOIN_SOCKET_H

#include <poll.h>

#include "core/base/error.h"
#include "record/target/protocol.h"

enum { PTOP_DOOR_CALLERS = 128 };

struct ptop_door {
    int listener;
    char address[PTOP_ADDRESS_BYTES]; /* the value of PTOP_COLLECTOR_VARIABLE */
    char token[PTOP_TOKEN_BYTES];
    uint32_t caller_count;
    struct ptop_caller {
        int socket;
        uint32_t received;
        struct ptop_hello hello;
    } callers[PTOP_DOOR_CALLERS]; /* yet to finish their hello; the oldest comes first */
};

struct ptop_admitted {
    uint32_t len;
    int32_t pids[2 * PTOP_DOOR_CALLERS];
};

/* Close it even on failure. */
bool ptop_door_open(struct ptop_door *out, struct ptop_error *err);
void ptop_door_close(struct ptop_door *door);

/* Fills at most PTOP_DOOR_CALLERS + 1 entries, and returns how many. */
nfds_t ptop_door_watch(const struct ptop_door *door, struct pollfd *out);
/* Gives the arena to each caller that has shown the token. */
void ptop_door_answer(struct ptop_door *door, int arena, struct ptop_admitted *out);

#endif
