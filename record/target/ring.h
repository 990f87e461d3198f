/* record/target/ring.h: the writing end of one thread's ring. Safe in a signal handler, provided
 * that it did not interrupt the same ring's writer. */
#ifndef PTOP_RECORD_PRELOAD_RING_H
#define PTOP_RECORD_PRELOAD_RING_H

#include <stddef.h>

#include "record/target/protocol.h"

struct ring {
    struct ptop_slot *slot; /* NULL when the thread has none */
    uint8_t *bytes;         /* moves when the mapping grows */
    size_t mapped;          /* from the ring's start */
    uint64_t head;          /* where the reserved record starts */
};

/* Takes a free slot, which stays CLAIMED. A forked child does not inherit the ring. Only its start
 * is mapped, since a mapping counts against the program's limits even where it is not used. */
bool ring_open(struct ring *ring, struct ptop_arena *arena);
void ring_close(struct ring *ring);

/* Maps the ring at least up to `end`. Keeps errno. */
bool ring_map(struct ring *ring, size_t end);
/* Unmaps all but the start again. Nothing is lost. */
void ring_shrink(struct ring *ring);
/* Moves an empty ring's head and tail to its start. False if it is not empty. */
bool ring_rewind(struct ring *ring);

/* Whether so much is free, mapped or not. */
bool ring_has_room(const struct ring *ring, size_t bytes);
/* Room for a record of up to this size, or NULL when the ring is full or cannot grow. */
void *ring_reserve(struct ring *ring, size_t bytes);
/* Publishes the reserved record, whose size is the one in its header. */
void ring_commit(struct ring *ring, const struct ptop_record *record);

static inline uint32_t record_size(size_t bytes) {
    return (uint32_t)((bytes + 7) & ~(size_t)7);
}

#endif
