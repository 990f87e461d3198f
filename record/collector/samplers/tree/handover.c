#include "record/collector/samplers/tree/handover.h"

#include <errno.h>

enum {
    /* A program that the preload enters has joined by then, unless it loads slowly. */
    CPU_TO_JOIN = 5 * PTOP_NS_PER_MS,
    TIME_TO_JOIN = 200 * PTOP_NS_PER_MS,
    /* /proc counts in steps of 10 ms, so this is at least 20 ms without a sample. */
    SILENT_USER_TIME = 30 * PTOP_NS_PER_MS,
    /* This much system time within a window is worth the cost of a second sampler. */
    KERNEL_WINDOW = 200 * PTOP_NS_PER_MS,
    KERNEL_TIME = 30 * PTOP_NS_PER_MS,
    MAPS_INTERVAL = 250 * PTOP_NS_PER_MS,
};

struct handover {
    struct ptop_outside_sampler *outside;
    struct ptop_scanned_process *process;
    struct ptop_round *round;
    int64_t silence; /* this much user time without a sample means none will come */
};

static struct ptop_live_thread *find_live(struct ptop_round *round, int32_t pid, int32_t tid) {
    return ptop_live_threads_find(&round->live_threads,
                                  &(struct ptop_task){.pid = pid, .tid = tid});
}

/* Counts the samples that have arrived since the last scan. */
static void observe(const struct handover *handover, struct ptop_scanned_thread *thread) {
    struct ptop_coverage *coverage = &thread->coverage;
    const struct ptop_live_thread *live =
        find_live(handover->round, handover->process->pid, thread->tid);
    const struct ptop_live_thread seen =
        live ? *live : (struct ptop_live_thread){.is_outside = true};
    const bool is_other_row = seen.task.image != coverage->image;
    const bool has_preload_news =
        is_other_row ? !seen.is_outside : seen.inside_samples != coverage->inside_samples;
    if (is_other_row || has_preload_news || seen.outside_samples != coverage->outside_samples) {
        coverage->user_time = thread->stat.user_time;
        coverage->system_time = thread->stat.system_time;
    }
    coverage->image = seen.task.image;
    coverage->inside_samples = seen.inside_samples;
    coverage->outside_samples = seen.outside_samples;
    coverage->has_preload =
        has_preload_news || (coverage->has_preload && !handover->process->has_execed);
    if (has_preload_news && coverage->is_outside && !coverage->is_for_kernel) {
        handover->outside->remove(handover->outside, thread->tid, false);
        coverage->is_outside = coverage->is_refused = false;
    }
}

/* The preload samples a long system call only when it returns, so there only user time counts. */
static bool is_unsampled(const struct handover *handover,
                         const struct ptop_scanned_thread *thread) {
    const struct ptop_scanned_process *process = handover->process;
    const struct ptop_coverage *coverage = &thread->coverage;
    const int64_t user_time = thread->stat.user_time - coverage->user_time;
    if (coverage->is_refused || thread->stat.state == 'Z')
        return false;
    /* The kernel ends perf events when a process gains privileges. */
    if (coverage->is_outside)
        return handover->outside->is_inherited && user_time >= 4 * handover->silence;
    if (coverage->has_preload)
        return user_time >= handover->silence;
    if (user_time + thread->stat.system_time - coverage->system_time > 0 && !process->has_execed)
        return true;
    return thread->tid == process->pid &&
           (process->cpu_time - process->cpu_at_image_start >= CPU_TO_JOIN ||
            handover->round->now - process->image_since >= TIME_TO_JOIN) &&
           coverage->image == 0;
}

static void begin_window(struct ptop_scanned_thread *thread) {
    thread->coverage.window_user_time = thread->stat.user_time;
    thread->coverage.window_system_time = thread->stat.system_time;
}

/* Once it is, it stays so until a whole window has had far less system time. */
static bool is_busy_in_kernel(struct ptop_scanned_thread *thread) {
    struct ptop_coverage *coverage = &thread->coverage;
    const int64_t system_time = thread->stat.system_time - coverage->window_system_time;
    const bool ends_window =
        system_time + thread->stat.user_time - coverage->window_user_time >= KERNEL_WINDOW;
    if (ends_window)
        begin_window(thread);
    return coverage->is_for_kernel ? !ends_window || system_time > KERNEL_TIME / 3
                                   : system_time >= KERNEL_TIME;
}

/* For --wall, and so that its samples are counted. The stack's bounds stay, if they are known. */
static bool list_as_outside(const struct handover *handover, struct ptop_scanned_thread *thread,
                            struct ptop_error *err) {
    struct ptop_round *round = handover->round;
    const int32_t pid = handover->process->pid;
    const struct ptop_live_thread *before = find_live(round, pid, thread->tid);
    struct ptop_live_thread live = before ? *before : (struct ptop_live_thread){0};
    live.is_outside = true;
    TRY(ptop_images_task(&handover->outside->images, round, pid, thread->tid, &live.task, err));
    thread->coverage.image = live.task.image;
    return ptop_live_threads_add(&round->live_threads, &live, err);
}

