#include "importers/formats/v8/samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/encoding/json/scalar.h"
#include "importers/formats/v8/call_frame.h"
#include "importers/formats/v8/lines.h"

/* Ids may be 0 or negative, and a key of 0 means none. */
static uint64_t key_of(double id) {
    return fabs(id) < 0x1p62 ? (uint64_t)(int64_t)id + (UINT64_C(1) << 63) : 0;
}

/* A null leaves *out as it is. */
static bool read_number(struct ptop_json *json, double *out) {
    const enum ptop_json_type type = ptop_json_peek(json);
    struct ptop_text text;
    if (type != PTOP_JSON_STRING)
        return type == PTOP_JSON_NULL ? ptop_json_skip(json) : ptop_json_number(json, out);
    return ptop_json_string(json, &text) &&
           (ptop_scalar_number(text, out) ||
            PTOP_JSON_REFUSE(json, "a number", "\"%.*s\" is no number", PTOP_TEXT_ARG(text)));
}

static bool read_id(struct ptop_json *json, uint64_t *out) {
    double id = NAN;
    TRY(read_number(json, &id));
    *out = key_of(id);
    return true;
}

/* A node whose object is being read. */
struct open_node {
    struct v8_call_frame frame;
    uint32_t row;
    bool in_children;
};

struct node_reader {
    struct v8_run *run;
    struct ptop_profile *profile;
    struct ptop_json *json;
    PTOP_ARRAY(struct open_node) open;
};

/* Each ancestor holds an object and an array open. */
static void excuse_ancestors(const struct node_reader *reader) {
    ptop_json_excuse_depth(reader->json, reader->open.len ? (reader->open.len - 1) * 2 : 0);
}

static bool open_node(struct node_reader *reader, uint32_t parent) {
    struct v8_nodes *nodes = &reader->run->nodes;
    struct ptop_error *err = reader->json->err;
    TRY(ptop_json_enter_object(reader->json) &&
        PTOP_PUSH(&reader->open, err, (struct open_node){.row = nodes->rows.len}));
    excuse_ancestors(reader);
    return PTOP_PUSH(&nodes->rows, err, (struct v8_node){.parent = parent});
}

static bool close_node(struct node_reader *reader, const struct open_node *open) {
    reader->open.len--;
    excuse_ancestors(reader);
    TRY(!reader->json->failed);
    if (!open->frame.has_name)
        return PTOP_JSON_REFUSE(reader->json, "a callFrame or a functionName in each node",
                                "the node names no function");
    return v8_call_frame_locate(&open->frame, reader->profile,
                                &reader->run->nodes.rows.at[open->row].location, reader->json->err);
}

static bool read_child(struct node_reader *reader, uint32_t parent) {
    struct v8_link link = {.parent = parent};
    if (ptop_json_peek(reader->json) == PTOP_JSON_OBJECT)
        return open_node(reader, parent);
    return read_id(reader->json, &link.child_id) &&
           PTOP_PUSH(&reader->run->nodes.links, reader->json->err, link);
}

/* 0 for what is no line. */
static uint32_t line_of(double number) {
    return number >= 1 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static bool read_ticks(struct ptop_json *json, struct v8_nodes *nodes, struct v8_node *node) {
    double sum = 0;
    node->first_tick = nodes->ticks.len;
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json)) {
        double line = 0, ticks = 0;
        TRY(ptop_json_enter_object(json));
        for (struct ptop_text key; ptop_json_next_key(json, &key);)
            TRY(ptop_text_is(key, "line")    ? read_number(json, &line)
                : ptop_text_is(key, "ticks") ? read_number(json, &ticks)
                                             : ptop_json_skip(json));
        if (ticks > 0 && ticks < 0x1p63) {
            sum += ticks;
            TRY(PTOP_PUSH(&nodes->ticks, json->err,
                          (struct v8_tick){.line = line_of(line), .end = sum}));
        }
    }
    node->end_tick = nodes->ticks.len;
    return !json->failed;
}

static bool read_node_member(struct node_reader *reader, struct open_node *open,
                             struct ptop_text key) {
    struct v8_node *node = &reader->run->nodes.rows.at[open->row];
    struct ptop_json *json = reader->json;
    if (ptop_text_is(key, "id"))
        return read_id(json, &node->id);
    if (ptop_text_is(key, "parent"))
        return read_id(json, &node->parent_id);
    if (ptop_text_is(key, "children") && ptop_json_peek(json) != PTOP_JSON_NULL)
        return open->in_children = ptop_json_enter_array(json);
    if (ptop_text_is(key, "positionTicks") && ptop_json_peek(json) == PTOP_JSON_ARRAY)
        return read_ticks(json, &reader->run->nodes, node);
    if (ptop_text_is(key, "hitCount") || ptop_text_is(key, "selfSize")) {
        reader->run->weighs_bytes = ptop_text_is(key, "selfSize");
        return read_number(json, &node->own_weight);
    }
    const bool ok = v8_call_frame_read(&open->frame, reader->profile, json, key);
    reader->run->has_functions |= open->frame.has_name;
    return ok;
}

