/* importers/formats/trace_event/stacks.h: the stack samples in a trace: V8's chunks, and the
 * format's own "samples" and "stackFrames". */
#ifndef PTOP_IMPORTERS_FORMATS_TRACE_EVENT_STACKS_H
#define PTOP_IMPORTERS_FORMATS_TRACE_EVENT_STACKS_H

#include "importers/formats/trace_event/event.h"
#include "importers/formats/v8/samples.h"

struct trace_run {
    struct v8_run v8;
    ptop_string_id pid, tid;
    bool was_announced; /* by a Profile event, which names the sampled thread */
};

struct trace_sample {
    int64_t time;
    uint64_t stack_frame;
    double weight;
    ptop_string_id pid, tid;
};

struct trace_stacks {
    PTOP_ARRAY(struct trace_run) runs;
    struct ptop_map run_rows; /* from process and id to a row plus one */
    PTOP_ARRAY(struct trace_sample) samples;
    struct v8_nodes frames;
};

struct trace_names;

/* Whether the event is a Profile, a ProfileChunk or a CpuProfile. */
bool trace_is_v8_event(const struct trace_event *event, const struct ptop_profile *profile);
/* `json` has just read the event, and gives a fault its place. */
bool trace_stacks_add_v8_event(struct trace_stacks *stacks, const struct trace_event *event,
                               struct ptop_profile *profile, struct ptop_json *json);
bool trace_stacks_read_frames(struct trace_stacks *stacks, struct trace_names *names,
                              struct ptop_profile *profile, struct ptop_json *json);
/* *strays counts the samples whose stack is missing. */
bool trace_stacks_resolve(struct trace_stacks *stacks, struct trace_names *names,
                          struct ptop_profile *profile, uint64_t *strays, struct ptop_error *err);
void trace_stacks_free(struct trace_stacks *stacks);

#endif
