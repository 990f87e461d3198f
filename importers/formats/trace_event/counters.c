#include "importers/formats/trace_event/counters.h"

#include <stdlib.h>

#include "core/base/sort.h"
#include "core/model/builder.h"
#include "importers/encoding/json/payload.h"
#include "importers/encoding/json/scalar.h"

struct reading {
    struct trace_counters *counters;
    const struct trace_event *event;
    struct ptop_profile *profile;
    bool added;
};

static bool append_word(struct ptop_buffer *name, struct ptop_text word, struct ptop_error *err) {
    return !word.len || ((!name->len || ptop_buffer_append(name, ptop_text_of(" "), err)) &&
                         ptop_buffer_append(name, word, err));
}

/* The event's name, its id, and the key unless that adds nothing. */
static bool name_counter(const struct reading *reading, struct ptop_text key, ptop_string_id *out,
                         struct ptop_error *err) {
    struct ptop_buffer *name = &reading->counters->name;
    const struct ptop_text title = ptop_string_text(reading->profile, reading->event->is.name);
    const bool is_plain = title.len && (ptop_text_is(key, "value") || ptop_text_equal(key, title));
    name->len = 0;
    return append_word(name, title, err) &&
           append_word(name, ptop_buffer_text(&reading->event->id_text), err) &&
           (is_plain || append_word(name, key, err)) &&
           ptop_intern_string(reading->profile, ptop_buffer_text(name), out, err);
}

static bool add_member(void *context, struct ptop_text key, struct ptop_text text,
                       const double *number, struct ptop_error *err) {
    (void)number; /* Bazel writes its numbers as strings */
    struct reading *reading = context;
    struct ptop_profile *profile = reading->profile;
    struct ptop_counter counter = {.pid = reading->event->is.pid, .unit = PTOP_UNIT_COUNT};
    double value;
    if (!ptop_scalar_number(text, &value))
        return true;
    TRY(name_counter(reading, key, &counter.name, err));
    uint32_t *row =
        ptop_map_slot(&reading->counters->rows, ptop_pair(counter.pid.i, counter.name.i), err);
    TRY(row && (*row || PTOP_PUSH(&profile->counters, err, counter)));
    *row = *row ? *row : profile->counters.len;
    reading->added = true;
    return ptop_counter_add(&profile->counters.at[*row - 1], reading->event->is.time, value, err);
}

bool trace_counters_add(struct trace_counters *counters, const struct trace_event *event,
                        struct ptop_profile *profile, bool *added, struct ptop_error *err) {
    struct reading reading = {counters, event, profile, false};
    TRY(!event->args.len ||
        ptop_payload_parse(ptop_buffer_text(&event->args), add_member, &reading, err));
    *added = reading.added;
    return true;
}

struct point {
    int64_t time;
    double value;
};

static inline bool is_earlier(const void *a, const void *b) {
    return ((const struct point *)a)->time < ((const struct point *)b)->time;
}

static bool sort_readings(struct ptop_counter *counter, struct ptop_error *err) {
    uint32_t in_order = 1;
    while (in_order < counter->len && counter->time[in_order - 1] <= counter->time[in_order])
        in_order++;
    if (in_order >= counter->len)
        return true;
    struct point *points;
    TRY(PTOP_NEW(points, counter->len, err));
    for (uint32_t i = 0; i < counter->len; i++)
        points[i] = (struct point){counter->time[i], counter->value[i]};
    const bool ok = ptop_sort(points, counter->len, sizeof *points, is_earlier, err);
    for (uint32_t i = 0; i < counter->len; i++) {
        counter->time[i] = points[i].time;
        counter->value[i] = points[i].value;
    }
    free(points);
    return ok;
}

bool trace_counters_sort(struct ptop_profile *profile, struct ptop_error *err) {
    for (uint32_t i = 0; i < profile->counters.len; i++)
        TRY(sort_readings(&profile->counters.at[i], err));
    return true;
}

void trace_counters_free(struct trace_counters *counters) {
    ptop_map_free(&counters->rows);
    ptop_buffer_free(&counters->name);
}
