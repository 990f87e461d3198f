#include "record/collector/queue.h"

#include <stdlib.h>

#include "record/collector/system.h"

/* Some seconds of ordinary samples, for while the writer thread reads a large binary's debug data.
 */
enum { MOST_BYTES = 128 << 20 };

void ptop_queue_init(struct ptop_queue *queue) {
    *queue = (struct ptop_queue){.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .most_bytes = ptop_affordable_bytes(MOST_BYTES)};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

void ptop_queue_free(struct ptop_queue *queue) {
    for (struct ptop_batch *batch = queue->waiting.first, *next; batch; batch = next) {
        next = batch->next;
        ptop_queue_release(queue, batch);
    }
    pthread_cond_destroy(&queue->changed);
}

static void unlock_and_wake(struct ptop_queue *queue) {
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->changed);
}

bool ptop_queue_has_room(struct ptop_queue *queue, bool waits) {
    pthread_mutex_lock(&queue->lock);
    while (waits && queue->bytes >= queue->most_bytes)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool has_room = queue->bytes < queue->most_bytes;
    pthread_mutex_unlock(&queue->lock);
    return has_room;
}

size_t ptop_queue_bytes(struct ptop_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    const size_t bytes = queue->bytes;
    pthread_mutex_unlock(&queue->lock);
    return bytes;
}

void ptop_queue_put(struct ptop_queue *queue, struct ptop_batch *batch,
                    const struct ptop_sampler_counts *counts) {
    pthread_mutex_lock(&queue->lock);
    const bool is_first = batch && !queue->waiting.first;
    queue->waiting.counts = *counts;
    if (batch) {
        batch->time = ptop_now();
        *(is_first ? &queue->waiting.first : &queue->last->next) = batch;
        queue->last = batch;
        queue->bytes += batch->bytes;
    }
    pthread_mutex_unlock(&queue->lock);
    if (is_first)
        pthread_cond_broadcast(&queue->changed);
}

void ptop_queue_mark(struct ptop_queue *queue, enum ptop_milestone milestone) {
    pthread_mutex_lock(&queue->lock);
    queue->waiting.milestone = milestone;
    unlock_and_wake(queue);
}

struct ptop_delivery ptop_queue_take(struct ptop_queue *queue, int64_t deadline, bool wakes_early) {
    const struct timespec until = ptop_timespec(deadline);
    struct ptop_delivery *waiting = &queue->waiting;
    pthread_mutex_lock(&queue->lock);
    while (waiting->milestone == PTOP_MILESTONE_NONE && !(wakes_early && waiting->first) &&
           pthread_cond_timedwait(&queue->changed, &queue->lock, &until) == 0)
        continue;
    const struct ptop_delivery delivery = *waiting;
    *waiting = (struct ptop_delivery){.counts = delivery.counts};
    pthread_mutex_unlock(&queue->lock);
    return delivery;
}

void ptop_queue_release(struct ptop_queue *queue, struct ptop_batch *batch) {
    const size_t bytes = batch->bytes;
    for (uint32_t i = 0; i < batch->blocks.len; i++)
        free(batch->blocks.at[i]);
    free(batch->blocks.at);
    free(batch->events.at);
    free(batch);
    pthread_mutex_lock(&queue->lock);
    queue->bytes -= bytes;
    unlock_and_wake(queue);
}
