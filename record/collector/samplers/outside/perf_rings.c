#include "record/collector/samplers/outside/perf_rings.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "record/collector/system.h"

enum {
    LARGEST_RING = 8 << 20, /* a quarter of a second of samples at 1 kHz */
    SMALLEST_RING = 128 << 10,
    MOST_BYTES_IN_ALL = 64 << 20,
    LARGEST_RECORD = 64 << 10,
};

struct ptop_perf_event {
    int descriptor;
    int32_t tid;
    uint64_t id;
};

static int open_event(struct perf_event_attr *attributes, int32_t tid, int cpu) {
    const int descriptor =
        (int)syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    struct rlimit limit;
    /* The limit is raised only now, so that a program that ptop starts keeps its original
     * limit. */
    if (descriptor >= 0 || errno != EMFILE || getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) != 0)
        return descriptor;
    return (int)syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int ptop_perf_try(struct perf_event_attr attributes, int32_t tid) {
    attributes.disabled = true;
    const int descriptor = open_event(&attributes, tid, -1);
    return descriptor < 0 ? errno : close(descriptor);
}

static void unmap_rings(struct ptop_perf_rings *rings) {
    for (struct ptop_perf_ring *ring; rings->rings.len > 0;) {
        ring = &rings->rings.at[--rings->rings.len];
        if (ring->page)
            munmap(ring->page, (size_t)getpagesize() + ring->bytes);
        close(ring->owner);
        free(ring->wrapped);
    }
}

/* A ring hangs up when the threads of its owner have ended, so an event of ptop's own owns it. */
static int map_ring(struct ptop_perf_rings *rings, int cpu, uint32_t bytes) {
    struct perf_event_attr dummy = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof dummy,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .exclude_kernel = true,
                                    .exclude_hv = true,
                                    .watermark = true,
                                    .use_clockid = true,
                                    .wakeup_watermark = bytes / 4,
                                    .clockid = CLOCK_MONOTONIC};
    if (!PTOP_RESERVE(&rings->rings, (size_t)rings->rings.len + 1, &(struct ptop_error){0}))
        return ENOMEM;
    const int owner = open_event(&dummy, getpid(), cpu);
    if (owner < 0)
        return errno == ENODEV || errno == EINVAL ? 0 : errno; /* no such processor is online */
    struct ptop_perf_ring *ring = &rings->rings.at[rings->rings.len++];
    *ring = (struct ptop_perf_ring){owner, cpu, .bytes = bytes, .wrapped = malloc(LARGEST_RECORD)};
    void *page =
        mmap(NULL, (size_t)getpagesize() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, owner, 0);
    ring->page = page == MAP_FAILED ? NULL : page;
    return !ring->page ? errno : ring->wrapped ? 0 : ENOMEM;
}

/* Rings count as locked memory, which is limited for each user. */
static int map_rings(struct ptop_perf_rings *rings) {
    const int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    uint32_t bytes = rings->largest_ring ? rings->largest_ring : LARGEST_RING;
    while (bytes > 4 * SMALLEST_RING && (uint64_t)bytes * (uint64_t)cpus > MOST_BYTES_IN_ALL)
        bytes /= 2;
    while (bytes > SMALLEST_RING && bytes > ptop_affordable_bytes(SIZE_MAX) / (size_t)cpus)
        bytes /= 2;
    int fault = ENOMEM;
    for (; (fault == EPERM || fault == ENOMEM) && bytes >= SMALLEST_RING; bytes /= 2) {
        fault = 0;
        for (int cpu = 0; !fault && cpu < cpus; cpu++)
            fault = map_ring(rings, cpu, bytes);
        if (fault)
            unmap_rings(rings);
    }
    return fault;
}

static bool mark(struct ptop_map *set, uint64_t key) {
    uint32_t *member = ptop_map_slot(set, key, &(struct ptop_error){0});
    if (member)
        *member = 1;
    return member != NULL;
}

