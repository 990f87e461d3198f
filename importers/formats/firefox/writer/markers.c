/* A thread's marker table, and the schemas without which the viewer shows no field. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/formats/export_payload.h"
#include "importers/formats/firefox/writer/parts.h"

#define SPAN_TYPE "Span"
#define FRAME_TYPE "Frame"
#define UNTYPED "Arguments"

enum { MOST_SCHEMA_FIELDS = 4096 };

struct row {
    struct ptop_range time;
    ptop_payload_id payload, closing_payload;
    uint64_t frame_id; /* 0 unless it stands for a frame */
    ptop_string_id name;
    ptop_category_id category;
    bool is_instant, is_span;
};

struct table {
    struct export_job *job;
    const struct ptop_thread *thread;
    struct payload payload;
    PTOP_ARRAY(struct row) rows;
};

/* The viewer pairs the two rows of a request, and lets a screenshot last until the next. */
static bool add_marker(struct table *table, const struct ptop_marker *marker) {
    struct ptop_error *err = table->job->err;
    struct row row = {.time = marker->time,
                      .payload = marker->payload,
                      .closing_payload = marker->closing_payload,
                      .name = marker->name,
                      .category = marker->category,
                      .is_instant = marker->kind == PTOP_MARKER_INSTANT};
    const char *text = table->job->profile->payloads.at + marker->payload.i;
    if (!strstr(text, "\"Network\"") && !strstr(text, "\"CompositorScreenshot\""))
        return PTOP_PUSH(&table->rows, err, row);
    TRY(payload_read(&table->payload, table->thread, marker->payload, (ptop_payload_id){0}, err));
    row.is_instant |= ptop_text_is(table->payload.type, "CompositorScreenshot");
    if (ptop_text_is(table->payload.type, "Network") && marker->closing_payload.i) {
        struct row start = row;
        start.time.end = start.time.start;
        start.closing_payload.i = 0;
        TRY(PTOP_PUSH(&table->rows, err, start));
    }
    return PTOP_PUSH(&table->rows, err, row);
}

static bool add_spans(struct table *table, const struct ptop_series *series) {
    const struct ptop_profile *profile = table->job->profile;
    for (uint32_t i = 0; series->duration && i < series->len; i++) {
        const ptop_function_id function = ptop_stack_function(profile, series->stack[i]);
        TRY(PTOP_PUSH(&table->rows, table->job->err,
                      (struct row){.time = ptop_span_range(series, i),
                                   .name = profile->functions.at[function.i].name,
                                   .category = profile->stacks.category[series->stack[i].i],
                                   .is_span = true}));
    }
    return true;
}

static bool gather(struct table *table, bool with_frames) {
    struct export_job *job = table->job;
    for (uint32_t i = 0; i < table->thread->markers.len; i++)
        TRY(add_marker(table, &table->thread->markers.at[i]));
    for (uint32_t i = 0; i < table->thread->series.len; i++)
        TRY(add_spans(table, &table->thread->series.at[i]));
    for (uint32_t i = 0; with_frames && i < job->profile->frames.len; i++) {
        const struct ptop_frame *frame = &job->profile->frames.at[i];
        struct row row = {.time = frame->time, .frame_id = frame->id};
        TRY(ptop_intern_string(job->profile, ptop_text_of("Frame"), &row.name, job->err) &&
            PTOP_PUSH(&table->rows, job->err, row));
    }
    return true;
}

/* A payload without a type gets one, whose schema lists each key that comes by. */
static bool declare_untyped(struct table *table, struct ptop_text key) {
    struct ptop_profile *profile = table->job->profile;
    struct ptop_field_schema field = {0};
    TRY(ptop_intern_string(profile, ptop_text_of(UNTYPED), &field.payload_type, table->job->err) &&
        ptop_intern_string(profile, key, &field.key, table->job->err));
    for (uint32_t i = profile->field_schemas.len; i-- > 0;)
        if (profile->field_schemas.at[i].payload_type.i == field.payload_type.i &&
            profile->field_schemas.at[i].key.i == field.key.i)
            return true;
    return profile->field_schemas.len >= MOST_SCHEMA_FIELDS ||
           PTOP_PUSH(&profile->field_schemas, table->job->err, field);
}

/* These name stacks by the numbers of the file that they came from. */
static bool is_stale(const struct payload_member *member) {
    return (ptop_text_is(member->key, "cause") || ptop_text_is(member->key, "stack")) &&
           member->json.at[0] == '{' && memmem(member->json.at, member->json.len, "\"stack\"", 7);
}

static double milliseconds_of(const struct payload_member *member) {
    char digits[64] = "", *end;
    if (member && member->json.len < sizeof digits)
        memcpy(digits, member->json.at, member->json.len);
    const double value = strtod(digits, &end);
    return end == digits ? (double)NAN : value;
}

/* The viewer reads these from the payload, where they are on the clock of their first file. */
static bool is_moment(const struct payload *payload, struct ptop_text key) {
    if (!ptop_text_is(payload->type, "Network") && !ptop_text_is(payload->type, "IPC"))
        return false;
    return ptop_text_is(key, "startTime") || ptop_text_is(key, "endTime") ||
           ptop_text_strip_suffix(&key, "Start") || ptop_text_strip_suffix(&key, "End");
}

static void put_value(struct table *table, const struct payload_member *member, double shift) {
    struct output *out = table->job->out;
    const double moment =
        is_moment(&table->payload, member->key) ? milliseconds_of(member) + shift : (double)NAN;
    if (member->is_listed)
        put_integer(out, member->listed.i);
    else if (isfinite(moment) && fabs(shift) > 1e-6)
        put_real(out, moment);
    else if (!table->payload.type.len && strchr("[{", member->json.at[0]))
        put_json(out, "", member->json); /* a schema has no format for these */
    else
        put_spelt(out, member->json, AS_JSON_VALUE);
}

