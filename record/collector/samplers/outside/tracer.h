/* record/collector/samplers/outside/tracer.h: the process that samples by ptrace, and what it
 * shares with the collector. It is a process of its own, in a session of its own, so that it lets
 * go of each thread properly even if ptop is stopped or killed. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_TRACER_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_TRACER_H

#include <stdatomic.h>

#include "importers/unwind/machine.h"

#define PTOP_TRACER_NAME "stack-tracer"

/* The collector writes these to a pipe. When that closes, the tracer lets go and exits. */
struct ptop_tracer_order {
    int32_t pid, tid; /* a pid of 0 ends the sampling of that thread */
};

/* The stack's bytes follow, from sp, and then any Python frames. A size of 0 says that the rest of
 * the ring is unused. */
struct ptop_tracer_sample {
    uint32_t size, stack_bytes; /* the first is of the whole record, and a multiple of 8 */
    int32_t pid, tid;
    int64_t time, weight;
    uint64_t registers[PTOP_MOST_REGISTERS];
};

enum { PTOP_TRACER_RING_BYTES = 8 << 20 };

struct ptop_tracer_ring {
    _Atomic uint64_t head, tail; /* bytes written and read */
    _Atomic uint64_t dropped;
    _Atomic uint64_t refused_threads;
    _Atomic int refusal; /* the errno of the last of those */
    _Alignas(8) uint8_t bytes[PTOP_TRACER_RING_BYTES];
};

/* In a forked child of a process with one thread. `interval` is the mean time between looks. */
_Noreturn void ptop_tracer_run(int orders, struct ptop_tracer_ring *ring, int64_t interval);

/* Whether a tracer could sample that process: 0, or an errno. The process is not stopped. */
int ptop_tracer_try(int32_t pid);

#endif
