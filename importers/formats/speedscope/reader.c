#include "importers/formats/speedscope/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/encoding/json/scalar.h"
#include "importers/formats/speedscope/file.h"
#include "importers/symbols/origin.h"

/* Frames that differ only in their line, as py-spy writes them, are places in one function. */
static bool read_frame(struct ptop_json *json, struct ptop_profile *profile,
                       ptop_location_id *out) {
    struct ptop_function function = {0};
    struct ptop_location location = {0};
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);)
        TRY(ptop_text_is(key, "name")   ? ptop_json_intern(json, profile, &function.name)
            : ptop_text_is(key, "file") ? ptop_json_intern(json, profile, &function.file)
            : ptop_text_is(key, "line") ? ptop_json_position(json, 1, &location.line)
                                        : ptop_json_skip(json));
    TRY(!json->failed && (function.name.i || ptop_intern_string(profile, ptop_text_of("(unnamed)"),
                                                                &function.name, json->err)));
    return ptop_intern_symbol(profile, ptop_string_text(profile, function.name), &function.name,
                              json->err) &&
           ptop_intern_function(profile, &function, &location.function, json->err) &&
           ptop_intern_location(profile, &location, out, json->err);
}

static bool read_frames(struct speedscope_file *file, struct ptop_profile *profile,
                        struct ptop_json *json) {
    TRY(file->has_frames = ptop_json_enter_array(json));
    while (ptop_json_next_item(json)) {
        ptop_location_id location;
        TRY(read_frame(json, profile, &location) && PTOP_PUSH(&file->frames, json->err, location));
    }
    return !json->failed;
}

static bool read_shared(struct speedscope_file *file, struct ptop_profile *profile,
                        struct ptop_json *json) {
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);)
        TRY(ptop_text_is(key, "frames") ? read_frames(file, profile, json) : ptop_json_skip(json));
    return !json->failed;
}

static bool read_value(struct ptop_json *json, double *out) {
    TRY(ptop_json_number(json, out));
    return fabs(*out) < 1e30 ||
           PTOP_JSON_REFUSE(json, "a value below 1e30", "the value is %g", *out);
}

static bool read_frame_index(struct speedscope_file *file, struct ptop_json *json, uint32_t *out) {
    double index;
    TRY(ptop_json_number(json, &index));
    if (!(index >= 0 && index < PTOP_MAX_ROWS) || index != (uint32_t)index)
        return PTOP_JSON_REFUSE(json, "an index into shared.frames", "the frame is %.15g", index);
    *out = (uint32_t)index;
    if (*out >= PTOP_MAX(file->frames_needed, file->frames.len)) {
        file->frames_needed = *out + 1;
        ptop_json_locate(json, &file->highest_frame);
    }
    return true;
}

static bool enter_call(struct speedscope_file *file, uint32_t frame, uint32_t *call,
                       struct ptop_error *err) {
    const uint32_t parent = *call, guess = file->calls.at[parent].latest_child;
    if (guess && file->calls.at[guess].frame == frame) {
        *call = guess;
        return true;
    }
    uint32_t *known = ptop_map_slot(&file->call_index, ptop_pair(parent, frame), err);
    TRY(known &&
        (*known || PTOP_PUSH(&file->calls, err, (struct speedscope_call){parent, frame, 0})));
    *call = *known = *known ? *known : file->calls.len - 1;
    file->calls.at[parent].latest_child = *call;
    return true;
}

/* A stack mostly begins as the one before does, and that part needs no parsing or look-up. */
static bool read_stack(struct speedscope_file *file, struct ptop_json *json, uint32_t *call) {
    enum { BATCH = 256 };
    uint32_t frames[BATCH + 1];
    ptop_json_begin_raw(json);
    TRY(ptop_json_enter_array(json));
    file->last_path.len =
        (uint32_t)ptop_json_take_repeats(json, ptop_buffer_text(&file->last_stack));
    *call = file->last_path.len ? file->last_path.at[file->last_path.len - 1] : 0;
    for (bool more = true; more;) {
        const uint32_t known = PTOP_MAX(file->frames_needed, file->frames.len);
        const size_t count = ptop_json_take_indexes(json, known, frames, BATCH);
        more = ptop_json_next_item(json);
        TRY(!more || read_frame_index(file, json, &frames[count]));
        for (size_t i = 0; i < count + more; i++)
            TRY(enter_call(file, frames[i], call, json->err) &&
                PTOP_PUSH(&file->last_path, json->err, *call));
    }
    file->last_stack.len = 0;
    return !json->failed &&
           ptop_buffer_append(&file->last_stack, ptop_json_end_raw(json), json->err);
}

static bool read_samples(struct speedscope_file *file, struct speedscope_track *track,
                         struct ptop_json *json) {
    TRY(ptop_json_enter_array(json));
    for (uint32_t call; ptop_json_next_item(json);)
        TRY(read_stack(file, json, &call) && PTOP_PUSH(&track->calls, json->err, call));
    return !json->failed;
}

