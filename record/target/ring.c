#include "record/target/ring.h"

#include <sys/mman.h>
#include <unistd.h>

/* With an old size of 0, mremap maps the same file again, at any length. That reaches a ring from
 * the header's last page, with no descriptor. */
static uint8_t *map_ring(struct ptop_arena *arena, uint32_t index) {
    const size_t page = (size_t)getpagesize();
    uint8_t *anchor = (uint8_t *)arena + PTOP_HEADER_BYTES - page;
    const size_t before = page + index * PTOP_RING_BYTES;
    /* After an mlockall the copy would be locked too, and so filled in full. */
    munlock(anchor, page);
    uint8_t *copy = mremap(anchor, 0, before + PTOP_RING_BYTES, MREMAP_MAYMOVE);
    if (copy == MAP_FAILED)
        return NULL;
    munmap(copy, before);
    madvise(copy + before, PTOP_RING_BYTES, MADV_DONTFORK);
    return copy + before;
}

bool ring_open(struct ring *ring, struct ptop_arena *arena) {
    *ring = (struct ring){0};
    for (uint32_t index = 0; index < PTOP_SLOT_COUNT; index++) {
        struct ptop_slot *slot = &arena->slots[index];
        uint32_t state = PTOP_SLOT_FREE;
        if (atomic_load_explicit(&slot->state, memory_order_relaxed) != state ||
            !atomic_compare_exchange_strong(&slot->state, &state, PTOP_SLOT_CLAIMED))
            continue;
        uint32_t used = atomic_load(&arena->slots_used);
        while (used <= index && !atomic_compare_exchange_weak(&arena->slots_used, &used, index + 1))
            continue;
        ring->bytes = map_ring(arena, index);
        if (ring->bytes)
            ring->slot = slot;
        else
            atomic_store(&slot->state, PTOP_SLOT_FREE);
        break;
    }
    return ring->slot != NULL;
}

void ring_close(struct ring *ring) {
    struct ptop_slot *slot = ring->slot;
    ring->slot = NULL;
    munmap(ring->bytes, PTOP_RING_BYTES);
    atomic_store(&slot->state, PTOP_SLOT_DONE);
}

void *ring_reserve(struct ring *ring, size_t bytes) {
    /* Going back to the start costs a store to the collector's cache line, so not every time. */
    enum { WARM_BYTES = 64 << 10 };
    struct ptop_slot *slot = ring->slot;
    uint64_t head = atomic_load_explicit(&slot->head, memory_order_relaxed);
    uint64_t tail = atomic_load_explicit(&slot->tail, memory_order_acquire);
    const uint64_t position = head % PTOP_RING_BYTES, to_end = PTOP_RING_BYTES - position;
    if (head == tail && position >= WARM_BYTES) {
        head = tail = head + to_end;
        atomic_store_explicit(&slot->tail, tail, memory_order_release);
        atomic_store_explicit(&slot->head, head, memory_order_release);
    }
    const uint64_t padding = head % PTOP_RING_BYTES + bytes > PTOP_RING_BYTES ? to_end : 0;
    if (head - tail > PTOP_RING_BYTES || padding + bytes > PTOP_RING_BYTES - (head - tail))
        return NULL;
    if (padding)
        *(struct ptop_record *)(ring->bytes + position) =
            (struct ptop_record){PTOP_RECORD_PADDING, (uint32_t)padding};
    ring->head = head + padding;
    return ring->bytes + ring->head % PTOP_RING_BYTES;
}

void ring_commit(struct ring *ring, const struct ptop_record *record) {
    atomic_store_explicit(&ring->slot->head, ring->head + record->size, memory_order_release);
}
