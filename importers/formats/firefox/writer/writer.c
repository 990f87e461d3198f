/* The Firefox Profiler's processed format. A thread has one table of samples, which takes the
 * default measure, and two for allocations. */
#include <math.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "core/model/facts.h"
#include "core/model/measures.h"
#include "core/model/self_time.h"
#include "importers/formats/firefox/raw.h"
#include "importers/formats/firefox/writer/parts.h"

static struct ptop_measure default_measure(const struct ptop_profile *profile) {
    return profile->measures.len ? profile->measures.at[profile->default_measure.i]
                                 : (struct ptop_measure){0};
}

static void put_weight(struct output *out, double weight, enum ptop_unit unit) {
    if (unit != PTOP_UNIT_NANOSECONDS)
        put_real(out, weight);
    else if (weight == floor(weight) && fabs(weight) < 0x1p63)
        put_decimal(out, (int64_t)weight, MILLISECOND_DECIMALS);
    else
        put_real(out, weight / PTOP_NS_PER_MS);
}

/* Leaves the table open. */
static bool put_events(struct export_job *job, const char *key, const struct ptop_series *series,
                       enum ptop_unit unit) {
    struct output *out = job->out;
    const uint32_t end = series->len;
    uint32_t *order;
    TRY(export_order_samples(series, &order, job->err));
    begin_table(out, key, end);
    put_format(out, ",\"weightType\":\"%s\"",
               unit == PTOP_UNIT_NANOSECONDS ? "tracing-ms"
               : unit == PTOP_UNIT_BYTES     ? "bytes"
                                             : "samples");
    PUT_COLUMN(out, "stack", i, 0, end, put_row(out, series->stack[order[i]].i, "null"));
    PUT_COLUMN(out, "time", i, 0, end, put_time(job, series->time[order[i]]));
    if (series->weight || unit != PTOP_UNIT_SAMPLES)
        PUT_COLUMN(out, "weight", i, 0, end,
                   put_weight(out, ptop_sample_weight(series, order[i]), unit));
    else
        put(out, ",\"weight\":null");
    if (series->cpu)
        PUT_COLUMN(out, "threadCPUDelta", i, 0, end, put_real(out, series->cpu[order[i]]));
    free(order);
    return true;
}

static bool add_stretch(void *series, struct ptop_stretch stretch, struct ptop_error *err) {
    const struct ptop_sample sample = {
        .time = stretch.time.start,
        .stack = stretch.stack,
        .weight = (double)ptop_time_subtract(stretch.time.end, stretch.time.start)};
    return ptop_series_add_sample(series, &sample, err);
}

static bool put_samples(struct export_job *job, const struct ptop_thread *thread) {
    const struct ptop_profile *profile = job->profile;
    const struct ptop_series *series = ptop_thread_series(thread, profile->default_measure);
    struct ptop_series made = {0};
    const bool ok =
        (!series || !series->duration ||
         ptop_stretches_visit(&profile->stacks, series,
                              (struct ptop_stretch_visitor){add_stretch, NULL, &made}, job->err)) &&
        put_events(job, "samples", series && !series->duration ? series : &made,
                   default_measure(profile).unit);
    put(job->out, "}");
    ptop_series_free(&made);
    return ok;
}

static bool gather_bytes(struct export_job *job, const struct ptop_thread *thread, const char *name,
                         double sign, struct ptop_series *out) {
    for (uint32_t s = 0; s < thread->series.len; s++) {
        const struct ptop_series *series = &thread->series.at[s];
        if (series->duration || series->measure.i == job->profile->default_measure.i ||
            strcmp(export_measure_name(job, series->measure), name) != 0)
            continue;
        job->holds_measure[series->measure.i] = true;
        for (uint32_t row = 0; row < series->len; row++) {
            const struct ptop_sample sample = {.time = series->time[row],
                                               .stack = series->stack[row],
                                               .weight = sign * ptop_sample_weight(series, row)};
            TRY(ptop_series_add_sample(out, &sample, job->err));
        }
    }
    return true;
}

static bool put_allocations(struct export_job *job, const struct ptop_thread *thread) {
    struct ptop_series native = {0}, script = {0};
    bool ok = gather_bytes(job, thread, "alloc-bytes", 1, &native) &&
              gather_bytes(job, thread, "freed-bytes", -1, &native) &&
              gather_bytes(job, thread, "js-alloc-bytes", 1, &script);
    if (ok && native.len) {
        ok = put_events(job, "nativeAllocations", &native, PTOP_UNIT_BYTES);
        put(job->out, "}");
    }
    if (ok && script.len) {
        ok = put_events(job, "jsAllocations", &script, PTOP_UNIT_BYTES);
        put_repeated(job->out, "className", script.len, "\"\"");
        put_repeated(job->out, "typeName", script.len, "\"\"");
        put_repeated(job->out, "coarseType", script.len, "\"\"");
        put_repeated(job->out, "inNursery", script.len, "false");
        put(job->out, "}");
    }
    ptop_series_free(&native);
    ptop_series_free(&script);
    return ok;
}

