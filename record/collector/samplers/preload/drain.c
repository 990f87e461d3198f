#include "record/collector/samplers/preload/drain.h"

#include "record/collector/procfs.h"

enum {
    FULL_BATCH_BYTES = 4 << 20,
    /* A full lane holds its program and loses nothing, so most of the queue is kept for samples. */
    QUEUE_BYTES_FOR_LANES = 32 << 20,
    CROWDED_SLOTS = PTOP_SLOT_COUNT / 4 * 3,
    CROWDED_CHECK_INTERVAL = 50 * PTOP_NS_PER_MS,
    ROLL_CALL_SLOTS = PTOP_SLOT_COUNT / 8,
    ROLL_CALL_INTERVAL = 250 * PTOP_NS_PER_MS,
    FIRST_NAME_CHECK = 20 * PTOP_NS_PER_MS,
    MOST_NAME_CHECKS = 16, /* in an ordinary round, so that the rings are still drained in time */
};

/* More than this was scribbled. */
#define MOST_DROPS (UINT64_C(1) << 48)

static void send_batch(struct ptop_drain *drain) {
    ptop_queue_put(drain->queue, drain->batch, &drain->counts);
    drain->batch = NULL;
}

/* Returns where the entry's bytes go, or NULL. */
static void *add_entry(struct ptop_drain *drain, const struct ptop_entry *entry,
                       struct ptop_error *err) {
    if (!drain->batch && !PTOP_NEW(drain->batch, 1, err))
        return NULL;
    struct ptop_buffer *entries = &drain->batch->entries;
    /* So that a small entry after a large one does not move it. */
    const size_t spare =
        entries->len + sizeof *entry + entry->bytes < entries->cap ? 0 : entry->bytes / 16;
    if (!ptop_buffer_reserve(entries, sizeof *entry + entry->bytes + spare, err))
        return NULL;
    char *at = memcpy(entries->at + entries->len, entry, sizeof *entry);
    entries->len += sizeof *entry + entry->bytes;
    return at + sizeof *entry;
}

static struct ptop_ring_origin read_origin(const struct ptop_drain *drain, uint32_t index) {
    const struct ptop_slot *slot = &drain->shared->arena->slots[index];
    struct ptop_ring_origin origin = {.image = slot->image,
                                      .pid = slot->pid,
                                      .tid = slot->tid,
                                      .slot = index,
                                      .is_foreign = slot->flags & PTOP_SLOT_FOREIGN_PID,
                                      .has_events = slot->flags & PTOP_SLOT_EVENTS,
                                      .is_lane = slot->flags & PTOP_SLOT_LANE};
    memcpy(origin.name, slot->name, sizeof origin.name);
    return origin;
}

static void count_losses(struct ptop_sampler_counts *counts, struct ptop_known_slot *known_slot,
                         const struct ptop_slot *slot) {
    const uint32_t flags = slot->flags & ~known_slot->counted_flags;
    known_slot->counted_flags |= flags;
    counts->threads_at_tick_rate += (flags & PTOP_SLOT_AT_TICK_RATE) != 0;
    counts->missed_threads += (flags & PTOP_SLOT_UNSAMPLED) != 0;
    const uint64_t drops = slot->dropped;
    if (drops > known_slot->counted_drops && drops <= MOST_DROPS) {
        counts->dropped += drops - known_slot->counted_drops;
        known_slot->counted_drops = drops;
    }
}

/* A thread reports its name only with a sample or as it ends, and one that waits until its process
 * exits does neither. Most are named early, so the checks grow rarer. True if the name changed. */
static bool check_name(struct ptop_drain *drain, struct ptop_known_slot *known_slot,
                       enum ptop_round round, int64_t now) {
    struct ptop_ring_origin *thread = &known_slot->origin;
    const bool is_due = round == PTOP_ROUND_THOROUGH || (now >= known_slot->next_name_check &&
                                                         drain->names_checked < MOST_NAME_CHECKS);
    if (!is_due || thread->is_foreign || thread->is_lane || thread->has_events)
        return false;
    drain->names_checked++;
    known_slot->next_name_check =
        now + PTOP_MIN((now - known_slot->known_since) / 4, PTOP_NS_PER_S);
    struct ptop_proc_line line;
    if (ptop_processes_is_replaced(&drain->processes, thread) || !ptop_proc_is_ours() ||
        !ptop_thread_read_line(thread->pid, thread->tid, "comm", &line))
        return false;
    const char *end = strrchr(line.text, '\n');
    char name[PTOP_NAME_BYTES] = "";
    if (!end || end - line.text >= PTOP_NAME_BYTES)
        return false;
    memcpy(name, line.text, (size_t)(end - line.text));
    if (strncmp(thread->name, name, sizeof name) == 0)
        return false;
    memcpy(thread->name, name, sizeof name);
    return true;
}

