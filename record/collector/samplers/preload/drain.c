#include "record/collector/samplers/preload/drain.h"

#include "core/base/clock.h"
#include "record/collector/procfs.h"
#include "record/collector/samplers/preload/decode.h"

enum {

    /* A full allocation lane blocks its program and loses nothing, so most of the queue is kept
     * for samples. */
    QUEUE_BYTES_FOR_LANES = 32 << 20,
    CROWDED_SLOTS = PTOP_SLOT_COUNT / 4 * 3,
    CROWDED_CHECK_INTERVAL = 50 * PTOP_NS_PER_MS,
    MANY_FOREIGN_SLOTS = PTOP_SLOT_COUNT / 8,
    FOREIGN_CHECK_INTERVAL = 250 * PTOP_NS_PER_MS,
};

/* A larger value means that the program overwrote it. */
#define MOST_DROPS (UINT64_C(1) << 48)

static struct ptop_task read_task(const struct ptop_slot *slot) {
    return (struct ptop_task){slot->image, slot->pid, slot->tid,
                              slot->flags & PTOP_SLOT_FOREIGN_PID};
}

static bool emit_data(struct ptop_round *round, const struct ptop_task *task,
                      struct ptop_task_data data, struct ptop_error *err) {
    return ptop_round_emit(
        round, &(struct ptop_task_event){PTOP_TASK_DATA, *task, round->now, .data = data}, err);
}

static void count_losses(const struct ptop_drain *drain, struct ptop_sampler_counts *counts,
                         struct ptop_known_slot *known, const struct ptop_slot *slot) {
    const uint32_t flags = slot->flags & ~known->counted_flags;
    known->counted_flags |= flags;
    counts->threads_at_tick_rate += drain->has_perf && (flags & PTOP_SLOT_AT_TICK_RATE);
    counts->missed_threads += (flags & PTOP_SLOT_UNSAMPLED) != 0;
    const uint64_t drops = slot->dropped;
    if (drops > known->counted_drops && drops <= MOST_DROPS) {
        counts->dropped += drops - known->counted_drops;
        known->counted_drops = drops;
    }
}

static bool adopt_slot(struct ptop_drain *drain, struct ptop_round *round,
                       struct ptop_known_slot *known, const struct ptop_slot *slot,
                       struct ptop_error *err) {
    const uint32_t flags = slot->flags;
    known->kind = flags & PTOP_SLOT_LANE     ? PTOP_RING_OF_HEAP
                  : flags & PTOP_SLOT_EVENTS ? PTOP_RING_OF_ZONES
                                             : PTOP_RING_OF_RECORDS;
    known->task = read_task(slot);
    known->start_time = known->kind == PTOP_RING_OF_RECORDS ? slot->start_time : round->now;
    TRY(known->kind == PTOP_RING_OF_ZONES ||
        ptop_processes_enter(&drain->processes, &known->task, round->now, err));
    known->is_known = true;

    ptop_backoff_renew(&known->backoff, round->now);
    round->counts.threads++;
    drain->foreign_slots += known->task.is_foreign;
    if (known->kind != PTOP_RING_OF_RECORDS)
        return true;
    const struct ptop_live_thread live = {known->task, slot->stack_low,
                                          .stack_high = slot->stack_high};
    const struct ptop_task_event start = {flags & PTOP_SLOT_AFTER_EXEC ? PTOP_PROCESS_EXEC
                                                                       : PTOP_THREAD_START,
                                          known->task, .time = known->start_time};
    return ptop_live_threads_add(&round->live_threads, &live, err) &&
           ptop_round_emit(round, &start, err);
}

