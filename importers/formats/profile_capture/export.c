/* ProfileCapture. A profile without phase records gets them from its spans: one in each frame that
 * a span reaches into. */
#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/model/builder.h"
#include "core/model/measures.h"
#include "importers/formats/export_job.h"
#include "importers/formats/profile_capture/writer.h"

#define LARGEST ((INT64_C(1) << 53) - 1) /* of the format's integers */

struct draft {
    struct ptop_range time;
    struct ptop_phase phase;
    ptop_string_id skip_reason;
    uint32_t frame;
    ptop_stack_id stack;
};

struct drafting {
    struct export_job *job;
    struct ptop_profile *profile;
    PTOP_ARRAY(struct draft) drafts;
    struct ptop_map catalogued;
    ptop_string_id unnamed;
    uint64_t frameless, recursive, other_markers;
};

static bool intern(struct export_job *job, const char *text, ptop_string_id *out) {
    return ptop_intern_string(job->profile, ptop_text_of(text), out, job->err);
}

/* The GPU runs beside the frame, and its time would be added to the frame's. */
static bool choose_measure(struct export_job *job, ptop_measure_id *out) {
    const struct ptop_profile *profile = job->profile;
    out->i = PTOP_NO_ROW;
    for (ptop_measure_id id = {0}; id.i < profile->measures.len; id.i++)
        if (profile->measures.at[id.i].kind == PTOP_SPANS && ptop_measure_has_events(profile, id) &&
            strcmp(export_measure_name(job, id), "gpu") != 0 &&
            (out->i == PTOP_NO_ROW || id.i == profile->default_measure.i))
            *out = id;
    if (out->i == PTOP_NO_ROW)
        return PTOP_FAIL(job->err, PTOP_E_INCOMPATIBLE, "spans, other than those of the GPU",
                         "Write another format, such as .json or .trace.json.",
                         "a ProfileCapture needs spans, and there are none to write");
    if (profile->frames.len && profile->frames.at[profile->frames.len - 1].id > LARGEST)
        return PTOP_FAIL(job->err, PTOP_E_INCOMPATIBLE, "frame ids below 2^53",
                         "Write another format, such as .json or .trace.json.",
                         "the ids of the frames are too large for a ProfileCapture");
    return profile->frames.len ||
           PTOP_FAIL(job->err, PTOP_E_INCOMPATIBLE, "a capture with frames",
                     "Make frames out of markers or spans with --frame-marker.",
                     "a ProfileCapture needs frames, and there are none to write");
}

static enum ptop_phase_origin source_of(const struct drafting *self, ptop_category_id category) {
    const char *name = ptop_category_name(self->profile, category);
    return strcmp(name, ptop_phase_origin_name(PTOP_PHASE_RENDER)) ? PTOP_PHASE_APP
                                                                   : PTOP_PHASE_RENDER;
}

static ptop_string_id name_of(const struct drafting *self, ptop_stack_id stack) {
    const ptop_function_id function = ptop_stack_function(self->profile, stack);
    const ptop_string_id name = self->profile->functions.at[function.i].name;
    return name.i ? name : self->unnamed;
}

static struct ptop_phase phase_of(const struct drafting *self, ptop_stack_id stack) {
    const struct ptop_stacks *stacks = &self->profile->stacks;
    const ptop_stack_id parent = stacks->parent[stack.i];
    struct ptop_phase phase = {.source = source_of(self, stacks->category[stack.i]),
                               .name = name_of(self, stack)};
    if (!parent.i)
        return phase;
    const enum ptop_phase_origin parent_source = source_of(self, stacks->category[parent.i]);
    phase.parent_source = parent_source == phase.source ? PTOP_PHASE_NO_ORIGIN : parent_source;
    phase.parent_name = name_of(self, parent);
    return phase;
}

/* The last that starts by then, or else the first. */
static uint32_t frame_at(const struct ptop_frames *frames, int64_t time) {
    uint32_t started;
    PTOP_BISECT(started, frames->len, frames->at[started].time.start <= time);
    return started ? started - 1 : 0;
}

