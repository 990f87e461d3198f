#include "record/allocations/report.h"

#include <errno.h>
#include <string.h>

#include "record/allocations/lanes.h"
#include "record/preload/machine.h"
#include "record/preload/real.h"
#include "record/preload/session.h"

enum { MOST_COPIED_BYTES = PTOP_LANE_BYTES / 4, EVENTS_BETWEEN_TIMES = 256 };

static PER_THREAD struct reporter {
    pid_t pid, tid; /* the first shows whether the second is from before a fork */
    struct stack_bounds stack;
} reporter;

static pid_t own_tid(const struct process *process) {
    if (reporter.pid != process->pid) {
        reporter.tid = gettid();
        reporter.pid = process->pid;
    }
    return reporter.tid;
}

/* The first thread allocates before there is a host to ask. */
static struct stack_bounds own_stack(const struct ptop_host *host) {
    if (!reporter.stack.high)
        reporter.stack = host                           ? host->own_stack()
                         : reporter.tid == reporter.pid ? stack_of_main()
                                                        : reporter.stack;
    return reporter.stack;
}

static bool send_time(struct lane *lane) {
    struct ptop_heap_time *record = lane_reserve(lane, sizeof *record);
    if (!record)
        return false;
    *record = (struct ptop_heap_time){{PTOP_HEAP_TIME, sizeof *record},
                                      (int64_t)clock_nanoseconds(CLOCK_MONOTONIC)};
    lane_commit(lane, sizeof *record);
    lane->events_since_time = 0;
    return true;
}

/* The coarse clock costs a fraction of the fine one. */
static bool keep_time(struct lane *lane) {
    const int64_t now = (int64_t)clock_nanoseconds(CLOCK_MONOTONIC_COARSE);
    if (now == lane->coarse_time && ++lane->events_since_time < EVENTS_BETWEEN_TIMES)
        return true;
    if (!send_time(lane))
        return false;
    lane->coarse_time = now;
    return true;
}

/* The collector needs the very time to know which modules were loaded. */
static struct ptop_heap_stack *reserve_stack(struct lane *lane, size_t bytes) {
    return send_time(lane) ? lane_reserve(lane, sizeof(struct ptop_heap_stack) + bytes) : NULL;
}

static bool send_returns(struct lane *lane, struct ptop_heap_stack stack) {
    const size_t bytes = lane->walker.depth * sizeof *lane->walker.returns;
    struct ptop_heap_stack *record = reserve_stack(lane, bytes);
    if (!record)
        return false;
    stack.record = (struct ptop_record){PTOP_HEAP_RETURNS, record_size(sizeof stack + bytes)};
    *record = stack;
    machine_copy(record + 1, (uintptr_t)lane->walker.returns, bytes);
    lane_commit(lane, stack.record.size);
    return true;
}

static __attribute__((noinline)) bool send_copy(struct lane *lane, struct ptop_heap_stack stack,
                                                struct stack_bounds bounds) {
    struct ptop_sample_record sample = {.epoch = stack.epoch};
    machine_registers_here(sample.registers);
    const uintptr_t sp = sample.registers[PTOP_REGISTER_SP];
    size_t bytes = stack_holds(bounds, sp) ? bounds.high - sp : PTOP_UNKNOWN_STACK_BYTES;
    bytes = bytes < MOST_COPIED_BYTES ? bytes : MOST_COPIED_BYTES;
    struct ptop_heap_stack *record = reserve_stack(lane, record_size(sizeof sample + bytes));
    if (!record)
        return false;
    struct ptop_sample_record *copy = (void *)(record + 1);
    if (stack_holds(bounds, sp))
        machine_copy(copy + 1, sp, bytes);
    else
        bytes = stack_copy_carefully(copy + 1, sp, bytes);
    sample.record = (struct ptop_record){PTOP_RECORD_SAMPLE, record_size(sizeof sample + bytes)};
    sample.time = (int64_t)clock_nanoseconds(CLOCK_MONOTONIC);
    sample.stack_address = sp;
    sample.stack_bytes = (uint32_t)bytes;
    stack.record = (struct ptop_record){PTOP_HEAP_COPY, sizeof stack + sample.record.size};
    *record = stack;
    *copy = sample;
    lane_commit(lane, stack.record.size);
    return true;
}

/* A stack is known by a 64-bit hash. The newest of a set comes first, and takes the id of the one
 * that it pushes out. */
static bool identify_walk(struct lane *lane, struct ptop_heap_stack *stack) {
    const uint64_t hash = hash_onward(lane->walker.hash, (uint32_t)stack->tid);
    struct known_stack *set = lane->stacks[hash % LANE_STACK_SETS];
    unsigned way = 0;
    while (way < LANE_STACK_WAYS - 1 && set[way].hash != hash)
        way++;
    stack->id = set[way].id ? set[way].id : lane->last_stack_id + 1;
    if (set[way].hash != hash && !send_returns(lane, *stack))
        return false;
    lane->last_stack_id += !set[way].id;
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = (struct known_stack){hash, stack->id};
    return true;
}

static bool identify(struct process *process, struct lane *lane, struct frame caller,
                     uint32_t *out) {
    const struct ptop_host *host = process->host;
    struct ptop_heap_stack stack = {
        .id = PTOP_COPIED_STACK, .tid = own_tid(process), .epoch = host ? host->epoch() : 0};
    const struct stack_bounds bounds = own_stack(host);
    const bool is_sent = walker_climb(&lane->walker, caller, bounds, stack.epoch)
                             ? identify_walk(lane, &stack)
                             : send_copy(lane, stack, bounds);
    *out = stack.id;
    return is_sent;
}

/* The number is taken last, so that an event which is lost leaves no gap. */
static void publish(struct process *process, struct lane *lane, struct ptop_heap_event *event) {
    event->order = atomic_fetch_add(&process->order, 1);
    lane_commit(lane, event->record.size);
}

void report_allocation(uintptr_t block, size_t bytes, struct frame caller) {
    const int saved_errno = errno;
    struct process *process = lanes_process();
    struct lane *lane = process ? lane_take(process) : NULL;
    if (lane) {
        uint32_t stack;
        struct ptop_heap_allocation *record;
        if (keep_time(lane) && identify(process, lane, caller, &stack) &&
            (record = lane_reserve(lane, sizeof *record))) {
            *record = (struct ptop_heap_allocation){
                {{PTOP_HEAP_ALLOCATED, sizeof *record}, .subject = stack, .address = block}, bytes};
            publish(process, lane, &record->event);
        }
        lane_give_back(lane);
    }
    errno = saved_errno;
}

void report_change(enum ptop_heap_record_kind kind, uintptr_t block) {
    const int saved_errno = errno;
    struct process *process = lanes_process();
    struct lane *lane = process ? lane_take(process) : NULL;
    if (lane) {
        struct ptop_heap_event *record;
        if (keep_time(lane) && (record = lane_reserve(lane, sizeof *record))) {
            *record = (struct ptop_heap_event){
                {kind, sizeof *record}, .subject = (uint32_t)own_tid(process), .address = block};
            publish(process, lane, record);
        }
        lane_give_back(lane);
    }
    errno = saved_errno;
}
