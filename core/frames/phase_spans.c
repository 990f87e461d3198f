#include "core/frames/phase_spans.h"

#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/model/builder.h"

/* A task is a phase by source and name, whatever its parent. Row 0 is none. */
typedef uint32_t task_row;

struct task {
    ptop_location_id location;
    task_row usual_parent;
    bool has_run, has_many_parents, on_chain;
    ptop_stack_id lost_stack; /* where it goes when its own record is lost; 0 until needed */
};

struct phase_tasks {
    task_row own, parent;
};

/* One record of the frame at hand. */
struct run {
    struct ptop_range time;
    struct phase_tasks tasks;
    uint32_t record;
    uint32_t wider; /* the nearest earlier run of this task that ends later, or PTOP_NO_ROW */
    ptop_stack_id stack;
    bool has_parent, on_chain;
};

struct unfolding {
    struct ptop_profile *profile;
    struct ptop_error *err;
    ptop_thread_id thread;
    struct ptop_series *series;
    ptop_category_id categories[PTOP_PHASE_ORIGIN_COUNT];
    ptop_resource_id resources[PTOP_PHASE_ORIGIN_COUNT];
    PTOP_ARRAY(struct task) tasks;
    struct ptop_map task_of_name, payload_of_reason;
    struct phase_tasks *of_phase;
    PTOP_ARRAY(struct run) runs; /* by task, then by start */
    PTOP_ARRAY(uint32_t) run_chain, task_chain;
    PTOP_ARRAY(ptop_payload_id) payloads;
};

static bool intern(struct unfolding *u, const char *text, ptop_string_id *out) {
    return ptop_intern_string(u->profile, ptop_text_of(text), out, u->err);
}

static bool add_thread(struct unfolding *u) {
    const struct ptop_measure zones = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    ptop_measure_id measure;
    TRY(ptop_intern_measure(u->profile, "zones", zones, &measure, u->err) &&
        ptop_add_thread(u->profile, &u->thread, u->err) &&
        ptop_intern_series(u->profile, u->thread, measure, &u->series, u->err));
    struct ptop_thread *thread = &u->profile->threads.at[u->thread.i];
    TRY(intern(u, "main", &thread->name) && intern(u, "0", &thread->pid) &&
        intern(u, "0", &thread->tid));

    for (enum ptop_phase_origin source = PTOP_PHASE_APP; source < PTOP_PHASE_ORIGIN_COUNT;
         source++) {
        struct ptop_category category = {.color = source == PTOP_PHASE_APP ? PTOP_COLOR_BLUE
                                                                           : PTOP_COLOR_GREEN};
        TRY(intern(u, ptop_phase_origin_name(source), &category.name) &&
            ptop_intern_category(u->profile, category, &u->categories[source], u->err) &&
            ptop_intern_resource(u->profile, category.name, PTOP_RESOURCE_LIBRARY,
                                 &u->resources[source], u->err));
    }
    return ptop_declare_field(u->profile, "Skip", "reason", "Reason", u->err);
}

static bool find_task(struct unfolding *u, enum ptop_phase_origin source, ptop_string_id name,
                      task_row *out) {
    uint32_t *row = ptop_map_slot(&u->task_of_name, ptop_pair(source, name.i), u->err);
    TRY(row);
    if (!*row) {
        const struct ptop_function function = {.name = name, .resource = u->resources[source]};
        struct ptop_location location = {.category = u->categories[source]};
        struct task task = {0};
        TRY(ptop_intern_function(u->profile, &function, &location.function, u->err) &&
            ptop_intern_location(u->profile, &location, &task.location, u->err) &&
            PTOP_PUSH(&u->tasks, u->err, task));
        *row = u->tasks.len - 1;
    }
    *out = *row;
    return true;
}

