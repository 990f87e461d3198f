#include "record/target/allocations/lanes.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MOST_LANES = 64,
    FIRST_BACKLOG_BYTES = 256 << 10,
    MOST_BACKLOG_BYTES = 256 << 20,
    /* A child that was made without fork's handlers never joins. */
    MOST_CHILD_BACKLOG_BYTES = 1 << 20,
};

/* Waiting is counted in naps, not by the clock, so a job that was suspended goes on as before. */
enum {
    NAP_NANOSECONDS = 1000000,
    NAPS_FOR_HEARTBEAT = 500,
    NAPS_FOR_ROOM = 10000,
    NAPS_FOR_LANE = 2 * NAPS_FOR_ROOM,
};

static _Atomic(void *) shared_process, lanes[MOST_LANES];
PER_THREAD struct lane *last_lane;

/* A forked child keeps these. */
static _Atomic(struct ptop_arena *) arena;
static atomic_bool is_dismissed;
static _Atomic uint64_t early_losses, last_heartbeat_of_dead;

static void count_loss(void) {
    struct ptop_arena *joined = arena;
    atomic_fetch_add(joined ? &joined->lost_allocations : &early_losses, 1);
}

/* Not nanosleep, at which a thread can be cancelled. */
static void nap(void) {
    if (!gate_is_closed())
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

static void *mapped(long result) {
    return result == -1 ? NULL : (void *)result;
}

static void unmap(void *memory, size_t bytes) {
    syscall(SYS_munmap, memory, bytes);
}

static void *map_private(size_t bytes, long advice) {
    const long access = PROT_READ | PROT_WRITE, kind = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *memory = mapped(syscall(SYS_mmap, NULL, bytes, access, kind, -1L, 0L));
    if (!memory || syscall(SYS_madvise, memory, bytes, advice) == 0)
        return memory;
    unmap(memory, bytes);
    return NULL;
}

static void *map_once(_Atomic(void *) *place, size_t bytes) {
    void *known = atomic_load_explicit(place, memory_order_acquire);
    void *fresh = known ? NULL : map_private(bytes, MADV_WIPEONFORK);
    if (!fresh)
        return known;
    if (atomic_compare_exchange_strong(place, &known, fresh))
        return fresh;
    unmap(fresh, bytes);
    return known;
}

/* NULL when nothing is to be recorded now. */
static struct process *find_process(void) {
    struct process *process = map_once(&shared_process, sizeof *process);
    if (!process) {
        count_loss();
        return NULL;
    }
    if (!process->pid)
        process->pid = getpid();
    const struct ptop_arena *joined = arena;
    return !process->is_off && (!joined || joined->state == PTOP_RECORDING_RUNNING) ? process
                                                                                    : NULL;
}

static struct lane *take_any(struct process *process) {
    for (unsigned naps = 0; naps < NAPS_FOR_LANE; naps++) {
        /* While the collector is behind, more lanes would only take more memory. */
        for (unsigned i = 0; i < MOST_LANES && (lanes[i] || !process->waiting); i++) {
            struct lane *lane = map_once(&lanes[i], sizeof *lane);
            if (!lane && i == 0) {
                count_loss();
                return NULL;
            }
            if (lane && lane_try_to_take(lane)) {
                lane->process = process;
                return last_lane = lane;
            }
        }
        nap();
    }
    process->is_off = true;
    count_loss();
    return NULL;
}

struct lane *lane_seek(void) {
    if (is_dismissed)
        return NULL;
    if (!gate_enter()) {
        count_loss();
        return NULL;
    }
    const int saved_errno = errno;
    struct process *process = find_process();
    struct lane *lane = process ? take_any(process) : NULL;
    errno = saved_errno;
    gate_leave();
    return lane;
}

static void drop_backlog(struct lane *lane) {
    if (lane->backlog.at)
        unmap(lane->backlog.at, lane->backlog.cap);
    memset(&lane->backlog, 0, sizeof lane->backlog);
}

/* With the records goes all that later ones could refer to. */
static void forget_backlog(struct lane *lane) {
    drop_backlog(lane);
    memset(lane->recent_stacks, 0, sizeof lane->recent_stacks);
    memset(lane->stacks, 0, sizeof lane->stacks);
    lane->last_stack_id = 0;
    lane->events_until_time = 0;
}

static void *room_in_backlog(struct process *process, struct lane *lane, size_t bytes) {
    size_t cap = lane->backlog.cap ? lane->backlog.cap : FIRST_BACKLOG_BYTES;
    while (cap - lane->backlog.len < bytes)
        cap *= 2;
    if (cap > (arena ? MOST_CHILD_BACKLOG_BYTES : MOST_BACKLOG_BYTES)) {
        process->is_off = true;
        return NULL;
    }
    if (cap != lane->backlog.cap) {
        void *grown = lane->backlog.at
                          ? mapped(syscall(SYS_mremap, lane->backlog.at, lane->backlog.cap, cap,
                                           (long)MREMAP_MAYMOVE))
                          : map_private(cap, MADV_DONTFORK);
        if (!grown)
            return NULL;
        lane->backlog.at = grown;
        lane->backlog.cap = cap;
    }
    return lane->backlog.at + lane->backlog.len;
}

static uint64_t tail_of(const struct lane *lane) {
    return atomic_load_explicit(&lane->ring.slot->tail, memory_order_acquire);
}

/* A collector that has been given up on is not waited for again until it shows a sign of life. */
static bool await_collector(struct process *process, struct lane *lane, uint64_t tail) {
    const struct ptop_arena *joined = arena;
    uint64_t heartbeat = joined->heartbeat;
    if (lane->stalled_at == tail + 1 || heartbeat == last_heartbeat_of_dead)
        return false;
    atomic_fetch_add(&process->waiting, 1);
    unsigned naps = 0, silent_naps = 0;
    while (tail_of(lane) == tail && joined->state == PTOP_RECORDING_RUNNING &&
           !joined->has_slow_reader && naps++ < NAPS_FOR_ROOM && silent_naps < NAPS_FOR_HEARTBEAT) {
        nap();
        const uint64_t latest = joined->heartbeat;
        silent_naps = latest == heartbeat ? silent_naps + 1 : 0;
        heartbeat = latest;
    }
    atomic_fetch_sub(&process->waiting, 1);
    if (silent_naps == NAPS_FOR_HEARTBEAT)
        last_heartbeat_of_dead = heartbeat;
    lane->stalled_at = tail + 1;
    return tail_of(lane) != tail;
}

static void *room_in_ring(struct process *process, struct lane *lane, size_t bytes) {
    const uint64_t position = lane->head % PTOP_LANE_BYTES, to_end = PTOP_LANE_BYTES - position;
    const uint64_t padding = bytes > to_end ? to_end : 0;
    uint64_t tail;
    while (lane->head + padding + bytes - (tail = tail_of(lane)) > PTOP_LANE_BYTES)
        if (!await_collector(process, lane, tail))
            return NULL;
    if (!ring_map(&lane->ring, padding ? PTOP_LANE_BYTES : position + bytes))
        return NULL;
    if (padding)
        *(struct ptop_record *)(lane->ring.bytes + position) =
            (struct ptop_record){PTOP_HEAP_PADDING, (uint32_t)padding};
    lane->head += padding;
    const uint64_t start = lane->head % PTOP_LANE_BYTES;
    const uint64_t mapped_end = lane->head - start + lane->ring.mapped;
    lane->limit = tail + PTOP_LANE_BYTES < mapped_end ? tail + PTOP_LANE_BYTES : mapped_end;
    return lane->ring.bytes + start;
}

static bool open_ring(struct process *process, struct lane *lane) {
    const struct ptop_host *host = process->host;
    if (!host->open_lane(&lane->ring))
        return false;
    lane->arena = host->arena;
    for (size_t at = 0; at < lane->backlog.len;) {
        const struct ptop_record *record = (const void *)(lane->backlog.at + at);
        const uint32_t bytes = ptop_heap_size(record);
        void *room = room_in_ring(process, lane, bytes);
        if (!room) {
            forget_backlog(lane);
            return false;
        }
        memcpy(room, record, bytes);
        lane_commit(lane, bytes);
        at += bytes;
    }
    drop_backlog(lane);
    return true;
}

void *lane_make_room(struct lane *lane, size_t bytes) {
    if (!gate_enter()) {
        count_loss();
        return NULL;
    }
    const int saved_errno = errno;
    struct process *process = lane->process;
    const bool has_joined = process->host != NULL;
    void *room = NULL;
    if (!has_joined)
        room = room_in_backlog(process, lane, bytes);
    else if (lane->ring.slot || open_ring(process, lane))
        room = room_in_ring(process, lane, bytes);
    if (!room && (has_joined || !arena))
        count_loss();
    errno = saved_errno;
    gate_leave();
    return room;
}

void lanes_attach(const struct ptop_host *host) {
    struct process *process = host ? map_once(&shared_process, sizeof *process) : shared_process;
    is_dismissed = !host;
    if (host) {
        arena = host->arena;
        atomic_fetch_add(&host->arena->lost_allocations, atomic_exchange(&early_losses, 0));
    }
    if (!process)
        return;
    process->host = host;
    if (atomic_exchange(&process->is_off, false) && host)
        count_loss();
    for (unsigned i = 0; i < MOST_LANES && lanes[i]; i++) {
        struct lane *lane = lanes[i];
        if (!lane_try_to_take(lane))
            continue;
        if (lane->backlog.len && (!host || host->arena->state != PTOP_RECORDING_RUNNING))
            forget_backlog(lane);
        else if (lane->backlog.len && !open_ring(process, lane))
            count_loss();
        lane_give_back(lane);
    }
}
