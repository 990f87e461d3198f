#include "record/collector/samplers/tree/process_tree.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "record/collector/facts.h"
#include "record/collector/samplers/commands.h"
#include "record/collector/samplers/outside/tracer.h"
#include "record/collector/samplers/tree/handover.h"
#include "record/collector/system.h"

enum {
    SHORTEST_PAUSE = 10 * PTOP_NS_PER_MS,
    /* After a scan, wait this many times as long as the scan took. */
    REST_FACTOR = 50,
    SHORTEST_LIGHT_PAUSE = 250 * PTOP_NS_PER_MS,
    LONGEST_PAUSE = 2000 * PTOP_NS_PER_MS,
    /* A daemon's parent may end before the daemon has left its session. */
    LINGERING = 50 * PTOP_NS_PER_MS,
    /* On a busy machine, a process that has hardly run may wait far longer for its turn. */
    LONGEST_LINGERING = 500 * PTOP_NS_PER_MS,
    CPU_TO_START = 10 * PTOP_NS_PER_MS,
};

struct ptop_process_tree {
    struct ptop_sampler sampler;
    struct ptop_tree_settings settings;
    const int32_t *pids;
    uint32_t pid_count;
    int32_t root_pid, root_session;
    int64_t period;
    bool has_proc, adopts_orphans, is_light;

    struct ptop_scan scan;
    int64_t next_scan, roots_ended_at;
    int64_t root_time; /* with its children, when it was last seen */
    bool has_opened, has_seen_root_end, has_failed;
    /* A process may fork and end in the middle of a scan, and only the next finds its child. */
    bool may_have_missed_fork;
    struct ptop_error failure; /* of the scan that `stop` makes */
    _Atomic int64_t reaped_time;
    _Atomic bool follows_daemon;
};

static bool add_running_roots(struct ptop_process_tree *tree, struct ptop_error *err) {
    struct ptop_pids children = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < tree->pid_count; i++)
        ok = ptop_scan_add(&tree->scan, tree->pids[i], false, err) &&
             ptop_process_children(tree->pids[i], &children, err);
    for (uint32_t i = 0; ok && i < children.len; i++)
        ok = ptop_scan_add(&tree->scan, children.at[i], true, err);
    free(children.at);
    tree->scan.excludes_newcomers = tree->is_light;
    return ok;
}

static bool start(struct ptop_sampler *sampler, int32_t root_pid, struct ptop_profile *profile,
                  struct ptop_error *err) {
    struct ptop_process_tree *tree = (struct ptop_process_tree *)sampler;
    struct ptop_outside_sampler *outside = tree->settings.outside;
    tree->root_pid = root_pid;
    tree->has_proc = ptop_proc_is_ours();
    TRY(!tree->has_proc || (tree->pid_count ? add_running_roots(tree, err)
                                            : ptop_scan_add(&tree->scan, root_pid, false, err)));
    if (!tree->settings.samples_all)
        return true;
    /* Without perf or the preload, nothing else would tell of a daemon whose parent ends at once.
     */
    tree->adopts_orphans = tree->settings.roots == PTOP_ROOT_IS_CHILD && !outside->is_inherited &&
                           prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
    if (tree->settings.roots == PTOP_ROOT_IS_CHILD && outside->is_inherited &&
        (errno = outside->add(outside, root_pid, root_pid, PTOP_SAMPLE_FROM_EXEC)) != 0)
        return PTOP_FAIL_SYSTEM(err, "open the perf events");
    return ptop_describe(profile, err, "Sampling", "%u Hz, from outside, by %s", outside->frequency,
                         outside->method);
}

/* The preload has seen processes that came and went between scans, and so their orphans. */
static bool add_preloaded(struct ptop_process_tree *tree, const struct ptop_round *round,
                          struct ptop_error *err) {
    for (uint32_t i = 0; i < round->live_threads.rows.len; i++) {
        const struct ptop_live_thread *live = &round->live_threads.rows.at[i];
        if (live->task.image != 0 && !live->task.is_foreign && !live->is_outside &&
            live->task.pid == live->task.tid)
            TRY(ptop_scan_add(&tree->scan, live->task.pid, false, err));
    }
    return true;
}

