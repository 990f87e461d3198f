#include "record/launch/snapshot.h"

#include <stdlib.h>

#include "core/base/sort.h"
#include "core/model/program/thread_states.h"
#include "importers/symbols/origin.h"
#include "record/collector/procfs.h"
#include "record/collector/system.h"
#include "record/launch/samplers.h"

enum {
    FREQUENCY = 250,
    /* A thread that gets no processor cannot be stopped, and is given up after this long. */
    PATIENCE = 2 * PTOP_NS_PER_S,
};

/* It keeps all samples in the profile, and ends the recording once each thread has one. */
struct memory_sink {
    struct ptop_sink sink;
    struct ptop_snapshot *snapshot;
};

static const struct ptop_series *series_named(const struct ptop_profile *profile,
                                              const struct ptop_thread *thread, const char *name) {
    for (uint32_t i = 0; i < thread->series.len; i++) {
        const struct ptop_series *series = &thread->series.at[i];
        if (series->len &&
            ptop_text_is(ptop_string_text(profile, profile->measures.at[series->measure.i].name),
                         name))
            return series;
    }
    return NULL;
}

static bool is_waiting_state(const char *state) {
    return strcmp(state, "running") != 0;
}

static void take_first_sample(const struct ptop_profile *profile, const struct ptop_thread *row,
                              struct ptop_thread_snapshot *thread) {
    const struct ptop_series *wall = series_named(profile, row, PTOP_WALL_MEASURE);
    for (uint32_t i = 0; wall && i < wall->len && !thread->stack.i; i++)
        if (strcmp(ptop_function_name(profile, ptop_stack_function(profile, wall->stack[i])),
                   PTOP_UNSAMPLED) != 0)
            thread->stack = wall->stack[i];
    if (!thread->stack.i)
        return;
    const bool runs = ptop_stack_state(profile, thread->stack) <= PTOP_STATE_RUNNABLE;
    if (runs == is_waiting_state(thread->state)) {
        thread->state = runs ? "running" : "sleeping";
        thread->waits_in[0] = '\0';
    }
}

static int by_tid(const void *tid, const void *thread) {
    return *(const int32_t *)tid - ((const struct ptop_thread_snapshot *)thread)->tid;
}

/* Returns whether any thread is still to be seen. */
static bool gather(struct ptop_snapshot *snapshot) {
    const struct ptop_profile *profile = snapshot->profile;
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        const struct ptop_thread *row = &profile->threads.at[i];
        const int32_t tid = (int32_t)strtol(ptop_string(profile, row->tid), NULL, 10);
        struct ptop_thread_snapshot *thread =
            bsearch(&tid, snapshot->threads.at, snapshot->threads.len, sizeof *thread, by_tid);
        if (thread)
            thread->name = ptop_string(profile, row->name);
        if (thread && !thread->stack.i)
            take_first_sample(profile, row, thread);
    }
    bool lacks_any = false;
    for (uint32_t i = 0; i < snapshot->threads.len; i++) {
        struct ptop_thread_snapshot *thread = &snapshot->threads.at[i];
        if (!thread->stack.i && ptop_thread_has_ended(snapshot->pid, thread->tid))
            thread->state = "ended";
        else
            lacks_any |= !thread->stack.i;
    }
    return lacks_any;
}

static bool start(struct ptop_sink *sink, struct ptop_profile *profile, int32_t root_pid,
                  struct ptop_error *err) {
    (void)root_pid;
    (void)err;
    ((struct memory_sink *)sink)->snapshot->profile = profile;
    return true;
}

static bool flush(struct ptop_sink *sink, bool is_hurried, struct ptop_error *err) {
    (void)is_hurried;
    (void)err;
    struct ptop_snapshot *snapshot = ((struct memory_sink *)sink)->snapshot;
    snapshot->warning_count = snapshot->profile->warnings.len;
    if (!gather(snapshot))
        ptop_collector_interrupt(snapshot->collector);
    return true;
}

static bool is_blocked(const struct ptop_sink *sink) {
    (void)sink;
    return false;
}

static bool finish(struct ptop_sink *sink, struct ptop_error *err) {
    (void)sink;
    (void)err;
    return true;
}

static uint64_t close_sink(struct ptop_sink *sink, bool is_empty) {
    (void)sink;
    (void)is_empty;
    return 0;
}

static void free_sink(struct ptop_sink *sink) {
    free(sink);
}

