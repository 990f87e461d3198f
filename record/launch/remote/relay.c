#include "record/launch/remote/relay.h"

#include <fcntl.h>
#include <limits.h>

#include "core/base/array.h"
#include "record/collector/system.h"

enum packet_kind {
    PACKET_DATA,
    PACKET_END,
    PACKET_CONSUMED, /* so many more bytes may be sent */
    PACKET_REFUSED,
    PACKET_MESSAGE,
    PACKET_HEARTBEAT,
};
enum { HEAD_BYTES = 4, NUMBER_BYTES = 4, LARGEST_BODY = 32 << 10, HEARTBEATS_IN_TIMEOUT = 4 };
/* A signal must not wait behind much data. */
enum { MOST_UNSENT_DATA = 2 * LARGEST_BODY };

void ptop_relay_init(struct ptop_relay *out, int from_peer, int to_peer, bool is_host,
                     ptop_relay_handler *on_message, void *context) {
    *out = (struct ptop_relay){from_peer,
                               to_peer,
                               on_message,
                               context,
                               .timeout = PTOP_RELAY_USUAL_TIMEOUT_S * (int64_t)PTOP_NS_PER_S,
                               .heard_at = ptop_now()};
    fcntl(from_peer, F_SETFL, O_NONBLOCK);
    fcntl(to_peer, F_SETFL, O_NONBLOCK);
    for (enum ptop_relay_stream stream = 0; stream < PTOP_RELAY_STREAM_COUNT; stream++)
        out->channels[stream] = (struct ptop_relay_channel){
            -1, .is_outgoing = is_host != (stream == PTOP_RELAY_INPUT), .is_paused = true};
}

void ptop_relay_free(struct ptop_relay *relay) {
    for (enum ptop_relay_stream stream = 0; stream < PTOP_RELAY_STREAM_COUNT; stream++) {
        ptop_close(&relay->channels[stream].descriptor);
        ptop_buffer_free(&relay->channels[stream].queue);
    }
    ptop_buffer_free(&relay->received);
    ptop_buffer_free(&relay->unsent);
}

static void drop_front(struct ptop_buffer *buffer, size_t size) {
    buffer->len -= size;
    if (size)
        memmove(buffer->at, buffer->at + size, buffer->len);
}

static bool send_packet(struct ptop_relay *relay, enum packet_kind kind, unsigned subject,
                        struct ptop_text body, struct ptop_error *err) {
    const char head[HEAD_BYTES] = {(char)kind, (char)subject, (char)body.len,
                                   (char)(body.len >> 8)};
    relay->spoke_at = ptop_now();
    return relay->link != PTOP_LINK_OPEN ||
           (ptop_buffer_append(&relay->unsent, (struct ptop_text){head, sizeof head}, err) &&
            ptop_buffer_append(&relay->unsent, body, err));
}

static bool send_number(struct ptop_relay *relay, enum packet_kind kind, unsigned subject,
                        uint32_t number, struct ptop_error *err) {
    char bytes[NUMBER_BYTES];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(number >> (8 * i));
    return send_packet(relay, kind, subject, (struct ptop_text){bytes, sizeof bytes}, err);
}

uint32_t ptop_relay_number(struct ptop_text body) {
    uint32_t number = 0;
    for (size_t i = 0; body.len == NUMBER_BYTES && i < NUMBER_BYTES; i++)
        number |= (uint32_t)(uint8_t)body.at[i] << (8 * i);
    return number;
}

bool ptop_relay_send(struct ptop_relay *relay, enum ptop_relay_message message,
                     struct ptop_text body, struct ptop_error *err) {
    for (size_t at = 0; at < body.len; at += LARGEST_BODY)
        TRY(send_packet(relay, PACKET_MESSAGE, message,
                        ptop_text_slice(body, at, PTOP_MIN(body.len, at + LARGEST_BODY)), err));
    return true;
}

