/* The outside sampler that reads perf rings. The kernel copies the registers and the top of the
 * stack; the program gets no signal and is never stopped. */
#include <stdlib.h>
#include <sys/uio.h>

#include "core/base/sort.h"
#include "record/collector/procfs.h"
#include "record/collector/python/exports.h"
#include "record/collector/samplers/commands.h"
#include "record/collector/samplers/outside/outside.h"
#include "record/collector/samplers/outside/perf_rings.h"
#include "record/collector/samplers/outside/stack_tops.h"
#include "record/collector/system.h"

enum {
    /* While stacks are being joined, the rest of each is read soon after its sample. */
    JOINING_PAUSE = 250 * PTOP_NS_PER_US,
    JOINING_LASTS = 100 * PTOP_NS_PER_MS,
    OVERLAP_BYTES = 1024, /* of the copy, which must not have changed for a join */
    LEAF_BYTES = 512,     /* these change all the time, and are not compared */
    RECENT_SAMPLE = 50 * PTOP_NS_PER_MS,
    ROOT_HINTS = 4096,
    ROOT_FRAME_BYTES = 256,
    QUEUE_BYTES_FOR_JOINS = 32 << 20,
};

struct sampled_thread {
    struct ptop_thread_name name;
    int64_t last_sample;
    bool has_started; /* its fork record has come */
};

struct pending_record {
    struct ptop_perf_record record;
    uint32_t ring;
};

struct perf_sampler {
    struct ptop_outside_sampler outside;
    struct ptop_perf_rings rings;
    struct ptop_stack_tops tops;
    PTOP_ARRAY(struct pending_record) pending;
    PTOP_ARRAY(struct sampled_thread) threads;
    PTOP_ARRAY(uint32_t) vacant_threads;
    struct ptop_map row_of_tid;     /* to a row + 1 */
    struct ptop_map event_of_clock; /* by tid and ring: the low half of an event's id */
    int64_t last_join;
    bool never_joins;                   /* the leaf end of a deep stack is enough */
    _Atomic uint64_t roots[ROOT_HINTS]; /* by tid; threads may share one, so it is only a hint */
};

static struct sampled_thread *find_thread(const struct perf_sampler *perf, int32_t tid) {
    const uint32_t row = ptop_map_get(&perf->row_of_tid, (uint32_t)tid);
    return row ? &perf->threads.at[row - 1] : NULL;
}

/* Valid until the next call. */
static struct sampled_thread *intern_thread(struct perf_sampler *perf, int32_t tid,
                                            struct ptop_error *err) {
    const size_t most = (size_t)perf->threads.len + 1;
    uint32_t *row =
        PTOP_RESERVE(&perf->threads, most, err) && PTOP_RESERVE(&perf->vacant_threads, most, err)
            ? ptop_map_slot(&perf->row_of_tid, (uint32_t)tid, err)
            : NULL;
    if (row && *row == 0) {
        *row = 1 + (perf->vacant_threads.len ? perf->vacant_threads.at[--perf->vacant_threads.len]
                                             : perf->threads.len++);
        perf->threads.at[*row - 1] = (struct sampled_thread){0};
    }
    return row ? &perf->threads.at[*row - 1] : NULL;
}

static void forget_thread(struct perf_sampler *perf, int32_t tid) {
    const struct sampled_thread *thread = find_thread(perf, tid);
    if (!thread)
        return;
    perf->vacant_threads.at[perf->vacant_threads.len++] = (uint32_t)(thread - perf->threads.at);
    ptop_map_remove(&perf->row_of_tid, (uint32_t)tid);
    for (uint32_t ring = 0; ring < perf->rings.rings.len; ring++)
        ptop_map_remove(&perf->event_of_clock, ptop_pair((uint32_t)tid, ring));
}

/* A thread that started during the attach may have an inherited event as well as its own. On
 * each processor, only the first that gives a sample counts. */
static bool is_chosen_clock(struct perf_sampler *perf, const struct pending_record *pending,
                            bool *out, struct ptop_error *err) {
    const uint64_t id = pending->record.event_id;
    uint32_t *chosen = ptop_map_slot(&perf->event_of_clock,
                                     ptop_pair((uint32_t)pending->record.tid, pending->ring), err);
    TRY(chosen);
    if (*chosen == 0 ||
        !ptop_map_get(&perf->rings.open_ids, (id & ~(uint64_t)UINT32_MAX) | *chosen))
        *chosen = (uint32_t)id;
    *out = *chosen == (uint32_t)id;
    return true;
}

/* The kernel's copy ends after PTOP_PERF_STACK_BYTES, or at a page that was never touched. Returns
 * how many more bytes it has put after the copy. */
