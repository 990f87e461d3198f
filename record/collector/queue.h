/* record/collector/queue.h: batches on their way from the draining thread to the worker. */
#ifndef PTOP_RECORD_COLLECTOR_QUEUE_H
#define PTOP_RECORD_COLLECTOR_QUEUE_H

#include <pthread.h>

#include "record/collector/recording.h"
#include "record/target/protocol.h"

enum ptop_entry_kind {
    PTOP_ENTRY_THREAD,  /* it is new, or has a new name */
    PTOP_ENTRY_RECORDS, /* unchecked bytes from its ring follow */
    PTOP_ENTRY_IMAGE_END,
    PTOP_ENTRY_EVENTS, /* unchecked words from its ring of events follow */
    PTOP_ENTRY_EVENTS_END,
    PTOP_ENTRY_LANE,        /* unchecked bytes from a lane follow */
    PTOP_ENTRY_SWEEP,       /* every lane has been emptied since the last */
    PTOP_ENTRY_OBSERVATION, /* of record/collector/samplers/blocked.h */
};

struct ptop_ring_origin {
    uint32_t image;
    int32_t pid, tid;
    uint32_t slot;
    bool is_foreign, has_events, is_lane;
    char name[PTOP_NAME_BYTES];
};

struct ptop_entry {
    _Alignas(8) enum ptop_entry_kind kind;
    uint32_t bytes; /* that follow; a multiple of 8 */
    struct ptop_ring_origin origin;
};

enum ptop_milestone {
    PTOP_MILESTONE_NONE,
    PTOP_MILESTONE_SAVE, /* the root waits until all of this is in the file */
    PTOP_MILESTONE_END,
};

struct ptop_batch {
    struct ptop_batch *next;
    struct ptop_buffer entries;
    int64_t time;
};

/* What the worker takes at once. */
struct ptop_delivery {
    struct ptop_batch *first; /* the worker gives each back with ptop_queue_release */
    struct ptop_sampler_counts counts;
    enum ptop_milestone milestone;
};

struct ptop_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct ptop_delivery waiting;
    struct ptop_batch *last;
    size_t bytes; /* of all batches that were not yet released */
};

void ptop_queue_init(struct ptop_queue *queue);
void ptop_queue_free(struct ptop_queue *queue);

bool ptop_queue_has_room(struct ptop_queue *queue, bool waits);
size_t ptop_queue_bytes(struct ptop_queue *queue);
/* Takes the batch, which may be NULL. */
void ptop_queue_put(struct ptop_queue *queue, struct ptop_batch *batch,
                    const struct ptop_sampler_counts *counts);
void ptop_queue_mark(struct ptop_queue *queue, enum ptop_milestone milestone);

/* Waits for a milestone or the monotonic `deadline`, and if so asked for a batch. */
struct ptop_delivery ptop_queue_take(struct ptop_queue *queue, int64_t deadline, bool wakes_early);
void ptop_queue_release(struct ptop_queue *queue, struct ptop_batch *batch);

#endif