static void put_number_or_text(struct output *out, struct ptop_text text) {
    uint64_t number;
    if (ptop_text_to_u64(text, &number) && number <= INT32_MAX)
        put_integer(out, (int64_t)number);
    else
        put_json(out, "", text);
}

static struct ptop_text text_or(const struct export_job *job, ptop_string_id id,
                                const char *other) {
    return id.i ? export_text(job, id) : ptop_text_of(other);
}

/* `main_threads` maps a process to 1 more than the row of its first thread. */
static bool put_thread(struct export_job *job, uint32_t row, struct ptop_map *main_threads) {
    const struct ptop_thread *thread = &job->profile->threads.at[row];
    struct output *out = job->out;
    uint32_t *first = ptop_map_slot(main_threads, thread->pid.i, job->err);
    TRY(first);
    *first = *first ? *first : row + 1;
    put_json(out, row ? ",\n{\"name\":" : "\n{\"name\":", text_or(job, thread->name, "thread"));
    if (thread->process_name.i)
        put_json(out, ",\"processName\":", export_text(job, thread->process_name));
    put_json(out, ",\"pid\":", text_or(job, thread->pid, "0"));
    put(out, ",\"tid\":");
    if (thread->tid.i)
        put_number_or_text(out, export_text(job, thread->tid));
    else
        put_integer(out, row);
    put_format(out,
               ",\"isMainThread\":%s,\"processType\":\"default\",\"processStartupTime\":0,"
               "\"processShutdownTime\":null,\"registerTime\":0,\"unregisterTime\":null,"
               "\"pausedRanges\":[]",
               *first == row + 1 ? "true" : "false");
    TRY(put_samples(job, thread) && put_allocations(job, thread) &&
        firefox_put_markers(job, thread, row == 0));
    put(out, "}");
    return true;
}

/* The viewer wants changes, and adds them up. */
static void put_counter(struct export_job *job, const struct ptop_counter *counter,
                        const struct ptop_map *main_threads) {
    struct output *out = job->out;
    const bool in_bytes = counter->unit == PTOP_UNIT_BYTES;
    const uint32_t thread = PTOP_MAX(ptop_map_get(main_threads, counter->pid.i), 1) - 1;
    put_json(out, "\n{\"name\":", export_text(job, counter->name));
    put_json(out, ",\"description\":", export_text(job, counter->description));
    put_json(out, ",\"pid\":",
             text_or(job, counter->pid.i ? counter->pid : job->profile->threads.at[0].pid, "0"));
    put_format(out, ",\"category\":\"%s\",\"mainThreadIndex\":%u", in_bytes ? "Memory" : "Other",
               thread);
    put_json(out, ",\"display\":{\"label\":", export_text(job, counter->name));
    put_format(out,
               ",\"graphType\":\"line-accumulated\",\"unit\":\"%s\",\"color\":\"orange\","
               "\"markerSchemaLocation\":null,\"sortWeight\":50,\"tooltipRows\":[{\"type\":"
               "\"value\",\"source\":\"accumulated\",\"format\":{\"unit\":\"%s\"},"
               "\"label\":\"above the lowest value\"}]}",
               in_bytes ? "bytes" : "", in_bytes ? "bytes" : "number");
    begin_table(out, "samples", counter->len);
    PUT_COLUMN(out, "time", i, 0, counter->len, put_time(job, counter->time[i]));
    PUT_COLUMN(out, "count", i, 0, counter->len,
               put_real(out, counter->value[i] - (i ? counter->value[i - 1] : 0)));
    put(out, "}}");
}

static void put_category(struct export_job *job, uint32_t index) {
    static const char *const colors[PTOP_COLOR_COUNT] = {
        "grey",      "transparent", "red",    "orange",  "yellow", "green",
        "lightblue", "blue",        "purple", "magenta", "brown"};
    const uint32_t usual = job->profile->default_category.i;
    const struct ptop_category *category =
        &job->profile->categories.at[index ? index + (index >= usual) : usual];
    put_json(job->out, "{\"name\":", export_text(job, category->name));
    put_format(job->out, ",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
               colors[index ? category->color : PTOP_COLOR_GREY]);
}

static void put_entry(struct output *out, struct ptop_text label, struct ptop_text value) {
    put_json(out, ",{\"format\":\"string\",\"label\":", label);
    put_json(out, ",\"value\":", value);
    put(out, "}");
}

