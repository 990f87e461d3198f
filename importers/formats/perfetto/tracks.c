#include "importers/formats/perfetto/tracks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/formats/perfetto/sequence.h"
#include "importers/formats/trace_event/async.h"
#include "importers/formats/trace_event/counters.h"

bool perfetto_intern_id(struct ptop_profile *profile, int64_t id, ptop_string_id *out,
                        struct ptop_error *err) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, id);
    return ptop_intern_string(profile, ptop_text_of(text), out, err);
}

static bool find_row(struct perfetto_tracks *tracks, struct ptop_map *index, uint64_t key,
                     uint32_t *out, struct ptop_error *err) {
    const struct perfetto_track fresh = {.unit = PTOP_UNIT_COUNT, .multiplier = 1};
    uint32_t *row = ptop_map_slot(index, key, err);
    TRY(row && (*row || PTOP_PUSH(&tracks->rows, err, fresh)));
    *row = *row ? *row : tracks->rows.len;
    *out = *row - 1;
    return true;
}

bool perfetto_track_of_uuid(struct perfetto_tracks *tracks, uint64_t uuid, uint32_t *out,
                            struct ptop_error *err) {
    return find_row(tracks, &tracks->by_uuid, uuid, out, err);
}

bool perfetto_track_of_thread(struct perfetto_tracks *tracks, ptop_string_id pid,
                              ptop_string_id tid, uint32_t *out, struct ptop_error *err) {
    TRY(find_row(tracks, &tracks->by_thread, ptop_pair(pid.i, tid.i), out, err));
    tracks->rows.at[*out].pid = pid;
    tracks->rows.at[*out].tid = tid;
    return true;
}

static bool set_name(struct ptop_map *names, uint64_t key, ptop_string_id name,
                     struct ptop_error *err) {
    if (!name.i)
        return true;
    uint32_t *slot = ptop_map_slot(names, key, err);
    TRY(slot);
    *slot = name.i;
    return true;
}

bool perfetto_describe_process(struct perfetto_tracks *tracks, struct ptop_text process,
                               struct ptop_profile *profile, ptop_string_id *pid,
                               struct ptop_error *err) {
    struct ptop_text text = perfetto_find(process, PROCESS_NAME).bytes, rest = process;
    ptop_string_id name, label;
    if (!text.len && ptop_protobuf_next_message(&rest, PROCESS_COMMAND, &text)) {
        /* A process that has set its title has all its arguments in the first. */
        const char *options = memmem(text.at, text.len, " --", 3);
        text.len = options ? (size_t)(options - text.at) : text.len;
    }
    return perfetto_intern_id(profile, (int32_t)perfetto_find(process, PROCESS_PID).value, pid,
                              err) &&
           perfetto_intern(profile, text, &name, err) &&
           perfetto_intern(profile, perfetto_find(process, PROCESS_LABEL).bytes, &label, err) &&
           set_name(&tracks->names.process_names, pid->i, name, err) &&
           set_name(&tracks->names.process_labels, pid->i, label, err);
}

bool perfetto_describe_thread(struct perfetto_tracks *tracks, struct ptop_text thread,
                              struct ptop_profile *profile, ptop_string_id *pid,
                              ptop_string_id *tid, struct ptop_error *err) {
    ptop_string_id name;
    return perfetto_intern_id(profile, (int32_t)perfetto_find(thread, THREAD_PID).value, pid,
                              err) &&
           perfetto_intern_id(profile, (int64_t)perfetto_find(thread, THREAD_TID).value, tid,
                              err) &&
           perfetto_intern(profile, perfetto_find(thread, THREAD_NAME).bytes, &name, err) &&
           set_name(&tracks->names.thread_names, ptop_pair(pid->i, tid->i), name, err);
}

static void describe_counter(struct perfetto_track *track, struct ptop_text counter) {
    const uint64_t unit = perfetto_find(counter, COUNTER_UNIT).value;
    const int64_t multiplier = (int64_t)perfetto_find(counter, COUNTER_MULTIPLIER).value;
    track->unit = unit == COUNTER_IN_NANOSECONDS ? PTOP_UNIT_NANOSECONDS
                  : unit == COUNTER_IN_BYTES     ? PTOP_UNIT_BYTES
                                                 : PTOP_UNIT_COUNT;
    track->multiplier = multiplier ? (double)multiplier : 1;
    track->is_incremental = perfetto_find(counter, COUNTER_IS_INCREMENTAL).value != 0;
    track->is_thread_clock = perfetto_find(counter, COUNTER_TYPE).value != 0;
}