static bool note_thread(struct ptop_drain *drain, struct ptop_round *round, uint32_t index,
                        struct ptop_error *err) {
    struct ptop_known_slot *known = &drain->known_slots[index];
    const struct ptop_slot *slot = &drain->shared->arena->slots[index];
    count_losses(drain, &round->counts, known, slot);
    if (known->is_known && memcmp(known->name.text, slot->name, sizeof slot->name) == 0)
        return true;
    const bool is_renamed = known->is_known;
    TRY(is_renamed || adopt_slot(drain, round, known, slot, err));
    memcpy(known->name.text, slot->name, sizeof slot->name);
    /* Only the sampler keeps the name in its slot up to date. */
    known->name.may_be_stale = known->kind != PTOP_RING_OF_RECORDS;
    drain->saw_activity = true;
    /* The name from before an exec must not replace the one from after. */
    const int64_t time = is_renamed && !ptop_processes_is_replaced(&drain->processes, &known->task)
                             ? round->now
                             : known->start_time;
    return ptop_round_emit(
        round, &(struct ptop_task_event){PTOP_THREAD_NAME, known->task, time, .name = known->name},
        err);
}

static bool copy_run(struct ptop_drain *drain, struct ptop_round *round, uint32_t index,
                     uint64_t position, uint32_t bytes, struct ptop_error *err) {
    struct ptop_known_slot *known = &drain->known_slots[index];
    void *copy = ptop_round_allocate(round, bytes, err);
    TRY(copy);
    if (!ptop_ring_read(drain->shared, index, position, copy, bytes))
        memset(copy, 0, bytes);
    known->reach = PTOP_MAX(known->reach, position + bytes);
    if (known->kind != PTOP_RING_OF_RECORDS) {
        const enum ptop_data_type type =
            known->kind == PTOP_RING_OF_HEAP ? PTOP_DATA_HEAP : PTOP_DATA_ZONES;
        return emit_data(round, &known->task, (struct ptop_task_data){type, index, copy, bytes},
                         err);
    }
    /* The other rings go all the way round, and their threads would fault each page in again. */
    ptop_ring_release(drain->shared, index, position, bytes);
    return ptop_decode_records(round, &known->task, known->start_time, copy, bytes, err);
}

/* A lane is emptied once in a sweep, so that none is starved. */
static bool may_empty(const struct ptop_drain *drain, struct ptop_round *round,
                      const struct ptop_known_slot *known) {
    const bool has_room = ptop_round_has_room(round);
    if (round->kind == PTOP_ROUND_LAST || known->kind != PTOP_RING_OF_HEAP)
        return has_room;
    return known->next_sweep <= drain->sweep &&
           ptop_queue_bytes(round->queue) < QUEUE_BYTES_FOR_LANES;
}

static bool empty_ring(struct ptop_drain *drain, struct ptop_round *round, uint32_t index,
                       bool *is_empty, struct ptop_error *err) {
    struct ptop_slot *slot = &drain->shared->arena->slots[index];
    const uint64_t head = atomic_load_explicit(&slot->head, memory_order_acquire);
    const uint64_t tail = atomic_load_explicit(&slot->tail, memory_order_acquire);
    struct ptop_known_slot *known = &drain->known_slots[index];
    const uint64_t bytes = head - tail;
    const uint64_t ring_bytes =
        known->kind == PTOP_RING_OF_HEAP ? PTOP_LANE_BYTES : PTOP_RING_BYTES;
    *is_empty = (int64_t)bytes <= 0;
    if (*is_empty)
        return true;
    drain->saw_activity = true;

    if (!may_empty(drain, round, known))
        return true;

    if (bytes > ring_bytes || (head | tail) % sizeof(struct ptop_record) != 0) {
        round->counts.damaged++;
    } else {
        const uint64_t position = tail % ring_bytes;
        const uint64_t before_end = PTOP_MIN(bytes, ring_bytes - position);
        TRY(copy_run(drain, round, index, position, (uint32_t)before_end, err));
        if (before_end < bytes)
            TRY(copy_run(drain, round, index, 0, (uint32_t)(bytes - before_end), err));
        drain->fullest_ring = PTOP_MAX(drain->fullest_ring, bytes);
    }
    atomic_store_explicit(&slot->tail, head, memory_order_release);
    ptop_backoff_renew(&known->backoff, round->now);
    /* The writer thread needs the end of this sweep, and of one in which nothing came. */
    if (known->kind == PTOP_RING_OF_HEAP)
        drain->sweeps_wanted = drain->sweep + 2;
    *is_empty = true;
    return true;
}

