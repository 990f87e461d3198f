/* record/launch/remote/relay.h: several streams and small messages over one connection, in both
 * directions. Both ends run the same code, on one thread.
 *
 * A packet is its kind, its subject, a length of 16 bits, and that many bytes. A stream may have
 * only PTOP_RELAY_WINDOW bytes on their way, so a slow reader holds up nothing else. Each end sends
 * a heartbeat, so that the other notices a connection that has gone silent. */
#ifndef PTOP_RECORD_LAUNCH_REMOTE_RELAY_H
#define PTOP_RECORD_LAUNCH_REMOTE_RELAY_H

#include <poll.h>

#include "core/base/text.h"

/* Raise it with any change to what the two ends say to each other. */
#define PTOP_RELAY_VERSION "1"

enum {
    PTOP_RELAY_WINDOW = 2 << 20,
    PTOP_RELAY_USUAL_TIMEOUT_S = 30,
    PTOP_RELAY_MOST_WATCHED = 2, /* descriptors of the caller's */
};

/* The input goes to the host. The others come from it. */
enum ptop_relay_stream {
    PTOP_RELAY_INPUT,
    PTOP_RELAY_OUTPUT,
    PTOP_RELAY_ERRORS,
    PTOP_RELAY_CAPTURE,
    PTOP_RELAY_FILES,
    PTOP_RELAY_STREAM_COUNT,
};

enum ptop_relay_message {
    /* To the host, before the start. A long text comes in several messages. */
    PTOP_RELAY_WORDS,     /* the command line; each word ends in a NUL */
    PTOP_RELAY_VARIABLES, /* NAME=VALUE; likewise */
    PTOP_RELAY_CONFIG,    /* the user's config file */
    PTOP_RELAY_HOST,      /* as the user named it */
    PTOP_RELAY_TIMEOUT,   /* seconds */
    PTOP_RELAY_START,     /* a ptop_relay_start_flags */
    /* To the host. */
    PTOP_RELAY_WINDOW_SIZE,  /* rows << 16 | columns */
    PTOP_RELAY_SIGNAL,       /* for ptop alone */
    PTOP_RELAY_GROUP_SIGNAL, /* from the terminal, and so for the whole process group */
    PTOP_RELAY_FILE_REPLY,   /* see tui/remote/served.h */
    /* From the host, after the end of all its streams. */
    PTOP_RELAY_EXIT, /* a wait status */
    PTOP_RELAY_MESSAGE_COUNT,
};

enum ptop_relay_start_flags {
    PTOP_START_OUTPUT_IS_TERMINAL = 1,
    PTOP_START_ERRORS_JOIN_OUTPUT = 2,
    PTOP_START_FULL_SCREEN = 4, /* the terminal is also the input, and controls the command */
};

struct ptop_relay_channel {
    int descriptor; /* owned. Without one, an incoming stream waits in the queue. */
    bool is_outgoing;
    bool is_paused;  /* an outgoing stream is not read */
    bool has_ended;  /* its last byte has been sent, or has come */
    bool is_refused; /* what comes is thrown away */
    int fault;       /* the errno of a write that failed, or 0 */
    size_t in_flight, drain_budget;
    uint64_t delivered;
    struct ptop_buffer queue;
    size_t queue_start;
};

enum ptop_link_state { PTOP_LINK_OPEN, PTOP_LINK_CLOSED, PTOP_LINK_SILENT };

typedef bool ptop_relay_handler(void *context, enum ptop_relay_message message,
                                struct ptop_text body, struct ptop_error *err);

struct ptop_relay {
    int from_peer, to_peer; /* borrowed */
    ptop_relay_handler *on_message;
    void *context;
    enum ptop_link_state link;
    int64_t timeout, heard_at, spoke_at;
    struct ptop_buffer received, unsent;
    struct ptop_relay_channel channels[PTOP_RELAY_STREAM_COUNT];
};

/* Sets both descriptors not to block. Outgoing streams start paused. The caller must block SIGPIPE.
 */
void ptop_relay_init(struct ptop_relay *out, int from_peer, int to_peer, bool is_host,
                     ptop_relay_handler *on_message, void *context);
void ptop_relay_free(struct ptop_relay *relay);

/* Takes over the descriptor. An outgoing stream that is given -1 is empty. */
void ptop_relay_connect(struct ptop_relay *relay, enum ptop_relay_stream stream, int descriptor);
/* Sends what can be read of an outgoing stream without waiting, and then ends it. */
void ptop_relay_drain(struct ptop_relay *relay, enum ptop_relay_stream stream);
/* Closes a stream at once. The writer of an incoming stream then finds a broken pipe. */
bool ptop_relay_abort(struct ptop_relay *relay, enum ptop_relay_stream stream,
                      struct ptop_error *err);
/* Whether the stream has ended, and nothing of it is left in the queue. */
bool ptop_relay_is_done(const struct ptop_relay *relay, enum ptop_relay_stream stream);

/* For an incoming stream that has no descriptor: what has come, and how much of it was used. */
struct ptop_text ptop_relay_peek(const struct ptop_relay *relay, enum ptop_relay_stream stream);
bool ptop_relay_consume(struct ptop_relay *relay, enum ptop_relay_stream stream, size_t size,
                        struct ptop_error *err);

bool ptop_relay_send(struct ptop_relay *relay, enum ptop_relay_message message,
                     struct ptop_text body, struct ptop_error *err);
bool ptop_relay_send_number(struct ptop_relay *relay, enum ptop_relay_message message,
                            uint32_t number, struct ptop_error *err);
/* 0 if the body is not a number. */
uint32_t ptop_relay_number(struct ptop_text body);

/* Waits up to a second for the connection, a stream, one of `watched` or a signal handler, and
 * moves what can be moved. A lost connection is no failure: it changes `link`, and ends the
 * streams. */
bool ptop_relay_turn(struct ptop_relay *relay, struct pollfd watched[PTOP_RELAY_MOST_WATCHED],
                     struct ptop_error *err);
/* The part of a turn that interprets bytes from the peer. */
bool ptop_relay_accept(struct ptop_relay *relay, struct ptop_text bytes, struct ptop_error *err);
void ptop_relay_disconnect(struct ptop_relay *relay, enum ptop_link_state state);

#endif
