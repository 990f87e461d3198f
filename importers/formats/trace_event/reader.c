#include "importers/formats/trace_event/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "core/model/damage.h"
#include "importers/encoding/json/scalar.h"
#include "importers/formats/trace_event/async.h"
#include "importers/formats/trace_event/counters.h"
#include "importers/formats/trace_event/names.h"
#include "importers/formats/trace_event/slices.h"
#include "importers/formats/trace_event/stacks.h"

enum skip { FLOW, OBJECT, OTHER_PHASE, NO_PHASE, NO_TIME, NO_VALUE, NO_STACK, STRAY_END, SKIPS };

static const char *const skip_names[SKIPS] = {
    [FLOW] = "flow",
    [OBJECT] = "object",
    [OTHER_PHASE] = "of another phase",
    [NO_PHASE] = "without a phase",
    [NO_TIME] = "without a valid time",
    [NO_VALUE] = "of a counter without a number",
    [NO_STACK] = "of a sample without a stack",
    [STRAY_END] = "ending nothing",
};

struct trace {
    struct trace_event event;
    struct trace_names names;
    PTOP_ARRAY(struct trace_slices) slices; /* for each thread */
    struct trace_edges edges;
    struct trace_counters counters;
    struct trace_stacks stacks;
    PTOP_ARRAY(struct ptop_fact) facts;
    struct ptop_range whole;
    uint64_t skipped[SKIPS];
    uint64_t entries, first_bad_entry; /* of the events and samples, from 1 */
    enum skip first_fault;
    bool has_key, has_events, has_times, is_bare_array, is_in_event, is_cut;
};

static bool skip(struct trace *trace, enum skip reason) {
    trace->skipped[reason]++;
    if (!trace->first_bad_entry &&
        (reason == NO_PHASE || reason == NO_TIME || reason == NO_STACK)) {
        trace->first_bad_entry = trace->entries;
        trace->first_fault = reason;
    }
    return true;
}

/* Also notes that the thread was seen until `end`. */
static bool find_thread(struct trace *trace, struct ptop_profile *profile, int64_t end,
                        ptop_thread_id *out, struct ptop_error *err) {
    const struct trace_fields *event = &trace->event.is;
    const struct ptop_range seen = {event->time, end};
    TRY(trace_thread(&trace->names, profile, event->pid, event->tid, out, err));
    if (out->i == trace->slices.len)
        TRY(PTOP_PUSH(&trace->slices, err, (struct trace_slices){.last_time = end}));
    struct trace_slices *slices = &trace->slices.at[out->i];
    slices->last_time = PTOP_MAX(slices->last_time, end);
    trace->whole = trace->has_times ? ptop_range_cover(trace->whole, seen) : seen;
    trace->has_times = true;
    return true;
}

/* Chrome gives an unfinished X no duration, and Perfetto gives it -1. */
static bool find_end(const struct trace_fields *event, int64_t *end) {
    const int64_t duration = event->has_duration          ? event->duration
                             : event->has_thread_duration ? event->thread_duration
                                                          : -PTOP_NS_PER_US;
    if (event->phase != 'X') {
        *end = event->phase == 'B' ? TRACE_BEGINS : TRACE_ENDS;
        return true;
    }
    *end = duration < 0 ? TRACE_UNFINISHED : ptop_time_add(event->time, duration);
    return !event->has_bad_duration && (duration >= 0 || duration == -PTOP_NS_PER_US);
}

/* clang ends a trace with the sum for each name, as a span on a thread that never existed. */
static bool is_clang_total(const struct trace_event *event, const struct ptop_profile *profile) {
    TRY(event->args.len && event->is.phase == 'X');
    struct ptop_text name = ptop_string_text(profile, event->is.name);
    return ptop_text_strip_prefix(&name, "Total ") && strstr(event->args.at, "\"avg ms\"");
}