static bool end_sweep(struct ptop_drain *drain, struct ptop_round *round, struct ptop_error *err) {
    return drain->has_left_a_lane || drain->sweep++ >= drain->sweeps_wanted ||
           emit_data(round, &(struct ptop_task){0},
                     (struct ptop_task_data){.type = PTOP_DATA_HEAP_SWEEP}, err);
}

static bool has_ended(const struct ptop_drain *drain, const struct ptop_known_slot *known) {
    const struct ptop_task *task = &known->task;
    if (task->is_foreign)
        return false;
    return (known->kind == PTOP_RING_OF_HEAP ? ptop_process_has_ended(task->pid)
                                             : ptop_thread_has_ended(task->pid, task->tid)) ||
           ptop_processes_is_replaced(&drain->processes, task);
}

static void free_slot(struct ptop_drain *drain, uint32_t index) {
    ptop_slot_recycle(drain->shared, index, drain->known_slots[index].reach);
    drain->known_slots[index] = (struct ptop_known_slot){0};
    drain->saw_activity = true;
}

static bool retire_slot(struct ptop_drain *drain, struct ptop_round *round, uint32_t index,
                        struct ptop_error *err) {
    const struct ptop_known_slot *known = &drain->known_slots[index];
    const struct ptop_task *task = &known->task;
    if (known->kind == PTOP_RING_OF_RECORDS) {
        ptop_live_threads_remove(&round->live_threads, task);
        /* After an exec the main thread goes on, in another slot. */
        TRY((task->pid == task->tid && ptop_processes_is_replaced(&drain->processes, task)) ||
            ptop_round_emit(
                round, &(struct ptop_task_event){PTOP_THREAD_END, *task, .time = ptop_now()}, err));
    }
    if (known->kind == PTOP_RING_OF_ZONES)
        TRY(emit_data(round, task, (struct ptop_task_data){PTOP_DATA_ZONES_END, .stream = index},
                      err));
    else
        ptop_processes_leave(&drain->processes, task, round->now);
    drain->foreign_slots -= task->is_foreign;
    free_slot(drain, index);
    return true;
}

/* Its thread may have been killed during its setup. The fields are not published yet, so they
 * are trusted only if they are unchanged since an earlier round. */
static void visit_claimed(struct ptop_drain *drain, uint32_t index, int64_t now) {
    struct ptop_known_slot *known = &drain->known_slots[index];
    const struct ptop_slot *slot = &drain->shared->arena->slots[index];
    const struct ptop_task seen = read_task(slot), *before = &known->task;
    if (seen.pid != before->pid || seen.tid != before->tid || seen.image != before->image) {
        known->task = seen;
        ptop_backoff_renew(&known->backoff, now + PTOP_NS_PER_S);
    } else if (ptop_backoff_is_due(&known->backoff, now) && !seen.is_foreign &&
               has_ended(drain, known) && slot->state == PTOP_SLOT_CLAIMED) {
        free_slot(drain, index);
    }
}

