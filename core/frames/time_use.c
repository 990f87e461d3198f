#include "core/frames/time_use.h"

#include <math.h>
#include <stdlib.h>

#include "core/model/lock_model.h"
#include "core/model/measures.h"
#include "core/model/program/thread_states.h"

struct stack_use {
    enum ptop_use use;
    ptop_stack_id stack;
    double weight;
};

/* Events are added up by stack first, because there are far fewer stacks. */
struct reader {
    const struct ptop_profile *profile;
    const struct ptop_stretches *stretches;
    struct ptop_time_use *out;
    enum ptop_use use; /* of the measure that is being read */
    PTOP_ARRAY(struct stack_use) stacks;
    struct ptop_map rows;
    bool ok;
    struct ptop_error *err;
};

static void add(struct reader *reader, enum ptop_use use, ptop_stack_id stack, double weight) {
    uint32_t *row =
        reader->ok ? ptop_map_slot(&reader->rows, ptop_pair(use, stack.i), reader->err) : NULL;
    reader->ok =
        row && (*row || PTOP_PUSH(&reader->stacks, reader->err, (struct stack_use){use, stack, 0}));
    if (!reader->ok)
        return;
    *row = *row ? *row : reader->stacks.len;
    reader->stacks.at[*row - 1].weight += weight * reader->stretches->scale;
}

static void add_event(void *context, ptop_thread_id thread, ptop_stack_id stack, double weight) {
    struct reader *reader = context;
    (void)thread;
    add(reader, reader->use, stack, weight);
    if (reader->use == PTOP_USE_LOCK && reader->out->has_states)
        add(reader, PTOP_USE_SLEEPING, stack, -weight);
}

static void add_wall_sample(void *context, ptop_thread_id thread, ptop_stack_id stack,
                            double weight) {
    static const enum ptop_use uses[] = {[PTOP_STATE_RUNNING] = PTOP_USE_RUNNING,
                                         [PTOP_STATE_RUNNABLE] = PTOP_USE_RUNNABLE,
                                         [PTOP_STATE_SLEEPING] = PTOP_USE_SLEEPING,
                                         [PTOP_STATE_DISK] = PTOP_USE_DISK};
    struct reader *reader = context;
    (void)thread;
    const enum ptop_thread_state state = ptop_stack_state(reader->profile, stack);
    if (state == PTOP_NO_STATE)
        return;
    reader->out->has_states = true;
    add(reader, uses[state], stack, weight);
}

/* PTOP_NO_ROW also for another profiler's measure that only has the name. */
static ptop_measure_id find_measure(const struct ptop_profile *profile, const char *name,
                                    enum ptop_unit unit, enum ptop_event_kind kind) {
    const ptop_measure_id id = ptop_find_measure(profile, name);
    const bool fits = id.i != PTOP_NO_ROW && profile->measures.at[id.i].unit == unit &&
                      profile->measures.at[id.i].kind == kind;
    return fits ? id : (ptop_measure_id){PTOP_NO_ROW};
}

static void read_measure(struct reader *reader, enum ptop_use use, ptop_measure_id measure) {
    reader->use = use;
    ptop_stretches_weigh(reader->profile, reader->stretches, measure, NULL, add_event, reader);
}

/* The length of the stretches, less that before a thread's first sample and after its last if
 * there are several threads, since it may not have lived then. */
static double sampled_time(const struct reader *reader, ptop_measure_id cpu) {
    const struct ptop_stretches *stretches = reader->stretches;
    double sum = 0;
    for (uint32_t i = 0; i < stretches->len; i++) {
        const struct ptop_stretch stretch = stretches->at[i];
        const struct ptop_series *series =
            ptop_thread_series(&reader->profile->threads.at[stretch.thread.i], cpu);
        struct ptop_range life;
        if (series && ptop_series_extent(series, &life))
            sum += (double)ptop_range_length(stretches->are_side_by_side
                                                 ? ptop_range_intersect(stretch.time, life)
                                                 : stretch.time);
    }
    return sum * stretches->scale;
}

