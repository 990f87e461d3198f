#include "record/collector/samplers/blocked.h"

#include <stdlib.h>
#include <sys/uio.h>

#include "record/collector/procfs.h"
#include "record/collector/system.h"

enum {
    /* Many threads are read in turns, so that the other samplers are still polled in time. */
    LONGEST_ROUND = 400 * PTOP_NS_PER_US,
    MOST_STACK_BYTES = 1 << 20,
    UNKNOWN_STACK_BYTES = 64 << 10,
};

struct watched_thread {
    uint32_t image;
    int32_t tid;
    int64_t last_seen;
    bool is_hidden;
    struct ptop_proc_line parked_at; /* its scheduler's counts, if it was last seen waiting */
};

struct blocked_sampler {
    struct ptop_sampler sampler;
    int64_t interval, next_look;
    uint32_t next_row;
    PTOP_ARRAY(struct watched_thread) threads; /* by row of the live threads */
    uint8_t stack[MOST_STACK_BYTES];
};

static const struct ptop_machine *const machine = &ptop_x86_64;

/* The counts change whenever the thread gets a processor. Empty where the kernel keeps none. */
static struct ptop_proc_line read_counts(const struct ptop_task *thread) {
    struct ptop_proc_line counts;
    if (ptop_thread_read_line(thread->pid, thread->tid, "schedstat", &counts) &&
        strcmp(counts.text, "0 0 0\n") == 0)
        counts.text[0] = '\0';
    return counts;
}

/* The line ends in sp and pc, unless it says "running". A thread that is ending shows zeros. */
static bool parse_place(const struct ptop_proc_line *line, uint64_t registers[]) {
    const char *pc = strrchr(line->text, ' ');
    const char *sp = pc ? memrchr(line->text, ' ', (size_t)(pc - line->text)) : NULL;
    if (!sp)
        return false;
    registers[machine->sp] = strtoull(sp, NULL, 16);
    registers[machine->pc] = strtoull(pc, NULL, 16);
    return registers[machine->sp] != 0;
}

/* Sets errno when it fails. */
static bool copy_stack(struct blocked_sampler *blocked, const struct ptop_live_thread *thread,
                       uint64_t sp, struct ptop_stack_copy *out) {
    const size_t size = sp >= thread->stack_low && sp < thread->stack_high
                            ? PTOP_MIN(thread->stack_high - sp, MOST_STACK_BYTES)
                            : UNKNOWN_STACK_BYTES;
    const struct iovec local = {blocked->stack, size}, remote = {(void *)(uintptr_t)sp, size};
    const ssize_t got = process_vm_readv(thread->task.tid, &local, 1, &remote, 1, 0);
    *out = (struct ptop_stack_copy){blocked->stack, sp, (uint64_t)PTOP_MAX(got, 0)};
    return got >= 0;
}

static bool has_stayed(const struct ptop_task *thread, const struct ptop_proc_line *counts,
                       const struct ptop_proc_line *place) {
    struct ptop_proc_line again;
    if (counts->text[0])
        return strcmp(read_counts(thread).text, counts->text) == 0;
    return ptop_thread_read_line(thread->pid, thread->tid, "syscall", &again) &&
           strcmp(again.text, place->text) == 0;
}

static enum ptop_thread_activity after_failure(void) {
    return errno == EPERM || errno == EACCES || errno == ENOSYS ? PTOP_THREAD_HIDDEN
                                                                : PTOP_THREAD_RUNNING;
}

/* Moves the registers and the stack into memory that lasts as long as the event. */
static bool keep_sample(struct ptop_round *round, const uint64_t *registers,
                        struct ptop_stack_copy stack, struct ptop_stack_sample *out,
                        struct ptop_error *err) {
    const size_t register_bytes = machine->register_count * sizeof *registers;
    uint8_t *kept = ptop_round_allocate(round, register_bytes + stack.size, err);
    TRY(kept);
    stack.bytes = memcpy(kept + register_bytes, stack.bytes, stack.size);
    *out = (struct ptop_stack_sample){
        .registers = memcpy(kept, registers, register_bytes),
        .lost_registers = ~(UINT64_C(1) << machine->sp | UINT64_C(1) << machine->pc),
        .stack = stack};
    return true;
}

