#include "record/collector/samplers/wall/sampler.h"

#include <stdlib.h>
#include <sys/uio.h>

#include "record/collector/procfs.h"
#include "record/collector/samplers/wall/clock.h"
#include "record/collector/samplers/wall/switches.h"
#include "record/collector/system.h"

enum {
    /* Many threads are read in turns, so that the other samplers are still polled in time. */
    LONGEST_ROUND = 400 * PTOP_NS_PER_US,
    MOST_STACK_BYTES = 1 << 20,
    UNKNOWN_STACK_BYTES = 64 << 10,
};

struct watched_thread {
    struct ptop_thread_clock clock;
    bool is_hidden, has_records, has_fault_counts;
    uint8_t contradictions; /* looks in a row that found it blocked, with no switch to say so */
    /* Minor and major. */
    uint64_t faults[2], unsampled_faults[2];
};

struct wall_sampler {
    struct ptop_sampler sampler;
    int64_t interval, next_look;
    bool may_use_perf;
    const int32_t *pids;
    uint32_t pid_count, next_row;
    struct ptop_switches switches;
    PTOP_ARRAY(struct watched_thread) threads; /* by row of the live threads */
    uint8_t stack[MOST_STACK_BYTES];
};

static const struct ptop_machine *const machine = PTOP_OWN_MACHINE;

