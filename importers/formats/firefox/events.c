#include "importers/formats/firefox/events.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/model/builder.h"

static uint32_t time_column(const struct table *table) {
    return table_has(table, EVENT_TIME_DELTA) && !table_has(table, EVENT_TIME) ? EVENT_TIME_DELTA
                                                                               : EVENT_TIME;
}

/* *time is the previous row's. */
static inline bool next_time(struct row row, int64_t *time) {
    const uint32_t column = time_column(row.table);
    int64_t value;
    TRY(row_time(row, column, &value));
    *time = column == EVENT_TIME ? value : ptop_time_add(*time, value);
    return true;
}

/* Samples are the bulk of a file, so each column has a tight loop of its own. */
static bool condense_times(const struct table *table, struct ptop_series *series,
                           struct ptop_error *err) {
    const uint32_t column = time_column(table), count = table->length;
    const struct cells cells = table->columns[column];
    int64_t time = 0, *const times = series->time;
    if (cells.len < count)
        return row_time((struct row){table, cells.len, err}, column, &time);
    while (series->len < count) {
        const uint32_t end = series->len + PTOP_MIN(count - series->len, PTOP_BLOCK_ROWS);
        struct ptop_range covered = {INT64_MAX, INT64_MIN};
        for (uint32_t row = series->len; row < end; row++) {
            int64_t value;
            if (!nanoseconds_of(cell_number(cells.at[row]), &value))
                return row_time((struct row){table, row, err}, column, &time);
            times[row] = time = column == EVENT_TIME ? value : ptop_time_add(time, value);
            covered = ptop_range_cover(covered, (struct ptop_range){time, time});
        }
        TRY(PTOP_PUSH(&series->blocks, err, covered));
        series->len = end;
    }
    return true;
}

/* A waiting thread repeats its stack. */
static bool condense_stacks(const struct table *table, ptop_stack_id *stacks,
                            struct ptop_error *err) {
    const struct cells cells = table->columns[EVENT_STACK];
    const uint32_t count = table->length, present = PTOP_MIN(count, cells.len);
    for (uint32_t row = 0, index; row < count;) {
        TRY(row_index((struct row){table, row, err}, EVENT_STACK, "stacks at most", PTOP_MAX_ROWS,
                      true, &index));
        const ptop_stack_id stack = {index == PTOP_NO_ROW ? 0 : index + 1};
        const uint64_t bits = cell_bits(table_cell(table, EVENT_STACK, row));
        do
            stacks[row++] = stack;
        while (row < present && cell_bits(cells.at[row]) == bits);
    }
    return true;
}

static bool condense_weights(const struct table *table, struct ptop_series *series,
                             struct ptop_error *err) {
    const bool in_milliseconds = table->weight_type == WEIGHS_MILLISECONDS;
    const uint32_t column = table_has(table, EVENT_WEIGHT) ? EVENT_WEIGHT : EVENT_DURATION;
    if (!table_has(table, column) && !in_milliseconds)
        return true;
    bool differs = false;
    TRY(PTOP_NEW(series->weight, series->cap, err));
    EACH_ROW(row, table, err) {
        double *weight = &series->weight[row.index];
        TRY(row_number(row, column, 1, weight));
        *weight = in_milliseconds ? round(*weight * PTOP_NS_PER_MS) : *weight;
        differs |= *weight != 1;
    }
    if (!differs) {
        free(series->weight);
        series->weight = NULL;
    }
    return true;
}

static bool condense_cpu(const struct table *table, struct ptop_series *series,
                         struct ptop_error *err) {
    const struct cells cells = table->columns[EVENT_CPU];
    for (uint32_t row = 0, count = PTOP_MIN(table->length, cells.len); row < count; row++) {
        double cpu;
        if (cell_bits(cells.at[row]) == 0)
            continue;
        TRY(row_number((struct row){table, row, err}, EVENT_CPU, 0, &cpu));
        if (cpu > 0 && cpu < 1e30) {
            TRY(series->cpu || PTOP_NEW(series->cpu, series->cap, err));
            series->cpu[row] = (float)cpu;
        }
    }
    return true;
}