static bool put_payload(struct table *table, const struct row *row) {
    struct payload *payload = &table->payload;
    struct output *out = table->job->out;
    TRY(payload_read(payload, table->thread, row->payload, row->closing_payload, table->job->err));
    const bool is_request_end = row->closing_payload.i && ptop_text_is(payload->type, "Network");
    const double shift =
        (double)export_time(table->job, is_request_end ? row->time.end : row->time.start) /
            PTOP_NS_PER_MS -
        milliseconds_of(
            payload_find(payload, ptop_text_of(is_request_end ? "endTime" : "startTime")));
    put_json(out, "{\"type\":", payload->type.len ? payload->type : ptop_text_of(UNTYPED));
    for (uint32_t i = 0; i < payload->members.len; i++) {
        const struct payload_member *member = &payload->members.at[i];
        if (is_stale(member) || ptop_text_is(member->key, "type"))
            continue;
        TRY(payload->type.len || declare_untyped(table, member->key));
        put_json(out, ",", member->key);
        put(out, ":");
        put_value(table, member, shift);
    }
    put(out, "}");
    return true;
}

static bool put_data(struct table *table, const struct row *row) {
    struct output *out = table->job->out;
    if (row->payload.i || row->closing_payload.i)
        return put_payload(table, row);
    if (row->frame_id)
        put_format(out, "{\"type\":\"" FRAME_TYPE "\",\"id\":%" PRIu64 "}", row->frame_id);
    else
        put(out, row->is_span ? "{\"type\":\"" SPAN_TYPE "\"}" : "null");
    return true;
}

static void put_end(const struct export_job *job, const struct row *row) {
    if (row->is_instant)
        put(job->out, "null");
    else
        put_time(job, row->time.end);
}

static bool put_table(struct table *table) {
    struct export_job *job = table->job;
    struct output *out = job->out;
    const struct row *at = table->rows.at;
    const uint32_t end = table->rows.len;
    begin_table(out, "markers", end);
    PUT_COLUMN(out, "name", i, 0, end, put_integer(out, at[i].name.i));
    PUT_COLUMN(out, "startTime", i, 0, end, put_time(job, at[i].time.start));
    PUT_COLUMN(out, "endTime", i, 0, end, put_end(job, &at[i]));
    PUT_COLUMN(out, "phase", i, 0, end, put_integer(out, !at[i].is_instant));
    PUT_COLUMN(out, "category", i, 0, end, put_integer(out, firefox_category(job, at[i].category)));
    PUT_COLUMN(out, "data", i, 0, end, TRY(put_data(table, &at[i])));
    put(out, "}");
    return true;
}

bool firefox_put_markers(struct export_job *job, const struct ptop_thread *thread,
                         bool with_frames) {
    struct table table = {.job = job, .thread = thread, .payload.profile = job->profile};
    const bool ok = gather(&table, with_frames) && put_table(&table);
    payload_free(&table.payload);
    free(table.rows.at);
    return ok;
}

static int by_type(const void *left, const void *right, void *context) {
    const struct ptop_field_schema *fields = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const uint64_t first = ptop_pair(fields[a].payload_type.i, a);
    const uint64_t second = ptop_pair(fields[b].payload_type.i, b);
    return (first > second) - (first < second);
}

#define DISPLAY "\"display\":[\"marker-chart\",\"marker-table\"]"

static void put_field(struct export_job *job, const struct ptop_field_schema *field,
                      bool is_first) {
    static const char *const formats[] = {[PTOP_FIELD_PLAIN] = "string",
                                          [PTOP_FIELD_STRING_INDEX] = "unique-string",
                                          [PTOP_FIELD_SECONDS] = "seconds",
                                          [PTOP_FIELD_MILLISECONDS] = "duration",
                                          [PTOP_FIELD_MICROSECONDS] = "microseconds",
                                          [PTOP_FIELD_NANOSECONDS] = "nanoseconds",
                                          [PTOP_FIELD_BYTES] = "bytes",
                                          [PTOP_FIELD_FRACTION] = "percentage"};
    struct output *out = job->out;
    const struct ptop_text key = export_text(job, field->key);
    if (is_first) {
        put_json(out, "]},{\"name\":", export_text(job, field->payload_type));
        put(out, "," DISPLAY ",\"tableLabel\":\"{marker.data.");
        put_json_unquoted(out, key);
        put(out, "}\",\"fields\":[");
    }
    put_json(out, is_first ? "{\"key\":" : ",{\"key\":", key);
    put_json(out, ",\"label\":", field->label.i ? export_text(job, field->label) : key);
    put_format(out, ",\"format\":\"%s\"}", formats[field->format]);
}

bool firefox_put_schemas(struct export_job *job) {
    struct ptop_field_schema *fields = job->profile->field_schemas.at;
    const uint32_t count = job->profile->field_schemas.len;
    uint32_t *order;
    TRY(PTOP_NEW(order, count, job->err));
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_type, fields);
    put(job->out, ",\"markerSchema\":[{\"name\":\"" SPAN_TYPE "\"," DISPLAY
                  ",\"isStackBased\":true,\"fields\":[]},{\"name\":\"" FRAME_TYPE "\",\"display\":"
                  "[\"marker-chart\",\"marker-table\",\"timeline-overview\"],\"fields\":"
                  "[{\"key\":\"id\",\"label\":\"Frame\",\"format\":\"integer\"}");
    for (uint32_t i = 0; i < count; i++)
        put_field(job, &fields[order[i]],
                  i == 0 || fields[order[i]].payload_type.i != fields[order[i - 1]].payload_type.i);
    put(job->out, "]}]");
    free(order);
    return true;
}