/* With all the nodes that it nests. */
static bool read_node(struct node_reader *reader) {
    TRY(open_node(reader, PTOP_NO_ROW));
    while (reader->open.len) {
        struct open_node *open = &reader->open.at[reader->open.len - 1];
        struct ptop_text key;
        if (open->in_children && (open->in_children = ptop_json_next_item(reader->json)))
            TRY(read_child(reader, open->row));
        else if (ptop_json_next_key(reader->json, &key))
            TRY(read_node_member(reader, open, key));
        else
            TRY(close_node(reader, open));
    }
    return true;
}

static bool read_nodes(struct v8_run *run, struct ptop_profile *profile, struct ptop_json *json,
                       bool is_list) {
    struct node_reader reader = {.run = run, .profile = profile, .json = json};
    bool ok = is_list ? ptop_json_enter_array(json) : read_node(&reader);
    while (ok && is_list && ptop_json_next_item(json))
        ok = read_node(&reader);
    free(reader.open.at);
    run->is_nested = !is_list;
    return ok && !json->failed;
}

static bool read_numbers(struct ptop_json *json, struct v8_numbers *numbers) {
    TRY(ptop_json_enter_array(json));
    for (;;) {
        TRY(PTOP_RESERVE(numbers, (size_t)numbers->len + 2, json->err));
        numbers->len += (uint32_t)ptop_json_take_numbers(json, NAN, numbers->at + numbers->len,
                                                         numbers->cap - numbers->len - 1);
        if (!ptop_json_next_item(json))
            return !json->failed;
        numbers->at[numbers->len] = NAN;
        TRY(read_number(json, &numbers->at[numbers->len++]));
    }
}

/* V8 leaves the list out of a chunk in which no sample has a line. */
static bool read_lines(struct v8_run *run, struct ptop_json *json) {
    while (run->lines.len < run->aligned)
        TRY(PTOP_PUSH(&run->lines, json->err, 0));
    return read_numbers(json, &run->lines);
}

bool v8_run_read(struct v8_run *run, struct ptop_profile *profile, struct ptop_json *json,
                 struct ptop_text key) {
    if (ptop_json_peek(json) == PTOP_JSON_NULL)
        return ptop_json_skip(json);
    if (ptop_text_is(key, "nodes") || ptop_text_is(key, "head"))
        return read_nodes(run, profile, json, ptop_text_is(key, "nodes"));
    if (ptop_text_is(key, "samples") && !ptop_json_opens_with(json, "{"))
        return run->has_samples = read_numbers(json, &run->node_ids);
    if (ptop_text_is(key, "timeDeltas"))
        return read_numbers(json, &run->deltas);
    if (ptop_text_is(key, "timestamps"))
        return read_numbers(json, &run->timestamps);
    if (ptop_text_is(key, "lines") && ptop_json_peek(json) == PTOP_JSON_ARRAY)
        return read_lines(run, json);
    double *time = ptop_text_is(key, "startTime") ? &run->start
                   : ptop_text_is(key, "endTime") ? &run->end
                                                  : NULL;
    return time && ptop_json_peek(json) == PTOP_JSON_NUMBER ? ptop_json_number(json, time)
                                                            : ptop_json_skip(json);
}

bool v8_run_align(struct v8_run *run, struct ptop_error *err) {
    while (run->deltas.len && run->deltas.len < run->node_ids.len)
        TRY(PTOP_PUSH(&run->deltas, err, 0));
    run->deltas.len = PTOP_MIN(run->deltas.len, run->node_ids.len);
    run->lines.len = PTOP_MIN(run->lines.len, run->node_ids.len);
    run->aligned = run->node_ids.len;
    return true;
}

/* 0 for what is no time. */
static int64_t nanoseconds_of(double microseconds) {
    if (!(fabs(microseconds) < 9e15))
        return 0;
    const double whole = floor(microseconds);
    return (int64_t)whole * PTOP_NS_PER_US + llround((microseconds - whole) * PTOP_NS_PER_US);
}

/* The nested layout gives its start and end in seconds. */
static int64_t bound_of(const struct v8_run *run, double time) {
    return nanoseconds_of(run->is_nested && !run->deltas.len ? time * 1e6 : time);
}

static int64_t time_of(const struct v8_run *run, uint32_t sample, int64_t previous) {
    if (sample < run->deltas.len)
        return ptop_time_add(previous, nanoseconds_of(run->deltas.at[sample]));
    if (sample < run->timestamps.len)
        return nanoseconds_of(run->timestamps.at[sample]);
    if (run->deltas.len || run->timestamps.len)
        return previous;
    const struct ptop_range whole = {bound_of(run, run->start), bound_of(run, run->end)};
    return ptop_time_add(previous, ptop_range_length(whole) / run->node_ids.len);
}

