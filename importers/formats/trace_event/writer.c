/* Trace events: spans as complete events, markers and frames as instant and async events, which
 * add no weight, and counters. Without spans, samples are drawn as the spans that they suggest. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/model/measures.h"
#include "core/model/self_time.h"
#include "importers/formats/export_job.h"
#include "importers/formats/export_payload.h"
#include "importers/formats/trace_event/names.h"

enum { MICROSECOND_DECIMALS = 3, FIRST_MADE_UP_ID = 1 << 30, MOST_MISSED_SAMPLES = 4 };

struct track {
    uint32_t pid, tid;
};

struct tracing {
    struct export_job *job;
    struct payload payload;
    struct ptop_map taken_tracks;
    struct track track;
    ptop_measure_id main_measure; /* which is read back as zones */
    uint32_t made_up_tracks;
    uint64_t events, async_events, negatives;
    struct ptop_nester nester; /* of the series at hand */
    bool has_overlaps;
};

/* Viewers want numbers. */
static uint32_t number_of(const struct export_job *job, ptop_string_id id) {
    uint64_t number;
    if (ptop_text_to_u64(export_text(job, id), &number) && number < FIRST_MADE_UP_ID)
        return (uint32_t)number;
    return id.i ? FIRST_MADE_UP_ID + id.i % FIRST_MADE_UP_ID : 0;
}

