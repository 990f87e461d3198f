#include "record/target/ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "record/target/gate.h"

enum { FIRST_BYTES = 64 << 10 };

/* With an old size of 0, mremap maps the same file again, at any length. That reaches a ring from
 * the header's last page, with no descriptor, but for a moment it maps all that lies between.
 * Where address space is limited, remap_file_pages jumps there. It is not the first choice because
 * the kernel's log calls it deprecated. */
static uint8_t *map_first_page(struct ptop_arena *arena, uint32_t index, size_t page) {
    uint8_t *anchor = (uint8_t *)arena + PTOP_HEADER_BYTES - page;
    const size_t offset = PTOP_HEADER_BYTES + index * PTOP_RING_BYTES;
    struct rlimit limit;
    const bool jumps = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    const size_t before = jumps ? 0 : page + index * PTOP_RING_BYTES;
    /* After an mlockall the copy would be locked too, and so filled in full. */
    munlock(anchor, page);
    uint8_t *copy = mremap(anchor, 0, before + page, MREMAP_MAYMOVE);
    if (copy == MAP_FAILED)
        return NULL;
    if (!jumps) {
        munmap(copy, before);
    } else if (remap_file_pages(copy, page, 0, offset / page, MAP_NONBLOCK) == 0) {
        madvise(copy, page, MADV_DONTDUMP);
    } else {
        munmap(copy, page);
        return NULL;
    }
    madvise(copy + before, page, MADV_DONTFORK);
    return copy + before;
}

bool ring_map(struct ring *ring, size_t end) {
    if (end <= ring->mapped)
        return true;
    if (!gate_enter())
        return false;
    const int saved_errno = errno;
    size_t wanted = FIRST_BYTES;
    while (wanted < end)
        wanted *= 2;
    munlock(ring->bytes, ring->mapped);
    uint8_t *grown = mremap(ring->bytes, ring->mapped, wanted, MREMAP_MAYMOVE);
    if (grown != MAP_FAILED) {
        ring->bytes = grown;
        ring->mapped = wanted;
    }
    errno = saved_errno;
    gate_leave();
    return grown != MAP_FAILED;
}

void ring_shrink(struct ring *ring) {
    if (ring->mapped > FIRST_BYTES &&
        munmap(ring->bytes + FIRST_BYTES, ring->mapped - FIRST_BYTES) == 0)
        ring->mapped = FIRST_BYTES;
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
        ring->mapped = (size_t)getpagesize();
        ring->bytes = map_first_page(arena, index, ring->mapped);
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
    if (gate_enter()) {
        munmap(ring->bytes, ring->mapped);
        gate_leave();
    }
    atomic_store(&slot->state, PTOP_SLOT_DONE);
}

bool ring_rewind(struct ring *ring) {
    struct ptop_slot *slot = ring->slot;
    const uint64_t head = atomic_load_explicit(&slot->head, memory_order_relaxed);
    if (head != atomic_load_explicit(&slot->tail, memory_order_acquire))
        return false;
    const uint64_t start = (head + PTOP_RING_BYTES - 1) / PTOP_RING_BYTES * PTOP_RING_BYTES;
    atomic_store_explicit(&slot->tail, start, memory_order_release);
    atomic_store_explicit(&slot->head, start, memory_order_release);
    return true;
}

bool ring_has_room(const struct ring *ring, size_t bytes) {
    const uint64_t used = atomic_load_explicit(&ring->slot->head, memory_order_relaxed) -
                          atomic_load_explicit(&ring->slot->tail, memory_order_acquire);
    return used <= PTOP_RING_BYTES && bytes <= PTOP_RING_BYTES - used;
}

void *ring_reserve(struct ring *ring, size_t bytes) {
    /* Going back to the start costs a store to the collector's cache line, so not every time. */
    if (ring->slot->head % PTOP_RING_BYTES + bytes > FIRST_BYTES)
        ring_rewind(ring);
    const uint64_t head = atomic_load_explicit(&ring->slot->head, memory_order_relaxed);
    const uint64_t position = head % PTOP_RING_BYTES, to_end = PTOP_RING_BYTES - position;
    const uint64_t padding = bytes > to_end ? to_end : 0;
    if (!ring_has_room(ring, padding + bytes) ||
        !ring_map(ring, padding ? PTOP_RING_BYTES : position + bytes))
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