static bool add_thread(struct ptop_snapshot *snapshot, int32_t tid, struct ptop_error *err) {
    struct ptop_task_stat stat;
    struct ptop_proc_line place;
    if (!ptop_task_stat_read(snapshot->pid, tid, &stat))
        return true;
    struct ptop_thread_snapshot thread = {tid, "",
                                          .state = stat.state == 'R'   ? "running"
                                                   : stat.state == 'D' ? "disk"
                                                   : stat.state == 'T' || stat.state == 't'
                                                       ? "stopped"
                                                       : "sleeping"};
    if (is_waiting_state(thread.state) &&
        ptop_thread_read_line(snapshot->pid, tid, "wchan", &place) && place.text[0] != '0')
        memcpy(thread.waits_in, place.text,
               PTOP_MIN(strcspn(place.text, ".\n"), sizeof thread.waits_in - 1));
    return PTOP_PUSH(&snapshot->threads, err, thread);
}

static bool lower_tid_first(const void *a, const void *b) {
    return by_tid(&((const struct ptop_thread_snapshot *)a)->tid, b) < 0;
}

static bool list_threads(struct ptop_snapshot *snapshot, struct ptop_error *err) {
    struct ptop_pids tids = {0};
    bool ok = ptop_process_threads(snapshot->pid, &tids, err);
    for (uint32_t i = 0; ok && i < tids.len; i++)
        ok = add_thread(snapshot, tids.at[i], err);
    free(tids.at);
    return ok && ptop_sort(snapshot->threads.at, snapshot->threads.len,
                           sizeof *snapshot->threads.at, lower_tid_first, err);
}

static int compare_states(const struct ptop_thread_snapshot *a,
                          const struct ptop_thread_snapshot *b) {
    const int order = strcmp(a->state, b->state);
    return a->stack.i != b->stack.i ? (a->stack.i < b->stack.i ? -1 : 1)
           : order                  ? order
                                    : strcmp(a->waits_in, b->waits_in);
}

static bool equals_together(const void *a, const void *b) {
    return compare_states(a, b) < 0;
}

/* In a hang, the thread that differs from the crowd is the one to read. */
static bool rarest_first(const void *one, const void *other) {
    const struct ptop_thread_snapshot *a = one, *b = other;
    return a->group_size != b->group_size ? a->group_size < b->group_size
                                          : a->group_tid < b->group_tid;
}

/* Both sorts are stable, so the ids in a group stay in order. */
static bool group(struct ptop_snapshot *snapshot, struct ptop_error *err) {
    struct ptop_thread_snapshot *threads = snapshot->threads.at;
    const uint32_t count = snapshot->threads.len;
    TRY(ptop_sort(threads, count, sizeof *threads, equals_together, err));
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        bool has_main = false;
        for (; end < count && compare_states(&threads[first], &threads[end]) == 0; end++)
            has_main |= threads[end].tid == snapshot->pid;
        threads[first].starts_group = true;
        for (uint32_t i = first; i < end; i++) {
            threads[i].group_size = has_main ? 0 : end - first;
            threads[i].group_tid = threads[first].tid;
        }
    }
    return ptop_sort(threads, count, sizeof *threads, rarest_first, err);
}

bool ptop_snapshot_take(int32_t pid, const struct ptop_record_options *options,
                        struct ptop_snapshot *out, struct ptop_error *err) {
    static const struct ptop_sink_ops ops = {start,  flush,      is_blocked,
                                             finish, close_sink, free_sink};
    out->pid = pid;
    /* ptrace sees a thread in the kernel too, but a debugger may have taken it. */
    const bool is_traced = ptop_process_status_number(pid, "TracerPid:") > 0;
    const struct ptop_record_options brief = {
        .wants_wall = true,
        .sampler = is_traced ? PTOP_SAMPLER_AUTO : PTOP_SAMPLER_PTRACE,
        .pids = &out->pid,
        .pid_count = 1,
        .frequency = FREQUENCY,
        .duration = PATIENCE,
        .symbol_directories = options->symbol_directories,
        .symbol_directory_count = options->symbol_directory_count};
    const struct ptop_sampler_plan plan = {.roots = PTOP_ROOTS_ARE_RUNNING};
    struct memory_sink *sink;
    TRY(PTOP_NEW(sink, 1, err));
    *sink = (struct memory_sink){{&ops}, out};
    TRY(ptop_collector_new(&brief, "", &sink->sink, &out->collector, err) &&
        ptop_add_samplers(out->collector, &brief, plan, &(struct ptop_samplers){0}, err) &&
        list_threads(out, err) && ptop_collector_start(out->collector, pid, err));
    const struct ptop_outcome *outcome = ptop_collector_join(out->collector);
    if (outcome->has_failed) {
        *err = outcome->failure;
        return false;
    }
    gather(out);
    return group(out, err);
}

void ptop_snapshot_free(struct ptop_snapshot *snapshot) {
    ptop_collector_free(snapshot->collector);
    free(snapshot->threads.at);
}