static bool note_thread(struct ptop_drain *drain, uint32_t index, enum ptop_round round,
                        int64_t now, struct ptop_error *err) {
    struct ptop_known_slot *known_slot = &drain->known_slots[index];
    const struct ptop_slot *slot = &drain->shared->arena->slots[index];
    const struct ptop_ring_origin seen = read_origin(drain, index);
    count_losses(&drain->counts, known_slot, slot);
    const bool is_new = !known_slot->is_known;
    if (is_new) {
        TRY(seen.has_events || ptop_processes_enter(&drain->processes, &seen, now, err));
        known_slot->is_known = true;
        known_slot->origin = seen;
        known_slot->known_since = now;
        known_slot->next_name_check = now + FIRST_NAME_CHECK;
        ptop_backoff_renew(&known_slot->backoff, now);
        drain->counts.threads++;
        drain->foreign_known_slots += seen.is_foreign;
    }
    const bool has_reported =
        is_new || memcmp(known_slot->slot_name, seen.name, sizeof seen.name) != 0;
    if (has_reported) {
        memcpy(known_slot->slot_name, seen.name, sizeof seen.name);
        memcpy(known_slot->origin.name, seen.name, sizeof seen.name);
    }
    if (!check_name(drain, known_slot, round, now) && !has_reported)
        return true;
    drain->saw_activity = true;
    return seen.is_lane ||
           add_entry(drain, &(struct ptop_entry){PTOP_ENTRY_THREAD, 0, known_slot->origin}, err);
}

static bool copy_run(struct ptop_drain *drain, uint32_t index, uint64_t position, uint32_t bytes,
                     struct ptop_error *err) {
    struct ptop_known_slot *known_slot = &drain->known_slots[index];
    const enum ptop_entry_kind kind = known_slot->origin.is_lane      ? PTOP_ENTRY_LANE
                                      : known_slot->origin.has_events ? PTOP_ENTRY_EVENTS
                                                                      : PTOP_ENTRY_RECORDS;
    void *copy = add_entry(drain, &(struct ptop_entry){kind, bytes, known_slot->origin}, err);
    TRY(copy);
    if (!ptop_ring_read(drain->shared, index, position, copy, bytes))
        memset(copy, 0, bytes);
    /* A ring of events goes all the way round, and its thread would fault each page in again. */
    if (kind == PTOP_ENTRY_RECORDS)
        ptop_ring_release(drain->shared, index, position, bytes);
    known_slot->reach = PTOP_MAX(known_slot->reach, position + bytes);
    return true;
}

/* A lane is emptied once in a sweep, so that none is starved. */
static bool may_empty(struct ptop_drain *drain, struct ptop_known_slot *known_slot,
                      enum ptop_round round) {
    if (round == PTOP_ROUND_THOROUGH || !known_slot->origin.is_lane)
        return ptop_queue_has_room(drain->queue, round == PTOP_ROUND_THOROUGH);
    return known_slot->next_sweep <= drain->sweep &&
           ptop_queue_bytes(drain->queue) < QUEUE_BYTES_FOR_LANES;
}

