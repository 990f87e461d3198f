#include "core/query/threads.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/progress.h"
#include "core/model/measures.h"

struct ptop_thread_load ptop_thread_load(const struct ptop_profile *profile, ptop_thread_id thread,
                                         ptop_measure_id measure) {
    const struct ptop_series *series = ptop_thread_series(&profile->threads.at[thread.i], measure);
    if (!series)
        return (struct ptop_thread_load){0};
    const ptop_category_id idle = ptop_idle_category(profile);
    const struct ptop_stacks *stacks = &profile->stacks;
    struct ptop_thread_load load = {.events = series->len};
    for (uint32_t row = 0; row < series->len; row++) {
        ptop_progress_report_at("weighing threads", row, series->len);
        const ptop_stack_id stack = series->stack[row];
        load.cpu += series->cpu ? series->cpu[row] : 0;
        if (!stack.i || (series->duration && series->has_parent[row]))
            continue;
        const double weight =
            series->duration ? (double)series->duration[row] : ptop_sample_weight(series, row);
        load.weight += weight;
        load.busy += stacks->category[stack.i].i == idle.i ? 0 : weight;
    }
    return load;
}

double ptop_thread_cpu_time(const struct ptop_profile *profile, ptop_thread_id thread,
                            const struct ptop_thread_load *load) {
    const ptop_measure_id measure = ptop_find_measure(profile, "cpu");
    if (load->cpu > 0 || measure.i == PTOP_NO_ROW)
        return load->cpu;
    const struct ptop_thread_load cpu = ptop_thread_load(profile, thread, measure);
    /* A count of samples is no CPU time: many profilers also sample a thread that sleeps. */
    const bool is_time = profile->measures.at[measure.i].unit == PTOP_UNIT_NANOSECONDS;
    return cpu.cpu > 0 || !is_time ? cpu.cpu : cpu.busy;
}

int ptop_busier_first(const struct ptop_thread_load *a, const struct ptop_thread_load *b) {
    if (a->cpu != b->cpu)
        return a->cpu > b->cpu ? -1 : 1;
    if (fabs(a->busy) != fabs(b->busy))
        return fabs(a->busy) > fabs(b->busy) ? -1 : 1;
    return (a->events < b->events) - (a->events > b->events);
}

ptop_thread_id ptop_busiest_thread(const struct ptop_profile *profile, ptop_measure_id measure) {
    ptop_thread_id busiest = {PTOP_NO_ROW};
    struct ptop_thread_load most = {0};
    for (ptop_thread_id thread = {0}; thread.i < profile->threads.len; thread.i++) {
        const struct ptop_thread_load load = ptop_thread_load(profile, thread, measure);
        if (thread.i == 0 || ptop_busier_first(&load, &most) < 0) {
            busiest = thread;
            most = load;
        }
    }
    return busiest;
}

static double weight_in_scope(const struct ptop_scope *scope, const struct ptop_series *series) {
    double weight = 0;
    for (uint32_t row = 0; series && row < series->len; row++) {
        ptop_progress_report_at("weighing threads", row, series->len);
        struct ptop_range time;
        if (series->duration) {
            if (!series->has_parent[row] && ptop_scope_clip_span(scope, series, row, &time))
                weight += (double)ptop_range_length(time);
        } else if (series->stack[row].i && series->time[row] >= scope->range.start &&
                   series->time[row] < scope->range.end) {
            weight += ptop_sample_weight(series, row);
        }
    }
    return weight;
}

double ptop_weight_of_other_threads(const struct ptop_profile *profile,
                                    const struct ptop_scope *scope) {
    double weight = 0;
    for (uint32_t thread = 0, selected = 0; thread < profile->threads.len; thread++) {
        if (selected < scope->threads.len && scope->threads.at[selected].i == thread)
            selected++;
        else
            weight += weight_in_scope(
                scope, ptop_thread_series(&profile->threads.at[thread], scope->measure_id));
    }
    return weight;
}

static bool descends_from(const struct ptop_profile *profile, const struct ptop_thread *thread,
                          struct ptop_text pid) {
    ptop_process_id id = {thread->process_plus_one - 1};
    for (uint32_t depth = 0; id.i != PTOP_NO_ROW && depth <= PTOP_DEEPEST_PROCESS; depth++) {
        if (ptop_text_equal(ptop_string_text(profile, profile->processes.at[id.i].pid), pid))
            return true;
        id = profile->processes.at[id.i].parent;
    }
    return ptop_text_equal(ptop_string_text(profile, thread->pid), pid);
}

bool ptop_thread_matches(const struct ptop_profile *profile, ptop_thread_id thread,
                         const char *selector) {
    const struct ptop_thread *candidate = &profile->threads.at[thread.i];
    const struct ptop_text whole = ptop_text_of(selector);
    struct ptop_text rest = whole;
    uint64_t position;
    if (ptop_text_strip_prefix(&rest, "#") && ptop_text_to_u64(rest, &position))
        return position == thread.i;
    rest = whole;
    if (ptop_text_strip_prefix(&rest, PTOP_TREE_SELECTOR) &&
        descends_from(profile, candidate, rest))
        return true;
    rest = whole;
    /* A recording's row for ended processes has the root's id, but is no part of the root. */
    if (ptop_text_strip_prefix(&rest, PTOP_PROCESS_SELECTOR) &&
        ptop_text_equal(rest, ptop_string_text(profile, candidate->pid)))
        return candidate->process_plus_one || !profile->processes.len;
    rest = whole;
    if (ptop_text_strip_prefix(&rest, ptop_string(profile, candidate->pid)) &&
        ptop_text_strip_prefix(&rest, ":") &&
        ptop_text_is(rest, ptop_string(profile, candidate->tid)))
        return true;
    return ptop_text_contains(ptop_string_text(profile, candidate->name), whole) ||
           ptop_text_contains(ptop_string_text(profile, ptop_thread_process_label(profile, thread)),
                              whole);
}

static bool spell(const struct ptop_profile *profile, ptop_thread_id thread,
                  struct ptop_buffer *out, struct ptop_error *err) {
    const struct ptop_thread *wanted = &profile->threads.at[thread.i];
    TRY(ptop_buffer_printf(out, err, "%s:%s", ptop_string(profile, wanted->pid),
                           ptop_string(profile, wanted->tid)));
    bool unique = wanted->pid.i && wanted->tid.i;
    for (ptop_thread_id other = {0}; unique && other.i < profile->threads.len; other.i++)
        unique = other.i == thread.i || !ptop_thread_matches(profile, other, out->at);
    if (unique)
        return true;
    out->len = 0;
    return ptop_buffer_printf(out, err, "#%" PRIu32, thread.i);
}

bool ptop_thread_select(const struct ptop_profile *profile, ptop_thread_id thread,
                        struct ptop_query *query, struct ptop_error *err) {
    struct ptop_buffer selector = {0};
    const bool ok = spell(profile, thread, &selector, err) &&
                    ptop_query_set(query, PTOP_OPTION_THREAD, selector.at, err);
    ptop_buffer_free(&selector);
    return ok;
}