/* The same goes for perf. A process that has ended without a trace also loses its image here. */
static bool add_sampled(struct ptop_process_tree *tree, struct ptop_round *round,
                        struct ptop_error *err) {
    struct ptop_images *images = &tree->settings.outside->images;
    struct ptop_pids pids = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < images->image_of_pid.cap; i++)
        ok = !images->image_of_pid.slots[i].value ||
             PTOP_PUSH(&pids, err, (int32_t)images->image_of_pid.slots[i].key_low);
    for (uint32_t i = 0; ok && i < pids.len; i++) {
        ok = ptop_scan_add(&tree->scan, pids.at[i], false, err);
        if (ok && !ptop_scan_find(&tree->scan, pids.at[i])) {
            tree->may_have_missed_fork = true;
            ok = ptop_images_end(images, round, pids.at[i], err);
        }
    }
    free(pids.at);
    return ok;
}

/* The tracer and the live viewer are ptop's own children. The program of a process that is ending
 * or protected cannot be read, so then its name decides. */
static bool runs_ptop(int32_t pid) {
    char path[32];
    struct stat own, other;
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    if (stat("/proc/self/exe", &own) == 0 && stat(path, &other) == 0)
        return own.st_dev == other.st_dev && own.st_ino == other.st_ino;
    struct ptop_task_stat self, child;
    return !ptop_task_stat_read(getpid(), 0, &self) || !ptop_task_stat_read(pid, 0, &child) ||
           strcmp(child.name, self.name) == 0 || strcmp(child.name, PTOP_TRACER_NAME) == 0;
}

static bool add_orphans(struct ptop_process_tree *tree, struct ptop_error *err) {
    struct ptop_pids children = {0};
    bool ok = ptop_process_children(getpid(), &children, err);
    for (uint32_t i = 0; ok && i < children.len; i++) {
        const int32_t pid = children.at[i];
        if (pid == tree->root_pid)
            continue;
        if (ptop_scan_find(&tree->scan, pid))
            waitpid(pid, NULL, WNOHANG);
        else if (!runs_ptop(pid))
            ok = ptop_scan_add(&tree->scan, pid, false, err);
    }
    free(children.at);
    return ok;
}

static bool emit_reading(struct ptop_round *round, int32_t pid, int32_t tid,
                         struct ptop_cpu_reading reading, struct ptop_error *err) {
    return round->kind == PTOP_ROUND_DELAY ||
           ptop_round_emit(
               round,
               &(struct ptop_task_event){
                   PTOP_CPU_READING, {.pid = pid, .tid = tid}, round->now, .reading = reading},
               err);
}

/* What is reported of one process in one round. */
struct report {
    struct ptop_process_tree *tree;
    struct ptop_scanned_process *process;
    enum ptop_cpu_reading_kind kind;
    bool has_readings, misses_system_time;
};

static bool report_thread(const struct report *report, const struct ptop_scanned_thread *thread,
                          struct ptop_round *round, struct ptop_error *err) {
    const struct ptop_scanned_process *process = report->process;
    const struct ptop_task_stat *stat = &thread->stat;
    const bool is_gone = thread->is_gone || process->is_gone;
    struct ptop_task_event event = {.task = {.pid = process->pid, .tid = thread->tid}};
    if (is_gone && report->tree->settings.outside)
        ptop_hand_back(&report->tree->settings, process->pid, thread, round);
    if (!report->has_readings)
        return true;
    event.kind = PTOP_THREAD_FOUND;
    event.is_wanted = report->tree->pid_count != 0;
    event.time = ptop_task_start_time(stat);
    TRY(!thread->is_new || ptop_round_emit(round, &event, err));
    event.kind = PTOP_THREAD_NAME;
    event.time = round->now;

    memcpy(event.name.text, stat->name, sizeof stat->name);
    TRY(!thread->is_renamed || ptop_round_emit(round, &event, err));
    TRY(thread->tid != process->pid || is_gone || !(thread->is_renamed || process->has_execed) ||
        ptop_emit_command(round, process->pid, process->stat.parent, err));

    const enum ptop_cpu_reading_kind kind =
        is_gone && report->kind != PTOP_CPU_BASELINE ? PTOP_CPU_LAST_SEEN : report->kind;
    const bool misses_system_time = report->misses_system_time && !thread->coverage.has_preload;
    const struct ptop_cpu_reading reading = {PTOP_CPU_OF_THREAD, kind,
                                             stat->user_time + stat->system_time,
                                             misses_system_time ? stat->system_time : 0};
    /* A process that has not run may still have unexplained CPU time to report. */
    TRY((reading.total == 0 && !thread->has_run) ||
        emit_reading(round, process->pid, thread->tid, reading, err));
    event.kind = PTOP_THREAD_END;
    return !is_gone || ptop_round_emit(round, &event, err);
}