bool events_condense_samples(struct raw_samples *samples, struct ptop_error *err) {
    struct table *table = &samples->table;
    struct ptop_series *series = &samples->series;
    TRY(table_require(table, EVENT_STACK, err) && table_require(table, time_column(table), err));
    TRY(!table_has(table, EVENT_WEIGHT) || table_require(table, EVENT_WEIGHT, err));
    TRY(PTOP_TABLE_RESERVE(series, table->length, err, PTOP_COLUMN(series->time),
                           PTOP_COLUMN(series->stack)));
    TRY(condense_times(table, series, err) && condense_stacks(table, series->stack, err) &&
        condense_weights(table, series, err) && condense_cpu(table, series, err));
    for (uint32_t column = 0; column < TABLE_MOST_COLUMNS; column++) {
        free(table->columns[column].at);
        table->columns[column] = (struct cells){.position = table->columns[column].position};
    }
    return true;
}

static bool measure_of_samples(const struct resolver *resolver, const struct table *samples,
                               ptop_measure_id *out) {
    struct ptop_profile *profile = resolver->profile;
    if (samples->weight_type == WEIGHS_MILLISECONDS)
        return ptop_intern_measure(profile, "time",
                                   (struct ptop_measure){.unit = PTOP_UNIT_NANOSECONDS}, out,
                                   resolver->err);
    if (samples->weight_type == WEIGHS_BYTES)
        return ptop_intern_measure(profile, "bytes", (struct ptop_measure){.unit = PTOP_UNIT_BYTES},
                                   out, resolver->err);
    return ptop_intern_measure(
        profile, "cpu", (struct ptop_measure){.interval = resolver->interval}, out, resolver->err);
}

/* Windows counts processor cycles, which no factor turns into time. */
static void scale_cpu(const struct resolver *resolver, struct ptop_series *series) {
    const char *unit = ptop_string(resolver->profile, resolver->meta->cpu_unit);
    if (strcmp(unit, "\u00b5s") == 0 || strcmp(unit, "us") == 0) {
        for (uint32_t row = 0; series->cpu && row < series->len; row++)
            series->cpu[row] *= PTOP_NS_PER_US;
    } else if (strcmp(unit, "ns") != 0) {
        free(series->cpu);
        series->cpu = NULL;
    }
}

bool events_resolve_samples(const struct resolver *resolver, struct raw_samples *samples,
                            const struct resolved_tables *tables, ptop_thread_id thread) {
    struct ptop_series *series = &samples->series, *home;
    EACH_ROW(row, &samples->table, resolver->err) {
        ptop_stack_id *stack = &series->stack[row.index];
        if (stack->i > tables->stack_count)
            return ROW_REFUSE(row, EVENT_STACK, "an index within the stack table",
                              "stack is %" PRIu32 ", but there are %" PRIu32 " stacks",
                              stack->i - 1, tables->stack_count);
        stack->i += stack->i ? tables->first_stack - 1 : 0;
    }
    if (series->len == 0)
        return true;
    ptop_series_shift(series, resolver->time_offset);
    scale_cpu(resolver, series);
    TRY(measure_of_samples(resolver, &samples->table, &series->measure) &&
        ptop_intern_series(resolver->profile, thread, series->measure, &home, resolver->err));
    *home = *series;
    *series = (struct ptop_series){0};
    return true;
}

struct allocations {
    const struct resolver *resolver;
    const struct resolved_tables *tables;
    ptop_thread_id thread;
    struct ptop_map live; /* address to row plus one */
};

static bool read_allocation(const struct allocations *all, struct row row, int64_t *time,
                            struct ptop_sample *sample) {
    uint32_t stack;
    TRY(next_time(row, time) && row_number(row, EVENT_WEIGHT, 1, &sample->weight) &&
        row_index(row, EVENT_STACK, "stacks", all->tables->stack_count, true, &stack));
    sample->time = ptop_time_add(*time, all->resolver->time_offset);
    sample->stack.i = stack == PTOP_NO_ROW ? 0 : all->tables->first_stack + stack;
    return true;
}