static bool visit(struct ptop_drain *drain, struct ptop_round *round, uint32_t index,
                  bool is_crowded, struct ptop_error *err) {
    struct ptop_known_slot *known = &drain->known_slots[index];
    const int64_t now = round->now;
    const uint32_t state =
        atomic_load_explicit(&drain->shared->arena->slots[index].state, memory_order_acquire);
    drain->slots_taken += state != PTOP_SLOT_FREE;
    if (!known->is_known && state != PTOP_SLOT_ACTIVE && state != PTOP_SLOT_DONE) {
        if (state == PTOP_SLOT_CLAIMED)
            visit_claimed(drain, index, now);
        return true;
    }
    if (is_crowded)
        known->backoff.next_check =
            PTOP_MIN(known->backoff.next_check, now + CROWDED_CHECK_INTERVAL);
    /* This is checked before the ring is read, so that no record can follow the last read. */
    const bool is_gone =
        state == PTOP_SLOT_DONE || known->is_found_dead ||
        (known->is_known && ptop_backoff_is_due(&known->backoff, now) && has_ended(drain, known));
    bool is_empty;
    TRY(note_thread(drain, round, index, err));
    TRY(empty_ring(drain, round, index, &is_empty, err));
    if (is_empty)
        known->next_sweep = drain->sweep + 1;
    drain->has_left_a_lane |= known->kind == PTOP_RING_OF_HEAP && known->next_sweep <= drain->sweep;
    return !is_gone || !is_empty || retire_slot(drain, round, index, err);
}

/* A pid of another namespace cannot be looked up, but if no process anywhere goes by it, its
 * threads have ended. Finding that out is slow, so it waits until there are many. */
static void check_foreign_slots(struct ptop_drain *drain, int64_t now) {
    if (drain->foreign_slots < MANY_FOREIGN_SLOTS || now < drain->next_foreign_check)
        return;
    drain->next_foreign_check = now + FOREIGN_CHECK_INTERVAL;
    struct ptop_map present = {0};
    const bool is_whole = ptop_process_list_own_pids(&present);
    for (uint32_t i = 0; is_whole && i < drain->slots_used; i++) {
        struct ptop_known_slot *known = &drain->known_slots[i];
        if (known->is_known && known->task.is_foreign)
            known->is_found_dead = !ptop_map_get(&present, (uint32_t)known->task.pid);
    }
    ptop_map_free(&present);
}

static bool visit_all(struct ptop_drain *drain, struct ptop_round *round, struct ptop_error *err) {
    const int64_t now = round->now;
    const uint32_t claimed = drain->shared->arena->slots_used;
    const uint32_t count = PTOP_MAX(drain->slots_used, PTOP_MIN(claimed, PTOP_SLOT_COUNT));
    const bool is_crowded = drain->slots_taken > CROWDED_SLOTS;
    check_foreign_slots(drain, now);
    drain->slots_used = count;
    drain->slots_taken = 0;
    drain->has_left_a_lane = false;
    for (uint32_t i = 0; i < count; i++)
        TRY(visit(drain, round, (drain->first_slot + i) % count, is_crowded, err));
    TRY(end_sweep(drain, round, err));
    /* When the queue is nearly full, each round starts with a different ring. */
    const bool has_room = ptop_queue_has_room(round->queue, false);
    drain->first_slot = has_room ? 0 : (drain->first_slot + 1) % PTOP_SLOT_COUNT;

    ptop_processes_review(&drain->processes, now, round->kind == PTOP_ROUND_LAST);
    struct ptop_task_event end = {PTOP_IMAGE_END, .time = now};
    for (uint32_t at = 0; ptop_processes_next_ended(&drain->processes, now, &at, &end.task.image);)
        TRY(ptop_round_emit(round, &end, err));
    return true;
}

bool ptop_drain_round(struct ptop_drain *drain, struct ptop_round *round, struct ptop_error *err) {
    drain->fullest_ring = 0;
    drain->saw_activity = false;
    const bool visited = visit_all(drain, round, err);
    const uint64_t missed = atomic_exchange(&drain->shared->arena->missed_threads, 0);
    if (missed <= UINT32_MAX)
        round->counts.missed_threads += missed;
    const uint64_t lost = atomic_exchange(&drain->shared->arena->lost_allocations, 0);
    if (lost <= MOST_DROPS) {
        round->counts.lost_allocations += lost;
        round->counts.dropped += lost;
    }
    round->counts.lock_waits = drain->shared->arena->lock_waits;
    return visited;
}

void ptop_drain_free(struct ptop_drain *drain) {
    ptop_processes_free(&drain->processes);
}