/* Other spans hold its time already, so it is only a marker, on the compiler's thread. */
static bool add_total(struct trace *trace, struct ptop_profile *profile, int64_t end,
                      struct ptop_error *err) {
    ptop_thread_id thread = {0};
    struct ptop_marker marker;
    if (!profile->threads.len || profile->threads.at[0].pid.i != trace->event.is.pid.i)
        TRY(find_thread(trace, profile, end, &thread, err));
    TRY(trace_marker(&trace->event, profile, &marker, err));
    marker.time.end = end;
    marker.kind = PTOP_MARKER_INTERVAL;
    return PTOP_PUSH(&profile->threads.at[thread.i].markers, err, marker);
}

static bool add_slice(struct trace *trace, struct ptop_profile *profile, struct ptop_error *err) {
    const struct trace_fields *event = &trace->event.is;
    struct ptop_range time = {.start = event->time};
    ptop_thread_id thread;
    ptop_location_id location = {0};
    ptop_payload_id payload;
    if (!find_end(event, &time.end))
        return skip(trace, NO_TIME);
    if (is_clang_total(&trace->event, profile))
        return add_total(trace, profile, PTOP_MAX(time.start, time.end), err);
    TRY(event->phase == 'E' ||
        trace_location(&trace->names, profile, event->name, event->category, &location, err));
    return find_thread(trace, profile, PTOP_MAX(time.start, time.end), &thread, err) &&
           trace_event_keep_args(&trace->event, profile, &payload, err) &&
           trace_slices_add(&trace->slices.at[thread.i], time, location, payload, err);
}

static bool add_instant(struct trace *trace, struct ptop_profile *profile, struct ptop_error *err) {
    ptop_thread_id thread;
    struct ptop_marker marker;
    return find_thread(trace, profile, trace->event.is.time, &thread, err) &&
           trace_marker(&trace->event, profile, &marker, err) &&
           PTOP_PUSH(&profile->threads.at[thread.i].markers, err, marker);
}

static bool add_edge(struct trace *trace, struct ptop_profile *profile, struct ptop_error *err) {
    const struct trace_fields *event = &trace->event.is;
    struct trace_edge edge = {.id = event->id,

                              .scope = event->id_scope,
                              .begins = event->phase == 'b' || event->phase == 'S',
                              .is_named = event->name.i != 0};
    return find_thread(trace, profile, event->time, &edge.thread, err) &&
           trace_marker(&trace->event, profile, &edge.marker, err) &&
           PTOP_PUSH(&trace->edges, err, edge);
}

/* A counter belongs to its process, and makes no thread. */
static bool add_reading(struct trace *trace, struct ptop_profile *profile, struct ptop_error *err) {
    const struct trace_fields *event = &trace->event.is;
    ptop_thread_id thread;
    bool added;
    if (ptop_map_get(&trace->names.threads, ptop_pair(event->pid.i, event->tid.i)))
        TRY(find_thread(trace, profile, event->time, &thread, err));
    TRY(trace_counters_add(&trace->counters, &trace->event, profile, &added, err));
    return added || skip(trace, NO_VALUE);
}

static bool add_sample(struct trace *trace, struct ptop_profile *profile, struct ptop_error *err) {
    (void)profile;
    const struct trace_fields *event = &trace->event.is;
    if (!event->stack_frame)
        return skip(trace, NO_STACK);
    return PTOP_PUSH(&trace->stacks.samples, err,
                     (struct trace_sample){event->time, event->stack_frame, event->weight,
                                           event->pid, event->tid});
}

typedef bool event_adder(struct trace *trace, struct ptop_profile *profile, struct ptop_error *err);

static bool add_event(struct trace *trace, struct ptop_profile *profile, struct ptop_json *json) {
    static event_adder *const adders[256] = {
        ['B'] = add_slice,   ['E'] = add_slice,   ['X'] = add_slice,   ['b'] = add_edge,
        ['e'] = add_edge,    ['S'] = add_edge,    ['F'] = add_edge,    ['i'] = add_instant,
        ['I'] = add_instant, ['R'] = add_instant, ['n'] = add_instant, ['T'] = add_instant,
        ['p'] = add_instant, ['C'] = add_reading, ['P'] = add_sample};
    const struct trace_fields *event = &trace->event.is;
    event_adder *const add = adders[(unsigned char)event->phase];
    if (event->phase == 'M')
        return trace_names_add_metadata(&trace->names, &trace->event, profile, json->err);
    if (!add)
        return skip(trace, !event->phase                 ? NO_PHASE
                           : strchr("stf", event->phase) ? FLOW
                           : strchr("NOD", event->phase) ? OBJECT
                                                         : OTHER_PHASE);
    if (trace_is_v8_event(&trace->event, profile))
        return trace_stacks_add_v8_event(&trace->stacks, &trace->event, profile, json);
    if (!event->has_time || event->time < TRACE_EARLIEST)
        return skip(trace, NO_TIME);
    return add(trace, profile, json->err);
}