static struct ptop_scheduler_sums read_sums(const struct ptop_task *thread) {
    struct ptop_proc_line line;
    struct ptop_scheduler_sums sums = {0};
    char *rest = line.text;
    if (ptop_thread_read_line(thread->pid, thread->tid, "schedstat", &line)) {
        sums.running = strtoll(rest, &rest, 10);
        sums.runnable = strtoll(rest, &rest, 10);
        sums.turns = strtoull(rest, NULL, 10);
    }
    return sums;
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
static bool copy_stack(struct wall_sampler *wall, const struct ptop_live_thread *thread,
                       uint64_t sp, struct ptop_stack_copy *out) {
    const size_t size = sp >= thread->stack_low && sp < thread->stack_high
                            ? PTOP_MIN(thread->stack_high - sp, MOST_STACK_BYTES)
                            : UNKNOWN_STACK_BYTES;
    const struct iovec local = {wall->stack, size}, remote = {(void *)(uintptr_t)sp, size};
    const ssize_t got = process_vm_readv(thread->task.tid, &local, 1, &remote, 1, 0);
    *out = (struct ptop_stack_copy){wall->stack, sp, (uint64_t)PTOP_MAX(got, 0)};
    return got >= 0;
}

static bool has_stayed(const struct ptop_task *thread, uint64_t turns,
                       const struct ptop_proc_line *place) {
    struct ptop_proc_line again;
    if (turns)
        return read_sums(thread).turns == turns;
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

/* The activity is PTOP_THREAD_RUNNING if the thread did not stay where it was. */
static bool read_wait(struct wall_sampler *wall, struct ptop_round *round,
                      const struct ptop_live_thread *thread, uint64_t turns,
                      struct ptop_observation *out, struct ptop_error *err) {
    const struct ptop_task *task = &thread->task;
    struct ptop_proc_line place;
    uint64_t registers[PTOP_MOST_REGISTERS] = {0};
    struct ptop_stack_copy stack;
    errno = 0;
    if (!ptop_thread_read_line(task->pid, task->tid, "syscall", &place) ||
        !parse_place(&place, registers) ||
        !copy_stack(wall, thread, registers[machine->sp], &stack)) {
        out->activity = after_failure();
        return true;
    }
    TRY(keep_sample(round, registers, stack, &out->sample, err) &&
        ptop_round_add_python(round, task, PTOP_THREAD_STANDS_STILL, &out->sample, err));
    out->activity = has_stayed(task, turns, &place) ? PTOP_THREAD_WAITING : PTOP_THREAD_RUNNING;
    return true;
}

/* The faults of a thread that perf does not follow have no stack. */
static bool count_faults(const struct wall_sampler *wall, struct watched_thread *watched,
                         struct ptop_round *round, const struct ptop_task_stat *stat, int64_t now,
                         struct ptop_error *err) {
    const uint64_t totals[] = {stat->minor_faults, stat->major_faults};
    const uint64_t patience = wall->switches.rings.events.len ? 2 * PTOP_MINOR_FAULT_PERIOD : 0;
    for (size_t kind = 0; kind < PTOP_COUNT(totals); kind++) {
        struct ptop_page_faults faults = {.are_major = kind != 0};
        if (watched->has_fault_counts && totals[kind] > watched->faults[kind])
            faults.counted = totals[kind] - watched->faults[kind];
        watched->faults[kind] = totals[kind];
        if (faults.counted == 0)
            continue;
        uint64_t *unsampled = &watched->unsampled_faults[kind];
        *unsampled += watched->has_records ? 0 : faults.counted;
        if (!watched->has_records && (faults.are_major || *unsampled > patience)) {
            faults.weight = *unsampled;
            *unsampled = 0;
        }
        TRY(ptop_round_emit(
            round,
            &(struct ptop_task_event){PTOP_PAGE_FAULTS, watched->clock.task, now, .faults = faults},
            err));
    }
    watched->has_fault_counts = true;
    return true;
}

static bool announce(struct watched_thread *watched, struct ptop_round *round,
                     enum ptop_thread_activity activity, struct ptop_error *err) {
    watched->is_hidden = activity == PTOP_THREAD_HIDDEN;
    return ptop_round_emit(round,
                           &(struct ptop_task_event){PTOP_OBSERVATION, watched->clock.task,
                                                     watched->clock.until,
                                                     .observation.activity = activity},
                           err);
}

/* Starts anew if the row has gone to another thread or image. */
static bool watch(struct wall_sampler *wall, struct ptop_round *round, uint32_t row, int64_t now,
                  struct ptop_error *err) {
    const struct ptop_task *task = &round->live_threads.rows.at[row].task;
    struct watched_thread *watched = &wall->threads.at[row];
    if (watched->clock.task.image == task->image && watched->clock.task.tid == task->tid)
        return true;
    *watched = (struct watched_thread){.clock = {*task, .until = now}};
    const bool is_hidden = task->is_foreign || !ptop_proc_is_ours();
    return announce(watched, round, is_hidden ? PTOP_THREAD_HIDDEN : PTOP_THREAD_RUNNING, err);
}

static bool look_at(struct wall_sampler *wall, struct ptop_round *round, uint32_t row, int64_t now,
                    struct ptop_error *err) {
    const struct ptop_live_thread *thread = &round->live_threads.rows.at[row];
    struct watched_thread *watched = &wall->threads.at[row];
    struct ptop_thread_clock *clock = &watched->clock;
    struct ptop_task_stat stat;
    TRY(watch(wall, round, row, now, err));
    if (watched->is_hidden || !ptop_task_stat_read(thread->task.pid, thread->task.tid, &stat))
        return true;
    struct ptop_look look = {now, .is_blocked = stat.state != 'R'};
    const bool is_contradicted =
        clock->follows_switches && look.is_blocked && clock->last_switch != PTOP_BLOCKED;
    watched->contradictions = is_contradicted ? watched->contradictions + 1 : 0;
    if (watched->contradictions > 1)
        ptop_clock_distrust_switches(clock);

    const bool may_be_new_wait =
        !clock->follows_switches || (clock->last_switch == PTOP_BLOCKED && !clock->is_in_seen_wait);
    if (may_be_new_wait)
        look.sums = read_sums(&thread->task);
    const bool has_not_run =
        clock->is_in_seen_wait && look.sums.turns && look.sums.turns == clock->sums.turns;
    struct ptop_observation wait = {.is_uninterruptible = stat.state == 'D'};
    TRY(!look.is_blocked || !may_be_new_wait || has_not_run ||
        read_wait(wall, round, thread, look.sums.turns, &wait, err));
    if (wait.activity == PTOP_THREAD_HIDDEN)
        return announce(watched, round, PTOP_THREAD_HIDDEN, err);
    look.wait = wait.activity == PTOP_THREAD_WAITING ? &wait : NULL;
    return ptop_clock_look(clock, round, &look, err) &&
           count_faults(wall, watched, round, &stat, now, err);
}

static bool look_around(struct wall_sampler *wall, struct ptop_round *round, int64_t now,
                        struct ptop_error *err) {
    const uint32_t count = round->live_threads.rows.len;
    const int64_t deadline = ptop_now() + LONGEST_ROUND;
    for (uint32_t i = 0; i < count && (i == 0 || ptop_now() < deadline); i++) {
        const uint32_t row = wall->next_row % count;
        wall->next_row = row + 1;
        TRY(round->live_threads.rows.at[row].task.image == 0 ||
            look_at(wall, round, row, now, err));
    }
    return true;
}

static bool add_fault_sample(const struct wall_sampler *wall, struct ptop_round *round,
                             const struct ptop_task *task, const struct ptop_perf_record *record,
                             struct ptop_error *err) {
    const bool is_major = ptop_is_major_fault(&wall->switches, record);
    struct ptop_task_event event = {
        PTOP_PAGE_FAULTS, *task, record->time,
        .faults = {is_major, .weight = is_major ? 1 : PTOP_MINOR_FAULT_PERIOD}};
    if (record->sample.stack.size && ptop_round_has_room(round)) {
        TRY(keep_sample(round, record->sample.registers, record->sample.stack, &event.faults.sample,
                        err));
        event.faults.sample.lost_registers = 0;
    }
    return ptop_round_emit(round, &event, err);
}

static bool add_record(struct wall_sampler *wall, struct ptop_round *round,
                       const struct ptop_perf_record *record, struct ptop_error *err) {
    const struct ptop_live_thread *thread = ptop_live_threads_find(
        &round->live_threads, &(struct ptop_task){.pid = record->pid, .tid = record->tid});
    if (!thread)
        return true;
    const uint32_t row = (uint32_t)(thread - round->live_threads.rows.at);
    struct watched_thread *watched = &wall->threads.at[row];
    TRY(watch(wall, round, row, record->time, err));
    watched->has_records = true;
    if (record->type == PERF_RECORD_SAMPLE)
        return add_fault_sample(wall, round, &thread->task, record, err);
    if (record->type != PERF_RECORD_SWITCH || watched->is_hidden)
        return true;
    watched->contradictions = 0;
    return ptop_clock_switch(&watched->clock, round,
                             !record->context_switch.is_out        ? PTOP_SWITCHED_IN
                             : record->context_switch.is_preempted ? PTOP_PREEMPTED
                                                                   : PTOP_BLOCKED,
                             record->time, err);
}

static bool add_records(struct wall_sampler *wall, struct ptop_round *round, bool has_room,
                        struct ptop_error *err) {
    for (uint32_t i = 0; i < wall->switches.records.len; i++) {
        const struct ptop_perf_record *record = &wall->switches.records.at[i];
        if (record->time < round->opens_at)
            continue;
        if (has_room && record->type != PERF_RECORD_LOST) {
            TRY(add_record(wall, round, record, err));
            continue;
        }
        round->counts.dropped += has_room ? record->lost : wall->switches.records.len - i;
        for (uint32_t row = 0; row < wall->threads.len; row++)
            ptop_clock_distrust_switches(&wall->threads.at[row].clock);
        if (!has_room)
            break;
    }
    return true;
}

static bool poll_threads(struct ptop_sampler *sampler, struct ptop_round *round,
                         struct ptop_error *err) {
    struct wall_sampler *wall = (struct wall_sampler *)sampler;
    while (wall->threads.len < round->live_threads.rows.len)
        TRY(PTOP_PUSH(&wall->threads, err, (struct watched_thread){0}));
    const bool has_room = ptop_round_has_room(round);
    const int64_t now = ptop_now();
    TRY(ptop_switches_read(&wall->switches, now, err) && add_records(wall, round, has_room, err) &&
        ptop_switches_release(&wall->switches, round, err));
    if (round->kind != PTOP_ROUND_SAMPLING)
        return true;
    if (now >= wall->next_look) {
        wall->next_look = now + wall->interval;
        TRY(!has_room || look_around(wall, round, now, err));
    }
    ptop_round_wake_at(round, wall->next_look);
    return true;
}

static bool start(struct ptop_sampler *sampler, int32_t root_pid, struct ptop_profile *profile,
                  struct ptop_error *err) {
    struct wall_sampler *wall = (struct wall_sampler *)sampler;
    (void)profile;
    return !wall->may_use_perf ||
           ptop_switches_open(&wall->switches, wall->pid_count ? wall->pids : &root_pid,
                              PTOP_MAX(wall->pid_count, 1), err);
}

static void stop(struct ptop_sampler *sampler) {
    ptop_perf_rings_stop(&((struct wall_sampler *)sampler)->switches.rings);
}

static void free_sampler(struct ptop_sampler *sampler) {
    struct wall_sampler *wall = (struct wall_sampler *)sampler;
    ptop_switches_free(&wall->switches);
    free(wall->threads.at);
    free(wall);
}

int64_t ptop_wall_interval(const struct ptop_record_options *options) {
    const int64_t shortest = 2 * PTOP_NS_PER_MS;
    return PTOP_MAX(shortest, PTOP_NS_PER_S / options->frequency);
}

bool ptop_wall_sampler_new(const struct ptop_record_options *options, bool may_use_perf,
                           struct ptop_sampler **out, struct ptop_error *err) {
    static const struct ptop_sampler_ops ops = {
        .start = start, .poll = poll_threads, .stop = stop, .free = free_sampler};
    struct wall_sampler *wall;
    TRY(PTOP_NEW(wall, 1, err));
    wall->sampler.ops = &ops;
    wall->interval = ptop_wall_interval(options);
    wall->may_use_perf = may_use_perf;
    wall->pids = options->pids;
    wall->pid_count = options->pid_count;
    *out = &wall->sampler;
    return true;
}
