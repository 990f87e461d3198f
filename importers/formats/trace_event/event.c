#include "importers/formats/trace_event/event.h"

#include <math.h>

#include "core/model/builder.h"

/* Adds to the key, so that an id and its scope make one in either order. */
static bool add_id(struct trace_event *event, struct ptop_text text, struct ptop_error *err) {
    event->is.id += ptop_scalar_key(text);
    return ptop_buffer_append(&event->id_text, text, err);
}

static bool read_scoped_id(struct trace_event *event, struct ptop_json *json) {
    TRY(ptop_json_enter_object(json));
    for (struct ptop_json_member id; ptop_json_next_member(json, &id);) {
        event->is.id_scope =
            ptop_text_is(id.key, "global") ? TRACE_SCOPE_GLOBAL : TRACE_SCOPE_PROCESS;
        TRY(add_id(event, id.text, json->err) && ptop_json_skip_rest(json, &id));
    }
    return !json->failed;
}

static bool read_args(struct ptop_buffer *args, struct ptop_json *json) {
    args->len = 0;
    if (ptop_json_take_empty_object(json))
        return true;
    TRY(ptop_json_append_compact(json, args));
    args->len = args->len == strlen("{}") ? 0 : args->len;
    return true;
}

enum field {
    OTHER,
    PHASE,
    TIME,
    DURATION,
    THREAD_DURATION,
    PID,
    TID,
    NAME,
    CATEGORY,
    ARGS,
    ID,
    SCOPED_ID,
    SCOPE,
    STACK_FRAME,
    WEIGHT,
    FIELD_COUNT
};

static enum field field_of(struct ptop_text key) {
    static const struct ptop_text keys[FIELD_COUNT] = {
        [PHASE] = {"ph", 2},       [TIME] = {"ts", 2},
        [DURATION] = {"dur", 3},   [THREAD_DURATION] = {"tdur", 4},
        [PID] = {"pid", 3},        [TID] = {"tid", 3},
        [NAME] = {"name", 4},      [CATEGORY] = {"cat", 3},
        [ARGS] = {"args", 4},      [ID] = {"id", 2},
        [SCOPED_ID] = {"id2", 3},  [SCOPE] = {"scope", 5},
        [STACK_FRAME] = {"sf", 2}, [WEIGHT] = {"weight", 6}};
    for (enum field field = PHASE; field < FIELD_COUNT; field++)
        if (ptop_short_text_equal(keys[field], key))
            return field;
    return OTHER;
}

static bool read_container(struct trace_event *event, enum field field, enum ptop_json_type type,
                           struct ptop_json *json) {
    if (type == PTOP_JSON_OBJECT && field == ARGS)
        return read_args(&event->args, json);
    if (type == PTOP_JSON_OBJECT && field == SCOPED_ID)
        return read_scoped_id(event, json);
    return ptop_json_skip(json);
}

static inline bool read_name(struct trace_event *event, struct ptop_json_cached_member *cached,
                             struct ptop_profile *profile, ptop_string_id *out,
                             struct ptop_error *err) {
    out->i = cached->value_note;
    TRY(cached->is_repeat ||
        ptop_name_cache_intern(&event->names, profile, cached->member.text, out, err));
    cached->value_note = out->i;
    return true;
}

static bool read_scalar(struct trace_event *event, struct ptop_json_cached_member *cached,
                        struct ptop_profile *profile, struct ptop_error *err) {
    enum { NANOSECONDS = 3 };
    const struct ptop_json_member *member = &cached->member;
    const struct ptop_text text = member->text;
    struct trace_fields *is = &event->is;
    double weight;
    switch (cached->key_note) {
    case PID:
        return read_name(event, cached, profile, &is->pid, err);
    case TID:
        return read_name(event, cached, profile, &is->tid, err);
    case NAME:
        return read_name(event, cached, profile, &is->name, err);
    case CATEGORY:
        return read_name(event, cached, profile, &is->category, err);
    case ID:
        return add_id(event, text, err);
    case PHASE:
        is->phase = *(member->type == PTOP_JSON_STRING && text.len == 1 ? text.at : "");
        break;
    case TIME:
        is->has_time = ptop_member_scale(member, NANOSECONDS, &is->time);
        break;
    case DURATION:
        is->has_duration = ptop_member_scale(member, NANOSECONDS, &is->duration);
        is->has_bad_duration = !is->has_duration && member->type != PTOP_JSON_NULL;
        break;
    case THREAD_DURATION:
        is->has_thread_duration = ptop_member_scale(member, NANOSECONDS, &is->thread_duration);
        break;
    case SCOPE:
        is->id += text.len ? ptop_scalar_key(text) : 0;
        break;
    case STACK_FRAME:
        is->stack_frame = text.len ? ptop_scalar_key(text) : 0;
        break;
    case WEIGHT:
        is->weight = ptop_scalar_number(text, &weight) && fabs(weight) < 1e30 ? weight : 1;
        break;
    }
    return true;
}

bool trace_event_read(struct trace_event *event, struct ptop_profile *profile,
                      struct ptop_json *json) {
    struct trace_fields *is = &event->is;
    *is = (struct trace_fields){.weight = 1};
    event->args.len = event->id_text.len = 0;
    TRY(ptop_json_enter_object(json));
    struct ptop_json_cached_member *cached;
    for (size_t place = 0;
         (cached = ptop_json_next_cached_member(json, &event->member_cache, place)); place++) {
        if (cached->has_new_key)
            cached->key_note = field_of(cached->member.key);
        TRY(cached->member.type >= PTOP_JSON_ARRAY
                ? read_container(event, (enum field)cached->key_note, cached->member.type, json)
                : read_scalar(event, cached, profile, json->err));
    }
    TRY(!json->failed &&
        (is->pid.i || ptop_intern_string(profile, ptop_text_of("0"), &is->pid, json->err)));
    /* uftrace leaves out the id of a process's main thread. */
    is->tid = is->tid.i ? is->tid : is->pid;
    return true;
}

/* Chrome wraps the args of most events in one member, "data", which would hide them in a list. */
static struct ptop_text unwrap(struct ptop_text args) {
    struct ptop_text inside = args, value;
    if (!ptop_text_strip_prefix(&inside, "{\"data\":") || inside.at[0] != '{')
        return args;
    struct ptop_error ignored;
    struct ptop_json json;
    ptop_json_open_text(&json, inside, &ignored);
    const bool is_alone = ptop_json_raw(&json, &value) && value.len + 1 == inside.len;
    ptop_json_close(&json);
    return is_alone ? value : args;
}

bool trace_event_keep_args(const struct trace_event *event, struct ptop_profile *profile,
                           ptop_payload_id *out, struct ptop_error *err) {
    out->i = 0;
    return !event->args.len ||
           ptop_add_payload(profile, unwrap(ptop_buffer_text(&event->args)), out, err);
}

void trace_event_free(struct trace_event *event) {
    ptop_buffer_free(&event->args);
    ptop_buffer_free(&event->id_text);
}
