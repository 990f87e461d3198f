#include "record/target/allocations/report.h"

#include <errno.h>
#include <time.h>

#include "record/target/allocations/lanes.h"
#include "record/target/own_calls.h"
#include "record/target/preload/machine.h"

enum { MOST_COPIED_BYTES = PTOP_LANE_BYTES / 4, EVENTS_BETWEEN_TIMES = 256 };

static PER_THREAD struct reporter {
    pid_t pid, tid; /* the first shows whether the second is from before a fork */
    struct stack_bounds stack;
} reporter;

static pid_t own_tid(const struct process *process) {
    if (reporter.pid != process->pid && gate_enter()) {
        reporter.tid = gettid();
        gate_leave();
        reporter.pid = process->pid;
    }
    return reporter.tid;
}

/* The first thread allocates before there is a host to ask. */
static struct stack_bounds own_stack(const struct ptop_host *host) {
    if (!reporter.stack.high && host) {
        reporter.stack = host->own_stack();
    } else if (!reporter.stack.high && reporter.tid == reporter.pid) {
        const int saved_errno = errno;
        reporter.stack = stack_of_main();
        errno = saved_errno;
    }
    return reporter.stack;
}

/* Another library may stand in front of clock_gettime, and allocate. */
static int64_t read_clock(const struct lane *lane) {
    struct timespec now = {0};
    own_calls_begin();
    if (lane->arena)
        clock_gettime(CLOCK_MONOTONIC, &now);
    else
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    own_calls_end();
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static uint64_t heartbeat_of(const struct lane *lane) {
    const struct ptop_arena *arena = lane->arena;
    return arena ? arena->heartbeat : 0;
}

static __attribute__((noinline)) bool send_time(struct lane *lane) {
    struct ptop_heap_time *record = lane_reserve(lane, sizeof *record);
    if (!record)
        return false;
    *record = (struct ptop_heap_time){{PTOP_HEAP_TIME, sizeof *record}, read_clock(lane)};
    lane_commit(lane, sizeof *record);
    lane->events_until_time = EVENTS_BETWEEN_TIMES;
    lane->heartbeat = heartbeat_of(lane);
    return true;
}

/* The collector's rounds show that time has passed, at a fraction of the cost of any clock. */
static inline bool keep_time(struct lane *lane) {
    if (lane->events_until_time == 0 || lane->heartbeat != heartbeat_of(lane))
        return send_time(lane);
    lane->events_until_time--;
    return true;
}

/* The collector needs the very time to know which modules were loaded. */
static struct ptop_heap_stack *reserve_stack(struct lane *lane, size_t bytes) {
    return send_time(lane) ? lane_reserve(lane, sizeof(struct ptop_heap_stack) + bytes) : NULL;
}

static __attribute__((noinline)) bool send_returns(struct lane *lane,
                                                   struct ptop_heap_stack stack) {
    const struct walker *walker = &lane->walker;
    const size_t bytes = walker->depth * sizeof(uint64_t);
    struct ptop_heap_stack *record = reserve_stack(lane, bytes);
    if (!record)
        return false;
    stack.record = (struct ptop_record){PTOP_HEAP_RETURNS, record_size(sizeof stack + bytes)};
    *record = stack;
    uint64_t *returns = (uint64_t *)(record + 1);
    for (uint32_t depth = walker->depth; depth > 0;)
        *returns++ = walker->steps[--depth].frame.pc;
    lane_commit(lane, stack.record.size);
    return true;
}

static __attribute__((noinline)) bool send_copy(struct lane *lane, struct ptop_heap_stack stack,
                                                struct stack_bounds bounds) {
    struct ptop_sample_record sample = {0};
    machine_registers_here(sample.registers);
    const uintptr_t sp = sample.registers[PTOP_REGISTER_SP];
    size_t bytes = stack_holds(bounds, sp) ? bounds.high - sp : PTOP_UNKNOWN_STACK_BYTES;
    bytes = bytes < MOST_COPIED_BYTES ? bytes : MOST_COPIED_BYTES;
    const struct ptop_host *host = lane->process->host;
    struct ptop_heap_stack *record =
        reserve_stack(lane, record_size(sizeof sample + bytes) + (host ? host->python_room : 0));
    if (!record)
        return false;
    struct ptop_sample_record *copy = (void *)(record + 1);
    const int saved_errno = errno;
    if (stack_holds(bounds, sp))
        machine_copy(copy + 1, sp, bytes);
    else
        bytes = stack_copy_carefully(copy + 1, sp, bytes);
    errno = saved_errno;
    sample.record = (struct ptop_record){PTOP_RECORD_SAMPLE, record_size(sizeof sample + bytes)};
    if (host)
        sample.record.size +=
            (uint32_t)host->python_copy((uint8_t *)copy + sample.record.size, sp, false);
    sample.time = read_clock(lane);
    sample.stack_address = sp;
    sample.stack_bytes = (uint32_t)bytes;
    stack.record = (struct ptop_record){PTOP_HEAP_COPY, sizeof stack + sample.record.size};
    *record = stack;
    *copy = sample;
    lane_commit(lane, stack.record.size);
    return true;
}

static struct known_stack *recent_place(struct lane *lane, uint64_t hash) {
    return &lane->recent_stacks[hash % LANE_RECENT_STACKS];
}

/* A stack is known by a 64-bit hash. The newest of a set comes first, and takes the id of the one
 * that it pushes out. */
static __attribute__((noinline)) bool recall(struct lane *lane, uint64_t hash,
                                             struct ptop_heap_stack stack, bool needs_copy) {
    struct known_stack *set = lane->stacks[hash % LANE_STACK_SETS];
    unsigned way = 0;
    while (way < LANE_STACK_WAYS - 1 && set[way].hash != hash)
        way++;
    stack.id = set[way].id ? set[way].id : lane->last_stack_id + 1;
    if (set[way].hash != hash &&
        !(needs_copy ? send_copy(lane, stack, reporter.stack) : send_returns(lane, stack)))
        return false;
    lane->last_stack_id += !set[way].id;
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = *recent_place(lane, hash) = (struct known_stack){hash, stack.id};
    return true;
}
/* So a recent one is the newest of its set, and never loses its id. */
_Static_assert(LANE_STACK_SETS % LANE_RECENT_STACKS == 0, "a set has one recent place");

static __attribute__((noinline)) bool walk(struct lane *lane, const struct frame *caller,
                                           struct ptop_heap_stack stack, uint32_t epoch,
                                           uint64_t python, uint32_t *out) {
    *out = stack.id = PTOP_COPIED_STACK;
    if (!walker_climb(&lane->walker, caller, reporter.stack, epoch))
        return send_copy(lane, stack, reporter.stack);
    trail_lay(trail_from(&lane->trails, caller), &lane->walker);
    const uint64_t hash =
        hash_onward(lane->walker.steps[lane->walker.depth - 1].hash, (uint32_t)stack.tid ^ python);
    const struct known_stack *recent = recent_place(lane, hash);
    if (recent->hash != hash && !recall(lane, hash, stack, python != 0))
        return false;
    *out = recent->id;
    return true;
}

static bool identify(struct lane *lane, const struct frame *caller, uint32_t *out) {
    const struct ptop_host *host = lane->process->host;
    const pid_t tid = own_tid(lane->process);
    const uint32_t epoch = host ? *host->epoch : 0;
    /* Return addresses do not tell one Python function from another. */
    const uint64_t python = host && host->python_room ? host->python_hash() : 0;
    const struct trail *trail = trail_from(&lane->trails, caller);
    if (trail_holds(trail, caller, own_stack(host), epoch)) {
        const uint64_t hash = hash_onward(trail->hash, (uint32_t)tid ^ python);
        const struct known_stack *recent = recent_place(lane, hash);
        *out = recent->id;
        if (recent->hash == hash)
            return true;
    }
    return walk(lane, caller, (struct ptop_heap_stack){.tid = tid}, epoch, python, out);
}

/* An event takes its number once it has room, so that one which is lost leaves no gap. */
void report_allocation(uintptr_t block, size_t bytes, const struct frame *caller) {
    struct lane *lane = lane_take();
    if (!lane)
        return;
    uint32_t stack;
    struct ptop_heap_allocation *record;
    if (keep_time(lane) && identify(lane, caller, &stack) &&
        (record = lane_reserve(lane, sizeof *record))) {
        *record = (struct ptop_heap_allocation){
            {ptop_heap_tag(PTOP_HEAP_ALLOCATED, stack), lane_next_order(lane), block}, bytes};
        lane_commit(lane, sizeof *record);
    }
    lane_give_back(lane);
}

void report_change(enum ptop_heap_record_kind kind, uintptr_t block) {
    struct lane *lane = lane_take();
    if (!lane)
        return;
    const uint32_t tid = (uint32_t)own_tid(lane->process);
    struct ptop_heap_event *record;
    if (keep_time(lane) && (record = lane_reserve(lane, sizeof *record))) {
        *record = (struct ptop_heap_event){ptop_heap_tag(kind, tid), lane_next_order(lane), block};
        lane_commit(lane, sizeof *record);
    }
    lane_give_back(lane);
}