bool ptop_relay_send_number(struct ptop_relay *relay, enum ptop_relay_message message,
                            uint32_t number, struct ptop_error *err) {
    return send_number(relay, PACKET_MESSAGE, message, number, err);
}

void ptop_relay_connect(struct ptop_relay *relay, enum ptop_relay_stream stream, int descriptor) {
    relay->channels[stream].descriptor = descriptor;
    relay->channels[stream].is_paused = false;
}

/* A process that was left behind may go on writing, so there is a limit. No pipe holds more. */
void ptop_relay_drain(struct ptop_relay *relay, enum ptop_relay_stream stream) {
    relay->channels[stream].drain_budget = PTOP_RELAY_WINDOW;
}

bool ptop_relay_abort(struct ptop_relay *relay, enum ptop_relay_stream stream,
                      struct ptop_error *err) {
    struct ptop_relay_channel *channel = &relay->channels[stream];
    const bool is_news = !channel->has_ended;
    ptop_close(&channel->descriptor);
    channel->has_ended = channel->is_refused = true;
    channel->queue.len = channel->queue_start = 0;
    return !is_news || send_packet(relay, channel->is_outgoing ? PACKET_END : PACKET_REFUSED,
                                   stream, ptop_text_of(""), err);
}

struct ptop_text ptop_relay_peek(const struct ptop_relay *relay, enum ptop_relay_stream stream) {
    const struct ptop_relay_channel *channel = &relay->channels[stream];
    return ptop_text_slice(ptop_buffer_text(&channel->queue), channel->queue_start,
                           channel->queue.len);
}

bool ptop_relay_is_done(const struct ptop_relay *relay, enum ptop_relay_stream stream) {
    return relay->channels[stream].has_ended && ptop_relay_peek(relay, stream).len == 0;
}

bool ptop_relay_consume(struct ptop_relay *relay, enum ptop_relay_stream stream, size_t size,
                        struct ptop_error *err) {
    struct ptop_relay_channel *channel = &relay->channels[stream];
    channel->queue_start += size;
    if (channel->queue_start >= channel->queue.len / 2) {
        drop_front(&channel->queue, channel->queue_start);
        channel->queue_start = 0;
    }
    return size == 0 || send_number(relay, PACKET_CONSUMED, stream, (uint32_t)size, err);
}

void ptop_relay_disconnect(struct ptop_relay *relay, enum ptop_link_state state) {
    relay->link = state;
    relay->unsent.len = 0;
    for (enum ptop_relay_stream stream = 0; stream < PTOP_RELAY_STREAM_COUNT; stream++)
        relay->channels[stream].has_ended = true;
}

static bool fail_as_garbled(struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_READ, "only ptop's own data on the connection",
                     "Check that the shell's start-up files on the host leave nothing running "
                     "that prints.",
                     "unexpected data came through ssh");
}

static bool accept_packet(struct ptop_relay *relay, enum packet_kind kind, unsigned subject,
                          struct ptop_text body, struct ptop_error *err) {
    if (kind == PACKET_HEARTBEAT)
        return true;
    if (kind == PACKET_MESSAGE && subject < PTOP_RELAY_MESSAGE_COUNT)
        return relay->on_message(relay->context, (enum ptop_relay_message)subject, body, err);
    TRY(subject < PTOP_RELAY_STREAM_COUNT || fail_as_garbled(err));
    const enum ptop_relay_stream stream = (enum ptop_relay_stream)subject;
    struct ptop_relay_channel *channel = &relay->channels[stream];
    TRY(channel->is_outgoing == (kind == PACKET_CONSUMED || kind == PACKET_REFUSED) ||
        fail_as_garbled(err));
    switch (kind) {
    case PACKET_DATA:
        if (channel->is_refused)
            return true;
        TRY((!channel->has_ended &&
             ptop_relay_peek(relay, stream).len + body.len <= PTOP_RELAY_WINDOW) ||
            fail_as_garbled(err));
        return ptop_buffer_append(&channel->queue, body, err);
    case PACKET_END:
        channel->has_ended = true;
        return true;
    case PACKET_CONSUMED:
        TRY(ptop_relay_number(body) <= channel->in_flight || fail_as_garbled(err));
        channel->in_flight -= ptop_relay_number(body);
        return true;
    case PACKET_REFUSED:
        return ptop_relay_abort(relay, stream, err);
    default:
        return fail_as_garbled(err);
    }
}

