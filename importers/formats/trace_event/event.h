/* importers/formats/trace_event/event.h: one event's members, whatever their order and spelling. */
#ifndef PTOP_IMPORTERS_FORMATS_TRACE_EVENT_EVENT_H
#define PTOP_IMPORTERS_FORMATS_TRACE_EVENT_EVENT_H

#include "core/model/profile.h"
#include "importers/encoding/json/member_cache.h"
#include "importers/encoding/json/scalar.h"

enum trace_scope {
    TRACE_SCOPE_UNSAID,
    TRACE_SCOPE_PROCESS,
    TRACE_SCOPE_GLOBAL,
    TRACE_SCOPE_TRACK, /* the id alone pairs the edges */
};

/* Start with {0}, and reuse it for each event. */
struct trace_event {
    struct trace_fields {
        char phase; /* 0 when there is none */
        bool has_time, has_duration, has_thread_duration, has_bad_duration;
        ptop_string_id name, category, pid, tid;
        int64_t time, duration, thread_duration;
        uint64_t id, stack_frame; /* keys; 0 when there is none */
        enum trace_scope id_scope;
        double weight;
    } is;
    struct ptop_buffer args; /* a JSON object that is not empty, or nothing */
    struct ptop_buffer id_text;
    struct ptop_name_cache names;
    struct ptop_json_member_cache member_cache;
};

/* The next value is an object. A member of the wrong type counts as absent. */
bool trace_event_read(struct trace_event *event, struct ptop_profile *profile,
                      struct ptop_json *json);
/* Stores the args, if there are any, as a marker's payload. */
bool trace_event_keep_args(const struct trace_event *event, struct ptop_profile *profile,
                           ptop_payload_id *out, struct ptop_error *err);
void trace_event_free(struct trace_event *event);

#endif