static bool empty_ring(struct ptop_drain *drain, uint32_t index, enum ptop_round round, int64_t now,
                       bool *is_empty, struct ptop_error *err) {
    struct ptop_slot *slot = &drain->shared->arena->slots[index];
    const uint64_t head = atomic_load_explicit(&slot->head, memory_order_acquire);
    const uint64_t tail = atomic_load_explicit(&slot->tail, memory_order_acquire);
    struct ptop_known_slot *known_slot = &drain->known_slots[index];
    const uint64_t bytes = head - tail;
    const uint64_t ring_bytes = known_slot->origin.is_lane ? PTOP_LANE_BYTES : PTOP_RING_BYTES;
    *is_empty = (int64_t)bytes <= 0;
    if (*is_empty)
        return true;
    drain->saw_activity = true;
    if (drain->batch && drain->batch->entries.len >= FULL_BATCH_BYTES)
        send_batch(drain);
    if (!may_empty(drain, known_slot, round))
        return true;

    if (bytes > ring_bytes || (head | tail) % sizeof(struct ptop_record) != 0) {
        drain->counts.damaged++;
    } else {
        const uint64_t position = tail % ring_bytes;
        const uint64_t before_end = PTOP_MIN(bytes, ring_bytes - position);
        TRY(copy_run(drain, index, position, (uint32_t)before_end, err));
        if (before_end < bytes)
            TRY(copy_run(drain, index, 0, (uint32_t)(bytes - before_end), err));
        drain->fullest_ring = PTOP_MAX(drain->fullest_ring, bytes);
    }
    atomic_store_explicit(&slot->tail, head, memory_order_release);
    ptop_backoff_renew(&known_slot->backoff, now);
    /* The worker needs the end of this sweep, and of one in which nothing came. */
    if (known_slot->origin.is_lane)
        drain->sweeps_wanted = drain->sweep + 2;
    *is_empty = true;
    return true;
}

static bool end_sweep(struct ptop_drain *drain, struct ptop_error *err) {
    return drain->has_left_a_lane || drain->sweep++ >= drain->sweeps_wanted ||
           add_entry(drain, &(struct ptop_entry){.kind = PTOP_ENTRY_SWEEP}, err);
}

static bool has_ended(const struct ptop_drain *drain, const struct ptop_ring_origin *thread) {
    if (thread->is_foreign)
        return false;
    return (thread->is_lane ? ptop_process_has_ended(thread->pid)
                            : ptop_thread_has_ended(thread->pid, thread->tid)) ||
           ptop_processes_is_replaced(&drain->processes, thread);
}

static void free_slot(struct ptop_drain *drain, uint32_t index, int64_t now) {
    struct ptop_known_slot *known_slot = &drain->known_slots[index];
    if (known_slot->is_known) {
        if (!known_slot->origin.has_events)
            ptop_processes_leave(&drain->processes, &known_slot->origin, now);
        drain->foreign_known_slots -= known_slot->origin.is_foreign;
    }
    ptop_slot_recycle(drain->shared, index, known_slot->reach);
    *known_slot = (struct ptop_known_slot){0};
    drain->saw_activity = true;
}

/* Its thread may have been killed while it set itself up. The fields are not yet published, so
 * they are believed only when they have stood since an earlier round. */
static void visit_claimed(struct ptop_drain *drain, uint32_t index, int64_t now) {
    struct ptop_known_slot *known_slot = &drain->known_slots[index];
    const struct ptop_slot *slot = &drain->shared->arena->slots[index];
    const struct ptop_ring_origin seen = read_origin(drain, index), *before = &known_slot->origin;
    if (seen.pid != before->pid || seen.tid != before->tid || seen.image != before->image) {
        known_slot->origin = seen;
        ptop_backoff_renew(&known_slot->backoff, now + PTOP_NS_PER_S);
    } else if (ptop_backoff_is_due(&known_slot->backoff, now) && has_ended(drain, &seen) &&
               slot->state == PTOP_SLOT_CLAIMED) {
        free_slot(drain, index, now);
    }
}

