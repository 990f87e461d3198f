#include "record/collector/samplers/sampler.h"

#include <stdlib.h>

enum { FULL_BATCH_BYTES = 4 << 20 };

static bool open_batch(struct ptop_round *round, struct ptop_error *err) {
    TRY(round->batch || PTOP_NEW(round->batch, 1, err));
    round->batch->sampler = round->sampler;
    return true;
}

void *ptop_round_allocate(struct ptop_round *round, size_t size, struct ptop_error *err) {
    if (!open_batch(round, err) ||
        !PTOP_RESERVE(&round->batch->blocks, (size_t)round->batch->blocks.len + 1, err))
        return NULL;
    void *block = malloc(PTOP_MAX(size, 1));
    if (!block) {
        ptop_error_no_memory(err);
        return NULL;
    }
    round->batch->blocks.at[round->batch->blocks.len++] = block;
    round->batch->bytes += size;
    return block;
}

bool ptop_round_add_python(struct ptop_round *round, const struct ptop_task *task,
                           int64_t sampled_at, struct ptop_stack_sample *sample,
                           struct ptop_error *err) {
    const struct ptop_python_stack *stack =
        round->ignores_python ? NULL
                              : ptop_python_read(&round->python, task->pid, task->tid, sampled_at);
    if (!stack)
        return true;
    void *kept = ptop_round_allocate(round, stack->size, err);
    TRY(kept);
    sample->python = memcpy(kept, stack, stack->size);
    return true;
}

bool ptop_round_emit(struct ptop_round *round, const struct ptop_task_event *event,
                     struct ptop_error *err) {
    TRY(open_batch(round, err) && PTOP_PUSH(&round->batch->events, err, *event));
    round->batch->bytes += sizeof *event;
    struct ptop_live_thread *thread =
        event->kind == PTOP_CPU_SAMPLE ? ptop_live_threads_find(&round->live_threads, &event->task)
                                       : NULL;
    if (thread && event->cpu.kind == PTOP_SAMPLED_FROM_OUTSIDE)
        thread->outside_samples++;
    else if (thread)
        thread->inside_samples++;
    return true;
}

void ptop_round_send(struct ptop_round *round) {
    ptop_queue_put(round->queue, round->batch, &round->counts);
    round->batch = NULL;
}

bool ptop_round_has_room(struct ptop_round *round) {
    if (round->batch && round->batch->bytes >= FULL_BATCH_BYTES)
        ptop_round_send(round);
    return ptop_queue_has_room(round->queue, round->kind == PTOP_ROUND_LAST);
}

void ptop_round_wake_at(struct ptop_round *round, int64_t time) {
    round->next_poll = PTOP_MIN(round->next_poll, time);
}

bool ptop_round_wake_on(struct ptop_round *round, int descriptor, struct ptop_error *err) {
    return PTOP_PUSH(&round->watched, err, (struct pollfd){.fd = descriptor, .events = POLLIN});
}

void ptop_round_free(struct ptop_round *round) {
    ptop_live_threads_free(&round->live_threads);
    ptop_python_reader_free(&round->python);
    free(round->watched.at);
}