static bool add_to_functions(struct reader *reader, uint32_t number) {
    const struct ptop_profile *profile = reader->profile;
    const struct stack_use *entry = &reader->stacks.at[number - 1];
    struct ptop_time_use *out = reader->out;
    const char *category = ptop_category_name(profile, profile->stacks.category[entry->stack.i]);
    if (entry->use == PTOP_USE_RUNNING && strcmp(category, "Idle") == 0)
        return true;
    out->totals[entry->use] += entry->weight;
    if (entry->use == PTOP_USE_RUNNING && strcmp(category, PTOP_KERNEL_CATEGORY) == 0)
        out->in_kernel += entry->weight;
    uint32_t depth = 0;
    for (ptop_stack_id at = entry->stack; at.i; at = profile->stacks.parent[at.i])
        depth++;
    for (ptop_stack_id at = entry->stack; at.i; at = profile->stacks.parent[at.i], depth--) {
        /* The locking function is named by the recorder, and is not known to be a library's. */
        if (entry->use == PTOP_USE_LOCK && at.i == profile->stacks.parent[entry->stack.i].i)
            continue;
        const struct ptop_function_use first = {entry->use, ptop_stack_function(profile, at),
                                                .is_lock = entry->use == PTOP_USE_LOCK &&
                                                           at.i == entry->stack.i};
        uint32_t *row =
            ptop_map_slot(&out->rows, ptop_pair(first.use, first.function.i), reader->err);
        TRY(row && (*row || PTOP_PUSH(&out->functions, reader->err, first)));
        *row = *row ? *row : out->functions.len;
        struct ptop_function_use *function = &out->functions.at[*row - 1];
        function->weight += function->last_stack == number ? 0 : entry->weight;
        function->last_stack = number;
        function->depth = PTOP_MAX(function->depth, depth);
    }
    return true;
}

static bool add_up(struct reader *reader) {
    const struct ptop_profile *profile = reader->profile;
    struct ptop_time_use *out = reader->out;
    const ptop_measure_id cpu = find_measure(profile, "cpu", PTOP_UNIT_NANOSECONDS, PTOP_SAMPLES);
    ptop_stretches_weigh(
        profile, reader->stretches,
        find_measure(profile, PTOP_WALL_MEASURE, PTOP_UNIT_NANOSECONDS, PTOP_SAMPLES), NULL,
        add_wall_sample, reader);
    const double elapsed = out->has_states ? 0 : sampled_time(reader, cpu);
    out->is_known = out->has_states || elapsed > 0;
    if (!out->is_known)
        return reader->ok;
    if (!out->has_states)
        read_measure(reader, PTOP_USE_RUNNING, cpu);
    read_measure(reader, PTOP_USE_LOCK,
                 find_measure(profile, PTOP_LOCK_WAIT_MEASURE, PTOP_UNIT_NANOSECONDS, PTOP_SPANS));
    read_measure(reader, PTOP_USE_MINOR_FAULTS,
                 find_measure(profile, PTOP_MINOR_FAULTS, PTOP_UNIT_COUNT, PTOP_SAMPLES));
    read_measure(reader, PTOP_USE_MAJOR_FAULTS,
                 find_measure(profile, PTOP_MAJOR_FAULTS, PTOP_UNIT_COUNT, PTOP_SAMPLES));
    TRY(reader->ok);
    for (uint32_t number = 1; number <= reader->stacks.len; number++)
        TRY(add_to_functions(reader, number));
    double *totals = out->totals;
    totals[PTOP_USE_OFF_CPU] = fmax(0, elapsed - totals[PTOP_USE_RUNNING] - totals[PTOP_USE_LOCK]);
    /* A wait for a lock ends with a wait for a CPU. */
    totals[PTOP_USE_RUNNABLE] =
        fmax(0, totals[PTOP_USE_RUNNABLE] + fmin(0, totals[PTOP_USE_SLEEPING]));
    totals[PTOP_USE_SLEEPING] = fmax(0, totals[PTOP_USE_SLEEPING]);
    return true;
}

bool ptop_time_use_add_up(const struct ptop_profile *profile,
                          const struct ptop_stretches *stretches, struct ptop_time_use *out,
                          struct ptop_error *err) {
    ptop_time_use_free(out);
    struct reader reader = {profile, stretches, out, .ok = true, .err = err};
    const bool ok = add_up(&reader);
    free(reader.stacks.at);
    ptop_map_free(&reader.rows);
    return ok;
}

void ptop_time_use_free(struct ptop_time_use *time_use) {
    free(time_use->functions.at);
    ptop_map_free(&time_use->rows);
    *time_use = (struct ptop_time_use){0};
}

double ptop_time_use_under(const struct ptop_time_use *time_use, enum ptop_use use,
                           ptop_function_id function) {
    const uint32_t row = ptop_map_get(&time_use->rows, ptop_pair(use, function.i));
    return row ? time_use->functions.at[row - 1].weight : 0;
}
