#include "record/collector/samplers/outside/stack_tops.h"

#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/clock.h"
#include "record/collector/procfs.h"

enum {
    MOST_PROCESSES = 1024,
    /* After reading /proc/PID/maps, wait this many times as long as the read took. */
    REST_FACTOR = 20,
    /* Stacks come and go, and an exec moves them all. */
    LONGEST_USE = 1000 * PTOP_NS_PER_MS,
};

struct region {
    uint64_t start, end;
};

struct ptop_data_regions {
    PTOP_ARRAY(struct region) all; /* by address */
    int64_t read_at, may_read_at;
};

static void read_regions(int32_t pid, struct ptop_data_regions *regions) {
    const int64_t before = ptop_clock_read(CLOCK_THREAD_CPUTIME_ID);
    struct ptop_error ignored;
    struct ptop_buffer maps = {0};
    struct ptop_mapping mapping;
    struct ptop_task_stat stat = {0};
    bool ok = ptop_task_stat_read(pid, pid, &stat) && ptop_maps_read(pid, &maps, &ignored);
    regions->all.len = 0;
    for (struct ptop_text rest = ptop_buffer_text(&maps); ok && ptop_maps_next(&rest, &mapping);) {
        /* Above the main thread's first frame there are only its arguments and environment. */
        const bool is_main = stat.stack_start >= mapping.start && stat.stack_start < mapping.end;
        ok = PTOP_PUSH(
            &regions->all, &ignored,
            (struct region){mapping.start,
                            is_main ? stat.stack_start + sizeof stat.stack_start : mapping.end});
    }
    ptop_buffer_free(&maps);
    regions->read_at = ptop_now();
    regions->may_read_at =
        regions->read_at + REST_FACTOR * (ptop_clock_read(CLOCK_THREAD_CPUTIME_ID) - before);
}

static const struct region *find(const struct ptop_data_regions *regions, uint64_t address) {
    uint32_t started;
    PTOP_BISECT(started, regions->all.len, regions->all.at[started].start <= address);
    return started && address < regions->all.at[started - 1].end ? &regions->all.at[started - 1]
                                                                 : NULL;
}

uint64_t ptop_stack_bytes_above(struct ptop_stack_tops *tops, int32_t pid, uint64_t sp) {
    struct ptop_error ignored;
    if (tops->processes.len == MOST_PROCESSES)
        ptop_stack_tops_free(tops);
    uint32_t *row = ptop_map_slot(&tops->row_of_pid, (uint32_t)pid, &ignored);
    if (!row || (!*row && !PTOP_PUSH(&tops->processes, &ignored, (struct ptop_data_regions){0})))
        return 0;
    *row = *row ? *row : tops->processes.len;
    struct ptop_data_regions *regions = &tops->processes.at[*row - 1];
    const int64_t now = ptop_now();
    if (now >= regions->may_read_at && (now - regions->read_at > LONGEST_USE || !find(regions, sp)))
        read_regions(pid, regions);
    const struct region *region = find(regions, sp);
    return region && region->end - sp <= PTOP_MOST_OUTSIDE_STACK_BYTES ? region->end - sp : 0;
}

void ptop_stack_tops_free(struct ptop_stack_tops *tops) {
    for (uint32_t i = 0; i < tops->processes.len; i++)
        free(tops->processes.at[i].all.at);
    free(tops->processes.at);
    ptop_map_free(&tops->row_of_pid);
    *tops = (struct ptop_stack_tops){0};
}