static bool draft_span(struct drafting *self, const struct ptop_series *series, uint32_t row) {
    const struct ptop_frames *frames = &self->profile->frames;
    const struct ptop_range time = ptop_span_range(series, row);
    struct draft draft = {
        .time = time, .phase = phase_of(self, series->stack[row]), .stack = series->stack[row]};
    if (draft.phase.name.i == draft.phase.parent_name.i) {
        self->recursive++;
        return true;
    }
    if (series->frame && series->frame[row].i != PTOP_NO_ROW) {
        draft.frame = series->frame[row].i;
        return PTOP_PUSH(&self->drafts, self->job->err, draft);
    }
    int64_t framed = 0;
    const uint32_t before = self->drafts.len;
    for (draft.frame = frame_at(frames, time.start);
         draft.frame < frames->len && frames->at[draft.frame].time.start <= time.end;
         draft.frame++) {
        draft.time = ptop_range_intersect(time, frames->at[draft.frame].time);
        framed = ptop_time_add(framed, ptop_range_length(draft.time));
        if (draft.time.start < draft.time.end ||
            (time.start == time.end && draft.time.start == draft.time.end))
            TRY(PTOP_PUSH(&self->drafts, self->job->err, draft));
    }
    self->frameless += self->drafts.len == before || framed < ptop_range_length(time);
    return true;
}

static bool draft_skip(struct drafting *self, const struct ptop_thread *thread,
                       const struct ptop_marker *marker, struct ptop_fields *fields) {
    struct ptop_error *err = self->job->err;
    const struct ptop_frames *frames = &self->profile->frames;
    struct draft draft = {.time = marker->time,
                          .phase = {.source = source_of(self, marker->category),
                                    .name = marker->name.i ? marker->name : self->unnamed},
                          .frame = frame_at(frames, marker->time.start)};
    const struct ptop_range frame = frames->at[draft.frame].time;
    TRY(ptop_marker_read_fields(self->profile, thread, marker, fields, err));
    if (!ptop_text_is(fields->type, "Skip") || fields->list.len != 1 ||
        marker->time.start < frame.start || marker->time.end > frame.end) {
        self->other_markers++;
        return true;
    }
    const struct ptop_text reason = fields->list.at[0].text;
    return ptop_intern_string(self->profile, reason.len ? reason : ptop_text_of("skipped"),
                              &draft.skip_reason, err) &&
           PTOP_PUSH(&self->drafts, err, draft);
}

static bool draft_thread(struct drafting *self, const struct ptop_thread *thread,
                         ptop_measure_id measure) {
    const struct ptop_series *series = ptop_thread_series(thread, measure);
    for (uint32_t row = 0; series && row < series->len; row++)
        TRY(draft_span(self, series, row));
    struct ptop_fields fields = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < thread->markers.len; i++)
        ok = draft_skip(self, thread, &thread->markers.at[i], &fields);
    ptop_fields_free(&fields);
    return ok;
}

/* A record is written when its phase ends, so children come before their parent. */
static int as_they_end(const void *left, const void *right) {
    const struct draft *a = left, *b = right;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    if (a->time.end != b->time.end)
        return a->time.end < b->time.end ? -1 : 1;
    if (a->stack.i != b->stack.i)
        return a->stack.i > b->stack.i ? -1 : 1;
    return (a->phase.name.i > b->phase.name.i) - (a->phase.name.i < b->phase.name.i);
}

static bool catalogue(struct drafting *self, enum ptop_phase_origin source, ptop_string_id name) {
    uint32_t *known = ptop_map_slot(&self->catalogued, ptop_pair(source, name.i), self->job->err);
    TRY(known &&
        (*known || PTOP_PUSH(&self->profile->phase_log.catalog[source], self->job->err, name)));
    *known = true;
    return true;
}

/* Each end is rounded by itself, so that what was inside a span stays inside it. */
static int64_t microseconds(const struct export_job *job, int64_t time) {
    const int64_t rounded =
        ptop_time_add(export_time(job, time), PTOP_NS_PER_US / 2) / PTOP_NS_PER_US;
    return PTOP_MAX(0, PTOP_MIN(rounded, LARGEST));
}