bool perfetto_describe_track(struct perfetto_tracks *tracks, struct ptop_text track,
                             struct ptop_profile *profile, struct ptop_error *err) {
    uint32_t row;
    TRY(perfetto_track_of_uuid(tracks, perfetto_find(track, TRACK_UUID).value, &row, err));
    struct perfetto_track *self = &tracks->rows.at[row];
    for (struct ptop_protobuf_field field; perfetto_next(&track, &field);) {
        switch (field.number) {
        case TRACK_NAME:
        case TRACK_STATIC_NAME:
        case TRACK_ATRACE_NAME:
            TRY(perfetto_intern(profile, field.bytes, &self->name, err));
            break;
        case TRACK_PARENT:
            self->parent = field.value;
            break;
        case TRACK_PROCESS:
            TRY(perfetto_describe_process(tracks, field.bytes, profile, &self->pid, err));
            break;
        case TRACK_THREAD:
            TRY(perfetto_describe_thread(tracks, field.bytes, profile, &self->pid, &self->tid,
                                         err));
            break;
        case TRACK_COUNTER:
            describe_counter(self, field.bytes);
            break;
        }
    }
    return true;
}

struct resolver {
    struct perfetto_tracks *tracks;
    struct ptop_profile *profile;
    struct ptop_error *err;
    PTOP_ARRAY(struct trace_slices) slices; /* for each thread */
    struct trace_edges edges;
    struct ptop_range whole;
    ptop_string_id no_pid;
    bool threads_have_slices;
};

/* The nearest track above, or the track itself, that is a thread's or a process's. */
static struct perfetto_track find_owner(const struct resolver *self, uint32_t row) {
    enum { DEEPEST = 64 };
    const struct perfetto_track *track = &self->tracks->rows.at[row];
    for (int depth = 0; !track->pid.i; depth++) {
        row = track->parent ? ptop_map_get(&self->tracks->by_uuid, track->parent) : 0;
        if (!row || depth == DEEPEST)
            return (struct perfetto_track){.pid = self->no_pid};
        track = &self->tracks->rows.at[row - 1];
    }
    return *track;
}

static bool find_thread(struct resolver *self, uint32_t row, int64_t until, ptop_thread_id *out) {
    const struct perfetto_track *track = &self->tracks->rows.at[row];
    struct trace_names *names = &self->tracks->names;
    struct perfetto_track owner = find_owner(self, row);
    if (!track->tid.i && !self->threads_have_slices) {
        /* The track stands for a thread, with an id that no real one has. */
        TRY(perfetto_intern_id(self->profile, -1 - (int64_t)row, &owner.tid, self->err) &&
            set_name(&names->thread_names, ptop_pair(owner.pid.i, owner.tid.i), track->name,
                     self->err));
    }
    TRY(trace_thread(names, self->profile, owner.pid, owner.tid.i ? owner.tid : owner.pid, out,
                     self->err));
    if (out->i == self->slices.len)
        TRY(PTOP_PUSH(&self->slices, self->err, (struct trace_slices){.last_time = until}));
    self->slices.at[out->i].last_time = PTOP_MAX(self->slices.at[out->i].last_time, until);
    return true;
}

static bool add_reading(struct resolver *self, const struct perfetto_event *event) {
    struct perfetto_track *track = &self->tracks->rows.at[event->track];
    const double value = event->value * track->multiplier;
    if (track->is_thread_clock || !isfinite(value))
        return true;
    if (!track->counter) {
        struct ptop_counter counter = {.name = track->name.i ? track->name : event->name,
                                       .pid = find_owner(self, event->track).pid,
                                       .unit = track->unit};
        TRY(counter.name.i ||
            ptop_intern_string(self->profile, ptop_text_of("(unnamed)"), &counter.name, self->err));
        TRY(PTOP_PUSH(&self->profile->counters, self->err, counter));
        track->counter = self->profile->counters.len;
    }
    return ptop_counter_add(&self->profile->counters.at[track->counter - 1], event->time, value,
                            self->err);
}