static bool report_process(struct ptop_process_tree *tree, struct ptop_scanned_process *process,
                           enum ptop_cpu_reading_kind kind, struct ptop_round *round,
                           struct ptop_error *err) {
    struct ptop_outside_sampler *outside = tree->settings.outside;
    struct report report = {
        tree, process, kind,
        .has_readings =
            !process->is_foreign || (process->has_outside_threads && !process->is_left_to_preload),
        .misses_system_time = process->has_outside_threads && !outside->sees_system_time};
    /* Until now, the preload may have sampled it under other ids. */
    if (process->is_foreign && !tree->settings.samples_all && !process->has_baseline)
        report.kind = PTOP_CPU_BASELINE;
    process->has_baseline = report.has_readings;
    const struct ptop_cpu_reading reading = {
        PTOP_CPU_OF_PROCESS,
        process->is_gone && report.kind != PTOP_CPU_BASELINE ? PTOP_CPU_LAST_SEEN : report.kind,
        process->cpu_time, report.misses_system_time ? process->stat.system_time : 0};
    for (uint32_t i = 0; i < process->threads.len; i++)
        TRY(report_thread(&report, &process->threads.at[i], round, err));
    TRY(!report.has_readings || process->threads.len == 0 ||
        emit_reading(round, process->pid, process->pid, reading, err));
    return !process->is_gone || !outside ||
           ptop_images_end(&outside->images, round, process->pid, err);
}

static bool report_all(struct ptop_process_tree *tree, struct ptop_round *round,
                       struct ptop_error *err) {
    const bool was_running = tree->settings.roots != PTOP_ROOT_IS_CHILD || round->has_delay;
    const bool is_baseline = was_running && !tree->has_opened;
    const enum ptop_cpu_reading_kind kind = is_baseline                      ? PTOP_CPU_BASELINE
                                            : round->kind == PTOP_ROUND_LAST ? PTOP_CPU_LAST_SEEN
                                                                             : PTOP_CPU_SO_FAR;
    tree->has_opened = round->kind != PTOP_ROUND_DELAY;
    for (uint32_t i = 0; i < tree->scan.processes.len; i++) {
        struct ptop_scanned_process *process = &tree->scan.processes.at[i];
        if (process->is_excluded || !(process->has_run || process->is_gone))
            continue;
        if (process->pid == tree->root_pid) {
            tree->root_time = process->cpu_time + process->stat.children_time;
            tree->root_session = process->stat.session;
        }
        TRY(process->is_gone || round->kind == PTOP_ROUND_LAST ||
            ptop_hand_over(&tree->settings, tree->period, process, round, err));
        TRY(report_process(tree, process, kind, round, err));
    }
    /* Its parent learns what the root used between the last scan and its end. */
    const int64_t reaped_time = tree->reaped_time;
    const int64_t total =
        ptop_scan_cpu_time(&tree->scan) + PTOP_MAX(0, reaped_time - tree->root_time);
    return round->counts.threads == 0 || tree->is_light || (!tree->has_proc && was_running) ||
           emit_reading(round, tree->root_pid, tree->root_pid,
                        (struct ptop_cpu_reading){PTOP_CPU_OF_RECORDING, kind, .total = total},
                        err);
}

static bool is_root(const struct ptop_process_tree *tree, int32_t pid) {
    for (uint32_t i = 0; i < tree->pid_count; i++)
        if (tree->pids[i] == pid)
            return true;
    return pid == tree->root_pid;
}

/* A job that the root has left in the background is not waited for. A daemon is, and it shows by
 * having left the root's session. */
static void decide_end(struct ptop_process_tree *tree, struct ptop_round *round) {
    uint32_t roots = 0, daemons = 0;
    bool is_starting =
        round->expected_images && (int32_t)(*round->expected_images - round->joined_images) > 0;
    round->other_processes = 0;
    for (uint32_t i = 0; i < tree->scan.processes.len; i++) {
        const struct ptop_scanned_process *process = &tree->scan.processes.at[i];
        const bool is_other = !is_root(tree, process->pid);
        if (!ptop_scanned_process_lives(process)) {
            /* The end of a root that ptop started is known before the scan. */
            tree->may_have_missed_fork |= (is_other || tree->pid_count) && process->has_just_ended;
            continue;
        }
        roots += !is_other;
        round->other_processes += is_other;
        daemons += is_other && process->stat.session != tree->root_session;
        is_starting |= is_other && process->stat.state == 'R' && process->cpu_time < CPU_TO_START;
    }
    if (round->kind == PTOP_ROUND_LAST)
        round->ending.survivors = PTOP_MAX(round->ending.survivors, round->other_processes);
    if (tree->settings.roots == PTOP_ROOT_IS_PRELOADED ||
        (tree->pid_count ? roots != 0 : !round->root_has_ended))
        return;
    tree->roots_ended_at = tree->roots_ended_at ? tree->roots_ended_at : round->now;
    tree->follows_daemon = daemons != 0;
    const int64_t lingering = is_starting                   ? LONGEST_LINGERING
                              : round->other_processes != 0 ? LINGERING
                                                            : 0;
    const int64_t waited = round->now - tree->roots_ended_at;
    /* A background job that keeps starting processes must not keep the recording open. */
    const bool looks_again =
        tree->may_have_missed_fork && (round->other_processes == 0 || waited < LINGERING);
    round->is_over = daemons == 0 && waited >= lingering && !looks_again;
}

