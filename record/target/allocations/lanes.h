/* record/target/allocations/lanes.h: the lanes of this process, and getting room in one.
 *
 * A sanitizer allocates while it sets up its wrappers of libc, which crash until it has. So before
 * the process has joined, the add-on makes its system calls itself. */
#ifndef PTOP_RECORD_TARGET_ALLOCATIONS_LANES_H
#define PTOP_RECORD_TARGET_ALLOCATIONS_LANES_H

#include "record/target/allocations/records.h"
#include "record/target/allocations/trails.h"
#include "record/target/preload/host.h"
#include "record/target/preload/machine.h"
#include "record/target/preload/real.h"

/* A locked instruction waits for all earlier stores, which is a good part of a call's cost. */
#define IS_SINGLE_THREADED (&__libc_single_threaded && __libc_single_threaded)

enum {
    LANE_RECENT_STACKS = 512,
    LANE_STACK_WAYS = 4,
    LANE_STACK_SETS = PTOP_HEAP_STACKS / 2 / LANE_STACK_WAYS
};

/* The kernel zeroes this and the lanes in a forked child, however it was made. So the child's
 * heap starts empty, and no lane stays taken by a thread that was left behind. */
struct process {
    _Atomic uint32_t order;
    uint8_t rest_of_its_cache_line[60];     /* every call changes it, and reads what follows */
    _Atomic(const struct ptop_host *) host; /* NULL until it has joined */
    _Atomic pid_t pid;
    atomic_bool is_off;
    atomic_uint waiting; /* threads, for the collector */
};

struct lane {
    atomic_bool is_taken;
    struct process *process;
    _Atomic(const struct ptop_arena *) arena; /* NULL until it has a ring */
    struct ring ring;
    uint64_t head, limit; /* records may be written up to the second without asking */
    uint64_t stalled_at;  /* one more than the tail that it gave up waiting at */
    struct {
        uint8_t *at;
        size_t len, cap;
    } backlog; /* the records from before the process joined */

    uint64_t heartbeat; /* the collector's, when the lane last told the time */
    uint32_t events_until_time, last_stack_id;
    struct known_stack {
        uint64_t hash;
        uint32_t id;
    } recent_stacks[LANE_RECENT_STACKS];
    struct walker walker;
    struct trails trails;
    _Alignas(64) struct known_stack stacks[LANE_STACK_SETS][LANE_STACK_WAYS];
};

/* Sends what came before. NULL turns recording off. */
void lanes_attach(const struct ptop_host *host);

/* These two keep errno, and may wait for a collector that is alive. They return NULL when nothing
 * is to be recorded now, and for a loss, which they count. */
struct lane *lane_seek(void);
void *lane_make_room(struct lane *lane, size_t bytes);

extern PER_THREAD struct lane *last_lane;

static inline bool lane_try_to_take(struct lane *lane) {
    if (!IS_SINGLE_THREADED)
        return !atomic_exchange_explicit(&lane->is_taken, true, memory_order_acquire);
    /* A signal handler that comes between these has given the lane back by the second. */
    const bool was_taken = atomic_load_explicit(&lane->is_taken, memory_order_relaxed);
    atomic_store_explicit(&lane->is_taken, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return !was_taken;
}

static inline struct lane *lane_take(void) {
    struct lane *lane = last_lane;
    const struct ptop_arena *arena = lane ? lane->arena : NULL;
    return arena && arena->state == PTOP_RECORDING_RUNNING && !gate_is_closed() &&
                   lane_try_to_take(lane)
               ? lane
               : lane_seek();
}

static inline uint32_t lane_next_order(const struct lane *lane) {
    return IS_SINGLE_THREADED ? machine_count_alone(&lane->process->order)
                              : atomic_fetch_add(&lane->process->order, 1);
}

static inline void lane_give_back(struct lane *lane) {
    atomic_store_explicit(&lane->is_taken, false, memory_order_release);
}

/* Room for a record of up to this size, or NULL. */
static inline void *lane_reserve(struct lane *lane, size_t bytes) {
    return lane->head + bytes <= lane->limit ? lane->ring.bytes + lane->head % PTOP_LANE_BYTES
                                             : lane_make_room(lane, bytes);
}

static inline void lane_commit(struct lane *lane, uint32_t bytes) {
    if (lane->ring.slot)
        atomic_store_explicit(&lane->ring.slot->head, lane->head += bytes, memory_order_release);
    else
        lane->backlog.len += bytes;
}

#endif
