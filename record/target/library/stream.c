#include "record/target/library/stream.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "record/target/gate.h"
#include "record/target/library/fault.h"

/* One for a recording, until it is known that there is none, and one for each listener. So the
 * first event decides, and needs no constructor to have run. */
int ptop_listeners_ = 1;

_Thread_local __attribute__((tls_model("initial-exec"))) struct stream this_stream;

static pthread_key_t ending_key;
static bool has_ending_key;

static void close_window(struct stream *stream) {
    *stream = (struct stream){.state = stream->state};
    stream->state->unheard = NULL;
    stream->state->is_in_ring = false;
}

void stream_deliver(void) {
    struct thread_state *state = this_stream.state;
    if (!state || state->unheard == this_stream.window.at)
        return;
    const uint64_t *words = state->unheard;
    const size_t count = (size_t)(this_stream.window.at - words);
    state->unheard += count;
    if (!state->is_in_ring)
        link_note_missed(&state->link, words, count);
    for (size_t role = 0; role < LISTENER_COUNT; role++)
        if (state->listeners[role])
            state->listeners[role]->hear(state->listeners[role], words, count);
}

static void end_thread(void *untyped_state) {
    struct thread_state *state = untyped_state;
    stream_deliver();
    for (size_t role = 0; role < LISTENER_COUNT; role++)
        if (state->listeners[role])
            state->listeners[role]->end(state->listeners[role]);
    link_close(&state->link);
    this_stream = (struct stream){0};
    free(state);
}

/* The parent may overwrite its ring as soon as the fork is over. */
static void prepare_fork(void) {
    stream_deliver();
}

static void begin_forked_child(void) {
    link_restart_in_child(this_stream.state ? &this_stream.state->link : NULL);
    if (this_stream.state)
        close_window(&this_stream);
}

/* The next event must take the slow path: seccomp's strict mode forbids the processor's counter. */
static void prepare_for_filter(void) {
    stream_deliver();
    if (this_stream.state)
        close_window(&this_stream);
}

static void watch_threads(void) {
    if (&ptop_gate)
        ptop_gate.on_closing = prepare_for_filter;
    has_ending_key = pthread_key_create(&ending_key, end_thread) == 0;
    pthread_atfork(prepare_fork, NULL, begin_forked_child);
}

struct thread_state *thread_state(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!this_stream.state) {
        pthread_once(&once, watch_threads);
        this_stream.state = calloc(1, sizeof *this_stream.state);
        if (this_stream.state && has_ending_key)
            pthread_setspecific(ending_key, this_stream.state);
    }
    return this_stream.state;
}

void stream_set_listener(enum listener_role role, struct listener *listener) {
    struct thread_state *state = this_stream.state;
    stream_deliver();
    __atomic_fetch_add(&ptop_listeners_, (listener != NULL) - (state->listeners[role] != NULL),
                       __ATOMIC_RELAXED);
    state->listeners[role] = listener;
    /* A new listener needs the clock set, and one that has left may have been the last. */
    close_window(&this_stream);
}

static bool has_listener(const struct thread_state *state) {
    return state && (state->listeners[LISTENER_REPORT] || state->listeners[LISTENER_CAPTURE]);
}

static bool is_recorded(void) {
    static atomic_bool is_known_absent;
    if (atomic_load_explicit(&is_known_absent, memory_order_relaxed))
        return false;
    const enum link_state state = link_join();
    if (state == LINK_ABSENT && !atomic_exchange(&is_known_absent, true))
        __atomic_fetch_sub(&ptop_listeners_, 1, __ATOMIC_RELAXED);
    return state == LINK_JOINED;
}

bool stream_is_heard(void) {
    const int saved_errno = errno;
    const struct thread_state *state = this_stream.state;
    const bool has_ring_or_may =
        state ? !state->clock && (state->link.ring.slot || !state->link.has_tried)
              : !gate_is_closed();
    const bool is_heard =
        this_stream.window.at || has_listener(state) || (has_ring_or_may && is_recorded());
    errno = saved_errno;
    return is_heard;
}

