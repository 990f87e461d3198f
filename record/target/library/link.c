#include "record/target/library/link.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/zones/words.h"
#include "record/target/filters.h"
#include "record/target/gate.h"
#include "record/target/join.h"
#include "record/target/library/clock.h"
#include "record/target/library/names.h"

#define RING_WORDS (PTOP_RING_BYTES / sizeof(uint64_t))
enum {
    WINDOW_WORDS = 8192,
    /* A gap ends only with room to spare, or a slow collector would cause one after another. */
    ROOM_TO_RESUME = RING_WORDS / 8,
};

static struct {
    struct ptop_arena *arena;
    uint32_t image;
    bool has_foreign_pid;
} recording;

static void join_once(void) {
    const char *address = secure_getenv(PTOP_COLLECTOR_VARIABLE);
    pid_t outer_pid;
    if (!address || !gate_enter())
        return;
    recording.arena =
        filters_exceed_collectors(address) ? NULL : join_collector(address, &outer_pid);
    if (recording.arena) {
        recording.has_foreign_pid = outer_pid != getpid();
        recording.image = atomic_fetch_add(&recording.arena->last_image, 1) + 1;
    }
    gate_leave();
}

/* Under a bare LD_PRELOAD, a library's constructor can run before the one that starts the
 * collector. */
static bool collector_may_yet_start(void) {
    enum { MOST_EARLY_EVENTS = 10000 };
    static atomic_int asked;
    const char *preloads = secure_getenv("LD_PRELOAD");
    return !secure_getenv(PTOP_COLLECTOR_VARIABLE) && preloads &&
           strstr(preloads, "libptop-preload") && atomic_fetch_add(&asked, 1) < MOST_EARLY_EVENTS;
}

enum link_state link_join(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool is_settled;
    if (!atomic_load(&is_settled) && collector_may_yet_start())
        return LINK_NOT_YET;
    atomic_store(&is_settled, true);
    pthread_once(&once, join_once);
    return recording.arena ? LINK_JOINED : LINK_ABSENT;
}

bool link_is_running(void) {
    return !gate_is_closed() && link_join() == LINK_JOINED &&
           atomic_load(&recording.arena->state) == PTOP_RECORDING_RUNNING;
}

void link_claim_frames(const struct link *link) {
    if (link->ring.slot && !atomic_load(&recording.arena->has_own_frames))
        atomic_store(&recording.arena->has_own_frames, true);
}

static void take_slot(struct link *link) {
    link->has_tried = true;
    if (!ring_open(&link->ring, recording.arena)) {
        atomic_fetch_add(&recording.arena->missed_threads, 1);
        return;
    }
    /* A child made without fork's handlers may go on writing; that must not crash it. */
    madvise(link->ring.bytes, link->ring.mapped, MADV_DOFORK);
    struct ptop_slot *slot = link->ring.slot;
    slot->pid = getpid();
    slot->tid = (pid_t)syscall(SYS_gettid);
    slot->image = recording.image;
    prctl(PR_GET_NAME, slot->name);
    atomic_store(&slot->flags,
                 PTOP_SLOT_EVENTS | (recording.has_foreign_pid ? PTOP_SLOT_FOREIGN_PID : 0u));
    atomic_store(&slot->state, PTOP_SLOT_ACTIVE);
}

static size_t free_words(const struct ptop_slot *slot) {
    const uint64_t used = atomic_load_explicit(&slot->head, memory_order_relaxed) -
                          atomic_load_explicit(&slot->tail, memory_order_acquire);
    return used <= PTOP_RING_BYTES ? (size_t)(PTOP_RING_BYTES - used) / sizeof(uint64_t) : 0;
}

static void publish(const struct window *window) {
    atomic_store_explicit(window->head, (uintptr_t)window->at + window->bias, memory_order_release);
}

static bool find_room(struct link *link, size_t words, struct window *out) {
    struct ptop_slot *slot = link->ring.slot;
    const size_t end = slot->head % PTOP_RING_BYTES + words * sizeof(uint64_t);
    TRY(ring_map(&link->ring, PTOP_MIN(end, PTOP_RING_BYTES)) ||
        (words * sizeof(uint64_t) <= link->ring.mapped && ring_rewind(&link->ring)));
    uint64_t *const ring = (uint64_t *)link->ring.bytes;
    uint64_t head = atomic_load_explicit(&slot->head, memory_order_relaxed);
    size_t position = head % PTOP_RING_BYTES / sizeof *ring, room = free_words(slot);
    const size_t padding = RING_WORDS - position < words ? RING_WORDS - position : 0;
    if (room < padding + words)
        return false;
    if (padding) {
        memset(ring + position, 0, padding * sizeof *ring);
        head += padding * sizeof *ring;
        room -= padding;
        position = 0;
    }
    room = PTOP_MIN(PTOP_MIN(room, link->ring.mapped / sizeof *ring - position), WINDOW_WORDS);
    *out = (struct window){ring + position, ring + position + room, &slot->head,
                           head - (uintptr_t)(ring + position)};
    publish(out);
    return true;
}

