/* record/collector/queue.h: batches of events, on their way from the poll thread to the writer
 * thread. */
#ifndef PTOP_RECORD_COLLECTOR_QUEUE_H
#define PTOP_RECORD_COLLECTOR_QUEUE_H

#include <pthread.h>

#include "importers/unwind/events.h"
#include "record/collector/recording.h"

/* The type of a struct ptop_task_data. */
enum ptop_data_type {
    PTOP_DATA_LOCK,  /* one record of record/target/locks/records.h */
    PTOP_DATA_SWAP,  /* one of record/target/gl/records.h */
    PTOP_DATA_ZONES, /* words of core/zones/words.h */
    PTOP_DATA_ZONES_END,
    PTOP_DATA_HEAP,       /* records of record/target/allocations/records.h */
    PTOP_DATA_HEAP_SWEEP, /* every heap stream has been emptied since the last sweep */
};

enum ptop_milestone {
    PTOP_MILESTONE_NONE,
    PTOP_MILESTONE_SAVE, /* the root waits until all of this is in the file */
    PTOP_MILESTONE_END,
};

struct ptop_batch {
    struct ptop_batch *next;
    uint32_t sampler; /* its position in the collector */
    PTOP_ARRAY(struct ptop_task_event) events;
    PTOP_ARRAY(void *) blocks; /* the memory that the events point to */
    size_t bytes;              /* of both */
    int64_t time;              /* when it was queued */
};

/* What the writer thread takes at once. */
struct ptop_delivery {
    struct ptop_batch *first; /* the writer thread gives each back with ptop_queue_release */
    struct ptop_sampler_counts counts;
    enum ptop_milestone milestone;
};

struct ptop_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct ptop_delivery waiting;
    struct ptop_batch *last;
    size_t bytes, most_bytes; /* of all batches that were not yet released */
};

void ptop_queue_init(struct ptop_queue *queue);
void ptop_queue_free(struct ptop_queue *queue);

bool ptop_queue_has_room(struct ptop_queue *queue, bool waits);
size_t ptop_queue_bytes(struct ptop_queue *queue);
/* Takes the batch, which may be NULL. */
void ptop_queue_put(struct ptop_queue *queue, struct ptop_batch *batch,
                    const struct ptop_sampler_counts *counts);
void ptop_queue_mark(struct ptop_queue *queue, enum ptop_milestone milestone);

/* Waits for a milestone or the monotonic `deadline`, and optionally for a batch. */
struct ptop_delivery ptop_queue_take(struct ptop_queue *queue, int64_t deadline, bool wakes_early);
void ptop_queue_release(struct ptop_queue *queue, struct ptop_batch *batch);

#endif
