#include "importers/formats/perfetto/events.h"

#include "importers/formats/perfetto/annotations.h"

struct reader {
    struct perfetto_events *events;
    struct perfetto_sequence *sequence;
    struct ptop_profile *profile;
    struct ptop_error *err;
    struct perfetto_event event;
    struct perfetto_extras integer_tracks, real_tracks, integers, reals;
    struct ptop_text legacy;
    uint64_t type, uuid;
    double value;
    bool has_time, has_uuid, has_annotations;
};

static bool read_field(struct reader *self, const struct ptop_protobuf_field *field) {
    struct perfetto_sequence *sequence = self->sequence;
    struct perfetto_event *event = &self->event;
    struct ptop_text rest = field->bytes;
    uint64_t id;
    switch (field->number) {
    case EVENT_TYPE:
        self->type = field->value;
        break;
    case EVENT_TRACK:
        self->uuid = field->value;
        self->has_uuid = true;
        break;
    case EVENT_NAME:
        return perfetto_intern(self->profile, field->bytes, &event->name, self->err);
    case EVENT_NAME_ID:
        event->name = perfetto_lookup(sequence, PERFETTO_NAMES, field->value);
        break;
    case EVENT_CATEGORY:
        return event->category.i ||
               perfetto_intern(self->profile, field->bytes, &event->category, self->err);
    case EVENT_CATEGORY_ID:
        if (!event->category.i && ptop_protobuf_take_varint(&rest, &id) == PTOP_WIRE_OK)
            event->category = perfetto_lookup(sequence, PERFETTO_CATEGORIES, id);
        break;
    case EVENT_DELTA_US:
    case EVENT_ABSOLUTE_US:
        event->time = perfetto_scale((int64_t)field->value, PTOP_NS_PER_US);
        if (field->number == EVENT_DELTA_US)
            event->time = sequence->reference_time =
                ptop_time_add(sequence->reference_time, event->time);
        self->has_time = true;
        break;
    case EVENT_INTEGER:
        self->value = (double)(int64_t)field->value;
        break;
    case EVENT_REAL:
        self->value = perfetto_real(field->bytes);
        break;
    case EVENT_EXTRA_INTEGER_TRACKS:
        perfetto_extras_add(&self->integer_tracks, field);
        break;
    case EVENT_EXTRA_REAL_TRACKS:
        perfetto_extras_add(&self->real_tracks, field);
        break;
    case EVENT_EXTRA_INTEGERS:
        perfetto_extras_add(&self->integers, field);
        break;
    case EVENT_EXTRA_REALS:
        perfetto_extras_add(&self->reals, field);
        break;
    case EVENT_ANNOTATION:
        self->has_annotations = true;
        break;
    case EVENT_LEGACY:
        self->legacy = field->bytes;
        break;
    }
    return true;
}

static bool add_reading(struct reader *self, uint32_t row, ptop_string_id name, double value) {
    struct perfetto_tracks *tracks = &self->events->tracks;
    struct perfetto_track *track = &tracks->rows.at[row];
    if (track->is_thread_clock)
        return true;
    if (track->is_incremental) {
        value += track->generation == self->sequence->generation ? track->sum : 0;
        track->generation = self->sequence->generation;
        track->sum = value;
    }
    const struct perfetto_event reading = {.time = self->event.time,
                                           .value = value,
                                           .track = row,
                                           .name = name,
                                           .kind = PERFETTO_READING};
    return PTOP_PUSH(&tracks->events, self->err, reading);
}

static bool add_extras(struct reader *self, const struct perfetto_extras *own_tracks,
                       const struct perfetto_extras *default_tracks,
                       const struct perfetto_extras *values) {
    const struct perfetto_extras *uuids = own_tracks->len ? own_tracks : default_tracks;
    for (uint32_t i = 0, row; i < uuids->len && i < values->len; i++) {
        const struct ptop_text bytes = {(const char *)&values->at[i], sizeof *values->at};
        TRY(perfetto_track_of_uuid(&self->events->tracks, uuids->at[i], &row, self->err) &&
            add_reading(self, row, (ptop_string_id){0},
                        values == &self->reals ? perfetto_real(bytes)
                                               : (double)(int64_t)values->at[i]));
    }
    return true;
}

static bool find_track(struct reader *self) {
    const struct perfetto_sequence *sequence = self->sequence;
    /* Chromium gives legacy events the track 0, though they are their writer's. */
    const bool names_track = self->has_uuid && (self->uuid || !self->legacy.len);
    const uint64_t uuid = names_track ? self->uuid : sequence->default_track;
    self->event.track = sequence->thread_track - 1;
    return (!uuid && !names_track && sequence->thread_track) ||
           perfetto_track_of_uuid(&self->events->tracks, uuid, &self->event.track, self->err);
}

