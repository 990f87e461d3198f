/* record/allocations/lanes.h: the lanes of this process, and getting room in one. */
#ifndef PTOP_RECORD_ALLOCATIONS_LANES_H
#define PTOP_RECORD_ALLOCATIONS_LANES_H

#include "record/allocations/records.h"
#include "record/allocations/walker.h"
#include "record/preload/host.h"

enum { LANE_STACK_WAYS = 4, LANE_STACK_SETS = PTOP_HEAP_STACKS / 2 / LANE_STACK_WAYS };

/* The kernel zeroes this and the lanes in a forked child, however it was made. So the child's
 * heap starts empty, and no lane stays taken by a thread that was left behind. */
struct process {
    _Atomic(const struct ptop_host *) host; /* NULL until it has joined */
    _Atomic pid_t pid;
    atomic_bool is_off;
    atomic_uint waiting; /* threads, for the collector */
    _Alignas(64) _Atomic uint32_t order;
};

struct lane {
    atomic_bool is_taken;
    struct ring ring;
    uint64_t head, limit; /* records may be written up to the second without asking */
    uint64_t stalled_at;  /* one more than the tail that it gave up waiting at */
    struct {
        uint8_t *at;
        size_t len, cap;
    } backlog; /* the records from before the process joined */

    int64_t coarse_time;
    uint32_t events_since_time, last_stack_id;
    _Alignas(64) struct known_stack {
        uint64_t hash;
        uint32_t id;
    } stacks[LANE_STACK_SETS][LANE_STACK_WAYS];
    struct walker walker;
};

/* NULL when nothing is to be recorded now. */
struct process *lanes_process(void);
/* Sends what came before. NULL turns recording off. */
void lanes_attach(const struct ptop_host *host);

/* These two may wait for a collector that is alive. They count a loss when they return NULL. */
struct lane *lane_take(struct process *process);
void *lane_make_room(struct lane *lane, size_t bytes);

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
