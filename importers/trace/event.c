#include "importers/trace/event.h"

#include "core/builder.h"
#include "importers/json/scalar.h"

static bool read_name(struct ptop_json *json, struct ptop_profile *profile, ptop_string_id *last,
                      ptop_string_id *out) {
    TRY(ptop_json_intern(json, profile, last));
    *out = *last;
    return true;
}

static bool read_time(struct ptop_json *json, int64_t *out, bool *valid) {
    struct ptop_text text;
    TRY(ptop_json_scalar(json, &text));
    *valid = ptop_scalar_scale(text, 3, out);
    return true;
}

static bool read_duration(struct ptop_json *json, struct trace_fields *fields) {
    const bool is_null = ptop_json_peek(json) == PTOP_JSON_NULL;
    TRY(read_time(json, &fields->duration, &fields->has_duration));
    fields->has_bad_duration = !fields->has_duration && !is_null;
    return true;
}

static bool read_phase(struct ptop_json *json, char *out) {
    const bool is_string = ptop_json_peek(json) == PTOP_JSON_STRING;
    struct ptop_text text;
    TRY(ptop_json_scalar(json, &text));
    *out = *(is_string && text.len == 1 ? text.at : "");
    return true;
}

/* Adds to *out, so that an id and its scope make one key in either order. */
static bool read_key(struct ptop_json *json, uint64_t *out) {
    struct ptop_text text;
    TRY(ptop_json_scalar(json, &text));
    *out += text.len ? ptop_scalar_key(text) : 0;
    return true;
}

static bool read_id(struct ptop_json *json, struct trace_event *event) {
    struct ptop_text text;
    TRY(ptop_json_scalar(json, &text));
    event->is.id += ptop_scalar_key(text);
    return ptop_buffer_append(&event->id_text, text, json->err);
}

static bool read_scoped_id(struct ptop_json *json, struct trace_event *event) {
    if (ptop_json_peek(json) != PTOP_JSON_OBJECT)
        return ptop_json_skip(json);
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);) {
        event->is.id_scope = ptop_text_is(key, "global") ? TRACE_SCOPE_GLOBAL : TRACE_SCOPE_PROCESS;
        TRY(read_id(json, event));
    }
    return !json->failed;
}

static bool read_args(struct ptop_json *json, struct ptop_buffer *args) {
    args->len = 0;
    if (ptop_json_peek(json) != PTOP_JSON_OBJECT)
        return ptop_json_skip(json);
    TRY(ptop_json_append_compact(json, args));
    args->len = args->len == strlen("{}") ? 0 : args->len;
    return true;
}

static bool read_weight(struct ptop_json *json, double *out) {
    struct ptop_text text;
    double weight;
    TRY(ptop_json_scalar(json, &text));
    *out = ptop_scalar_number(text, &weight) && weight < 1e30 && weight > -1e30 ? weight : 1;
    return true;
}

static bool read_member(struct trace_event *event, struct ptop_profile *profile,
                        struct ptop_json *json, struct ptop_text key) {
    struct trace_fields *is = &event->is, *last = &event->last;
    if (ptop_text_is(key, "ph"))
        return read_phase(json, &is->phase);
    if (ptop_text_is(key, "ts"))
        return read_time(json, &is->time, &is->has_time);
    if (ptop_text_is(key, "pid"))
        return read_name(json, profile, &last->pid, &is->pid);
    if (ptop_text_is(key, "tid"))
        return read_name(json, profile, &last->tid, &is->tid);
    if (ptop_text_is(key, "name"))
        return read_name(json, profile, &last->name, &is->name);
    if (ptop_text_is(key, "cat"))
        return read_name(json, profile, &last->category, &is->category);
    if (ptop_text_is(key, "dur"))
        return read_duration(json, is);
    if (ptop_text_is(key, "args"))
        return read_args(json, &event->args);
    if (ptop_text_is(key, "tdur"))
        return read_time(json, &is->thread_duration, &is->has_thread_duration);
    if (ptop_text_is(key, "id"))
        return read_id(json, event);
    if (ptop_text_is(key, "id2"))
        return read_scoped_id(json, event);
    if (ptop_text_is(key, "scope"))
        return read_key(json, &is->id);
    if (ptop_text_is(key, "sf"))
        return read_key(json, &is->stack_frame);
    if (ptop_text_is(key, "weight"))
        return read_weight(json, &is->weight);
    return ptop_json_skip(json);
}

bool trace_event_read(struct trace_event *event, struct ptop_profile *profile,
                      struct ptop_json *json) {
    struct trace_fields *is = &event->is;
    *is = (struct trace_fields){.weight = 1};
    event->args.len = event->id_text.len = 0;
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);)
        TRY(read_member(event, profile, json, key));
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
