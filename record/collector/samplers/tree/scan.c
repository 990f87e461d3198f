#include "record/collector/samplers/tree/scan.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/bisect.h"
#include "core/base/time.h"

/* A process that has not run can still have become a zombie, or have been reparented. */
enum { LONGEST_UNREAD = 250 * PTOP_NS_PER_MS };

struct ptop_scanned_process *ptop_scan_find(const struct ptop_scan *scan, int32_t pid) {
    const uint32_t row = ptop_map_get(&scan->row_of_pid, (uint32_t)pid);
    return row ? &scan->processes.at[row - 1] : NULL;
}

bool ptop_scan_add(struct ptop_scan *scan, int32_t pid, bool is_excluded, struct ptop_error *err) {
    struct ptop_scanned_process process = {pid, .is_new = true,
                                           .is_excluded = is_excluded || scan->excludes_newcomers};
    if (ptop_scan_find(scan, pid) || pid == getpid() ||
        clock_getcpuclockid(pid, &process.clock) != 0 ||
        !ptop_task_stat_read(pid, 0, &process.stat))
        return true;
    process.is_foreign = ptop_process_is_foreign(pid);
    TRY(PTOP_RESERVE(&scan->processes, (size_t)scan->processes.len + 1, err));
    uint32_t *row = ptop_map_slot(&scan->row_of_pid, (uint32_t)pid, err);
    TRY(row);
    scan->processes.at[scan->processes.len++] = process;
    *row = scan->processes.len;
    return true;
}

static bool update_thread(struct ptop_scanned_process *process, int32_t tid,
                          struct ptop_error *err) {
    struct ptop_task_stat stat;
    uint32_t at;
    if (!ptop_task_stat_read(process->pid, tid, &stat))
        return true;
    PTOP_BISECT(at, process->threads.len, process->threads.at[at].tid < tid);
    if (at == process->threads.len || process->threads.at[at].tid != tid) {
        TRY(PTOP_RESERVE(&process->threads, (size_t)process->threads.len + 1, err));
        struct ptop_scanned_thread *place = &process->threads.at[at];
        memmove(place + 1, place, (process->threads.len++ - at) * sizeof *place);
        *place = (struct ptop_scanned_thread){tid, .is_new = true};
    }
    struct ptop_scanned_thread *thread = &process->threads.at[at];
    thread->is_gone = false;
    thread->is_renamed |= memcmp(thread->stat.name, stat.name, sizeof stat.name) != 0;
    thread->has_run |=
        thread->stat.user_time != stat.user_time || thread->stat.system_time != stat.system_time;
    thread->stat = stat;
    return true;
}

/* Leaves the process's children in `found`. */
static bool update_threads(struct ptop_scan *scan, struct ptop_scanned_process *process,
                           struct ptop_error *err) {
    struct ptop_pids tids = {0};
    bool ok = process->stat.threads > 1 ? ptop_process_threads(process->pid, &tids, err)
                                        : PTOP_PUSH(&tids, err, process->pid);
    for (uint32_t i = 0; i < process->threads.len; i++)
        process->threads.at[i].is_gone = true;
    for (uint32_t i = 0; ok && i < tids.len; i++)
        ok = update_thread(process, tids.at[i], err) &&
             ptop_thread_children(process->pid, tids.at[i], &scan->found, err);
    free(tids.at);
    return ok;
}