static bool read_event(struct trace *trace, struct ptop_profile *profile, struct ptop_json *json) {
    struct trace_fields *event = &trace->event.is;
    trace->entries++;
    if (ptop_json_peek(json) != PTOP_JSON_OBJECT)
        return ptop_json_skip(json) && skip(trace, NO_PHASE);
    trace->is_in_event = true;
    TRY(trace_event_read(&trace->event, profile, json));
    trace->is_in_event = false;
    trace->has_events |= event->phase == 'M' || (event->phase && event->has_time);
    /* Some writers end with {}, to spare themselves the last comma. */
    return (!event->phase && !event->name.i && !event->has_time) || add_event(trace, profile, json);
}

static bool read_events(struct trace *trace, struct ptop_profile *profile, struct ptop_json *json) {
    TRY(ptop_json_enter_array(json));
    while (trace->has_events ? ptop_json_next_loose_item(json) : ptop_json_next_item(json))
        TRY(read_event(trace, profile, json));
    return !json->failed;
}

static bool read_samples(struct trace *trace, struct ptop_profile *profile,
                         struct ptop_json *json) {
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json)) {
        trace->entries++;
        TRY(trace_event_read(&trace->event, profile, json) &&
            (trace->event.is.has_time ? add_sample(trace, profile, json->err)
                                      : skip(trace, NO_TIME)));
    }
    return !json->failed;
}

static bool read_facts(struct trace *trace, struct ptop_profile *profile, struct ptop_json *json) {
    enum { MOST_FACTS = 64, LONGEST_FACT = 1024 };
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key, value; ptop_json_next_key(json, &key);) {
        struct ptop_fact fact;
        TRY(ptop_intern_string(profile, key, &fact.label, json->err) &&
            ptop_json_scalar(json, &value));
        if (value.len && value.len <= LONGEST_FACT && trace->facts.len < MOST_FACTS)
            TRY(ptop_intern_string(profile, value, &fact.value, json->err) &&
                PTOP_PUSH(&trace->facts, json->err, fact));
    }
    return !json->failed;
}

static bool claims(struct ptop_text key, struct ptop_json *json) {
    if (ptop_text_is(key, "stackFrames") || ptop_text_is(key, "metadata") ||
        ptop_text_is(key, "otherData"))
        return ptop_json_peek(json) == PTOP_JSON_OBJECT;
    /* The "samples" of a .cpuprofile are numbers. */
    return ptop_text_is(key, "traceEvents") || ptop_text_is(key, PTOP_JSON_ROOT_ARRAY) ||
           (ptop_text_is(key, "samples") && ptop_json_opens_with(json, "{"));
}

static bool read_member(void *state, struct ptop_import *import, struct ptop_json *json,
                        struct ptop_text key) {
    struct trace *trace = state;
    if (ptop_text_is(key, "stackFrames"))
        return trace_stacks_read_frames(&trace->stacks, &trace->names, import->profile, json);
    if (ptop_text_is(key, "samples"))
        return read_samples(trace, import->profile, json);
    if (ptop_text_is(key, "metadata") || ptop_text_is(key, "otherData"))
        return read_facts(trace, import->profile, json);
    trace->is_bare_array = ptop_text_is(key, PTOP_JSON_ROOT_ARRAY);
    trace->has_key |= !trace->is_bare_array;
    return read_events(trace, import->profile, json);
}

static enum ptop_match match(const void *state) {
    const struct trace *trace = state;
    return trace->has_key || trace->has_events ? PTOP_MATCH_SURE
           : trace->stacks.samples.len         ? PTOP_MATCH_MAYBE
                                               : PTOP_MATCH_NO;
}