static bool find_tasks(struct unfolding *u) {
    const struct ptop_phase_log *log = &u->profile->phase_log;
    TRY(PTOP_NEW(u->of_phase, log->phases.len, u->err) &&
        PTOP_PUSH(&u->tasks, u->err, (struct task){0}));
    for (uint32_t i = 0; i < log->phases.len; i++) {
        const struct ptop_phase *phase = &log->phases.at[i];
        TRY(find_task(u, phase->source, phase->name, &u->of_phase[i].own));
        TRY(!phase->parent_name.i || find_task(u, ptop_phase_parent_source(phase),
                                               phase->parent_name, &u->of_phase[i].parent));
    }
    for (uint32_t i = 0; i < log->records.len; i++) {
        if (log->records.at[i].skip_reason.i)
            continue;
        const struct phase_tasks tasks = u->of_phase[log->records.at[i].phase.i];
        struct task *task = &u->tasks.at[tasks.own];
        task->has_many_parents |= task->has_run && task->usual_parent != tasks.parent;
        task->usual_parent = task->has_many_parents ? 0 : tasks.parent;
        task->has_run = true;
    }
    return true;
}

static bool find_lost_stack(struct unfolding *u, task_row row, ptop_stack_id *out) {
    for (; row && !u->tasks.at[row].on_chain; row = u->tasks.at[row].usual_parent) {
        u->tasks.at[row].on_chain = true;
        TRY(PTOP_PUSH(&u->task_chain, u->err, row));
    }
    /* Phases that name each other as parents have no stack yet, and so start at the root. */
    *out = u->tasks.at[row].lost_stack;
    while (u->task_chain.len) {
        struct task *task = &u->tasks.at[u->task_chain.at[--u->task_chain.len]];
        TRY(ptop_intern_stack(u->profile, *out, task->location, out, u->err));
        task->lost_stack = *out;
    }
    return true;
}

static int by_task_and_start(const void *a, const void *b) {
    const struct run *left = a, *right = b;
    if (left->tasks.own != right->tasks.own)
        return left->tasks.own < right->tasks.own ? -1 : 1;
    if (left->time.start != right->time.start)
        return left->time.start < right->time.start ? -1 : 1;
    if (left->time.end != right->time.end)
        return left->time.end > right->time.end ? -1 : 1;
    return (left->record < right->record) - (left->record > right->record);
}

static void order_runs(struct run *runs, uint32_t count) {
    /* Tasks are numbered as they first appear, so most frames are nearly in order. */
    enum { FEW_RUNS = 32 };
    if (count > FEW_RUNS)
        qsort(runs, count, sizeof *runs, by_task_and_start);
    for (uint32_t i = 1; count <= FEW_RUNS && i < count; i++) {
        const struct run moved = runs[i];
        uint32_t at = i;
        for (; at > 0 && by_task_and_start(&moved, &runs[at - 1]) < 0; at--)
            runs[at] = runs[at - 1];
        runs[at] = moved;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t wider = i && runs[i - 1].tasks.own == runs[i].tasks.own ? i - 1 : PTOP_NO_ROW;
        while (wider != PTOP_NO_ROW && runs[wider].time.end <= runs[i].time.end)
            wider = runs[wider].wider;
        runs[i].wider = wider;
    }
}

static uint32_t enclosing_run(const struct unfolding *u, const struct run *child) {
    const struct run *runs = u->runs.at;
    uint32_t started;
    PTOP_BISECT(started, u->runs.len,
                runs[started].tasks.own < child->tasks.parent ||
                    (runs[started].tasks.own == child->tasks.parent &&
                     runs[started].time.start <= child->time.start));
    uint32_t found =
        started && runs[started - 1].tasks.own == child->tasks.parent ? started - 1 : PTOP_NO_ROW;
    while (found != PTOP_NO_ROW && runs[found].time.end < child->time.end)
        found = runs[found].wider;
    return found;
}

/* Gives a stack to the run and to those of its ancestors that have none. */
static bool place_run(struct unfolding *u, uint32_t index) {
    ptop_stack_id stack = {0};
    bool has_parent = false;
    for (;;) {
        struct run *run = &u->runs.at[index];
        run->on_chain = true;
        TRY(PTOP_PUSH(&u->run_chain, u->err, index));
        index = enclosing_run(u, run);
        if (index != PTOP_NO_ROW && !u->runs.at[index].on_chain)
            continue;
        has_parent = index != PTOP_NO_ROW && u->runs.at[index].stack.i;
        if (has_parent)
            stack = u->runs.at[index].stack;
        else
            TRY(find_lost_stack(u, run->tasks.parent, &stack));
        break;
    }
    for (; u->run_chain.len; has_parent = true) {
        struct run *run = &u->runs.at[u->run_chain.at[--u->run_chain.len]];
        TRY(ptop_intern_stack(u->profile, stack, u->tasks.at[run->tasks.own].location, &stack,
                              u->err));
        run->stack = stack;
        run->has_parent = has_parent;
    }
    return true;
}