static bool open_window(struct stream *stream, ptop_id name, size_t words) {
    struct thread_state *state = stream_is_heard() ? thread_state() : NULL;
    TRY(state);
    stream_deliver();
    close_window(stream);
    /* Times from the program's own clock would mean nothing beside the samples. */
    state->is_in_ring = !state->clock && is_recorded() &&
                        link_open_window(&state->link, name, words, &stream->window);
    if (!state->is_in_ring) {
        state->link.has_tried |= !state->clock && is_recorded();
        TRY(state->link.ring.slot || has_listener(state));
        stream->window = (struct window){state->buffer, state->buffer + OWN_BUFFER_WORDS,
                                         &state->unread_head, 0};
    }
    state->unheard = stream->window.at;
    stream->named = state->is_in_ring ? state->link.named : PTOP_MOST_NAMES;
    stream->uses_counter = !state->clock && counter_is_sound();
    stream->quick_names = stream->uses_counter ? stream->named + 1 : 0;
    return true;
}

static bool has_room(const struct stream *stream, ptop_id name, size_t words) {
    return stream->window.at && (size_t)(stream->window.end - stream->window.at) >= words &&
           name <= stream->named;
}

static void write_anchor(struct stream *stream, struct clock_anchor anchor) {
    uint64_t *at = stream->window.at;
    at[0] = ptop_word(PTOP_WORD_CLOCK, 0, 0);
    at[1] = (uint64_t)anchor.nanoseconds;
    memcpy(&at[2], &anchor.nanoseconds_per_tick, sizeof at[2]);
    stream_commit(at + PTOP_CLOCK_WORDS);
    stream->anchor_ticks = anchor.ticks;
    stream->span = anchor.span;
}

static int64_t read_plain_clock(const struct thread_state *state) {
    const int64_t now = state->clock ? state->clock(state->clock_context) : monotonic_nanoseconds();
    return PTOP_MAX(now, 0);
}

static uint64_t *reserve(struct stream *stream, ptop_id name, size_t words, uint32_t *ticks) {
    const bool is_plain = has_room(stream, name, words) && !stream->uses_counter;
    int64_t now = is_plain ? read_plain_clock(stream->state) : 0;
    if (is_plain && (uint64_t)now - stream->anchor_ticks < stream->span) {
        *ticks = (uint32_t)((uint64_t)now - stream->anchor_ticks);
        return stream->window.at;
    }
    if (name > PTOP_MOST_NAMES || !open_window(stream, name, PTOP_CLOCK_WORDS + words))
        return NULL;
    if (!is_plain && !stream->uses_counter)
        now = read_plain_clock(stream->state);
    write_anchor(stream,
                 stream->uses_counter ? counter_anchor() : plain_anchor(now, LONGEST_ANCHOR_NS));
    *ticks = 0;
    return stream->window.at;
}

uint64_t *stream_reserve_slowly(ptop_id name, size_t words, uint32_t *ticks) {
    const int saved_errno = errno;
    uint64_t *at = reserve(&this_stream, name, words, ticks);
    errno = saved_errno;
    return at;
}

ptop_id stream_write_slowly(enum ptop_word_kind kind, ptop_id name) {
    uint32_t ticks;
    uint64_t *at = stream_reserve_slowly(name, 1, &ticks);
    if (!at)
        return 0;
    *at = ptop_word(kind, name, ticks);
    stream_commit(at + 1);
    return name;
}

uint64_t *stream_reserve_untimed(size_t words) {
    const int saved_errno = errno;
    const bool is_open = has_room(&this_stream, 0, words) || open_window(&this_stream, 0, words);
    errno = saved_errno;
    return is_open ? this_stream.window.at : NULL;
}

const ptop_fault *ptop_set_clock(ptop_clock_function *clock, void *context) {
    struct thread_state *state = thread_state();
    if (!state)
        return fault_no_memory();
    if (has_listener(state))
        return fault_new(FAULT_STATE, "the clock cannot change during a report or a capture");
    stream_deliver();
    close_window(&this_stream);
    state->link.gap.is_open |= state->link.ring.slot != NULL;
    state->clock = clock;
    state->clock_context = context;
    return NULL;
}