static uint64_t read_rest(int32_t tid, struct ptop_stack_copy copy, uint8_t *end, uint64_t bytes) {
    uint8_t overlap[OVERLAP_BYTES];
    const size_t compared = PTOP_MIN(sizeof overlap, copy.size - PTOP_MIN(copy.size, LEAF_BYTES));
    const struct iovec local[] = {{overlap, compared}, {end, bytes}};
    const struct iovec remote = {(void *)(uintptr_t)(copy.address + copy.size - compared),
                                 compared + bytes};
    const ssize_t got = process_vm_readv(tid, local, PTOP_COUNT(local), &remote, 1, 0);
    return got > (ssize_t)compared && memcmp(overlap, end - compared, compared) == 0
               ? (uint64_t)got - compared
               : 0;
}

/* Thread-local storage lies above a thread's first frame, and may be far larger than its stack. */
static uint64_t bytes_to_keep(struct perf_sampler *perf, struct ptop_round *round,
                              const struct ptop_perf_record *record, uint64_t root) {
    const struct ptop_stack_copy stack = record->sample.stack;
    const uint64_t to_top =
        stack.bytes ? ptop_stack_bytes_above(&perf->tops, record->pid, stack.address) : 0;
    const uint64_t to_root =
        root - stack.address < to_top ? root - stack.address + ROOT_FRAME_BYTES : to_top;
    const bool may_join = !perf->never_joins && to_root > stack.size &&
                          ptop_queue_bytes(round->queue) < QUEUE_BYTES_FOR_JOINS;
    return to_top == 0 ? stack.size : PTOP_MIN(to_top, may_join ? to_root : stack.size);
}

static bool keep_sample(struct perf_sampler *perf, struct ptop_round *round,
                        const struct ptop_perf_record *record, uint64_t root,
                        struct ptop_stack_sample *out, struct ptop_error *err) {
    struct ptop_stack_copy stack = record->sample.stack;
    const uint64_t room = bytes_to_keep(perf, round, record, root);
    const size_t call_bytes = record->sample.kernel_depth * sizeof(uint64_t);
    uint8_t *kept =
        ptop_round_allocate(round, sizeof record->sample.registers + call_bytes + room, err);
    TRY(kept);
    uint8_t *bytes = kept + sizeof record->sample.registers + call_bytes;
    memcpy(kept, record->sample.registers, sizeof record->sample.registers);
    if (call_bytes)
        memcpy(bytes - call_bytes, record->sample.kernel_calls, call_bytes);
    stack.size = PTOP_MIN(stack.size, room);
    stack.bytes = stack.size ? memcpy(bytes, stack.bytes, stack.size) : bytes;
    *out = (struct ptop_stack_sample){
        .registers = record->sample.has_registers ? (const void *)kept : NULL,
        .late_bytes = room > stack.size
                          ? read_rest(record->tid, stack, bytes + stack.size, room - stack.size)
                          : 0,
        .kernel_calls = (const void *)(bytes - call_bytes),
        .kernel_depth = record->sample.kernel_depth};
    if (room > stack.size)
        perf->last_join = round->now;
    stack.size += out->late_bytes;
    out->stack = stack;
    return true;
}

/* A thread that was known to run Python wakes the collector for each sample. Others are polled. */
static bool add_python(struct perf_sampler *perf, struct ptop_round *round,
                       struct ptop_task_event *event, struct ptop_error *err) {

    TRY(!event->cpu.sample.registers ||
        ptop_round_add_python(round, &event->task, event->time, &event->cpu.sample, err));
    if (event->cpu.sample.python && perf->rings.attributes.wakeup_events == 0)
        perf->last_join = round->now;
    return true;
}

static bool add_sample(struct perf_sampler *perf, struct ptop_round *round,
                       const struct pending_record *pending, struct ptop_error *err) {
    const struct ptop_perf_record *record = &pending->record;
    struct sampled_thread *thread = intern_thread(perf, record->tid, err);
    bool counts;
    TRY(thread && is_chosen_clock(perf, pending, &counts, err));
    thread->last_sample = record->time;
    if (!counts || record->time < round->opens_at)
        return true;
    if (!ptop_round_has_room(round)) {
        round->counts.dropped++;
        return true;
    }
    struct ptop_task_event event = {PTOP_CPU_SAMPLE, .time = record->time,
                                    .cpu.weight = perf->rings.attributes.sample_period};
    event.cpu.root = &perf->roots[record->tid % ROOT_HINTS];
    return ptop_images_task(&perf->outside.images, round, record->pid, record->tid, &event.task,
                            err) &&
           keep_sample(perf, round, record, *event.cpu.root, &event.cpu.sample, err) &&
           add_python(perf, round, &event, err) && ptop_round_emit(round, &event, err);
}