/* The format lets an array lack its end. A program that was killed leaves worse. */
static bool accepts_cut(void *state) {
    struct trace *trace = state;
    trace->is_cut = !trace->is_bare_array || trace->is_in_event;
    return trace->has_events;
}

static bool report_skips(const struct trace *trace, struct ptop_profile *profile,
                         struct ptop_error *err) {
    struct ptop_buffer kinds = {0};
    uint64_t total = 0;
    bool ok = true;
    for (enum skip reason = 0; ok && reason < SKIPS; reason++) {
        ok = !trace->skipped[reason] ||
             ptop_buffer_printf(&kinds, err, "%s%" PRIu64 " %s", total ? ", " : "",
                                trace->skipped[reason], skip_names[reason]);
        total += trace->skipped[reason];
    }
    ok = ok && (!total || ptop_add_warning(profile, err, "skipped %" PRIu64 " event%s: %s", total,
                                           total == 1 ? "" : "s", kinds.at));
    ptop_buffer_free(&kinds);
    return ok;
}

static bool report(const struct trace *trace, const struct trace_repairs *repairs,
                   struct ptop_profile *profile, struct ptop_error *err) {
    for (uint32_t i = 0; i < trace->facts.len; i++)
        TRY(PTOP_PUSH(&profile->facts, err, trace->facts.at[i]));
    TRY(report_skips(trace, profile, err));
    TRY(!trace->first_bad_entry ||
        ptop_note_damage(profile, err, "event %" PRIu64 " was skipped as one %s",
                         trace->first_bad_entry, skip_names[trace->first_fault]));
    TRY(!trace->skipped[NO_STACK] ||
        ptop_note_damage(profile, err, "%" PRIu64 " samples name a stack that the file lacks",
                         trace->skipped[NO_STACK]));
    TRY(!trace->is_cut ||
        ptop_note_damage(profile, err, "the file is cut short at event %" PRIu64, trace->entries));
    TRY(trace_repairs_report(repairs, profile, err));
    profile->completeness.status = trace->is_cut ? PTOP_PARTIAL : PTOP_COMPLETE;
    return !trace->is_cut || ptop_intern_string(profile, ptop_text_of("the file is cut short"),
                                                &profile->completeness.reason, err);
}

static bool finish(void *state, struct ptop_import *import, const struct ptop_error *foreign,
                   struct ptop_error *err) {
    (void)foreign;
    struct trace *trace = state;
    struct ptop_profile *profile = import->profile;
    struct trace_repairs repairs = {0};
    profile->format = trace->stacks.runs.len ? "DevTools recording" : "trace events";
    TRY(trace_stacks_resolve(&trace->stacks, &trace->names, profile, &trace->skipped[NO_STACK],
                             err));
    for (ptop_thread_id thread = {0}; thread.i < trace->slices.len; thread.i++) {
        trace->slices.at[thread.i].measure =
            trace_measure_name(&trace->names, &profile->threads.at[thread.i]);
        TRY(trace_slices_resolve(&trace->slices.at[thread.i], profile, thread, &repairs, err));
        trace_slices_free(&trace->slices.at[thread.i]);
    }
    trace->skipped[STRAY_END] = repairs.stray_ends;
    return trace_edges_resolve(&trace->edges, profile, trace->whole, err) &&
           trace_counters_sort(profile, err) && trace_names_apply(&trace->names, profile, err) &&
           report(trace, &repairs, profile, err);
}

static void release(void *state) {
    struct trace *trace = state;
    for (uint32_t i = 0; i < trace->slices.len; i++)
        trace_slices_free(&trace->slices.at[i]);
    free(trace->slices.at);
    free(trace->edges.at);
    free(trace->facts.at);
    trace_event_free(&trace->event);
    trace_names_free(&trace->names);
    trace_counters_free(&trace->counters);
    trace_stacks_free(&trace->stacks);
}

const struct ptop_json_format ptop_trace_format = {
    sizeof(struct trace), claims, read_member, match, finish, release, accepts_cut};