static bool read_weights(struct speedscope_track *track, struct ptop_json *json) {
    TRY(ptop_json_enter_array(json));
    for (double weight; ptop_json_next_item(json);)
        TRY(read_value(json, &weight) && PTOP_PUSH(&track->values, json->err, weight));
    return !json->failed;
}

struct event {
    char type;
    uint32_t frame;
    double at;
};

static bool read_event(struct speedscope_file *file, struct ptop_json *json, struct event *out) {
    *out = (struct event){0, PTOP_NO_ROW, NAN};
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key, type; ptop_json_next_key(json, &key);) {
        if (ptop_text_is(key, "type")) {
            TRY(ptop_json_string(json, &type));
            out->type = *(type.len == 1 ? type.at : "");
        } else {
            TRY(ptop_text_is(key, "at")      ? read_value(json, &out->at)
                : ptop_text_is(key, "frame") ? read_frame_index(file, json, &out->frame)
                                             : ptop_json_skip(json));
        }
    }
    if ((out->type != 'O' && out->type != 'C') || out->frame == PTOP_NO_ROW || isnan(out->at))
        return PTOP_JSON_REFUSE(json, "a type of \"O\" or \"C\", a frame and an \"at\"",
                                "the event lacks its type, its frame or its time");
    return file->looks_right = !json->failed;
}

static bool read_events(struct speedscope_file *file, struct speedscope_track *track,
                        struct ptop_json *json) {
    uint32_t call = 0;
    double latest = -INFINITY;
    TRY(ptop_json_enter_array(json));
    for (struct event event; ptop_json_next_item(json); latest = event.at) {
        TRY(read_event(file, json, &event));
        if (event.at < latest)
            return PTOP_JSON_REFUSE(json, "events in order of time",
                                    "event %" PRIu32 " goes back in time, from %.15g to %.15g",
                                    track->calls.len, latest, event.at);
        if (event.type == 'O')
            TRY(enter_call(file, event.frame, &call, json->err));
        else if (call && file->calls.at[call].frame == event.frame)
            call = file->calls.at[call].parent;
        else
            return PTOP_JSON_REFUSE(json, "events that close the innermost open frame",
                                    "event %" PRIu32 " closes frame %" PRIu32 ", %s",
                                    track->calls.len, event.frame,
                                    call ? "which is not the innermost" : "but none is open");
        TRY(PTOP_PUSH(&track->calls, json->err, call) &&
            PTOP_PUSH(&track->values, json->err, event.at));
    }
    return !json->failed;
}

static bool read_unit(struct speedscope_track *track, struct ptop_json *json) {
    static const struct {
        const char *name;
        enum ptop_unit unit;
        double scale;
    } units[] = {{"none", PTOP_UNIT_SAMPLES, 1},
                 {"bytes", PTOP_UNIT_BYTES, 1},
                 {"nanoseconds", PTOP_UNIT_NANOSECONDS, 1},
                 {"microseconds", PTOP_UNIT_NANOSECONDS, PTOP_NS_PER_US},
                 {"milliseconds", PTOP_UNIT_NANOSECONDS, PTOP_NS_PER_MS},
                 {"seconds", PTOP_UNIT_NANOSECONDS, PTOP_NS_PER_S}};
    struct ptop_text name;
    TRY(ptop_json_string(json, &name));
    for (size_t i = 0; i < PTOP_COUNT(units); i++) {
        if (ptop_text_is(name, units[i].name)) {
            track->unit = units[i].unit;
            track->scale = units[i].scale;
            return true;
        }
    }
    return PTOP_JSON_REFUSE(json, "none, bytes, nanoseconds, microseconds, milliseconds or seconds",
                            "the unit \"%.*s\" is unknown", PTOP_TEXT_ARG(name));
}

static bool read_type(struct speedscope_file *file, struct ptop_json *json) {
    struct ptop_text type;
    TRY(ptop_json_string(json, &type));
    if (!ptop_text_is(type, "sampled") && !ptop_text_is(type, "evented"))
        return PTOP_JSON_REFUSE(json, "\"sampled\" or \"evented\"", "the type \"%.*s\" is unknown",
                                PTOP_TEXT_ARG(type));
    return file->looks_right = true;
}

static bool read_track_member(struct speedscope_file *file, struct ptop_profile *profile,
                              struct ptop_json *json, struct ptop_text key) {
    struct speedscope_track *track = &file->tracks.at[file->tracks.len - 1];
    const bool is_events = ptop_text_is(key, "events"), is_samples = ptop_text_is(key, "samples");
    if (ptop_json_peek(json) == PTOP_JSON_NULL || ptop_json_opens_with(json, "]"))
        return ptop_json_skip(json);
    if (is_events || is_samples || ptop_text_is(key, "weights")) {
        if (track->is_evented || (is_events && (track->calls.len || track->values.len)))
            return PTOP_JSON_REFUSE(json, "either events, or samples and weights",
                                    "the profile has events twice, or samples too");
        track->is_evented = is_events;
        return is_events    ? read_events(file, track, json)
               : is_samples ? read_samples(file, track, json)
                            : read_weights(track, json);
    }
    return ptop_text_is(key, "type")         ? read_type(file, json)
           : ptop_text_is(key, "unit")       ? read_unit(track, json)
           : ptop_text_is(key, "name")       ? ptop_json_intern(json, profile, &track->name)
           : ptop_text_is(key, "startValue") ? read_value(json, &track->start)
           : ptop_text_is(key, "endValue")   ? read_value(json, &track->end)
                                             : ptop_json_skip(json);
}