static bool add_fork(struct perf_sampler *perf, struct ptop_round *round,
                     const struct ptop_perf_record *record, struct ptop_error *err) {
    struct ptop_images *images = &perf->outside.images;
    const struct sampled_thread *creator = find_thread(perf, record->parent.tid);
    struct ptop_thread_name name = creator ? creator->name : (struct ptop_thread_name){0};
    struct sampled_thread *thread = intern_thread(perf, record->tid, err);
    TRY(thread);
    if (thread->has_started)
        return true;
    struct ptop_task_stat stat;
    if (!name.text[0] && ptop_task_stat_read(record->parent.pid, record->parent.tid, &stat))
        memcpy(name.text, stat.name, sizeof name.text);
    *thread = (struct sampled_thread){name, .has_started = true};
    struct ptop_task parent, task;
    TRY(ptop_images_task(images, round, record->parent.pid, record->tid, &parent, err));
    task = parent;
    TRY(record->pid == record->parent.pid ||
        (ptop_images_begin(images, round, record->pid, &task, err) &&
         ptop_round_emit(round,
                         &(struct ptop_task_event){PTOP_PROCESS_FORK, task, record->time,
                                                   .fork = {.parent_image = parent.image}},
                         err)));
    return ptop_round_emit(round,
                           &(struct ptop_task_event){PTOP_THREAD_START, task, .time = record->time},
                           err) &&
           ptop_round_emit(
               round, &(struct ptop_task_event){PTOP_THREAD_NAME, task, record->time, .name = name},
               err) &&
           (record->pid == record->parent.pid ||
            ptop_emit_command(round, record->pid, record->parent.pid, err));
}

static bool add_name(struct perf_sampler *perf, struct ptop_round *round,
                     const struct ptop_perf_record *record, struct ptop_error *err) {
    struct sampled_thread *thread = intern_thread(perf, record->tid, err);
    struct ptop_task task = {.pid = record->pid, .tid = record->tid};
    TRY(thread && (!record->comm.is_exec ||
                   ptop_images_begin(&perf->outside.images, round, record->pid, &task, err)));
    thread->name = record->comm.name;
    const struct ptop_task_event exec = {PTOP_PROCESS_COMMAND, task, record->time,
                                         .command.is_of_new_program = true};
    TRY(!record->comm.is_exec ||
        (ptop_round_emit(round, &exec, err) && ptop_emit_command(round, record->pid, 0, err)));
    return ptop_round_emit(
        round,
        &(struct ptop_task_event){PTOP_THREAD_NAME, task, record->time, .name = thread->name}, err);
}

static bool add_exit(struct perf_sampler *perf, struct ptop_round *round,
                     const struct ptop_perf_record *record, struct ptop_error *err) {
    const struct ptop_task task = {.pid = record->pid, .tid = record->tid};
    struct ptop_task_stat stat;
    forget_thread(perf, record->tid);
    /* The main thread may leave before the others. An exec of a setuid file also ends the events.
     */
    if (record->pid == record->tid && ptop_task_stat_read(record->pid, record->tid, &stat) &&
        (stat.threads > 1 || stat.state != 'Z'))
        return true;
    return (record->pid != record->tid ||
            ptop_images_end(&perf->outside.images, round, record->pid, err)) &&
           ptop_round_emit(
               round, &(struct ptop_task_event){PTOP_THREAD_END, task, .time = round->now}, err);
}

static bool add_record(struct perf_sampler *perf, struct ptop_round *round,
                       const struct pending_record *pending, struct ptop_error *err) {
    const struct ptop_perf_record *record = &pending->record;
    struct ptop_task task;
    if (record->type == PERF_RECORD_LOST) {
        round->counts.dropped += record->lost;
        /* Mappings may be among what was lost. */
        return ptop_images_refresh(&perf->outside.images, round, record->pid, err);
    }
    /* A task that is far into its exit has no ids any more. */
    if (record->pid <= 0 || record->tid <= 0)
        return true;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        return add_sample(perf, round, pending, err);
    case PERF_RECORD_MMAP2:
        return ptop_images_task(&perf->outside.images, round, record->pid, record->tid, &task,
                                err) &&
               ptop_emit_mapping(round, &task, record->time, record->mapping, err);
    case PERF_RECORD_COMM:
        return add_name(perf, round, record, err);
    case PERF_RECORD_FORK:
        return add_fork(perf, round, record, err);
    default:
        return add_exit(perf, round, record, err);
    }
}

