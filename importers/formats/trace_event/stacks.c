#include "importers/formats/trace_event/stacks.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/encoding/json/scalar.h"
#include "importers/formats/trace_event/names.h"

bool trace_is_v8_event(const struct trace_event *event, const struct ptop_profile *profile) {
    const struct ptop_text name = ptop_string_text(profile, event->is.name);
    if (event->is.phase == 'P')
        return ptop_text_is(name, "Profile") || ptop_text_is(name, "ProfileChunk");
    return (event->is.phase == 'I' || event->is.phase == 'i' || event->is.phase == 'X') &&
           ptop_text_is(name, "CpuProfile") && event->args.len &&
           strstr(event->args.at, "\"cpuProfile\":{");
}

/* The members of a run are spread over args, args.data and args.data.cpuProfile. */
static bool read_args(struct v8_run *run, struct ptop_profile *profile, struct ptop_json *args) {
    TRY(ptop_json_enter_object(args));
    for (uint32_t open = 1; open && !args->failed;) {
        struct ptop_text key;
        if (!ptop_json_next_key(args, &key))
            open--;
        else if (ptop_json_peek(args) == PTOP_JSON_OBJECT &&
                 (ptop_text_is(key, "data") || ptop_text_is(key, "cpuProfile")))
            open += ptop_json_enter_object(args);
        else
            TRY(v8_run_read(run, profile, args, key));
    }
    return !args->failed && v8_run_align(run, args->err);
}

/* Chunks come from the sampler's thread, so only their process and id tell whose they are. */
static bool find_run(struct trace_stacks *stacks, const struct trace_fields *event,
                     struct ptop_text name, struct trace_run **out, struct ptop_error *err) {
    const bool announces = ptop_text_is(name, "Profile");
    uint32_t alone = 0, *row = &alone;
    if (event->phase == 'P')
        TRY(row = ptop_map_slot(&stacks->run_rows, event->id ^ ptop_pair(event->pid.i, 0), err));
    if (!*row || (announces && stacks->runs.at[*row - 1].was_announced)) {
        TRY(PTOP_PUSH(&stacks->runs, err, (struct trace_run){.v8.has_samples = true}));
        *row = stacks->runs.len;
    }
    struct trace_run *run = *out = &stacks->runs.at[*row - 1];
    if (announces || !run->pid.i) {
        run->pid = event->pid;
        run->tid = event->tid;
        run->v8.start = event->has_time ? (double)event->time / PTOP_NS_PER_US : 0;
        run->was_announced = announces;
    }
    return true;
}

bool trace_stacks_add_v8_event(struct trace_stacks *stacks, const struct trace_event *event,
                               struct ptop_profile *profile, struct ptop_json *json) {
    struct trace_run *run;
    TRY(find_run(stacks, &event->is, ptop_string_text(profile, event->is.name), &run, json->err));
    if (!event->args.len)
        return true;
    struct ptop_error fault;
    struct ptop_json args;
    ptop_json_open_text(&args, ptop_buffer_text(&event->args), &fault);
    const bool ok = read_args(&run->v8, profile, &args);
    ptop_json_close(&args);
    if (ok)
        return true;
    if (fault.code == PTOP_E_INVALID)
        return PTOP_JSON_REFUSE(json, fault.expected, "in args%s: %s", fault.path, fault.message);
    *json->err = fault;
    return false;
}

static bool read_frame(struct v8_node *node, struct trace_names *names,
                       struct ptop_profile *profile, struct ptop_json *json) {
    ptop_string_id name = {0}, category = {0};
    struct ptop_text parent;
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);) {
        if (ptop_text_is(key, "parent")) {
            TRY(ptop_json_scalar(json, &parent));
            node->parent_id = parent.len ? ptop_scalar_key(parent) : 0;
        } else {
            TRY(ptop_text_is(key, "name")       ? ptop_json_intern(json, profile, &name)
                : ptop_text_is(key, "category") ? ptop_json_intern(json, profile, &category)
                                                : ptop_json_skip(json));
        }
    }
    return !json->failed &&
           trace_location(names, profile, name, category, &node->location, json->err);
}

bool trace_stacks_read_frames(struct trace_stacks *stacks, struct trace_names *names,
                              struct ptop_profile *profile, struct ptop_json *json) {
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text id; ptop_json_next_key(json, &id);) {
        struct v8_node node = {.id = ptop_scalar_key(id), .parent = PTOP_NO_ROW};
        TRY(read_frame(&node, names, profile, json) &&
            PTOP_PUSH(&stacks->frames.rows, json->err, node));
    }
    return !json->failed;
}

static bool add_samples(const struct trace_stacks *stacks, struct trace_names *names,
                        struct ptop_profile *profile, uint64_t *strays, struct ptop_error *err) {
    ptop_measure_id measure;
    struct ptop_series *series = NULL;
    TRY(ptop_intern_measure(profile, "cpu", (struct ptop_measure){0}, &measure, err));
    for (uint32_t i = 0; i < stacks->samples.len; i++) {
        const struct trace_sample *raw = &stacks->samples.at[i];
        const struct v8_node *node = v8_nodes_find(&stacks->frames, raw->stack_frame);
        ptop_thread_id thread;
        *strays += !node;
        TRY(!node ||
            (trace_thread(names, profile, raw->pid, raw->tid, &thread, err) &&
             ptop_intern_series(profile, thread, measure, &series, err) &&
             ptop_series_add_sample(
                 series, &(struct ptop_sample){raw->time, node->stack, raw->weight, 0}, err)));
    }
    if (series)
        v8_guess_interval(profile, series);
    return true;
}

bool trace_stacks_resolve(struct trace_stacks *stacks, struct trace_names *names,
                          struct ptop_profile *profile, uint64_t *strays, struct ptop_error *err) {
    for (uint32_t i = 0; i < stacks->runs.len; i++) {
        struct trace_run *run = &stacks->runs.at[i];
        ptop_thread_id thread;
        TRY(!run->v8.node_ids.len ||
            (trace_thread(names, profile, run->pid, run->tid, &thread, err) &&
             v8_run_resolve(&run->v8, profile, thread, strays, err)));
        v8_run_free(&run->v8);
    }
    if (!stacks->samples.len)
        return true;
    TRY_AT(err, v8_nodes_resolve(&stacks->frames, profile, err), "/stackFrames");
    return add_samples(stacks, names, profile, strays, err);
}

void trace_stacks_free(struct trace_stacks *stacks) {
    for (uint32_t i = 0; i < stacks->runs.len; i++)
        v8_run_free(&stacks->runs.at[i].v8);
    free(stacks->runs.at);
    free(stacks->samples.at);
    ptop_map_free(&stacks->run_rows);
    v8_nodes_free(&stacks->frames);
}
