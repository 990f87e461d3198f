#include "record/collector/measures/zones.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/model/builder.h"

/* What one call works on. */
struct reading {
    struct ptop_zones *zones;
    struct ptop_zone_stream *stream;
    struct ptop_profile *profile;
    struct ptop_series *series;
    struct ptop_error *err;
};

struct ptop_zones ptop_zones_of(struct ptop_profile *profile, struct ptop_bounds *bounds) {
    return (struct ptop_zones){.profile = profile,
                               .bounds = bounds,
                               .frames = {.profile = profile, .bounds = bounds},
                               .gpu = {.profile = profile, .bounds = bounds}};
}

static bool declare(struct ptop_zones *zones, struct ptop_error *err) {
    struct ptop_profile *profile = zones->profile;
    const struct ptop_measure measure = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    struct ptop_category category = {.color = PTOP_COLOR_BLUE};
    zones->is_declared = true;
    return ptop_intern_measure(profile, "zones", measure, &zones->measure, err) &&
           ptop_intern_string(profile, ptop_text_of("Zones"), &category.name, err) &&
           ptop_intern_category(profile, category, &zones->category, err) &&
           ptop_declare_field(profile, "Zone", "argument", "Argument", err) &&
           ptop_declare_field(profile, "Zone", "text", "Text", err) &&
           ptop_declare_field(profile, "Message", "text", "Text", err) &&
           ptop_declare_field(profile, "Skip", "reason", "Reason", err);
}

static bool learn_name(const struct reading *reading, const struct ptop_event *event) {
    struct ptop_zone_stream *stream = reading->stream;
    while (stream->names.len <= event->name)
        TRY(PTOP_PUSH(&stream->names, reading->err, (struct ptop_known_name){0}));
    stream->names.at[event->name] = (struct ptop_known_name){0};
    return ptop_intern_string(reading->profile, event->text, &stream->names.at[event->name].text,
                              reading->err);
}

static bool name_of(const struct reading *reading, uint32_t id, ptop_string_id *out) {
    *out =
        id < reading->stream->names.len ? reading->stream->names.at[id].text : (ptop_string_id){0};
    return out->i ||
           ptop_intern_string(reading->profile, ptop_text_of("[unnamed]"), out, reading->err);
}

static bool find_stack(const struct reading *reading, uint32_t id, ptop_stack_id parent,
                       struct ptop_known_name *known) {
    struct ptop_function function = {0};
    struct ptop_location location = {.category = reading->zones->category};
    TRY(known->location.i ||
        (name_of(reading, id, &function.name) &&
         ptop_intern_function(reading->profile, &function, &location.function, reading->err) &&
         ptop_intern_location(reading->profile, &location, &known->location, reading->err)));
    known->last_parent = parent;
    return ptop_intern_stack(reading->profile, parent, known->location, &known->last_stack,
                             reading->err);
}

static bool admit(const struct reading *reading, int64_t time) {
    struct ptop_bounds *bounds = reading->zones->bounds;
    if (ptop_bounds_admit(bounds, time))
        return true;
    if (time < bounds->closing_time)
        ptop_frame_log_note_loss(&reading->zones->frames);
    return false;
}

/* A zone's note is its stack, or 0 if it is left out. One is admitted as it begins, so that no
 * zone that is kept lacks its parent. */
static bool begin_zone(const struct reading *reading, const struct ptop_event *event) {
    if (!admit(reading, event->time))
        return true;
    struct ptop_zone_stream *stream = reading->stream;
    const uint32_t id = event->zone->name;
    const ptop_stack_id parent = {stream->decoder.open.len > 1 ? event->zone[-1].note : 0};
    struct ptop_known_name untold = {0},
                           *known = id < stream->names.len ? &stream->names.at[id] : &untold;
    TRY((known->last_stack.i && known->last_parent.i == parent.i) ||
        find_stack(reading, id, parent, known));
    event->zone->note = known->last_stack.i;
    return true;
}

/* The innermost zone's, for the caller to free; NULL if it has none. */
static char *take_text(struct ptop_zone_stream *stream, uint32_t depth) {
    const bool has_text =
        stream->texts.len && stream->texts.at[stream->texts.len - 1].depth == depth;
    return has_text ? stream->texts.at[--stream->texts.len].text : NULL;
}

static bool keep_text(const struct reading *reading, const struct ptop_event *event) {
    struct ptop_zone_stream *stream = reading->stream;
    const uint32_t depth = ptop_zone_depth(&stream->decoder, event->zone);
    free(take_text(stream, depth));
    TRY(PTOP_RESERVE(&stream->texts, (size_t)stream->texts.len + 1, reading->err));
    char *text = ptop_text_copy(event->text, reading->err);
    stream->texts.at[stream->texts.len] = (struct ptop_zone_text){depth, text};
    stream->texts.len += text != NULL;
    return text != NULL;
}

static bool add_marker(const struct reading *reading, struct ptop_marker marker) {
    marker.category = reading->zones->category;
    return PTOP_PUSH(&reading->profile->threads.at[reading->stream->thread.i].markers, reading->err,
                     marker);
}

