#include "importers/formats/perf/events.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "core/model/measures.h"
#include "importers/symbols/origin.h"

#define COUNT_MEASURE "samples"

/* An event takes two measures. */
enum { MOST_EVENTS = 2048, MOST_FACTS = 64 };

void ptop_perf_events_free(struct ptop_perf_events *events) {
    ptop_map_free(&events->threads);
    ptop_map_free(&events->measures);
    free(events->periods.at);
}

static bool keep(struct ptop_profile *profile, struct ptop_text text, ptop_string_id *id,
                 struct ptop_error *err) {
    return ptop_text_equal(ptop_string_text(profile, *id), text) ||
           ptop_intern_string(profile, text, id, err);
}

bool ptop_perf_keep_header(struct ptop_perf_events *events, const struct ptop_perf_header *header,
                           struct ptop_perf_event *event, struct ptop_error *err) {
    event->period = header->period;
    if (header->has_time)
        event->time = header->time;
    return keep(events->profile, header->comm, &event->comm, err) &&
           keep(events->profile, header->pid, &event->pid, err) &&
           keep(events->profile, header->tid, &event->tid, err) &&
           keep(events->profile, header->event, &event->name, err);
}

/* Only these count their period in nanoseconds. */
static bool is_clock(struct ptop_text event) {
    return ptop_text_strip_prefix(&event, "cpu-clock") ||
           ptop_text_strip_prefix(&event, "task-clock");
}

/* A hybrid processor has a counter unit for each type of core, and perf names the event after it.
 * "cpu_core/cycles/P" and "cpu_atom/cycles/P" both become "cycles:P", as on other processors. */
static bool name_measure(struct ptop_text event, struct ptop_buffer *out, struct ptop_error *err) {
    static const char *const core_types[] = {"cpu_", "armv7_", "armv8_", "armv9_", "apple_"};
    struct ptop_text modifiers = event, unit, name;
    if (ptop_text_split(&modifiers, '/', &unit) && modifiers.len &&
        ptop_text_split(&modifiers, '/', &name) && name.len) {
        if (modifiers.len)
            ptop_text_strip_prefix(&modifiers, ":");
        for (size_t i = 0; i < PTOP_COUNT(core_types); i++)
            if (ptop_text_strip_prefix(&unit, core_types[i]))
                return ptop_buffer_append(out, name, err) &&
                       (!modifiers.len || (ptop_buffer_append(out, ptop_text_of(":"), err) &&
                                           ptop_buffer_append(out, modifiers, err)));
    }
    return ptop_buffer_append(out, event, err);
}

static bool add_measure(struct ptop_profile *profile, const struct ptop_perf_event *event,
                        ptop_measure_id *out, struct ptop_error *err) {
    const struct ptop_text spelled = event->name.i
                                         ? ptop_string_text(profile, event->name)
                                         : ptop_text_of(event->period ? "period" : COUNT_MEASURE);
    const struct ptop_measure measure = {.unit = !event->period      ? PTOP_UNIT_SAMPLES
                                                 : is_clock(spelled) ? PTOP_UNIT_NANOSECONDS
                                                                     : PTOP_UNIT_COUNT};
    struct ptop_buffer name = {0};
    const bool ok = name_measure(spelled, &name, err) &&
                    ptop_intern_measure(profile, name.at, measure, out, err);
    ptop_buffer_free(&name);
    return ok;
}

static bool find_measure(struct ptop_perf_events *events, const struct ptop_perf_event *event,
                         ptop_measure_id *out, struct ptop_error *err) {
    struct ptop_profile *profile = events->profile;
    uint32_t *known = ptop_map_slot(&events->measures, event->name.i, err);
    TRY(known);
    if (!*known) {
        TRY(add_measure(profile, event, out, err));
        if (profile->measures.len > MOST_EVENTS)
            return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 2,048 kinds of event",
                             "Record fewer kinds.", "the input has too many kinds of event");
        TRY(out->i < events->periods.len ||
            PTOP_PUSH(&events->periods, err, (struct ptop_perf_periods){0}));
        if (event->name.i && profile->default_measure.i == PTOP_NO_ROW)
            profile->default_measure = *out;
        *known = out->i + 1;
    }
    out->i = *known - 1;
    return true;
}

/* A thread takes its latest name, since a program starts out under that of its parent. */
bool ptop_perf_find_thread(struct ptop_perf_events *events, const struct ptop_perf_event *event,
                           ptop_thread_id *out, struct ptop_error *err) {
    const uint64_t key = event->tid.i ? ptop_pair(event->pid.i, event->tid.i)
                                      : ptop_pair(PTOP_NO_ROW, event->comm.i);
    uint32_t *known = ptop_map_slot(&events->threads, key, err);
    TRY(known);
    if (!*known) {
        TRY(ptop_add_thread(events->profile, out, err));
        *known = out->i + 1;
    }
    out->i = *known - 1;
    struct ptop_thread *thread = &events->profile->threads.at[out->i];
    thread->pid = event->pid;
    thread->tid = event->tid;
    thread->name = event->comm;
    return event->comm.i || event->tid.i ||
           ptop_intern_string(events->profile, ptop_text_of(PTOP_ALL_THREADS), &thread->name, err);
}