static bool read_tracks(struct speedscope_file *file, struct ptop_profile *profile,
                        struct ptop_json *json) {
    TRY(file->has_profiles = ptop_json_enter_array(json));
    TRY(file->calls.len || PTOP_PUSH(&file->calls, json->err, (struct speedscope_call){0}));
    while (ptop_json_next_item(json)) {
        TRY(ptop_json_enter_object(json) &&
            PTOP_PUSH(&file->tracks, json->err, (struct speedscope_track){.scale = 1}));
        for (struct ptop_text key; ptop_json_next_key(json, &key);)
            TRY(read_track_member(file, profile, json, key));
        const struct speedscope_track *track = &file->tracks.at[file->tracks.len - 1];
        if (track->calls.len != track->values.len)
            return PTOP_JSON_REFUSE(json, "one weight for each sample",
                                    "the profile has %" PRIu32 " samples, but %" PRIu32 " weights",
                                    track->calls.len, track->values.len);
    }
    return !json->failed;
}

static bool claims(struct ptop_text key, struct ptop_json *json) {
    if (ptop_json_peek(json) == PTOP_JSON_STRING &&
        (ptop_text_is(key, "$schema") || ptop_text_is(key, "name") ||
         ptop_text_is(key, "exporter") || ptop_text_is(key, "version")))
        return true;
    /* A Firefox profile has a "shared" too. */
    return ptop_text_is(key, "profiles") ||
           (ptop_text_is(key, "shared") && ptop_json_opens_with(json, "\"frames\""));
}

static bool read_member(void *state, struct ptop_import *import, struct ptop_json *json,
                        struct ptop_text key) {
    struct speedscope_file *file = state;
    if (ptop_text_is(key, "profiles"))
        return read_tracks(file, import->profile, json);
    if (ptop_text_is(key, "shared"))
        return read_shared(file, import->profile, json);
    if (!ptop_text_is(key, "$schema"))
        return ptop_json_intern(json, import->profile,
                                ptop_text_is(key, "name")       ? &file->name
                                : ptop_text_is(key, "exporter") ? &file->exporter
                                                                : &file->version);
    struct ptop_text schema;
    TRY(ptop_json_string(json, &schema));
    file->has_schema = ptop_text_contains(schema, ptop_text_of("speedscope"));
    return true;
}

static enum ptop_match match(const void *state) {
    const struct speedscope_file *file = state;
    return file->has_schema || file->looks_right || (file->has_frames && file->has_profiles)
               ? PTOP_MATCH_SURE
               : PTOP_MATCH_NO;
}

static bool finish(void *state, struct ptop_import *import, const struct ptop_error *foreign,
                   struct ptop_error *err) {
    (void)foreign;
    struct speedscope_file *file = state;
    struct ptop_profile *profile = import->profile;
    if (!file->has_frames || !file->has_profiles) {
        ptop_error_set(err, PTOP_E_INVALID, "\"profiles\", and \"frames\" in \"shared\"",
                       SPEEDSCOPE_HINT, "this looks like a speedscope file, but it has no %s",
                       file->has_frames ? "profiles" : "frames");
        ptop_error_prepend(err, "%s", "");
        return false;
    }
    if (file->frames_needed > file->frames.len) {
        ptop_error_set(err, PTOP_E_INVALID, "an index into shared.frames", SPEEDSCOPE_HINT,
                       "the frame is %" PRIu32 ", but there are %" PRIu32 " frames",
                       file->frames_needed - 1, file->frames.len);
        ptop_error_prepend(err, "%s", file->highest_frame.path);
        return false;
    }
    profile->format = "speedscope";
    profile->format_version = file->version;
    return ptop_add_fact(profile, "Name", ptop_string_text(profile, file->name), err) &&
           ptop_add_fact(profile, "Written by", ptop_string_text(profile, file->exporter), err) &&
           speedscope_resolve(file, profile, err);
}

static void release(void *state) {
    struct speedscope_file *file = state;
    for (uint32_t i = 0; i < file->tracks.len; i++)
        speedscope_track_free(&file->tracks.at[i]);
    free(file->tracks.at);
    free(file->frames.at);
    free(file->calls.at);
    free(file->last_path.at);
    ptop_buffer_free(&file->last_stack);
    ptop_map_free(&file->call_index);
}

const struct ptop_json_format ptop_speedscope_format = {
    sizeof(struct speedscope_file), claims, read_member, match, finish, release, NULL};