static bool earliest_first(const void *a, const void *b) {
    return ((const struct pending_record *)a)->record.time <
           ((const struct pending_record *)b)->record.time;
}

/* Reads only records from before this round began, so that they are in order across the
 * rings. */
static bool poll_rings(struct ptop_sampler *sampler, struct ptop_round *round,
                       struct ptop_error *err) {
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    struct ptop_perf_ring *rings = perf->rings.rings.at;
    struct pending_record next;
    perf->pending.len = 0;
    for (next.ring = 0; next.ring < perf->rings.rings.len; next.ring++)
        while (ptop_perf_ring_next(&rings[next.ring], round->now, &next.record))
            TRY(PTOP_PUSH(&perf->pending, err, next));
    TRY(ptop_sort(perf->pending.at, perf->pending.len, sizeof next, earliest_first, err));
    for (uint32_t i = 0; i < perf->pending.len; i++)
        TRY(add_record(perf, round, &perf->pending.at[i], err));
    for (uint32_t i = 0; i < perf->rings.rings.len; i++) {
        ptop_perf_ring_release(&rings[i]);
        TRY(ptop_round_wake_on(round, rings[i].owner, err));
    }
    if (round->now - perf->last_join < JOINING_LASTS)
        ptop_round_wake_at(round, round->now + JOINING_PAUSE);
    return true;
}

static int add_thread(struct ptop_outside_sampler *sampler, int32_t pid, int32_t tid,
                      enum ptop_outside_mode mode) {
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    struct ptop_python python;
    if (pid == tid && perf->rings.attributes.wakeup_events == 0 && ptop_find_python(pid, &python))
        perf->rings.attributes.wakeup_events = python.support == PTOP_KNOWN_PYTHON;
    const struct sampled_thread *thread = find_thread(perf, tid);
    const bool has_inherited = thread && ptop_now() - thread->last_sample < RECENT_SAMPLE;
    return has_inherited ? 0 : ptop_perf_rings_add(&perf->rings, tid, mode);
}

/* The perf events of an ended thread keep working in the threads and children that it
 * started. */
static void remove_thread(struct ptop_outside_sampler *sampler, int32_t tid, bool has_ended) {
    enum { MOST_EVENTS_KEPT = 8192 };
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    forget_thread(perf, tid);
    if (!has_ended || perf->rings.events.len > MOST_EVENTS_KEPT)
        ptop_perf_rings_remove(&perf->rings, tid);
}

static void stop(struct ptop_sampler *sampler) {
    ptop_perf_rings_stop(&((struct perf_sampler *)sampler)->rings);
}

static void free_sampler(struct ptop_sampler *sampler) {
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    ptop_perf_rings_free(&perf->rings);
    ptop_stack_tops_free(&perf->tops);
    ptop_map_free(&perf->outside.images.image_of_pid);
    ptop_map_free(&perf->row_of_tid);
    ptop_map_free(&perf->event_of_clock);
    free(perf->pending.at);
    free(perf->threads.at);
    free(perf->vacant_threads.at);
    free(perf);
}

bool ptop_perf_sampler_new(uint32_t frequency, struct ptop_outside_sampler **out,
                           struct ptop_error *err) {
    static const struct ptop_sampler_ops ops = {
        .poll = poll_rings, .stop = stop, .free = free_sampler};
    const uint64_t period = PTOP_NS_PER_S / frequency;
    const bool sees_kernel = ptop_perf_try(ptop_perf_attributes(period, true), 0) == 0;
    struct perf_sampler *perf;
    TRY(PTOP_NEW(perf, 1, err));
    perf->outside = (struct ptop_outside_sampler){.sampler.ops = &ops,
                                                  .method = "perf events",
                                                  .frequency = frequency,
                                                  .is_inherited = true,
                                                  .sees_system_time = sees_kernel,
                                                  .sees_kernel = sees_kernel,
                                                  .add = add_thread,
                                                  .remove = remove_thread};
    perf->rings.attributes = ptop_perf_attributes(period, sees_kernel);
    *out = &perf->outside;
    return true;
}

void ptop_perf_sampler_lighten(struct ptop_outside_sampler *sampler) {
    enum { LIGHT_RING = 256 << 10 };
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    struct ptop_perf_rings *rings = &perf->rings;
    perf->never_joins = true;
    sampler->sees_kernel = false;
    rings->largest_ring = LIGHT_RING;
    rings->attributes.exclude_callchain_kernel = true;
    rings->attributes.inherit_thread = true;
    if (ptop_perf_try(rings->attributes, 0) != 0)
        rings->attributes.inherit_thread = false; /* it came with Linux 5.13 */
}