static bool send_words(struct link *link, const uint64_t *words, size_t count) {
    struct window window;
    TRY(find_room(link, count, &window));
    memcpy(window.at, words, count * sizeof *words);
    window.at += count;
    publish(&window);
    return true;
}

/* Ids are dense, so each thread tells all up to the one that it needs, and its ring stands alone.
 */
static bool send_names(struct link *link, ptop_id last) {
    for (; link->named < last && link->named < PTOP_MOST_NAMES; link->named++) {
        uint64_t event[PTOP_LONGEST_EVENT_WORDS] = {0};
        if (!ptop_name_of(link->named + 1))
            break;
        const struct ptop_text name = names_text(link->named + 1);
        event[0] = ptop_word(PTOP_WORD_NAME, (uint32_t)name.len, link->named + 1);
        memcpy(event + 1, name.at, name.len);
        TRY(send_words(link, event, ptop_event_words(event[0])));
    }
    return true;
}

/* The zones that began in the gap begin now. */
static bool close_gap(struct link *link) {
    struct gap *gap = &link->gap;
    for (uint32_t i = 0; i < gap->begun.len; i++)
        TRY(send_names(link, gap->begun.at[i]));
    TRY(free_words(link->ring.slot) >= ROOM_TO_RESUME + (size_t)gap->begun.len);
    const double unit = 1;
    uint64_t words[] = {ptop_word(PTOP_WORD_GAP, gap->ended, 0), ptop_word(PTOP_WORD_CLOCK, 0, 0),
                        (uint64_t)monotonic_nanoseconds(), 0};
    memcpy(&words[3], &unit, sizeof unit);
    send_words(link, words, PTOP_COUNT(words));
    for (uint32_t i = 0; i < gap->begun.len; i++)
        send_words(link, &(uint64_t){ptop_word(PTOP_WORD_BEGIN, gap->begun.at[i], 0)}, 1);
    gap->is_open = gap->is_a_loss = false;
    gap->ended = gap->begun.len = 0;
    return true;
}

bool link_open_window(struct link *link, ptop_id name, size_t words, struct window *out) {
    const uint32_t state =
        link_join() == LINK_JOINED ? atomic_load(&recording.arena->state) : PTOP_RECORDING_STOPPED;
    if (state == PTOP_RECORDING_STOPPED) {
        link_close(link);
    } else if (!gate_enter()) {
        /* Under a seccomp filter even the clock may be forbidden, so the rest is one loss. */
        atomic_fetch_add(&recording.arena->missed_threads, 1);
        link_close(link);
    } else {
        if (!link->has_tried)
            take_slot(link);
        counter_is_sound(); /* the first call reads a file */
        gate_leave();
    }
    TRY(link->ring.slot);

    struct gap *gap = &link->gap;
    if (state == PTOP_RECORDING_RUNNING && (!gap->is_open || close_gap(link)) &&
        send_names(link, name) && find_room(link, words, out))
        return true;
    gap->is_open = true;
    gap->is_a_loss = state == PTOP_RECORDING_RUNNING;
    /* Counted at once, in case the program ends before the rest are. */
    if (gap->is_a_loss && !gap->is_counted_ahead)
        atomic_fetch_add(&link->ring.slot->dropped, 1);
    gap->is_counted_ahead |= gap->is_a_loss;
    return false;
}

void link_note_missed(struct link *link, const uint64_t *words, size_t count) {
    struct gap *gap = &link->gap;
    struct ptop_error ignored;
    uint64_t lost = 0;
    for (size_t i = 0; link->ring.slot && i < count; i += ptop_event_words(words[i])) {
        const enum ptop_word_kind kind = ptop_word_kind(words[i]);
        /* Without the memory, that zone's end shows as unbalanced. */
        if (kind == PTOP_WORD_BEGIN)
            (void)PTOP_PUSH(&gap->begun, &ignored, ptop_word_value(words[i]));
        else if (kind == PTOP_WORD_END && gap->begun.len)
            gap->begun.len--;
        else if (kind == PTOP_WORD_END)
            gap->ended++;
        lost += kind == PTOP_WORD_BEGIN || kind >= PTOP_WORD_FRAME;
    }
    if (lost && gap->is_a_loss) {
        atomic_fetch_add(&link->ring.slot->dropped, lost - gap->is_counted_ahead);
        gap->is_counted_ahead = false;
    }
}

void link_close(struct link *link) {
    if (link->ring.slot)
        ring_close(&link->ring);
    free(link->gap.begun.at);
    link->gap = (struct gap){0};
}

void link_restart_in_child(struct link *link) {
    if (recording.arena && !gate_is_closed()) {
        recording.has_foreign_pid |= getppid() == 0;
        recording.image = atomic_fetch_add(&recording.arena->last_image, 1) + 1;
    }
    if (!link)
        return;
    if (link->ring.slot && !gate_is_closed())
        munmap(link->ring.bytes, link->ring.mapped);
    free(link->gap.begun.at);
    *link = (struct link){0};
}