static bool update_process(struct ptop_scan *scan, struct ptop_scanned_process *process,
                           int64_t now, bool reads_all, struct ptop_error *err) {
    struct timespec clock;
    struct ptop_task_stat stat;
    process->is_gone = clock_gettime(process->clock, &clock) != 0;
    if (process->is_gone)
        return true;
    const int64_t cpu_time = (int64_t)clock.tv_sec * PTOP_NS_PER_S + clock.tv_nsec;
    if (!reads_all && cpu_time == process->cpu_time && now - process->scanned_at < LONGEST_UNREAD)
        return true;
    process->is_gone = !ptop_task_stat_read(process->pid, 0, &stat) ||
                       stat.start_ticks != process->stat.start_ticks;
    if (process->is_gone)
        return true;
    const bool has_execed = stat.stack_start != 0 && stat.stack_start != process->stat.stack_start;
    if (has_execed || process->scanned_at == 0) {
        process->image_since = now;
        process->cpu_at_image_start = process->cpu_time;
    }
    stat.stack_start = stat.stack_start ? stat.stack_start : process->stat.stack_start;
    process->has_execed |= has_execed;
    process->has_run = true;
    process->stat = stat;
    process->cpu_time = cpu_time;
    process->scanned_at = now;
    return process->is_excluded || update_threads(scan, process, err);
}

/* A parent is read before its child, so a child that is reaped in between is not counted twice. */
bool ptop_scan_update(struct ptop_scan *scan, int64_t now, bool reads_all, struct ptop_error *err) {
    for (uint32_t i = 0; i < scan->processes.len; i++) {
        struct ptop_scanned_process *process = &scan->processes.at[i];
        const bool lived =
            ptop_scanned_process_lives(process) || (process->is_new && !process->is_excluded);
        scan->found.len = 0;
        TRY(process->is_gone || update_process(scan, process, now, reads_all, err));
        process->has_just_ended = lived && !ptop_scanned_process_lives(process);
        for (uint32_t child = 0; child < scan->found.len; child++)
            TRY(ptop_scan_add(scan, scan->found.at[child], false, err));
    }
    return true;
}

/* What an ended process adds to the total. The parent that reaped it already includes its
 * time. */
static int64_t time_after_end(const struct ptop_scan *scan,
                              const struct ptop_scanned_process *process) {
    const struct ptop_scanned_process *parent = ptop_scan_find(scan, process->stat.parent);
    const int64_t time = process->cpu_time + process->stat.children_time;
    if (parent && !parent->is_excluded)
        return process->is_excluded ? -time : 0;
    return process->is_excluded ? 0 : time;
}

int64_t ptop_scan_cpu_time(const struct ptop_scan *scan) {
    int64_t total = scan->departed_time;
    for (uint32_t i = 0; i < scan->processes.len; i++) {
        const struct ptop_scanned_process *process = &scan->processes.at[i];
        total += process->is_gone       ? time_after_end(scan, process)
                 : process->is_excluded ? 0
                                        : process->cpu_time + process->stat.children_time;
    }
    return total;
}

static void sweep_threads(struct ptop_scanned_process *process) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < process->threads.len; i++) {
        struct ptop_scanned_thread *thread = &process->threads.at[i];
        thread->is_new = thread->is_renamed = thread->has_run = false;
        if (!thread->is_gone)
            process->threads.at[kept++] = *thread;
    }
    process->threads.len = kept;
}

void ptop_scan_sweep(struct ptop_scan *scan) {
    for (uint32_t i = 0; i < scan->processes.len; i++)
        if (scan->processes.at[i].is_gone)
            scan->departed_time += time_after_end(scan, &scan->processes.at[i]);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scan->processes.len; i++) {
        struct ptop_scanned_process *process = &scan->processes.at[i];
        ptop_map_remove(&scan->row_of_pid, (uint32_t)process->pid);
        if (process->is_gone) {
            free(process->threads.at);
            continue;
        }
        if (process->has_run)
            sweep_threads(process);
        process->is_new = process->has_run = process->has_execed = false;
        scan->processes.at[kept++] = *process;
        /* This cannot fail: the key was just removed, so the map need not grow. */
        *ptop_map_slot(&scan->row_of_pid, (uint32_t)process->pid, &(struct ptop_error){0}) = kept;
    }
    scan->processes.len = kept;
}

void ptop_scan_free(struct ptop_scan *scan) {
    for (uint32_t i = 0; i < scan->processes.len; i++)
        free(scan->processes.at[i].threads.at);
    free(scan->processes.at);
    free(scan->found.at);
    ptop_map_free(&scan->row_of_pid);
}