static int add_event(struct ptop_perf_rings *rings, const struct ptop_perf_ring *ring, int32_t tid,
                     enum ptop_outside_mode mode) {
    struct perf_event_attr attributes = rings->attributes;
    attributes.disabled = attributes.enable_on_exec = mode == PTOP_SAMPLE_FROM_EXEC;
    attributes.inherit = mode != PTOP_SAMPLE_ALONE;
    if (!PTOP_RESERVE(&rings->events, (size_t)rings->events.len + 1, &(struct ptop_error){0}))
        return ENOMEM;
    const int descriptor = open_event(&attributes, tid, ring->cpu);
    if (descriptor < 0)
        return errno;
    struct ptop_perf_event *event = &rings->events.at[rings->events.len++];
    *event = (struct ptop_perf_event){descriptor, .tid = tid};
    if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->owner) != 0 ||
        ioctl(descriptor, PERF_EVENT_IOC_ID, &event->id) != 0)
        return errno;
    rings->last_id = event->id;
    return mark(&rings->open_ids, event->id) ? 0 : ENOMEM;
}

int ptop_perf_rings_add(struct ptop_perf_rings *rings, int32_t tid, enum ptop_outside_mode mode) {
    int fault = rings->rings.len ? 0 : map_rings(rings);
    if (!fault && !mark(&rings->open_threads, (uint32_t)tid))
        fault = ENOMEM;
    for (uint32_t i = 0; !fault && i < rings->rings.len; i++)
        fault = add_event(rings, &rings->rings.at[i], tid, mode);
    if (fault)
        ptop_perf_rings_remove(rings, tid);
    return fault;
}

void ptop_perf_rings_remove(struct ptop_perf_rings *rings, int32_t tid) {
    if (!ptop_map_get(&rings->open_threads, (uint32_t)tid))
        return;
    ptop_map_remove(&rings->open_threads, (uint32_t)tid);
    for (uint32_t i = rings->events.len; i-- > 0;) {
        struct ptop_perf_event *event = &rings->events.at[i];
        if (event->tid != tid)
            continue;
        close(event->descriptor);
        ptop_map_remove(&rings->open_ids, event->id);
        *event = rings->events.at[--rings->events.len];
    }
}

void ptop_perf_rings_stop(const struct ptop_perf_rings *rings) {
    for (uint32_t i = 0; i < rings->events.len; i++)
        ioctl(rings->events.at[i].descriptor, PERF_EVENT_IOC_DISABLE, 0);
}

void ptop_perf_rings_free(struct ptop_perf_rings *rings) {
    for (uint32_t i = 0; i < rings->events.len; i++)
        close(rings->events.at[i].descriptor);
    unmap_rings(rings);
    free(rings->rings.at);
    free(rings->events.at);
    ptop_map_free(&rings->open_ids);
    ptop_map_free(&rings->open_threads);
}

struct perf_event_attr ptop_perf_attributes(uint64_t period, bool with_kernel) {
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN |
                       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .inherit = true,
        .exclude_kernel = !with_kernel,
        .exclude_hv = true,
        .mmap = true,
        .comm = true,
        .task = true,
        .sample_id_all = true,
        .exclude_callchain_kernel = !with_kernel,
        .exclude_callchain_user = true,
        .mmap2 = true,
        .comm_exec = true,
        .use_clockid = true,
        .sample_regs_user = ptop_perf_register_mask(PTOP_OWN_MACHINE),
        .sample_stack_user = PTOP_PERF_STACK_BYTES,
        .clockid = CLOCK_MONOTONIC,
    };
}

bool ptop_perf_ring_next(struct ptop_perf_ring *ring, int64_t until, struct ptop_perf_record *out) {
    const uint8_t *data = (const uint8_t *)ring->page + getpagesize();
    const uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    const struct perf_event_attr layout = ptop_perf_attributes(0, false);
    while (ring->position < head) {
        const uint64_t offset = ring->position % ring->bytes, before_end = ring->bytes - offset;
        const struct perf_event_header *header = (const void *)(data + offset);
        const size_t size = PTOP_MAX(header->size, sizeof *header);
        if (size > before_end) {
            memcpy((uint8_t *)ring->wrapped + before_end, data, size - before_end);
            header = memcpy(ring->wrapped, header, before_end);
        }
        const bool is_parsed =
            ptop_perf_record_parse(PTOP_OWN_MACHINE, &layout, header, out) && out->time >= 0;
        if (is_parsed && out->time > until)
            return false;
        ring->position += size;
        if (is_parsed)
            return true;
    }
    return false;
}

void ptop_perf_ring_release(struct ptop_perf_ring *ring) {
    __atomic_store_n(&ring->page->data_tail, ring->position, __ATOMIC_RELEASE);
}