/* One for each node; NULL when no node has ticks. */
static bool count_samples(const struct v8_run *run, struct v8_scatter **out,
                          struct ptop_error *err) {
    *out = NULL;
    if (!run->nodes.ticks.len || run->lines.len)
        return true;
    TRY(PTOP_NEW(*out, run->nodes.rows.len, err));
    for (uint32_t i = 0; i < run->node_ids.len; i++) {
        const struct v8_node *node = v8_nodes_find(&run->nodes, key_of(run->node_ids.at[i]));
        if (node)
            (*out)[node - run->nodes.rows.at].samples++;
    }
    return true;
}

static bool add_samples(struct v8_run *run, struct v8_scatter *scatters,
                        struct ptop_profile *profile, struct ptop_series *series, uint64_t *strays,
                        struct ptop_error *err) {
    struct ptop_sample sample = {.time = bound_of(run, run->start), .weight = 1};
    for (uint32_t i = 0; i < run->node_ids.len; i++) {
        const struct v8_node *node = v8_nodes_find(&run->nodes, key_of(run->node_ids.at[i]));
        sample.time = time_of(run, i, sample.time);
        if (node) {
            sample.stack = node->stack;
            if (scatters)
                TRY(v8_scatter_next(&scatters[node - run->nodes.rows.at], &run->nodes, node,
                                    profile, &sample.stack, err));
            else if (i < run->lines.len)
                TRY(v8_stack_at_line(node, line_of(run->lines.at[i]), profile, &sample.stack, err));
            TRY(ptop_series_add_sample(series, &sample, err));
        } else if (strays) {
            ++*strays;
        } else {
            ptop_error_set(
                err, PTOP_E_INVALID, "the id of a node", "Record or export the capture again.",
                "the sample is of node %.15g, which the file lacks", run->node_ids.at[i]);
            ptop_error_prepend(err, "/samples/%" PRIu32, i);
            return false;
        }
    }
    return true;
}

static bool add_own_weights(const struct v8_run *run, struct ptop_profile *profile,
                            struct ptop_series *series, struct ptop_error *err) {
    struct ptop_sample sample = {.time = bound_of(run, run->start)};
    for (uint32_t row = 0; row < run->nodes.rows.len; row++) {
        const struct v8_node *node = &run->nodes.rows.at[row];
        if (!(node->own_weight > 0 && node->own_weight < 0x1p63))
            continue;
        double added = 0;
        /* The turn after the last tick takes what they leave over. */
        for (uint32_t i = node->first_tick; added < node->own_weight; i++) {
            const struct v8_tick tick = i < node->end_tick
                                            ? run->nodes.ticks.at[i]
                                            : (struct v8_tick){.end = node->own_weight};
            const double end = fmin(tick.end, node->own_weight);
            sample.weight = end - added;
            added = end;
            TRY(v8_stack_at_line(node, tick.line, profile, &sample.stack, err) &&
                ptop_series_add_sample(series, &sample, err));
        }
    }
    return true;
}

void v8_guess_interval(struct ptop_profile *profile, const struct ptop_series *series) {
    struct ptop_measure *measure = &profile->measures.at[series->measure.i];
    struct ptop_range extent;
    if (!measure->interval && series->len > 1 && ptop_series_extent(series, &extent))
        measure->interval = ptop_range_length(extent) / (series->len - 1);
}

bool v8_run_resolve(struct v8_run *run, struct ptop_profile *profile, ptop_thread_id thread,
                    uint64_t *strays, struct ptop_error *err) {
    const struct ptop_measure measure = {.unit = run->weighs_bytes ? PTOP_UNIT_BYTES
                                                                   : PTOP_UNIT_SAMPLES};
    ptop_measure_id id;
    struct ptop_series *series;
    TRY(v8_nodes_resolve(&run->nodes, profile, err) &&
        ptop_intern_measure(profile, run->weighs_bytes ? "bytes" : "cpu", measure, &id, err) &&
        ptop_intern_series(profile, thread, id, &series, err));
    if (!run->has_samples || run->weighs_bytes)
        return add_own_weights(run, profile, series, err);
    struct v8_scatter *scatters;
    const bool ok = count_samples(run, &scatters, err) &&
                    add_samples(run, scatters, profile, series, strays, err);
    free(scatters);
    TRY(ok);
    v8_guess_interval(profile, series);
    return true;
}

void v8_run_free(struct v8_run *run) {
    v8_nodes_free(&run->nodes);
    free(run->node_ids.at);
    free(run->deltas.at);
    free(run->lines.at);
    free(run->timestamps.at);
    *run = (struct v8_run){0};
}
