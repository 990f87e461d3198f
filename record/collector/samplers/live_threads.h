/* record/collector/samplers/live_threads.h: the threads that are being recorded right now. A
 * sampler that finds threads lists them here, for the samplers that only look at them. A zeroed
 * list is empty. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_LIVE_THREADS_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_LIVE_THREADS_H

#include "core/base/array.h"
#include "core/base/hash.h"
#include "importers/unwind/events.h"

struct ptop_live_thread {
    struct ptop_task task;                    /* its image is 0 in a vacant row */
    uint64_t stack_low, stack_high;           /* zeros if unknown */
    bool is_outside;                          /* its image is an outside sampler's */
    uint32_t inside_samples, outside_samples; /* they wrap */
};

struct ptop_live_threads {
    PTOP_ARRAY(struct ptop_live_thread) rows; /* a thread keeps its row */
    PTOP_ARRAY(uint32_t) vacant_rows;
    struct ptop_map row_of_thread; /* to a row + 1 */
};

/* By its ids; NULL if it is not listed. Valid until the next addition. */
struct ptop_live_thread *ptop_live_threads_find(const struct ptop_live_threads *threads,
                                                const struct ptop_task *task);
/* Replaces the entry of the same thread from an earlier image, or from another sampler's
 * image. */
bool ptop_live_threads_add(struct ptop_live_threads *threads, const struct ptop_live_thread *thread,
                           struct ptop_error *err);
/* Ignores a thread that has gone on to another image. */
void ptop_live_threads_remove(struct ptop_live_threads *threads, const struct ptop_task *task);
void ptop_live_threads_free(struct ptop_live_threads *threads);

#endif