bool ptop_perf_add_sample(struct ptop_perf_events *events, const struct ptop_perf_event *event,
                          ptop_stack_id stack, struct ptop_error *err) {
    ptop_measure_id measure;
    TRY(find_measure(events, event, &measure, err));
    if (!stack.i)
        return true;
    events->periods.at[measure.i].sum += (double)event->period;
    events->periods.at[measure.i].count++;
    ptop_thread_id thread;
    struct ptop_series *series;
    const struct ptop_sample sample = {
        .time = event->time, .stack = stack, .weight = event->period ? (double)event->period : 1};
    return ptop_perf_find_thread(events, event, &thread, err) &&
           ptop_intern_series(events->profile, thread, measure, &series, err) &&
           ptop_series_add_sample(series, &sample, err);
}

bool ptop_perf_read_comment(struct ptop_perf_events *events, struct ptop_text line,
                            struct ptop_error *err) {
    static const char *const labels[][2] = {
        {"cmdline", "Command"},   {"captured on", "Recorded"}, {"hostname", "Host"},
        {"os release", "Kernel"}, {"arch", "Architecture"},    {"cpudesc", "Processor"},
        {"perf version", "perf"},
    };
    struct ptop_text key;
    line = ptop_text_slice(line, 1, line.len);
    if (!ptop_text_split(&line, ':', &key) || !line.len || events->profile->facts.len >= MOST_FACTS)
        return true;
    key = ptop_text_trim(key);
    line = ptop_text_trim(line);
    for (size_t i = 0; i < PTOP_COUNT(labels); i++)
        if (ptop_text_is(key, labels[i][0]))
            return ptop_add_fact(events->profile, labels[i][1], line, err);
    return true;
}

static bool copy_unweighted(struct ptop_profile *profile, ptop_thread_id thread,
                            ptop_measure_id event, ptop_measure_id count, struct ptop_error *err) {
    if (!ptop_thread_series(&profile->threads.at[thread.i], event))
        return true;
    struct ptop_series *to;
    TRY(ptop_intern_series(profile, thread, count, &to, err));
    const struct ptop_series *from = ptop_thread_series(&profile->threads.at[thread.i], event);
    TRY(ptop_series_reserve_samples(to, from->len, err));
    for (uint32_t row = 0; row < from->len; row++) {
        const struct ptop_sample sample = {
            .time = from->time[row], .stack = from->stack[row], .weight = 1};
        TRY(ptop_series_add_sample(to, &sample, err));
    }
    return true;
}

/* Samples of different events do not add up to anything, so each event has its own count:
 * "samples" for the default event, and "samples:EVENT" for another. */
static bool add_count(struct ptop_profile *profile, ptop_measure_id event, struct ptop_error *err) {
    const struct ptop_measure weighted = profile->measures.at[event.i];
    const char *event_name = ptop_string(profile, weighted.name);
    if (strcmp(event_name, COUNT_MEASURE) == 0)
        return true;
    const bool is_default = event.i == profile->default_measure.i;
    const bool is_plain = is_default && ptop_find_measure(profile, COUNT_MEASURE).i == PTOP_NO_ROW;
    const uint32_t known = profile->measures.len;
    struct ptop_buffer name = {0};
    ptop_measure_id count;
    const bool ok =
        ptop_buffer_printf(&name, err, COUNT_MEASURE "%s%s", is_plain ? "" : ":",
                           is_plain ? "" : event_name) &&
        ptop_intern_measure(profile, name.at, (struct ptop_measure){.interval = weighted.interval},
                            &count, err);
    ptop_buffer_free(&name);
    TRY(ok);
    for (ptop_thread_id thread = {0}; count.i == known && thread.i < profile->threads.len;
         thread.i++)
        TRY(copy_unweighted(profile, thread, event, count, err));
    return true;
}

bool ptop_perf_events_finish(struct ptop_perf_events *events, struct ptop_error *err) {
    const double longest_period = 3600.0 * PTOP_NS_PER_S;
    struct ptop_profile *profile = events->profile;
    if (profile->default_measure.i == PTOP_NO_ROW && profile->measures.len)
        profile->default_measure.i = 0;
    /* Text that was cut can have a sample without an event's name, beside the real ones. */
    const ptop_measure_id unnamed = ptop_find_measure(profile, COUNT_MEASURE);
    if (unnamed.i != PTOP_NO_ROW && unnamed.i != profile->default_measure.i)
        TRY(ptop_intern_string(profile, ptop_text_of("(unnamed)"),
                               &profile->measures.at[unnamed.i].name, err));
    for (uint32_t i = 0; i < events->periods.len; i++) {
        const struct ptop_perf_periods periods = events->periods.at[i];
        struct ptop_measure *measure = &profile->measures.at[i];
        if (periods.sum < periods.count * longest_period &&
            is_clock(ptop_string_text(profile, measure->name)))
            measure->interval = (int64_t)(periods.sum / periods.count);
        TRY(add_count(profile, (ptop_measure_id){i}, err));
    }
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        struct ptop_thread *thread = &profile->threads.at[i];
        const uint32_t leader =
            ptop_map_get(&events->threads, ptop_pair(thread->pid.i, thread->pid.i));
        if (leader)
            thread->process_name = profile->threads.at[leader - 1].name;
    }
    return true;
}