/* The log is only written, so its phases need not be distinct. */
static bool add_record(struct drafting *self, const struct draft *draft) {
    struct ptop_phase_log *log = &self->profile->phase_log;
    struct ptop_frame *frame = &self->profile->frames.at[draft->frame];
    const int64_t start = microseconds(self->job, draft->time.start);
    const struct ptop_phase_record record = {start,
                                             microseconds(self->job, draft->time.end) - start,
                                             {log->phases.len},
                                             draft->skip_reason};
    if (frame->record_count++ == 0)
        frame->first_record = log->records.len;
    return catalogue(self, draft->phase.source, draft->phase.name) &&
           (!draft->phase.parent_name.i ||
            catalogue(self, ptop_phase_parent_source(&draft->phase), draft->phase.parent_name)) &&
           PTOP_PUSH(&log->phases, self->job->err, draft->phase) &&
           PTOP_PUSH(&log->records, self->job->err, record);
}

static bool make_log(struct drafting *self, ptop_measure_id measure) {
    struct export_job *job = self->job;
    struct ptop_profile *profile = self->profile;
    TRY(intern(job, "(unnamed)", &self->unnamed));
    for (uint32_t i = 0; i < profile->threads.len; i++)
        TRY(draft_thread(self, &profile->threads.at[i], measure));
    if (self->drafts.len)
        qsort(self->drafts.at, self->drafts.len, sizeof *self->drafts.at, as_they_end);
    bool is_rounded = false;
    for (uint32_t i = 0; i < self->drafts.len; i++) {
        is_rounded |= ptop_range_length(self->drafts.at[i].time) % PTOP_NS_PER_US != 0;
        TRY(add_record(self, &self->drafts.at[i]));
    }
    uint64_t empty_frames = 0;
    for (uint32_t i = 0; i < profile->frames.len; i++)
        empty_frames += profile->frames.at[i].record_count == 0;
    profile->phase_log.frame_limit = profile->frames.len;
    profile->phase_log.event_limit = PTOP_MAX(profile->phase_log.records.len, 1);
    TRY(export_omit_count(job, self->frameless, "span", " in the time outside frames") &&
        export_omit_count(job, empty_frames, "frame", " without spans") &&
        export_omit_count(job, self->other_markers, "marker", ""));
    TRY(!self->recursive ||
        export_note(job, "a span inside one of its own name is merged into it"));
    return !is_rounded || export_note(job, "times are rounded to microseconds");
}

/* The format asks more of an incomplete capture than others tell. */
static bool fit_completeness(struct export_job *job) {
    const struct ptop_frames *frames = &job->profile->frames;
    struct ptop_completeness *told = &job->profile->completeness;
    told->dropped = PTOP_MIN(told->dropped, LARGEST);
    if (told->status == PTOP_COMPLETE && (told->dropped || told->reason.i))
        told->status = PTOP_PARTIAL;
    if (told->status == PTOP_OVERFLOW && !told->dropped)
        told->status = PTOP_PARTIAL;
    if (told->status == PTOP_OVERFLOW && !told->first_affected_frame)
        told->first_affected_frame = frames->len ? frames->at[0].id : 1;
    if (told->status == PTOP_OVERFLOW && !told->last_affected_frame)
        told->last_affected_frame = frames->len ? frames->at[frames->len - 1].id : 1;
    return told->status != PTOP_PARTIAL || told->reason.i ||
           intern(job, "the source is incomplete", &told->reason);
}

bool export_capture(struct export_job *job) {
    struct ptop_phase_log *log = &job->profile->phase_log;
    struct drafting self = {.job = job, .profile = job->profile};
    struct ptop_buffer text = {0};
    ptop_measure_id measure = job->profile->default_measure;
    const bool ok = (log->present || (choose_measure(job, &measure) && make_log(&self, measure))) &&
                    (log->capture_id.i || intern(job, "capture-0001", &log->capture_id)) &&
                    fit_completeness(job) && ptop_capture_write(job->profile, &text, job->err);
    struct ptop_text rest = ptop_buffer_text(&text);
    for (struct ptop_text line; ok && ptop_text_split(&rest, '\n', &line) && line.len;) {
        put_spelt(job->out, line, AS_JSON_VALUE);
        put(job->out, "\n");
    }
    free(self.drafts.at);
    ptop_map_free(&self.catalogued);
    ptop_buffer_free(&text);
    if (ok && measure.i != PTOP_NO_ROW)
        job->holds_measure[measure.i] = true;
    const unsigned held = HOLDS_TIMES | HOLDS_FRAMES | HOLDS_MARKERS;
    return ok && export_list_omissions(job, log->present ? HOLDS_ALL_BUT_LABELS : held);
}