/* A legacy event can speak for another thread or process. */
static bool override_track(struct reader *self) {
    struct perfetto_tracks *tracks = &self->events->tracks;
    const struct ptop_protobuf_field pid = perfetto_find(self->legacy, LEGACY_PID);
    const struct ptop_protobuf_field tid = perfetto_find(self->legacy, LEGACY_TID);
    struct perfetto_track ids = tracks->rows.at[self->event.track];
    if (!pid.number && !tid.number)
        return true;
    TRY((ids.pid.i && !pid.number) ||
        perfetto_intern_id(self->profile, (int32_t)pid.value, &ids.pid, self->err));
    ids.tid.i = 0;
    TRY(!tid.number || (int32_t)tid.value == -1 ||
        perfetto_intern_id(self->profile, (int32_t)tid.value, &ids.tid, self->err));
    return perfetto_track_of_thread(tracks, ids.pid, ids.tid, &self->event.track, self->err);
}

/* These two phases say everything in their args, as they do in JSON. */
static bool add_as_json(struct reader *self, uint64_t phase) {
    struct perfetto_events *events = self->events;
    const struct perfetto_track *track = &events->tracks.rows.at[self->event.track];
    struct trace_fields *is = &events->current.is;
    bool added;
    *is = (struct trace_fields){
        .name = self->event.name, .pid = track->pid, .tid = track->tid, .time = self->event.time};
    TRY(is->pid.i || perfetto_intern_id(self->profile, 0, &is->pid, self->err));
    return phase == 'M' ? trace_names_add_metadata(&events->tracks.names, &events->current,
                                                   self->profile, self->err)
                        : trace_counters_add(&events->legacy_counters, &events->current,
                                             self->profile, &added, self->err);
}

static void read_async_id(struct reader *self) {
    struct ptop_text rest = self->legacy;
    for (struct ptop_protobuf_field field; perfetto_next(&rest, &field);) {
        if (field.number != LEGACY_ID && field.number != LEGACY_LOCAL_ID &&
            field.number != LEGACY_GLOBAL_ID)
            continue;
        self->event.id = field.value;
        self->event.scope = field.number == LEGACY_LOCAL_ID    ? TRACE_SCOPE_PROCESS
                            : field.number == LEGACY_GLOBAL_ID ? TRACE_SCOPE_GLOBAL
                                                               : TRACE_SCOPE_UNSAID;
    }
}

/* The phases are those of trace events in JSON. */
static bool add_phase(struct reader *self, uint64_t phase) {
    struct perfetto_event *event = &self->event;
    int64_t duration;
    switch (phase) {
    case 'B':
    case 'E':
        event->end = phase == 'B' ? TRACE_BEGINS : TRACE_ENDS;
        break;
    case 'X':
        duration = (int64_t)perfetto_find(self->legacy, LEGACY_DURATION_US).value;
        event->end = duration < 0
                         ? TRACE_BEGINS
                         : ptop_time_add(event->time, perfetto_scale(duration, PTOP_NS_PER_US));
        break;
    case 'b':
    case 'S':
    case 'e':
    case 'F':
        event->kind = phase == 'b' || phase == 'S' ? PERFETTO_ASYNC_BEGIN : PERFETTO_ASYNC_END;
        read_async_id(self);
        break;
    case 'i':
    case 'I':
    case 'R':
    case 'n':
    case 'T':
    case 'p':
        event->kind = PERFETTO_INSTANT;
        break;
    case 'C':
    case 'M':
        return add_as_json(self, phase);
    default:
        self->events->of_other_kinds++;
        return true;
    }
    return trace_event_keep_args(&self->events->current, self->profile, &event->payload,
                                 self->err) &&
           PTOP_PUSH(&self->events->tracks.events, self->err, *event);
}

bool perfetto_events_add(struct perfetto_events *events, struct ptop_text event,
                         struct perfetto_sequence *sequence, const int64_t *time,
                         struct ptop_profile *profile, struct ptop_error *err) {
    struct reader self = {.events = events,
                          .sequence = sequence,
                          .profile = profile,
                          .err = err,
                          .event = {.time = time ? *time : 0, .kind = PERFETTO_SLICE},
                          .has_time = time != NULL};
    struct ptop_text rest = event;
    for (struct ptop_protobuf_field field; perfetto_next(&rest, &field);)
        TRY(read_field(&self, &field));
    if (!self.has_time || self.event.time < TRACE_EARLIEST) {
        events->untimed++;
        return true;
    }
    TRY(add_extras(&self, &self.integer_tracks, &sequence->integer_tracks, &self.integers) &&
        add_extras(&self, &self.real_tracks, &sequence->real_tracks, &self.reals) &&
        find_track(&self) && override_track(&self));
    if (self.type == TYPE_COUNTER)
        return add_reading(&self, self.event.track, self.event.name, self.value);
    if (!self.event.name.i && self.legacy.len)
        self.event.name = perfetto_lookup(sequence, PERFETTO_NAMES,
                                          perfetto_find(self.legacy, LEGACY_NAME_ID).value);
    events->current.args.len = 0;
    TRY(!self.has_annotations ||
        perfetto_annotations_read(event, sequence, profile, &events->current.args, err));
    return add_phase(&self, self.type == TYPE_BEGIN ? 'B'
                            : self.type == TYPE_END ? 'E'
                            : self.type == TYPE_INSTANT
                                ? 'i'
                                : perfetto_find(self.legacy, LEGACY_PHASE).value);
}

void perfetto_events_free(struct perfetto_events *events) {
    perfetto_tracks_free(&events->tracks);
    trace_event_free(&events->current);
    trace_counters_free(&events->legacy_counters);
}