bool ptop_relay_accept(struct ptop_relay *relay, struct ptop_text bytes, struct ptop_error *err) {
    TRY(ptop_buffer_append(&relay->received, bytes, err));
    size_t at = 0;
    while (relay->received.len - at >= HEAD_BYTES) {
        const uint8_t *head = (const uint8_t *)relay->received.at + at;
        const size_t size = head[2] | (size_t)head[3] << 8;
        TRY((head[0] <= PACKET_HEARTBEAT && size <= LARGEST_BODY) || fail_as_garbled(err));
        if (relay->received.len - at - HEAD_BYTES < size)
            break;
        TRY(accept_packet(relay, (enum packet_kind)head[0], head[1],
                          (struct ptop_text){(const char *)head + HEAD_BYTES, size}, err));
        at += HEAD_BYTES + size;
    }
    drop_front(&relay->received, at);
    return true;
}

static bool should_retry(ssize_t result) {
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

/* It always tries, so that a ptop that was suspended does not take its own pause for silence. */
static bool listen_to_peer(struct ptop_relay *relay, struct ptop_error *err) {
    char bytes[2 * LARGEST_BODY];
    const int64_t now = ptop_now();
    const ssize_t got = read(relay->from_peer, bytes, sizeof bytes);
    if (got > 0) {
        relay->heard_at = ptop_now();
        return ptop_relay_accept(relay, (struct ptop_text){bytes, (size_t)got}, err);
    }
    if (!should_retry(got))
        ptop_relay_disconnect(relay, PTOP_LINK_CLOSED);
    else if (now - relay->heard_at > relay->timeout)
        ptop_relay_disconnect(relay, PTOP_LINK_SILENT);
    return true;
}

/* After a failure the peer's last words may still be waiting to be read. */
static void speak_to_peer(struct ptop_relay *relay) {
    if (relay->unsent.len == 0)
        return;
    const ssize_t sent = write(relay->to_peer, relay->unsent.at, relay->unsent.len);
    if (!should_retry(sent))
        drop_front(&relay->unsent, sent < 0 ? relay->unsent.len : (size_t)sent);
}

static bool may_send(const struct ptop_relay *relay, const struct ptop_relay_channel *channel) {
    return !channel->has_ended && !channel->is_paused && relay->unsent.len < MOST_UNSENT_DATA &&
           channel->in_flight + LARGEST_BODY <= PTOP_RELAY_WINDOW;
}

static bool send_stream(struct ptop_relay *relay, enum ptop_relay_stream stream,
                        struct ptop_error *err) {
    struct ptop_relay_channel *channel = &relay->channels[stream];
    char bytes[LARGEST_BODY];
    const ssize_t got =
        channel->descriptor < 0 ? 0 : read(channel->descriptor, bytes, sizeof bytes);
    if (got <= 0)
        return (should_retry(got) && !channel->drain_budget) ||
               ptop_relay_abort(relay, stream, err);
    channel->in_flight += (size_t)got;
    TRY(send_packet(relay, PACKET_DATA, stream, (struct ptop_text){bytes, (size_t)got}, err));
    if (!channel->drain_budget)
        return true;
    channel->drain_budget -= PTOP_MIN(channel->drain_budget, (size_t)got);
    return channel->drain_budget || ptop_relay_abort(relay, stream, err);
}

/* The descriptor may be shared with other programs, so it is left blocking. A pipe that polls as
 * writable takes PIPE_BUF bytes without waiting. */
static bool deliver_stream(struct ptop_relay *relay, enum ptop_relay_stream stream,
                           struct ptop_error *err) {
    struct ptop_relay_channel *channel = &relay->channels[stream];
    const struct ptop_text waiting = ptop_relay_peek(relay, stream);
    size_t done = 0;
    while (done < waiting.len && !channel->fault &&
           poll(&(struct pollfd){channel->descriptor, POLLOUT, 0}, 1, 0) > 0) {
        const ssize_t written =
            write(channel->descriptor, waiting.at + done, PTOP_MIN(waiting.len - done, PIPE_BUF));
        if (should_retry(written))
            break;
        channel->fault = written < 0 ? errno : 0;
        done += (size_t)PTOP_MAX(written, 0);
    }
    channel->delivered += done;
    TRY(channel->fault ? ptop_relay_abort(relay, stream, err)
                       : ptop_relay_consume(relay, stream, done, err));
    if (channel->descriptor >= 0 && ptop_relay_is_done(relay, stream)) {
        channel->fault = close(channel->descriptor) == 0 ? 0 : errno;
        channel->descriptor = -1;
    }
    return true;
}

bool ptop_relay_turn(struct ptop_relay *relay, struct pollfd watched[PTOP_RELAY_MOST_WATCHED],
                     struct ptop_error *err) {
    enum { FROM_PEER = PTOP_RELAY_STREAM_COUNT, TO_PEER, WATCHED };
    const bool is_open = relay->link == PTOP_LINK_OPEN;
    const int64_t period = PTOP_MIN(relay->timeout / HEARTBEATS_IN_TIMEOUT, PTOP_NS_PER_S);
    if (ptop_now() - relay->spoke_at >= period / 2 && relay->unsent.len == 0)
        TRY(send_packet(relay, PACKET_HEARTBEAT, 0, ptop_text_of(""), err));
    speak_to_peer(relay);

    struct pollfd all[WATCHED + PTOP_RELAY_MOST_WATCHED] = {
        [FROM_PEER] = {is_open ? relay->from_peer : -1, POLLIN, 0},
        [TO_PEER] = {relay->unsent.len ? relay->to_peer : -1, POLLOUT, 0}};
    bool is_due[PTOP_RELAY_STREAM_COUNT] = {0}, is_any_due = false;
    for (enum ptop_relay_stream stream = 0; stream < PTOP_RELAY_STREAM_COUNT; stream++) {
        const struct ptop_relay_channel *channel = &relay->channels[stream];
        const bool is_active = channel->is_outgoing ? may_send(relay, channel)
                                                    : ptop_relay_peek(relay, stream).len != 0;
        all[stream] = (struct pollfd){is_active ? channel->descriptor : -1,
                                      channel->is_outgoing ? POLLIN : POLLOUT, 0};
        is_any_due |= is_due[stream] =
            is_active && channel->is_outgoing && (channel->drain_budget || channel->descriptor < 0);
    }
    memcpy(all + WATCHED, watched, PTOP_RELAY_MOST_WATCHED * sizeof *watched);
    poll(all, PTOP_COUNT(all), is_any_due ? 0 : (int)(period / PTOP_NS_PER_MS));
    memcpy(watched, all + WATCHED, PTOP_RELAY_MOST_WATCHED * sizeof *watched);

    TRY(!is_open || listen_to_peer(relay, err));
    for (enum ptop_relay_stream stream = 0; stream < PTOP_RELAY_STREAM_COUNT; stream++) {
        const struct ptop_relay_channel *channel = &relay->channels[stream];
        if (!channel->is_outgoing)
            TRY(channel->descriptor < 0 || deliver_stream(relay, stream, err));
        else if ((all[stream].revents || is_due[stream]) && !channel->has_ended)
            TRY(send_stream(relay, stream, err));
    }
    speak_to_peer(relay);
    return true;
}
