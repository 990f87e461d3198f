#include "importers/trace/event.h"

#include <math.h>

#include "core/builder.h"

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
    TRY(ptop_json_append_compact(json, args));
    args->len = args->len == strlen("{}") ? 0 : args->len;
    return true;
}

static bool read_container(struct trace_event *event, const struct ptop_json_member *member,
                           struct ptop_json *json) {
    if (member->type == PTOP_JSON_OBJECT && ptop_text_is(member->key, "args"))
        return read_args(&event->args, json);
    if (member->type == PTOP_JSON_OBJECT && ptop_text_is(member->key, "id2"))
        return read_scoped_id(event, json);
    return ptop_json_skip(json);
}

static void note_scalar(struct trace_fields *is, const struct ptop_json_member *member) {
    enum { NANOSECONDS = 3 };
    const struct ptop_text key = member->key, text = member->text;
    double weight;
    if (ptop_text_is(key, "ph")) {
        is->phase = *(member->type == PTOP_JSON_STRING && text.len == 1 ? text.at : "");
    } else if (ptop_text_is(key, "ts")) {
        is->has_time = ptop_member_scale(member, NANOSECONDS, &is->time);
    } else if (ptop_text_is(key, "dur")) {
        is->has_duration = ptop_member_scale(member, NANOSECONDS, &is->duration);
        is->has_bad_duration = !is->has_duration && member->type != PTOP_JSON_NULL;
    } else if (ptop_text_is(key, "tdur")) {
        is->has_thread_duration = ptop_member_scale(member, NANOSECONDS, &is->thread_duration);
    } else if (ptop_text_is(key, "scope") && text.len) {
        is->id += ptop_scalar_key(text);
    } else if (ptop_text_is(key, "sf") && text.len) {
        is->stack_frame = ptop_scalar_key(text);
    } else if (ptop_text_is(key, "weight") && ptop_scalar_number(text, &weight) &&
               fabs(weight) < 1e30) {
        is->weight = weight;
    }
}

static bool read_member(struct trace_event *event, const struct ptop_json_member *member,
                        struct ptop_profile *profile, struct ptop_json *json) {
    const struct ptop_text key = member->key;
    if (member->type >= PTOP_JSON_ARRAY)
        return read_container(event, member, json);
    ptop_string_id *name = ptop_text_is(key, "pid")    ? &event->is.pid
                           : ptop_text_is(key, "tid")  ? &event->is.tid
                           : ptop_text_is(key, "cat")  ? &event->is.category
                           : ptop_text_is(key, "name") ? &event->is.name
                                                       : NULL;
    if (name)
        return ptop_name_cache_intern(&event->names, profile, member->text, name, json->err);
    if (ptop_text_is(key, "id"))
        return add_id(event, member->text, json->err);
    note_scalar(&event->is, member);
    return true;
}

bool trace_event_read(struct trace_event *event, struct ptop_profile *profile,
                      struct ptop_json *json) {
    struct trace_fields *is = &event->is;
    *is = (struct trace_fields){.weight = 1};
    event->args.len = event->id_text.len = 0;
    TRY(ptop_json_enter_object(json));
    for (struct ptop_json_member member; ptop_json_next_member(json, &member);)
        TRY(read_member(event, &member, profile, json));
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