static bool give(const struct handover *handover, struct ptop_scanned_thread *thread,
                 bool is_inherited, struct ptop_error *err) {
    struct ptop_sampler_counts *counts = &handover->round->counts;
    struct ptop_coverage *coverage = &thread->coverage;
    if (coverage->is_outside)
        handover->outside->remove(handover->outside, thread->tid, false);
    const int fault = is_inherited
                          ? 0
                          : handover->outside->add(
                                handover->outside, handover->process->pid, thread->tid,
                                coverage->is_for_kernel ? PTOP_SAMPLE_ALONE : PTOP_SAMPLE_FROM_NOW);
    if (fault == ESRCH)
        return true;
    coverage->is_outside = true;
    coverage->is_refused = fault != 0;
    coverage->user_time = thread->stat.user_time;
    if (fault && !coverage->is_for_kernel) {
        counts->missed_threads++;
        counts->outside_refusal = fault;
    }
    counts->threads += !coverage->was_ever_outside;
    counts->threads_from_outside +=
        !fault && !coverage->was_ever_outside && !coverage->is_for_kernel;

    coverage->was_ever_outside = true;
    return fault || coverage->is_for_kernel || list_as_outside(handover, thread, err);
}

/* In another pid namespace the preload's samples bear other ids, and so are no evidence here. */
static bool has_joined(int32_t pid) {
    struct ptop_buffer maps = {0};
    const bool has_arena = ptop_process_read(pid, "maps", &maps) && strstr(maps.at, "/memfd:ptop");
    ptop_buffer_free(&maps);
    return has_arena;
}

/* perf tells of each exec and mapping by itself. */
static bool follow_image(const struct handover *handover, struct ptop_error *err) {
    struct ptop_scanned_process *process = handover->process;
    struct ptop_images *images = &handover->outside->images;
    const int64_t now = handover->round->now;
    if (!ptop_map_get(&images->image_of_pid, (uint32_t)process->pid))
        return true;
    const bool may_have_mapped =
        !handover->outside->is_inherited &&
        process->stat.address_space_bytes != process->address_space_bytes_sent &&
        now - process->maps_sent_at >= MAPS_INTERVAL;
    if (!process->has_execed && !may_have_mapped)
        return true;
    process->address_space_bytes_sent = process->stat.address_space_bytes;
    process->maps_sent_at = now;
    TRY(!process->has_execed ||
        ptop_images_begin(images, handover->round, process->pid, &(struct ptop_task){0}, err));
    for (uint32_t i = 0; process->has_execed && i < process->threads.len; i++) {
        struct ptop_scanned_thread *thread = &process->threads.at[i];
        TRY(thread->is_gone || !thread->coverage.is_outside || thread->coverage.is_for_kernel ||
            list_as_outside(handover, thread, err));
    }
    return ptop_images_refresh(images, handover->round, process->pid, err);
}

bool ptop_hand_over(const struct ptop_tree_settings *settings, int64_t period,
                    struct ptop_scanned_process *process, struct ptop_round *round,
                    struct ptop_error *err) {
    struct ptop_outside_sampler *outside = settings->outside;
    const struct handover handover = {outside, process, round,
                                      PTOP_MAX(SILENT_USER_TIME, 4 * period)};
    process->is_left_to_preload &= !process->has_execed;
    if (!outside || process->is_left_to_preload)
        return true;
    bool needs_outside = false;
    for (uint32_t i = 0; i < process->threads.len; i++) {
        observe(&handover, &process->threads.at[i]);
        needs_outside |=
            !process->threads.at[i].is_gone && is_unsampled(&handover, &process->threads.at[i]);
    }
    process->is_left_to_preload =
        needs_outside && process->is_foreign && !settings->samples_all && has_joined(process->pid);
    if (process->is_left_to_preload)
        return true;
    TRY(follow_image(&handover, err));
    /* Idle threads are handed over too, since the threads that they start may be too short-lived
     * to be found. */
    const bool takes_all = needs_outside || settings->samples_all;
    const bool are_inherited =
        outside->is_inherited && settings->samples_all &&
        (settings->roots == PTOP_ROOT_IS_CHILD || round->now > process->image_since + TIME_TO_JOIN);
    process->has_outside_threads |= takes_all;
    for (uint32_t i = 0; i < process->threads.len; i++) {
        struct ptop_scanned_thread *thread = &process->threads.at[i];
        struct ptop_coverage *coverage = &thread->coverage;
        if (thread->is_gone || thread->stat.state == 'Z')
            continue;
        if (takes_all && !coverage->is_outside && !coverage->has_preload) {
            TRY(give(&handover, thread, are_inherited, err));
        } else if (is_unsampled(&handover, thread)) {
            coverage->is_for_kernel = false;
            TRY(give(&handover, thread, false, err));
        } else if (outside->sees_kernel && coverage->has_preload && !coverage->is_outside &&
                   is_busy_in_kernel(thread)) {
            coverage->is_for_kernel = true;
            begin_window(thread);
            TRY(give(&handover, thread, false, err));
        } else if (coverage->is_for_kernel && !coverage->is_refused && !is_busy_in_kernel(thread)) {
            outside->remove(outside, thread->tid, false);
            coverage->is_outside = coverage->is_for_kernel = false;
        }
    }
    return true;
}

void ptop_hand_back(const struct ptop_tree_settings *settings, int32_t pid,
                    const struct ptop_scanned_thread *thread, struct ptop_round *round) {
    const struct ptop_live_thread *live = find_live(round, pid, thread->tid);
    if (live && live->is_outside) {
        const struct ptop_task task = live->task;
        ptop_live_threads_remove(&round->live_threads, &task);
    }
    if (thread->coverage.is_outside)
        settings->outside->remove(settings->outside, thread->tid, true);
}
