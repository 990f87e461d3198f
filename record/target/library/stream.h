/* record/target/library/stream.h: the one path of a thread's events. They are written once: into
 * the collector's ring, or else into a buffer of the thread's own. A report or a capture on the
 * same thread is handed the same words. Nothing here is shared between threads. */
#ifndef PTOP_RECORD_TARGET_LIBRARY_STREAM_H
#define PTOP_RECORD_TARGET_LIBRARY_STREAM_H

#include "core/zones/words.h"
#include "record/target/library/clock.h"
#include "record/target/library/link.h"

enum listener_role { LISTENER_REPORT, LISTENER_CAPTURE, LISTENER_COUNT };

/* The first member of a listener's own state. */
struct listener {
    void (*hear)(struct listener *self, const uint64_t *words, size_t count);
    void (*end)(struct listener *self); /* its thread is ending */
};

enum { OWN_BUFFER_WORDS = 2048 };

struct thread_state {
    struct link link;
    struct listener *listeners[LISTENER_COUNT];
    const uint64_t *unheard;
    bool is_in_ring;
    ptop_clock_function *clock;
    void *clock_context;
    _Atomic uint64_t unread_head;
    ptop_fault fault;
    struct ptop_error error;
    uint64_t buffer[OWN_BUFFER_WORDS];
};

/* Small, because a library that is loaded late gets little thread-local room of this fast kind. */
struct stream {
    struct window window;
    uint64_t anchor_ticks, span; /* a span of 0 makes the next event set the clock */
    ptop_id named;               /* a greater id needs telling first */
    ptop_id quick_names;         /* ids below this may be timed by the counter with no more ado */
    bool uses_counter;
    struct thread_state *state; /* NULL until the thread needs one */
};

extern _Thread_local __attribute__((tls_model("initial-exec"))) struct stream this_stream;

/* NULL when out of memory. */
struct thread_state *thread_state(void);

static inline struct listener *stream_listener(enum listener_role role) {
    return this_stream.state ? this_stream.state->listeners[role] : NULL;
}

/* The thread must have its state. NULL removes the listener. */
void stream_set_listener(enum listener_role role, struct listener *listener);
/* Hands the listeners all that is new. */
void stream_deliver(void);

static inline bool anybody_listens(void) {
    return __atomic_load_n(&ptop_listeners_, __ATOMIC_RELAXED) != 0;
}

/* Whether this thread's events go anywhere. */
bool stream_is_heard(void);

/* Makes room for an event that mentions `name`, and gives its time. NULL when nobody listens. */
uint64_t *stream_reserve_slowly(ptop_id name, size_t words, uint32_t *ticks);

static inline uint64_t *stream_reserve(ptop_id name, size_t words, uint32_t *ticks) {
    const struct stream *stream = &this_stream;
    if (name < stream->quick_names &&
        (uintptr_t)stream->window.end - (uintptr_t)stream->window.at >= words * sizeof(uint64_t)) {
        const uint64_t since = ptop_processor_ticks() - stream->anchor_ticks;
        *ticks = (uint32_t)since;
        if (since < stream->span)
            return stream->window.at;
    }
    return stream_reserve_slowly(name, words, ticks);
}

/* The same for a word about the innermost zone, which needs no time. */
uint64_t *stream_reserve_untimed(size_t words);

/* Publishes at once, so that a crash loses nothing. */
static inline void stream_commit(uint64_t *end) {
    struct window *window = &this_stream.window;
    window->at = end;
    atomic_store_explicit(window->head, (uintptr_t)end + window->bias, memory_order_release);
}

ptop_id stream_write_slowly(enum ptop_word_kind kind, ptop_id name);

/* Returns `name`, or 0 when nobody listens. The rest is a tail call, so this needs no frame. */
static inline ptop_id stream_write(enum ptop_word_kind kind, ptop_id name) {
    const struct stream *stream = &this_stream;
    uint64_t *at = stream->window.at;
    if (__builtin_expect(name >= stream->quick_names || at == stream->window.end, 0))
        return stream_write_slowly(kind, name);
    const uint64_t since = ptop_processor_ticks() - stream->anchor_ticks;
    if (__builtin_expect(since >= stream->span, 0))
        return stream_write_slowly(kind, name);
    *at = ptop_word(kind, name, (uint32_t)since);
    stream_commit(at + 1);
    return name;
}

#endif