static bool add_marker(struct resolver *self, const struct perfetto_event *event,
                       ptop_thread_id thread) {
    struct trace_edge edge = {.thread = thread, .is_named = event->name.i != 0};
    const bool is_slice = event->kind == PERFETTO_SLICE;
    TRY(trace_instant(self->profile, event->name, event->category, event->time, &edge.marker,
                      self->err));
    edge.marker.payload = event->payload;
    if (is_slice && event->end >= TRACE_EARLIEST) {
        edge.marker.kind = PTOP_MARKER_INTERVAL;
        edge.marker.time.end = event->end;
    } else if (event->kind != PERFETTO_INSTANT) {
        edge.id = is_slice ? event->track : event->id;
        edge.scope = is_slice ? TRACE_SCOPE_TRACK : event->scope;
        edge.begins = is_slice ? event->end == TRACE_BEGINS : event->kind == PERFETTO_ASYNC_BEGIN;
        return PTOP_PUSH(&self->edges, self->err, edge);
    }
    return PTOP_PUSH(&self->profile->threads.at[thread.i].markers, self->err, edge.marker);
}

static bool add_event(struct resolver *self, const struct perfetto_event *event) {
    if (event->kind == PERFETTO_READING)
        return add_reading(self, event);
    const bool is_slice = event->kind == PERFETTO_SLICE;
    const struct ptop_range seen = {event->time,
                                    is_slice ? PTOP_MAX(event->time, event->end) : event->time};
    ptop_thread_id thread;
    ptop_location_id location = {0};
    self->whole = self->slices.len ? ptop_range_cover(self->whole, seen) : seen;
    TRY(find_thread(self, event->track, seen.end, &thread));
    /* The slices of other tracks overlap a thread's work, and would count its time twice. */
    if (!is_slice || (self->threads_have_slices && !self->tracks->rows.at[event->track].tid.i))
        return add_marker(self, event, thread);
    TRY(event->end == TRACE_ENDS || trace_location(&self->tracks->names, self->profile, event->name,
                                                   event->category, &location, self->err));
    return trace_slices_add(&self->slices.at[thread.i],
                            (struct ptop_range){event->time, event->end}, location, event->payload,
                            self->err);
}

static bool resolve(struct resolver *self, struct trace_repairs *repairs) {
    struct perfetto_tracks *tracks = self->tracks;
    TRY(perfetto_intern_id(self->profile, 0, &self->no_pid, self->err));
    for (uint32_t i = 0; i < tracks->events.len && !self->threads_have_slices; i++)
        self->threads_have_slices = tracks->events.at[i].kind == PERFETTO_SLICE &&
                                    tracks->rows.at[tracks->events.at[i].track].tid.i;
    for (uint32_t i = 0; i < tracks->events.len; i++)
        TRY(add_event(self, &tracks->events.at[i]));
    free(tracks->events.at);
    memset(&tracks->events, 0, sizeof tracks->events);
    for (ptop_thread_id thread = {0}; thread.i < self->slices.len; thread.i++) {
        TRY(trace_slices_resolve(&self->slices.at[thread.i], self->profile, thread, repairs,
                                 self->err));
        trace_slices_free(&self->slices.at[thread.i]);
    }
    return trace_edges_resolve(&self->edges, self->profile, self->whole, self->err) &&
           trace_counters_sort(self->profile, self->err) &&
           trace_names_apply(&tracks->names, self->profile, self->err);
}

bool perfetto_tracks_resolve(struct perfetto_tracks *tracks, struct ptop_profile *profile,
                             struct trace_repairs *repairs, struct ptop_error *err) {
    struct resolver self = {.tracks = tracks, .profile = profile, .err = err};
    const bool ok = resolve(&self, repairs);
    for (uint32_t i = 0; i < self.slices.len; i++)
        trace_slices_free(&self.slices.at[i]);
    free(self.slices.at);
    free(self.edges.at);
    return ok;
}

void perfetto_tracks_free(struct perfetto_tracks *tracks) {
    free(tracks->rows.at);
    free(tracks->events.at);
    ptop_map_free(&tracks->by_uuid);
    ptop_map_free(&tracks->by_thread);
    trace_names_free(&tracks->names);
}