static bool observe(struct blocked_sampler *blocked, struct ptop_round *round, uint32_t row,
                    struct ptop_observation *out, struct ptop_error *err) {
    const struct ptop_live_thread *thread = &round->live_threads.rows.at[row];
    const struct ptop_task *task = &thread->task;
    struct watched_thread *watched = &blocked->threads.at[row];
    const struct ptop_proc_line counts = read_counts(task);
    out->activity = PTOP_THREAD_STILL_WAITING;
    if (counts.text[0] && strcmp(counts.text, watched->parked_at.text) == 0)
        return true;
    watched->parked_at.text[0] = '\0';

    struct ptop_proc_line place;
    uint64_t registers[PTOP_MOST_REGISTERS] = {0};
    struct ptop_stack_copy stack;
    errno = 0;
    if (!ptop_thread_read_line(task->pid, task->tid, "syscall", &place) ||
        !parse_place(&place, registers) ||
        !copy_stack(blocked, thread, registers[machine->sp], &stack)) {
        out->activity = after_failure();
        return true;
    }
    TRY(keep_sample(round, registers, stack, &out->sample, err) &&
        ptop_round_add_python(round, task, PTOP_THREAD_STANDS_STILL, &out->sample, err));
    out->activity = has_stayed(task, &counts, &place) ? PTOP_THREAD_WAITING : PTOP_THREAD_RUNNING;
    if (out->activity == PTOP_THREAD_WAITING)
        watched->parked_at = counts;
    return true;
}

static bool look_at(struct blocked_sampler *blocked, struct ptop_round *round, uint32_t row,
                    int64_t now, struct ptop_error *err) {
    const struct ptop_task *task = &round->live_threads.rows.at[row].task;
    struct watched_thread *watched = &blocked->threads.at[row];
    const bool is_new = watched->image != task->image || watched->tid != task->tid;
    if (is_new)
        *watched = (struct watched_thread){task->image, task->tid, .last_seen = now};
    if (watched->is_hidden)
        return true;
    struct ptop_task_event event = {
        PTOP_OBSERVATION, *task, now,
        .observation = {PTOP_THREAD_HIDDEN, .elapsed = now - watched->last_seen}};
    watched->last_seen = now;
    TRY(task->is_foreign || (is_new && !ptop_proc_is_ours()) ||
        observe(blocked, round, row, &event.observation, err));
    watched->is_hidden = event.observation.activity == PTOP_THREAD_HIDDEN;
    return ptop_round_emit(round, &event, err);
}

static bool look_around(struct blocked_sampler *blocked, struct ptop_round *round, int64_t start,
                        struct ptop_error *err) {
    const uint32_t count = round->live_threads.rows.len;
    while (blocked->threads.len < count)
        TRY(PTOP_PUSH(&blocked->threads, err, (struct watched_thread){0}));
    int64_t now = start;
    for (uint32_t i = 0; i < count && now - start < LONGEST_ROUND; i++) {
        const uint32_t row = blocked->next_row % count;
        blocked->next_row = row + 1;
        if (round->live_threads.rows.at[row].task.image != 0) {
            TRY(look_at(blocked, round, row, now, err));
            now = ptop_now();
        }
    }
    return true;
}

static bool poll_threads(struct ptop_sampler *sampler, struct ptop_round *round,
                         struct ptop_error *err) {
    struct blocked_sampler *blocked = (struct blocked_sampler *)sampler;
    if (round->kind != PTOP_ROUND_SAMPLING)
        return true;
    const int64_t now = ptop_now();
    if (now >= blocked->next_look) {
        blocked->next_look = now + blocked->interval;
        TRY(!ptop_round_has_room(round) || look_around(blocked, round, now, err));
    }
    ptop_round_wake_at(round, blocked->next_look);
    return true;
}

static void free_sampler(struct ptop_sampler *sampler) {
    free(((struct blocked_sampler *)sampler)->threads.at);
    free(sampler);
}

bool ptop_blocked_sampler_new(int64_t interval, struct ptop_sampler **out, struct ptop_error *err) {
    static const struct ptop_sampler_ops ops = {.poll = poll_threads, .free = free_sampler};
    struct blocked_sampler *blocked;
    TRY(PTOP_NEW(blocked, 1, err));
    blocked->sampler.ops = &ops;
    blocked->interval = interval;
    *out = &blocked->sampler;
    return true;
}