static void begin_event(struct tracing *self, const char *phase, struct ptop_text name,
                        int64_t time) {
    struct output *out = self->job->out;
    put(out, self->events++ ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
    put(out, phase);
    put_json(out, "\",\"name\":", name);
    put(out, ",\"pid\":");
    put_integer(out, self->track.pid);
    put(out, ",\"tid\":");
    put_integer(out, self->track.tid);
    put(out, ",\"ts\":");
    put_decimal(out, export_time(self->job, time), MICROSECOND_DECIMALS);
}

static void put_category(struct tracing *self, ptop_category_id category) {
    put_json(self->job->out, ",\"cat\":",
             ptop_text_of(category.i ? ptop_category_name(self->job->profile, category) : "Other"));
}

static void put_name(struct tracing *self, const char *of, ptop_string_id name, const char *more) {
    struct output *out = self->job->out;
    if (!name.i && !*more)
        return;
    begin_event(self, "M", ptop_text_of(of), self->job->origin);
    put(out, ",\"args\":{\"name\":\"");
    put_json_unquoted(out, export_text(self->job, name));
    put(out, name.i && *more ? " " : "");
    put_json_unquoted(out, ptop_text_of(more));
    put(out, "\"}}");
}

/* Spans of two series on one track would seem to call each other. */
static bool open_track(struct tracing *self, const struct ptop_thread *thread, const char *more) {
    self->track =
        (struct track){number_of(self->job, thread->pid), number_of(self->job, thread->tid)};
    while (ptop_map_get(&self->taken_tracks, ptop_pair(self->track.pid, self->track.tid)))
        self->track.tid = INT32_MAX - self->made_up_tracks++;
    uint32_t *taken = ptop_map_slot(&self->taken_tracks,
                                    ptop_pair(self->track.pid, self->track.tid), self->job->err);
    TRY(taken);
    *taken = true;
    put_name(self, "process_name", thread->process_name, "");
    put_name(self, "thread_name", thread->name, more);
    return true;
}

static bool spend(void *context, struct ptop_stretch stretch, struct ptop_error *err) {
    struct tracing *self = context;
    self->has_overlaps |=
        stretch.time.end < stretch.time.start ||
        (self->nester.spans.len && stretch.time.start < self->nester.last.time.end);
    return ptop_nester_spend(&self->nester, stretch, err);
}

static void leave(void *context, ptop_stack_id stack) {
    ptop_nester_leave(&((struct tracing *)context)->nester, stack);
}

static int64_t nanoseconds_a_unit(const struct ptop_measure *measure) {
    return measure->unit == PTOP_UNIT_NANOSECONDS ? 1
           : measure->interval                    ? measure->interval
                                                  : PTOP_NS_PER_MS;
}

/* Each lasts as long as it weighs, and follows on from the one before unless that is long past. */
static bool nest_samples(struct tracing *self, const struct ptop_series *series,
                         struct ptop_nester *nester) {
    const struct ptop_measure *measure = &self->job->profile->measures.at[series->measure.i];
    const double unit = (double)nanoseconds_a_unit(measure);
    const double slack = MOST_MISSED_SAMPLES * (double)measure->interval;
    uint32_t *order;
    TRY(export_order_samples(series, &order, self->job->err));
    int64_t now = INT64_MIN;
    bool ok = true;
    for (uint32_t i = 0; ok && i < series->len; i++) {
        const uint32_t row = order[i];
        const double length = round(fmin(ptop_sample_weight(series, row) * unit, 0x1p62));
        self->negatives += length < 0;
        if (!series->stack[row].i || !(length > 0))
            continue;
        if ((double)ptop_time_subtract(series->time[row], now) > slack)
            now = series->time[row];
        const struct ptop_stretch stretch = {
            {now, ptop_time_add(now, (int64_t)length)}, series->stack[row], {PTOP_NO_ROW}};
        ok = ptop_nester_spend(nester, stretch, self->job->err);
        now = stretch.time.end;
    }
    free(order);
    return ok;
}

static void put_spans(struct tracing *self, const struct ptop_span *spans, uint32_t count) {
    const struct ptop_profile *profile = self->job->profile;
    struct output *out = self->job->out;
    for (uint32_t i = 0; i < count && !out->failed; i++) {
        const struct ptop_span *span = &spans[i];
        const ptop_function_id function = ptop_stack_function(profile, span->stack);
        begin_event(self, "X", export_text(self->job, profile->functions.at[function.i].name),
                    span->start);
        put(out, ",\"dur\":");
        put_decimal(out, span->duration, MICROSECOND_DECIMALS);
        put_category(self, profile->stacks.category[span->stack.i]);
        put(out, "}");
    }
}

/* Nesting is all that tells a stack here, so spans too go through the nester, which orders them
 * and supplies the parents that were lost. */
static bool put_series(struct tracing *self, const struct ptop_series *series) {
    struct ptop_nester *nester = &self->nester;
    *nester = (struct ptop_nester){.stacks = &self->job->profile->stacks};
    const bool ok = series->duration
                        ? ptop_stretches_visit(nester->stacks, series,
                                               (struct ptop_stretch_visitor){spend, leave, self},
                                               self->job->err)
                        : nest_samples(self, series, nester);
    ptop_nester_leave_all(nester);
    if (ok)
        put_spans(self, nester->spans.at, nester->spans.len);
    ptop_nester_free(nester);
    return ok;
}

static void put_arguments(struct tracing *self) {
    const struct payload *payload = &self->payload;
    struct output *out = self->job->out;
    const char *separator = "";
    put(out, ",\"args\":{");
    if (payload->type.len && !payload_find(payload, ptop_text_of("type"))) {
        put_json(out, "\"type\":", payload->type);
        separator = ",";
    }
    for (uint32_t i = 0; i < payload->members.len; i++, separator = ",") {
        const struct payload_member *member = &payload->members.at[i];
        put_json(out, separator, member->key);
        put(out, ":");
        if (member->is_listed)
            put_json(out, "", export_text(self->job, member->listed));
        else
            put_spelt(out, member->json, AS_JSON_VALUE);
    }
    put(out, "}");
}

/* Leaves the event open for its arguments. */
static void begin_async(struct tracing *self, const char *phase, struct ptop_text name,
                        ptop_category_id category, int64_t time) {
    self->async_events += *phase == 'b';
    begin_event(self, phase, name, time);
    put_category(self, category);
    put_format(self->job->out, ",\"id\":\"0x%" PRIx64 "\"", self->async_events);
}

static bool put_marker(struct tracing *self, const struct ptop_thread *thread,
                       const struct ptop_marker *marker) {
    struct output *out = self->job->out;
    const struct ptop_text name = export_text(self->job, marker->name);
    TRY(payload_read(&self->payload, thread, marker->payload, marker->closing_payload,
                     self->job->err));
    if (marker->kind == PTOP_MARKER_INSTANT) {
        begin_event(self, "i", name, marker->time.start);
        put_category(self, marker->category);
        put(out, ",\"s\":\"t\"");
        put_arguments(self);
    } else {
        begin_async(self, "b", name, marker->category, marker->time.start);
        put_arguments(self);
        put(out, "}");
        begin_async(self, "e", name, marker->category, marker->time.end);
    }
    put(out, "}");
    return !out->failed;
}

static void put_frames(struct tracing *self) {
    const struct ptop_profile *profile = self->job->profile;
    const struct ptop_text name = ptop_text_of("Frame");
    for (uint32_t i = 0; i < profile->frames.len; i++) {
        const struct ptop_frame *frame = &profile->frames.at[i];
        begin_async(self, "b", name, profile->default_category, frame->time.start);
        put_format(self->job->out, ",\"args\":{\"id\":%" PRIu64 "}}", frame->id);
        begin_async(self, "e", name, profile->default_category, frame->time.end);
        put(self->job->out, "}");
    }
}

static bool put_thread(struct tracing *self, const struct ptop_thread *thread, bool is_first) {
    TRY(open_track(self, thread, ""));
    if (is_first)
        put_frames(self);
    for (uint32_t i = 0; i < thread->markers.len; i++)
        TRY(put_marker(self, thread, &thread->markers.at[i]));
    for (uint32_t i = 0, written = 0; i < thread->series.len; i++) {
        const struct ptop_series *series = &thread->series.at[i];
        if (!self->job->holds_measure[series->measure.i] || !series->len)
            continue;
        TRY(!written++ ||
            open_track(self, thread, export_measure_name(self->job, series->measure)));
        if (series->measure.i != self->main_measure.i)
            put_name(self, TRACE_MEASURE_EVENT,
                     self->job->profile->measures.at[series->measure.i].name, "");
        TRY(put_series(self, series));
    }
    return true;
}

static void put_counter(struct tracing *self, const struct ptop_counter *counter) {
    struct output *out = self->job->out;
    self->track = (struct track){number_of(self->job, counter->pid), 0};
    for (uint32_t i = 0; i < counter->len && !out->failed; i++) {
        begin_event(self, "C", export_text(self->job, counter->name), counter->time[i]);
        put(out, ",\"args\":{\"value\":");
        put_real(out, counter->value[i]);
        put(out, "}}");
    }
}

static bool choose_measures(struct export_job *job) {
    const struct ptop_profile *profile = job->profile;
    bool has_spans = false;
    for (ptop_measure_id id = {0}; id.i < profile->measures.len; id.i++) {
        job->holds_measure[id.i] =
            profile->measures.at[id.i].kind == PTOP_SPANS && ptop_measure_has_events(profile, id);
        has_spans |= job->holds_measure[id.i];
    }
    if (has_spans || !ptop_measure_has_events(profile, profile->default_measure))
        return true;
    const struct ptop_measure *measure = &profile->measures.at[profile->default_measure.i];
    if (measure->unit != PTOP_UNIT_SAMPLES && measure->unit != PTOP_UNIT_NANOSECONDS)
        return PTOP_FAIL(job->err, PTOP_E_INCOMPATIBLE, "spans, or samples of time",
                         "Pick another with --measure, or write .pprof or .json.",
                         "trace events hold time, and the measure %.100s does not",
                         export_measure_name(job, profile->default_measure));
    job->holds_measure[profile->default_measure.i] = true;
    if (measure->unit == PTOP_UNIT_NANOSECONDS)
        return export_note(job, "samples have become spans as long as their weights");
    return export_note(job, "samples have become spans, at %g ms a sample",
                       (double)nanoseconds_a_unit(measure) / PTOP_NS_PER_MS);
}

static ptop_measure_id main_measure(const struct export_job *job) {
    ptop_measure_id id = ptop_find_measure(job->profile, "zones");
    if (id.i == PTOP_NO_ROW || !job->holds_measure[id.i])
        for (id.i = 0; id.i < job->profile->measures.len && !job->holds_measure[id.i];)
            id.i++;
    return id;
}

/* Keys must differ, so a label that comes again, as in a merge, is numbered. */
static bool put_fact(struct export_job *job, struct ptop_fact fact, struct ptop_map *uses) {
    const struct ptop_text label = export_text(job, fact.label);
    if (ptop_text_is(label, "generator"))
        return true;
    uint32_t *count = ptop_map_slot(uses, fact.label.i, job->err);
    struct ptop_buffer key = {0};
    const bool ok = count && ptop_buffer_append(&key, label, job->err) &&
                    (++*count == 1 || ptop_buffer_printf(&key, job->err, " #%u", *count));
    if (ok) {
        put_json(job->out, ",", ptop_buffer_text(&key));
        put_json(job->out, ":", export_text(job, fact.value));
    }
    ptop_buffer_free(&key);
    return ok;
}

static bool put_facts(struct export_job *job) {
    const struct ptop_profile *profile = job->profile;
    put(job->out, "\n],\"otherData\":{\"generator\":\"ptop " PTOP_VERSION "\"");
    if (job->losses.len)
        put_json(job->out, ",\"" EXPORT_LOSSES_KEY "\":", job->losses);
    struct ptop_map uses = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < profile->facts.len; i++)
        ok = put_fact(job, profile->facts.at[i], &uses);
    ptop_map_free(&uses);
    put(job->out, "}}\n");
    return ok;
}

bool export_trace(struct export_job *job) {
    const struct ptop_profile *profile = job->profile;
    TRY(choose_measures(job));
    struct tracing self = {
        .job = job, .main_measure = main_measure(job), .payload.profile = profile};
    bool ok = true;
    put(job->out, "{\"traceEvents\":[");
    for (uint32_t i = 0; ok && i < profile->threads.len; i++)
        ok = put_thread(&self, &profile->threads.at[i], i == 0);
    for (uint32_t i = 0; ok && i < profile->counters.len; i++)
        put_counter(&self, &profile->counters.at[i]);
    ok = ok && put_facts(job);
    payload_free(&self.payload);
    ptop_map_free(&self.taken_tracks);
    const unsigned lost = HOLDS_LINES | HOLDS_LIBRARIES | HOLDS_CPU_USE;
    return ok && export_list_omissions(job, HOLDS_ALL_BUT_LABELS & ~lost) &&
           export_omit_count(job, self.negatives, "sample", " of negative weight") &&
           (!profile->frames.len || export_note(job, "frames have become markers named Frame")) &&
           (!self.has_overlaps ||
            export_note(job, "spans that overlap without calling each other will seem to"));
}
