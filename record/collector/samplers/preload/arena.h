/* record/collector/samplers/preload/arena.h: the collector's side of the shared memory.
 * Rings are read through the descriptor, so none is mapped and what is checked is a copy. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_ARENA_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_ARENA_H

#include "core/base/error.h"
#include "record/target/protocol.h"

struct ptop_shared_memory {
    int descriptor;
    struct ptop_arena *arena; /* NULL when closed */
};

bool ptop_shared_open(struct ptop_shared_memory *out, struct ptop_error *err);
void ptop_shared_close(struct ptop_shared_memory *shared);

/* The bytes must lie within the ring. */
bool ptop_ring_read(const struct ptop_shared_memory *shared, uint32_t slot, uint64_t position,
                    void *out, uint64_t bytes);
/* Gives back the whole pages of a range, except those at the ring's start, which stay in use.
 * They read as zeros afterwards, so the thread must not yet be free to write there. */
void ptop_ring_release(const struct ptop_shared_memory *shared, uint32_t slot, uint64_t position,
                       uint64_t bytes);
/* For a slot whose thread is gone. `reach` is how far into its ring it wrote. */
void ptop_slot_recycle(const struct ptop_shared_memory *shared, uint32_t slot, uint64_t reach);

#endif