static bool scan(struct ptop_process_tree *tree, struct ptop_round *round, bool reads_all,
                 struct ptop_error *err) {
    tree->may_have_missed_fork = false;
    return !tree->has_proc ||
           (add_preloaded(tree, round, err) && (!tree->adopts_orphans || add_orphans(tree, err)) &&
            (!tree->settings.outside || add_sampled(tree, round, err)) &&
            ptop_scan_update(&tree->scan, round->now, reads_all, err));
}

static bool poll_tree(struct ptop_sampler *sampler, struct ptop_round *round,
                      struct ptop_error *err) {
    struct ptop_process_tree *tree = (struct ptop_process_tree *)sampler;
    if (tree->has_failed) {
        *err = tree->failure;
        return false;
    }
    const bool is_turning_point = round->root_has_ended != tree->has_seen_root_end ||
                                  (round->kind != PTOP_ROUND_DELAY) != tree->has_opened;
    /* Samples that are waiting for room in the queue would look like unsampled time. */
    if (round->kind == PTOP_ROUND_LAST || is_turning_point ||
        (round->now >= tree->next_scan && ptop_round_has_room(round))) {
        const int64_t before = ptop_clock_read(CLOCK_THREAD_CPUTIME_ID);
        tree->has_seen_root_end = round->root_has_ended;
        TRY(round->kind == PTOP_ROUND_LAST ||
            scan(tree, round, is_turning_point || round->root_has_ended, err));
        const int64_t cost = ptop_clock_read(CLOCK_THREAD_CPUTIME_ID) - before;
        TRY(report_all(tree, round, err));
        decide_end(tree, round);
        ptop_scan_sweep(&tree->scan);
        const int64_t shortest = tree->is_light ? SHORTEST_LIGHT_PAUSE : SHORTEST_PAUSE;
        tree->next_scan =
            round->now + PTOP_MAX(shortest, PTOP_MIN(REST_FACTOR * cost, LONGEST_PAUSE));
    }
    ptop_round_wake_at(round, tree->next_scan > round->now ? tree->next_scan
                                                           : round->now + SHORTEST_PAUSE);
    return true;
}

/* The last reading is taken when sampling stops, and not after the rings have been emptied. */
static void stop(struct ptop_sampler *sampler) {
    struct ptop_process_tree *tree = (struct ptop_process_tree *)sampler;
    tree->has_failed = !ptop_scan_update(&tree->scan, ptop_now(), true, &tree->failure);
}

static void free_tree(struct ptop_sampler *sampler) {
    ptop_scan_free(&((struct ptop_process_tree *)sampler)->scan);
    free(sampler);
}

bool ptop_process_tree_new(const struct ptop_record_options *options,
                           struct ptop_tree_settings settings, struct ptop_process_tree **out,
                           struct ptop_error *err) {
    static const struct ptop_sampler_ops ops = {
        .start = start, .poll = poll_tree, .stop = stop, .free = free_tree};
    TRY(PTOP_NEW(*out, 1, err));
    struct ptop_process_tree *tree = *out;
    tree->sampler.ops = &ops;
    tree->settings = settings;
    tree->is_light = options->is_light;
    tree->pids = options->pids;
    tree->pid_count = options->pid_count;
    tree->period = PTOP_NS_PER_S / options->frequency;
    return true;
}

struct ptop_sampler *ptop_process_tree_sampler(struct ptop_process_tree *tree) {
    return &tree->sampler;
}

void ptop_process_tree_root_reaped(struct ptop_process_tree *tree, int64_t cpu_time) {
    tree->reaped_time = cpu_time;
}

bool ptop_process_tree_follows_daemon(const struct ptop_process_tree *tree) {
    return tree->follows_daemon;
}