/* Firefox samples native memory by the byte, so it seldom misses a large block. */
static double native_miss_chance(struct ptop_sample sample) {
    const double chance_of_a_byte = 0.00003;
    return exp(-chance_of_a_byte * fabs(sample.weight));
}

static bool add_bytes(const struct allocations *all, const char *name, struct ptop_sample sample,
                      double miss_chance) {
    const struct resolver *resolver = all->resolver;
    const struct ptop_measure bytes = {.unit = PTOP_UNIT_BYTES, .method = PTOP_AGGREGATED};
    ptop_measure_id measure;
    struct ptop_series *series;
    sample.weight = fabs(sample.weight);
    return ptop_intern_measure(resolver->profile, name, bytes, &measure, resolver->err) &&
           ptop_intern_series(resolver->profile, all->thread, measure, &series, resolver->err) &&
           ptop_series_add_sample(series, &sample, resolver->err) &&
           ptop_series_set_variance(series, series->len - 1,
                                    sample.weight * sample.weight * miss_chance, resolver->err);
}

static bool add_native_allocations(struct allocations *all, const struct table *table) {
    struct ptop_sample sample = {0};
    int64_t time = 0;
    EACH_ROW(row, table, all->resolver->err) {
        TRY(read_allocation(all, row, &time, &sample));
        TRY(add_bytes(all, sample.weight < 0 ? "freed-bytes" : "alloc-bytes", sample,
                      native_miss_chance(sample)));
        const uint64_t address = cell_bits(row_cell(row, EVENT_ADDRESS));
        if (sample.weight < 0) {
            ptop_map_remove(&all->live, address);
        } else if (!row_is_null(row, EVENT_ADDRESS)) {
            uint32_t *slot = ptop_map_slot(&all->live, address, row.err);
            TRY(slot);
            *slot = row.index + 1;
        }
    }
    time = 0;
    EACH_ROW(row, table, all->resolver->err) {
        TRY(read_allocation(all, row, &time, &sample));
        if (ptop_map_get(&all->live, cell_bits(row_cell(row, EVENT_ADDRESS))) == row.index + 1)
            TRY(add_bytes(all, "leaked-bytes", sample, native_miss_chance(sample)));
    }
    return true;
}

bool events_resolve_allocations(const struct resolver *resolver, const struct raw_thread *raw,
                                const struct resolved_tables *tables, ptop_thread_id thread) {
    struct allocations all = {resolver, tables, thread, {0}};
    struct ptop_sample sample = {0};
    int64_t time = 0;
    EACH_ROW(row, &raw->js_allocations, resolver->err) {
        TRY(read_allocation(&all, row, &time, &sample) &&
            add_bytes(&all, "js-alloc-bytes", sample, 1));
    }
    const bool ok = add_native_allocations(&all, &raw->native_allocations);
    ptop_map_free(&all.live);
    return ok;
}

bool events_resolve_counter(const struct resolver *resolver, const struct raw_counter *raw,
                            ptop_string_id pid) {
    struct ptop_profile *profile = resolver->profile;
    const char *category = ptop_string(profile, raw->category);
    const bool in_bytes = strcmp(category, "Memory") == 0 || strcmp(category, "Bandwidth") == 0;
    const struct ptop_counter counter = {.name = raw->name,
                                         .description = raw->description,
                                         .pid = raw->pid.i ? raw->pid : pid,
                                         .unit = in_bytes ? PTOP_UNIT_BYTES : PTOP_UNIT_COUNT};
    TRY(table_require(&raw->samples, time_column(&raw->samples), resolver->err));
    TRY(raw->samples.length == 0 || PTOP_PUSH(&profile->counters, resolver->err, counter));
    int64_t time = 0;
    double value = 0, change;
    EACH_ROW(row, &raw->samples, resolver->err) {
        TRY(next_time(row, &time) && row_number(row, EVENT_COUNT, 0, &change));
        value += change;
        TRY(ptop_counter_add(&profile->counters.at[profile->counters.len - 1],
                             ptop_time_add(time, resolver->time_offset), value, row.err));
    }
    return true;
}