static bool visit(struct ptop_drain *drain, uint32_t index, enum ptop_round round, int64_t now,
                  bool is_crowded, struct ptop_error *err) {
    struct ptop_known_slot *known_slot = &drain->known_slots[index];
    const uint32_t state =
        atomic_load_explicit(&drain->shared->arena->slots[index].state, memory_order_acquire);
    drain->slots_taken += state != PTOP_SLOT_FREE;
    if (!known_slot->is_known && state != PTOP_SLOT_ACTIVE && state != PTOP_SLOT_DONE) {
        if (state == PTOP_SLOT_CLAIMED)
            visit_claimed(drain, index, now);
        return true;
    }
    if (is_crowded)
        known_slot->backoff.next_check =
            PTOP_MIN(known_slot->backoff.next_check, now + CROWDED_CHECK_INTERVAL);
    /* Asked before the ring is read, so that nothing can be written after that. */
    const bool is_gone = state == PTOP_SLOT_DONE || known_slot->is_found_dead ||
                         (known_slot->is_known && ptop_backoff_is_due(&known_slot->backoff, now) &&
                          has_ended(drain, &known_slot->origin));
    bool is_empty;
    TRY(note_thread(drain, index, round, now, err));
    TRY(empty_ring(drain, index, round, now, &is_empty, err));
    if (is_empty)
        known_slot->next_sweep = drain->sweep + 1;
    drain->has_left_a_lane |= known_slot->origin.is_lane && known_slot->next_sweep <= drain->sweep;
    if (!is_gone || !is_empty)
        return true;
    if (known_slot->origin.has_events)
        TRY(add_entry(drain, &(struct ptop_entry){PTOP_ENTRY_EVENTS_END, 0, known_slot->origin},
                      err));
    free_slot(drain, index, now);
    return true;
}

/* A pid of another namespace cannot be looked up, but if no process anywhere goes by it, its
 * threads have ended. Finding that out is slow, so it waits until there are many. */
static void call_foreign_roll(struct ptop_drain *drain, int64_t now) {
    if (drain->foreign_known_slots < ROLL_CALL_SLOTS || now < drain->next_roll_call)
        return;
    drain->next_roll_call = now + ROLL_CALL_INTERVAL;
    struct ptop_map present = {0};
    const bool is_whole = ptop_process_list_own_pids(&present);
    for (uint32_t i = 0; is_whole && i < drain->slots_used; i++) {
        struct ptop_known_slot *known_slot = &drain->known_slots[i];
        if (known_slot->is_known && known_slot->origin.is_foreign)
            known_slot->is_found_dead = !ptop_map_get(&present, (uint32_t)known_slot->origin.pid);
    }
    ptop_map_free(&present);
}

static bool visit_all(struct ptop_drain *drain, enum ptop_round round, int64_t now,
                      struct ptop_error *err) {
    const uint32_t claimed = drain->shared->arena->slots_used;
    const uint32_t count = PTOP_MAX(drain->slots_used, PTOP_MIN(claimed, PTOP_SLOT_COUNT));
    const bool is_crowded = drain->slots_taken > CROWDED_SLOTS;
    call_foreign_roll(drain, now);
    drain->slots_used = count;
    drain->slots_taken = drain->names_checked = 0;
    drain->has_left_a_lane = false;
    for (uint32_t i = 0; i < count; i++)
        TRY(visit(drain, (drain->first_slot + i) % count, round, now, is_crowded, err));
    TRY(end_sweep(drain, err));
    /* When the queue is short of room, the rings take turns at being first. */
    const bool has_room = ptop_queue_has_room(drain->queue, false);
    drain->first_slot = has_room ? 0 : (drain->first_slot + 1) % PTOP_SLOT_COUNT;

    ptop_processes_review(&drain->processes, now, round == PTOP_ROUND_THOROUGH);
    struct ptop_entry end = {.kind = PTOP_ENTRY_IMAGE_END};
    for (uint32_t at = 0;
         ptop_processes_next_ended(&drain->processes, now, &at, &end.origin.image);)
        TRY(add_entry(drain, &end, err));
    return true;
}

bool ptop_drain_round(struct ptop_drain *drain, enum ptop_round round, int64_t now,
                      struct ptop_error *err) {
    drain->fullest_ring = 0;
    drain->saw_activity = false;
    const bool visited = visit_all(drain, round, now, err);
    const uint64_t missed = atomic_exchange(&drain->shared->arena->missed_threads, 0);
    if (missed <= UINT32_MAX)
        drain->counts.missed_threads += missed;
    const uint64_t lost = atomic_exchange(&drain->shared->arena->lost_allocations, 0);
    if (lost <= MOST_DROPS) {
        drain->counts.lost_allocations += lost;
        drain->counts.dropped += lost;
    }
    send_batch(drain);
    return visited;
}

void ptop_drain_free(struct ptop_drain *drain) {
    ptop_processes_free(&drain->processes);
}
