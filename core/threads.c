#include "core/threads.h"

#include <inttypes.h>
#include <math.h>

#include "core/checkpoint.h"

struct ptop_thread_load ptop_thread_load(const struct ptop_profile *profile, ptop_thread_id thread,
                                         ptop_measure_id measure) {
    const struct ptop_series *series = ptop_thread_series(&profile->threads.at[thread.i], measure);
    if (!series)
        return (struct ptop_thread_load){0};
    const ptop_category_id idle = ptop_idle_category(profile);
    const struct ptop_stacks *stacks = &profile->stacks;
    struct ptop_thread_load load = {.events = series->len};
    for (uint32_t row = 0; row < series->len; row++) {
        ptop_pulse_at("weighing threads", row, series->len);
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

ptop_thread_id ptop_busiest_thread(const struct ptop_profile *profile, ptop_measure_id measure) {
    ptop_thread_id busiest = {PTOP_NO_ROW};
    struct ptop_thread_load most = {0};
    for (ptop_thread_id thread = {0}; thread.i < profile->threads.len; thread.i++) {
        const struct ptop_thread_load load = ptop_thread_load(profile, thread, measure);
        const bool busier = load.cpu != most.cpu     ? load.cpu > most.cpu
                            : load.busy != most.busy ? fabs(load.busy) > fabs(most.busy)
                                                     : load.events > most.events;
        if (busier || thread.i == 0) {
            busiest = thread;
            most = load;
        }
    }
    return busiest;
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
    if (ptop_text_strip_prefix(&rest, ptop_string(profile, candidate->pid)) &&
        ptop_text_strip_prefix(&rest, ":") &&
        ptop_text_is(rest, ptop_string(profile, candidate->tid)))
        return true;
    return ptop_text_contains(ptop_string_text(profile, candidate->name), whole) ||
           ptop_text_contains(ptop_string_text(profile, candidate->process_name), whole);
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