/* A span has no room for an argument or a text, so a marker over the same time carries them. */
static bool annotate(const struct reading *reading, const struct ptop_open_zone *zone,
                     struct ptop_range time, const char *text) {
    struct ptop_buffer *json = &reading->zones->payload;
    struct ptop_error *err = reading->err;
    struct ptop_marker marker = {.time = time, .kind = PTOP_MARKER_INTERVAL};
    json->len = 0;
    TRY(ptop_buffer_append(json, ptop_text_of("{\"type\":\"Zone\""), err));
    TRY(!zone->has_argument ||
        ptop_buffer_printf(json, err, ",\"argument\":%" PRId64, zone->argument));
    TRY(!text || (ptop_buffer_append(json, ptop_text_of(",\"text\":"), err) &&
                  ptop_buffer_append_json(json, ptop_text_of(text), err)));
    return ptop_buffer_append(json, ptop_text_of("}"), err) &&
           ptop_add_payload(reading->profile, ptop_buffer_text(json), &marker.payload, err) &&
           name_of(reading, zone->name, &marker.name) && add_marker(reading, marker);
}

static bool add_span(const struct reading *reading, const struct ptop_event *event,
                     const char *text) {
    const struct ptop_open_zone *zone = event->zone;
    const int64_t end =
        PTOP_MAX(zone->start, PTOP_MIN(event->time, reading->zones->bounds->closing_time));
    const struct ptop_span span = {.start = zone->start,
                                   .duration = end - zone->start,
                                   .stack = {zone->note},
                                   .has_parent =
                                       reading->stream->decoder.open.len && zone[-1].note};
    reading->zones->bounds->outcome->zones++;
    return ptop_series_add_span(reading->series, &span, reading->err) &&
           (!(text || zone->has_argument) ||
            annotate(reading, zone, (struct ptop_range){zone->start, end}, text));
}

static bool end_zone(const struct reading *reading, const struct ptop_event *event) {
    char *text = take_text(reading->stream, reading->stream->decoder.open.len);
    if (!text)
        return !event->zone->note || add_span(reading, event, NULL);
    const bool ok = !event->zone->note || add_span(reading, event, text);
    free(text);
    return ok;
}

static bool add_note(const struct reading *reading, const struct ptop_event *event) {
    const bool is_skip = event->type == PTOP_EVENT_SKIP;
    struct ptop_marker marker = {.time = {event->time, event->time}};
    return (is_skip ? name_of(reading, event->name, &marker.name)
                    : ptop_intern_string(reading->profile, ptop_text_of("Message"), &marker.name,
                                         reading->err)) &&
           ptop_add_text_payload(reading->profile, is_skip ? "Skip" : "Message",
                                 is_skip ? "reason" : "text", event->text, &marker.payload,
                                 reading->err) &&
           add_marker(reading, marker);
}

static bool plot(const struct reading *reading, const struct ptop_event *event) {
    struct ptop_profile *profile = reading->profile;
    struct ptop_counter counter = {.pid = profile->threads.at[reading->stream->thread.i].pid,
                                   .unit = PTOP_UNIT_COUNT};
    TRY(name_of(reading, event->name, &counter.name));
    uint32_t *row =
        ptop_map_slot(&reading->zones->counter_rows,
                      ptop_pair(reading->stream->process, counter.name.i), reading->err);
    TRY(row && (*row || PTOP_PUSH(&profile->counters, reading->err, counter)));
    *row = *row ? *row : profile->counters.len;
    return ptop_counter_add(&profile->counters.at[*row - 1], event->time, event->value,
                            reading->err);
}

static bool add_gpu_zone(struct reading *reading, const struct ptop_event *event) {
    struct ptop_zone_stream *stream = reading->stream;
    ptop_string_id name;
    /* The thread's series may move. */
    return name_of(reading, event->name, &name) &&
           ptop_gpu_zones_add(&reading->zones->gpu, stream->thread, &stream->gpu_path, name, event,
                              reading->err) &&
           ptop_intern_series(reading->profile, stream->thread, reading->zones->measure,
                              &reading->series, reading->err);
}

static bool enter_event(struct reading *reading, const struct ptop_event *event) {
    switch (event->type) {
    case PTOP_EVENT_BEGIN:
        return begin_zone(reading, event);
    case PTOP_EVENT_END:
        return end_zone(reading, event);
    case PTOP_EVENT_TEXT:
        return keep_text(reading, event);
    case PTOP_EVENT_NAME:
        return learn_name(reading, event);
    case PTOP_EVENT_FRAME:
        return ptop_frame_log_mark(&reading->zones->frames, reading->stream,
                                   reading->stream->thread, event, reading->err);
    case PTOP_EVENT_PLOT:
        return !isfinite(event->value) || !admit(reading, event->time) || plot(reading, event);
    case PTOP_EVENT_MESSAGE:
    case PTOP_EVENT_SKIP:
        return !admit(reading, event->time) || add_note(reading, event);
    case PTOP_EVENT_GPU:
        return add_gpu_zone(reading, event);
    case PTOP_EVENT_GPU_LOSS:
        if (event->lost)
            ptop_frame_log_note_loss(&reading->zones->frames);
        return ptop_gpu_zones_note_loss(&reading->zones->gpu, event, reading->err);
    case PTOP_EVENT_GAP:
        ptop_frame_log_note_loss(&reading->zones->frames);
        reading->stream->gpu_path.len = 0;
        break;
    }
    return true;
}