static void put_facts(struct export_job *job) {
    const struct ptop_profile *profile = job->profile;
    struct output *out = job->out;
    for (size_t i = 0; i < RAW_FACT_COUNT; i++) {
        struct ptop_text text = ptop_fact(profile, raw_facts[i].label);
        const char *key = raw_facts[i].key;
        if (!text.len && strcmp(key, "product") != 0)
            continue;
        if (!text.len && job->options->title)
            text = ptop_text_of(job->options->title);
        put_format(out, ",\"%s\":", key);
        if (strcmp(key, "logicalCPUs") == 0)
            put_number_or_text(out, text);
        else
            put_json(out, "", text);
    }
    if (job->losses.len)
        put_json(out, ",\"" EXPORT_LOSSES_KEY "\":", job->losses);
    put(out, ",\"extra\":[{\"label\":\"Capture\",\"entries\":[{\"format\":\"string\","
             "\"label\":\"Written by\",\"value\":\"ptop " PTOP_VERSION "\"}");
    if (job->losses.len)
        put_entry(out, ptop_text_of("Completeness"), job->losses);
    for (uint32_t i = 0; i < profile->facts.len; i++)
        put_entry(out, export_text(job, profile->facts.at[i].label),
                  export_text(job, profile->facts.at[i].value));
    put(out, "]}]");
}

/* Else the viewer would ask a server for names that the file has. */
static bool has_names(const struct ptop_profile *profile) {
    bool has_address = false;
    for (uint32_t i = 1; i < profile->locations.len; i++) {
        const struct ptop_location *location = &profile->locations.at[i];
        if (!(location->flags & PTOP_LOCATION_HAS_ADDRESS))
            continue;
        if (strncmp(ptop_function_name(profile, location->function), "0x", 2) != 0)
            return true;
        has_address = true;
    }
    return !has_address;
}

static bool put_meta(struct export_job *job) {
    const struct ptop_profile *profile = job->profile;
    struct output *out = job->out;
    const int64_t interval = default_measure(profile).interval;
    put(out, ",\n\"meta\":{\"version\":32,\"preprocessedProfileVersion\":70,"
             "\"processType\":0,\"stackwalk\":1,\"sourceCodeIsNotOnSearchfox\":true,"
             "\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"},"
             "\"interval\":");
    put_decimal(out, interval ? interval : PTOP_NS_PER_MS, MILLISECOND_DECIMALS);
    put(out, ",\"startTime\":");
    put_integer(out, export_start_date(profile) * (PTOP_NS_PER_S / PTOP_NS_PER_MS));
    put_format(out, ",\"symbolicated\":%s", has_names(profile) ? "true" : "false");
    PUT_COLUMN(out, "categories", i, 0, profile->categories.len - 1, put_category(job, i));
    put_facts(job);
    TRY(firefox_put_schemas(job));
    put(out, "}");
    return true;
}

/* The viewer wants a thread and a grey category, whatever else is missing. */
static bool supply_defaults(struct export_job *job) {
    struct ptop_profile *profile = job->profile;
    struct ptop_category other = {.color = PTOP_COLOR_GREY};
    TRY(profile->threads.len || ptop_add_thread(profile, &(ptop_thread_id){0}, job->err));
    return profile->default_category.i ||
           (ptop_intern_string(profile, ptop_text_of("Other"), &other.name, job->err) &&
            ptop_intern_category(profile, other, &profile->default_category, job->err));
}

static bool report(struct export_job *job) {
    const struct ptop_profile *profile = job->profile;
    for (ptop_measure_id id = {0}; id.i < profile->measures.len; id.i++) {
        const bool is_default = id.i == profile->default_measure.i;
        job->holds_measure[id.i] |= is_default;
        if (profile->measures.at[id.i].kind != PTOP_SPANS || !ptop_measure_has_events(profile, id))
            continue;
        job->holds_measure[id.i] = true;
        TRY(export_note(job, "the spans of %.100s have become markers%s",
                        export_measure_name(job, id),
                        is_default ? ", and samples of their self time" : ""));
    }
    TRY(!profile->frames.len || export_note(job, "frames have become markers named Frame"));
    return export_list_omissions(job, HOLDS_ALL_BUT_LABELS);
}

bool export_firefox(struct export_job *job) {
    const struct ptop_profile *profile = job->profile;
    struct output *out = job->out;
    TRY(supply_defaults(job));
    struct ptop_map main_threads = {0};
    bool ok = true;
    put(out, "{\"threads\":[");
    for (uint32_t i = 0; ok && i < profile->threads.len; i++)
        ok = put_thread(job, i, &main_threads);
    put(out, "],\"pages\":[]");
    if (ok)
        PUT_COLUMN(out, "counters", i, 0, profile->counters.len,
                   put_counter(job, &profile->counters.at[i], &main_threads));
    ptop_map_free(&main_threads);
    TRY(ok && put_meta(job) && firefox_put_tables(job));
    put(out, "}\n");
    return report(job);
}
