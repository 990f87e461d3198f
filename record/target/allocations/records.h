/* record/target/allocations/records.h: what the ring of a PTOP_SLOT_LANE holds.
 *
 * A lane belongs to a process, not to a thread: whoever has something to report takes any that is
 * free, for one call. So nothing depends on how a thread began or how far it has ended. Each lane
 * stands alone: it sets its own clock, and describes a stack before it uses the stack's id. */
#ifndef PTOP_RECORD_TARGET_ALLOCATIONS_RECORDS_H
#define PTOP_RECORD_TARGET_ALLOCATIONS_RECORDS_H

#include "record/target/protocol.h"

enum ptop_heap_record_kind {
    PTOP_HEAP_PADDING,
    PTOP_HEAP_TIME,
    PTOP_HEAP_RETURNS,   /* a stack, and its return addresses, leaf first */
    PTOP_HEAP_COPY,      /* a stack, and a sample record for the collector to unwind */
    PTOP_HEAP_ALLOCATED, /* this and the rest are events */
    PTOP_HEAP_FREED,
    PTOP_HEAP_MOVING, /* freed by a realloc, unless the thread's next event is KEPT */
    PTOP_HEAP_KEPT,
};

/* Of what follows, to within a round of the collector. */
struct ptop_heap_time {
    struct ptop_record record;
    int64_t time;
};

/* Ids are dense, and one may be described anew. The first serves for all copies. */
enum { PTOP_COPIED_STACK, PTOP_HEAP_STACKS = 1 << 16 };

struct ptop_heap_stack {
    _Alignas(8) struct ptop_record record;
    uint32_t id;
    int32_t tid;
};

/* `order` counts the events of all lanes of an image, from 0, and wraps. An event is published
 * before it has any effect: a free before the allocator hears of it, and an allocation before the
 * program does. So nothing depends on an event that has its number but is not yet in a ring. */
struct ptop_heap_event {
    uint32_t tag; /* the kind, and above it a stack's id if that is ALLOCATED, or else the tid */
    uint32_t order;
    uint64_t address;
};

enum { PTOP_HEAP_KIND_BITS = 8 };

static inline uint32_t ptop_heap_tag(enum ptop_heap_record_kind kind, uint32_t subject) {
    return subject << PTOP_HEAP_KIND_BITS | kind;
}

struct ptop_heap_allocation {
    struct ptop_heap_event event;
    uint64_t bytes;
};

/* An event is read through the header of a record too, but its size follows from its kind. */
static inline enum ptop_heap_record_kind ptop_heap_kind(const struct ptop_record *record) {
    return record->kind % (1U << PTOP_HEAP_KIND_BITS);
}

static inline uint32_t ptop_heap_size(const struct ptop_record *record) {
    const enum ptop_heap_record_kind kind = ptop_heap_kind(record);
    return kind < PTOP_HEAP_ALLOCATED    ? record->size
           : kind == PTOP_HEAP_ALLOCATED ? sizeof(struct ptop_heap_allocation)
                                         : sizeof(struct ptop_heap_event);
}

#endif