/* The fast path: zone starts whose stack is known, and zone ends with nothing to add. Returns
 * whether it stopped at an event that needs the slow path. */
static bool enter_plain_zones(const struct reading *reading, struct ptop_event *left_over) {
    struct ptop_zone_stream *stream = reading->stream;
    struct ptop_bounds *bounds = reading->zones->bounds;
    if (bounds->event_limit || ptop_bounds_have_all_frames(bounds) || stream->texts.len)
        return false;
    const struct ptop_series series = *reading->series;
    const struct ptop_known_name *const names = stream->names.at;
    const uint32_t name_count = stream->names.len, end = ptop_series_spare_end(reading->series);
    struct ptop_decoder decoder = stream->decoder;
    struct ptop_event event = {0};
    uint32_t row = series.len;
    bool is_plain = true;
    while (is_plain && row < end && ptop_decoder_next_plain(&decoder, &event)) {
        struct ptop_open_zone *zone = event.zone;
        const uint32_t parent = zone == decoder.open.at ? 0 : zone[-1].note;
        if (event.type == PTOP_EVENT_BEGIN) {
            is_plain = zone->name < name_count && names[zone->name].last_stack.i &&
                       names[zone->name].last_parent.i == parent;
            zone->note = is_plain ? names[zone->name].last_stack.i : 0;
        } else if ((is_plain = zone->note && !zone->has_argument)) {
            series.time[row] = zone->start;
            series.duration[row] = event.time - zone->start;
            series.stack[row].i = zone->note;
            series.has_parent[row++] = parent != 0;
        }
    }
    bounds->outcome->zones += row - series.len;
    ptop_series_count_spans(reading->series, row);
    stream->decoder = decoder;
    *left_over = (struct ptop_event){.type = event.type, .time = event.time, .zone = event.zone};
    return !is_plain;
}

static bool read_events(struct ptop_zones *zones, struct ptop_zone_stream *stream,
                        struct ptop_error *err) {
    struct reading reading = {zones, stream, zones->profile, NULL, err};
    TRY(zones->is_declared || declare(zones, err));
    TRY(ptop_intern_series(zones->profile, stream->thread, zones->measure, &reading.series, err));
    struct ptop_event event;
    enum ptop_decoded decoded = PTOP_DECODED_EVENT;
    while (enter_plain_zones(&reading, &event) ||
           (decoded = ptop_decoder_next(&stream->decoder, &event, err)) == PTOP_DECODED_EVENT)
        TRY(enter_event(&reading, &event));
    return decoded == PTOP_DECODED_ALL;
}

bool ptop_zones_enter(struct ptop_zones *zones, struct ptop_zone_stream *stream,
                      const uint64_t *words, size_t count, struct ptop_error *err) {
    ptop_decoder_feed(&stream->decoder, words, count);
    return read_events(zones, stream, err);
}

bool ptop_zones_end_stream(struct ptop_zones *zones, struct ptop_zone_stream *stream, int64_t time,
                           struct ptop_error *err) {
    struct ptop_decoder *decoder = &stream->decoder;
    struct ptop_outcome *outcome = zones->bounds->outcome;
    ptop_frame_log_end_owner(&zones->frames, stream);
    ptop_decoder_feed(decoder, NULL, 0);
    ptop_decoder_end_all(decoder, time);
    TRY(read_events(zones, stream, err));
    if (decoder->cut_short == 0 || outcome->has_unbalanced_zones)
        return true;
    const struct reading reading = {zones, stream, zones->profile, NULL, err};
    ptop_string_id name;
    outcome->has_unbalanced_zones = true;
    return name_of(&reading, decoder->first_unbalanced_name, &name) &&
           ptop_add_warning(
               zones->profile, err,
               "the begins and ends of the zone \"%.200s\" do not pair up, so its times are wrong",
               ptop_string(zones->profile, name));
}

void ptop_zone_stream_free(struct ptop_zone_stream *stream) {
    if (!stream)
        return;
    for (uint32_t i = 0; i < stream->texts.len; i++)
        free(stream->texts.at[i].text);
    free(stream->texts.at);
    free(stream->names.at);
    free(stream->gpu_path.at);
    ptop_decoder_free(&stream->decoder);
    free(stream);
}

void ptop_zones_free(struct ptop_zones *zones) {
    ptop_map_free(&zones->counter_rows);
    ptop_buffer_free(&zones->payload);
}
