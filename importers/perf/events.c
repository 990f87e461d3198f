#include "importers/perf/events.h"

#include <stdlib.h>

#include "core/builder.h"
#include "importers/origin.h"

enum { MOST_EVENTS = 4096, MOST_FACTS = 64 };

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

static bool find_measure(struct ptop_perf_events *events, ptop_string_id name, ptop_measure_id *out,
                         struct ptop_error *err) {
    struct ptop_profile *profile = events->profile;
    uint32_t *known = ptop_map_slot(&events->measures, name.i, err);
    TRY(known);
    if (!*known) {
        if (profile->measures.len == MOST_EVENTS)
            return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 4,096 kinds of event",
                             "Record fewer kinds.", "the input has too many kinds of event");
        TRY(ptop_intern_measure(profile, name.i ? ptop_string(profile, name) : "samples",
                                (struct ptop_measure){0}, out, err));
        TRY(out->i < events->periods.len ||
            PTOP_PUSH(&events->periods, err, (struct ptop_perf_periods){0}));
        if (name.i && profile->default_measure.i == PTOP_NO_ROW)
            profile->default_measure = *out;
        *known = out->i + 1;
    }
    out->i = *known - 1;
    return true;
}

/* A thread takes its latest name, since a program starts out under that of its parent. */
static bool find_thread(struct ptop_perf_events *events, const struct ptop_perf_event *event,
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
    TRY(find_measure(events, event->name, &measure, err));
    if (!stack.i)
        return true;
    events->periods.at[measure.i].sum += (double)event->period;
    events->periods.at[measure.i].count++;
    ptop_thread_id thread;
    struct ptop_series *series;
    const struct ptop_sample sample = {.time = event->time, .stack = stack, .weight = 1};
    return find_thread(events, event, &thread, err) &&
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
    if (ptop_text_is(key, PTOP_PERF_REMARK) && !events->profile->warnings.len)
        return ptop_add_warning(events->profile, err, PTOP_PERF_REMARK ": %.*s",
                                (int)PTOP_MIN(line.len, sizeof err->message), line.at);
    for (size_t i = 0; i < PTOP_COUNT(labels); i++)
        if (ptop_text_is(key, labels[i][0]))
            return ptop_add_fact(events->profile, labels[i][1], line, err);
    return true;
}

/* Only these count their period in nanoseconds. */
static bool is_clock(struct ptop_text event) {
    return ptop_text_strip_prefix(&event, "cpu-clock") ||
           ptop_text_strip_prefix(&event, "task-clock");
}

void ptop_perf_events_finish(struct ptop_perf_events *events) {
    const double longest_period = 3600.0 * PTOP_NS_PER_S;
    struct ptop_profile *profile = events->profile;
    for (uint32_t i = 0; i < events->periods.len; i++) {
        const struct ptop_perf_periods periods = events->periods.at[i];
        struct ptop_measure *measure = &profile->measures.at[i];
        if (periods.sum < periods.count * longest_period &&
            is_clock(ptop_string_text(profile, measure->name)))
            measure->interval = (int64_t)(periods.sum / periods.count);
    }
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        struct ptop_thread *thread = &profile->threads.at[i];
        const uint32_t leader =
            ptop_map_get(&events->threads, ptop_pair(thread->pid.i, thread->pid.i));
        if (leader)
            thread->process_name = profile->threads.at[leader - 1].name;
    }
}
