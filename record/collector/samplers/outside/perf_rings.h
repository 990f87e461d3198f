/* record/collector/samplers/outside/perf_rings.h: one ring for each processor, and the events that
 * write to them. An event that children inherit can only be mapped for one processor, so a thread
 * has one event for each. Functions that return an int give 0 or an errno. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_PERF_RINGS_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_PERF_RINGS_H

#include "core/base/array.h"
#include "core/base/hash.h"
#include "importers/formats/perf/records.h"
#include "record/collector/samplers/outside/outside.h"

/* This size holds more than 99% of the stacks of compilers and interpreters. */
enum { PTOP_PERF_STACK_BYTES = 32 << 10 };

/* Callers may change what is counted, but not which fields a record has. */
struct perf_event_attr ptop_perf_attributes(uint64_t period, bool with_kernel);

struct ptop_perf_ring {
    int owner, cpu; /* the first polls as readable when the ring is a quarter full */
    struct perf_event_mmap_page *page;
    uint64_t bytes, position;
    uint64_t *wrapped; /* a copy of a record that wraps around */
};

/* Set the attributes, and zero the rest. The rings are mapped with the first thread. */
struct ptop_perf_rings {
    struct perf_event_attr attributes;
    uint32_t largest_ring; /* in bytes, a power of two; 0 for the usual */
    PTOP_ARRAY(struct ptop_perf_ring) rings;
    PTOP_ARRAY(struct ptop_perf_event) events;
    struct ptop_map open_ids, open_threads;
    uint64_t last_id; /* of the newest event; ids rise */
};

int ptop_perf_rings_add(struct ptop_perf_rings *rings, int32_t tid, enum ptop_outside_mode mode);
/* Threads and children that inherited these events lose them too. */
void ptop_perf_rings_remove(struct ptop_perf_rings *rings, int32_t tid);
void ptop_perf_rings_stop(const struct ptop_perf_rings *rings);
void ptop_perf_rings_free(struct ptop_perf_rings *rings);

/* The ring's next record that can be parsed, unless it is later than `until`. Records stay
 * readable until they are released. */
bool ptop_perf_ring_next(struct ptop_perf_ring *ring, int64_t until, struct ptop_perf_record *out);
void ptop_perf_ring_release(struct ptop_perf_ring *ring);

/* Whether such an event can be opened on that thread, or on the caller for 0. */
int ptop_perf_try(struct perf_event_attr attributes, int32_t tid);

#endif