static bool find_payload(struct unfolding *u, ptop_string_id reason, ptop_payload_id *out) {
    uint32_t *row_plus_one = ptop_map_slot(&u->payload_of_reason, reason.i, u->err);
    TRY(row_plus_one);
    if (!*row_plus_one) {
        TRY(ptop_add_text_payload(u->profile, "Skip", "reason",
                                  ptop_string_text(u->profile, reason), out, u->err) &&
            PTOP_PUSH(&u->payloads, u->err, *out));
        *row_plus_one = u->payloads.len;
    }
    *out = u->payloads.at[*row_plus_one - 1];
    return true;
}

static struct ptop_range time_of(const struct ptop_phase_record *record) {
    return (struct ptop_range){record->start_us * PTOP_NS_PER_US,
                               (record->start_us + record->duration_us) * PTOP_NS_PER_US};
}

/* A skip has no time, so it is put where the record before it ended. */
static bool add_skips(struct unfolding *u, const struct ptop_frame *frame) {
    const struct ptop_phase_log *log = &u->profile->phase_log;
    int64_t now = frame->time.start;
    for (uint32_t i = frame->first_record; i < frame->first_record + frame->record_count; i++) {
        const struct ptop_phase_record *record = &log->records.at[i];
        if (!record->skip_reason.i) {
            now = time_of(record).end;
            continue;
        }
        const struct ptop_phase *phase = &log->phases.at[record->phase.i];
        struct ptop_marker marker = {
            .time = {now, now}, .name = phase->name, .category = u->categories[phase->source]};
        TRY(find_payload(u, record->skip_reason, &marker.payload) &&
            PTOP_PUSH(&u->profile->threads.at[u->thread.i].markers, u->err, marker));
    }
    return true;
}

static bool unfold_frame(struct unfolding *u, ptop_frame_row row, int64_t previous_end) {
    const struct ptop_phase_log *log = &u->profile->phase_log;
    struct ptop_frame *frame = &u->profile->frames.at[row.i];
    frame->time = (struct ptop_range){previous_end, previous_end};
    frame->duration = 0;
    u->runs.len = 0;
    for (uint32_t i = frame->first_record; i < frame->first_record + frame->record_count; i++) {
        const struct ptop_phase_record *record = &log->records.at[i];
        if (record->skip_reason.i)
            continue;
        const struct run run = {
            .time = time_of(record), .tasks = u->of_phase[record->phase.i], .record = i};
        frame->time = u->runs.len ? ptop_range_cover(frame->time, run.time) : run.time;
        if (!run.tasks.parent)
            frame->duration = ptop_time_add(frame->duration, ptop_range_length(run.time));
        TRY(PTOP_PUSH(&u->runs, u->err, run));
    }
    order_runs(u->runs.at, u->runs.len);
    for (uint32_t i = 0; i < u->runs.len; i++) {
        const struct run *run = &u->runs.at[i];
        TRY(run->stack.i || place_run(u, i));
        const struct ptop_span span = {
            run->time.start, ptop_range_length(run->time), run->stack, run->has_parent, true, row};
        TRY(ptop_series_add_span(u->series, &span, u->err));
    }
    return add_skips(u, frame);
}

static int64_t first_time(const struct ptop_phase_log *log) {
    for (uint32_t i = 0; i < log->records.len; i++)
        if (!log->records.at[i].skip_reason.i)
            return time_of(&log->records.at[i]).start;
    return 0;
}

bool ptop_phases_unfold(struct ptop_profile *profile, struct ptop_error *err) {
    struct unfolding u = {.profile = profile, .err = err};
    bool ok = add_thread(&u) && find_tasks(&u);
    for (ptop_frame_row row = {0}; ok && row.i < profile->frames.len; row.i++)
        ok = unfold_frame(&u, row,
                          row.i ? profile->frames.at[row.i - 1].time.end
                                : first_time(&profile->phase_log));
    free(u.tasks.at);
    ptop_map_free(&u.task_of_name);
    ptop_map_free(&u.payload_of_reason);
    free(u.of_phase);
    free(u.runs.at);
    free(u.run_chain.at);
    free(u.task_chain.at);
    free(u.payloads.at);
    return ok;
}
