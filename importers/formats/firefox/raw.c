#include "importers/formats/firefox/raw.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/formats/firefox/events.h"
#include "importers/formats/firefox/meta.h"
#include "importers/io/background_jobs.h"

#define EVENT_COLUMNS \
    "time", "timeDeltas", "stack", "weight", "duration", "threadCPUDelta", "memoryAddress", "count"
const struct table_layout raw_event_layout = {.names = {EVENT_COLUMNS}};
static const struct table_layout sample_layout = {.names = {EVENT_COLUMNS}, .is_short_lived = true};
static const struct table_layout stack_layout = {
    .names = {"frame", "prefix", "prefixOffset", "category"}};
static const struct table_layout frame_layout = {.names = {"location", "relevantForJS", "func",
                                                           "flags", "line", "category", "address",
                                                           "lib", "inlineDepth"}};
static const struct table_layout function_layout = {
    .names = {"name", "flags", "isJS", "relevantForJS", "resource", "fileName", "source",
              "lineNumber", "columnNumber"}};
static const struct table_layout resource_layout = {.names = {"name", "type", "lib"}};
static const struct table_layout source_layout = {.names = {"filename", "id", "uuid"}};
static const struct table_layout marker_layout = {
    .names = {"name", "time", "startTime", "endTime", "phase", "category", "data"},
    .has_payloads = true};

static bool read_string_array(struct ptop_json *json, struct ptop_profile *profile,
                              struct raw_tables *tables) {
    tables->has_strings = true;
    tables->strings.len = 0;
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json)) {
        struct ptop_text text = {"", 0};
        ptop_string_id id;
        TRY(ptop_json_peek(json) == PTOP_JSON_NULL ? ptop_json_skip(json)
                                                   : ptop_json_string(json, &text));
        TRY(ptop_intern_string(profile, text, &id, json->err) &&
            PTOP_PUSH(&tables->strings, json->err, id));
    }
    return !json->failed;
}

static bool read_string_table(struct ptop_json *json, struct ptop_profile *profile,
                              struct raw_tables *tables) {
    if (ptop_json_peek(json) != PTOP_JSON_OBJECT)
        return read_string_array(json, profile, tables);
    /* Some versions of the viewer saved their in-memory table as it was. */
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);)
        TRY(ptop_text_is(key, "_array") ? read_string_array(json, profile, tables)
                                        : ptop_json_skip(json));
    return !json->failed;
}

/* Skips a member that is none of the tables. */
static bool read_tables_member(struct ptop_json *json, const struct ptop_import *import,
                               struct raw_tables *tables, struct ptop_text key) {
    if (ptop_text_is(key, "stringArray"))
        return tables->has_string_array = read_string_array(json, import->profile, tables);
    if (ptop_text_is(key, "stringTable") && !tables->has_string_array)
        return read_string_table(json, import->profile, tables);
    if (ptop_text_is(key, "stackTable"))
        return table_read(json, import, &stack_layout, &tables->stacks);
    if (ptop_text_is(key, "frameTable"))
        return table_read(json, import, &frame_layout, &tables->frames);
    if (ptop_text_is(key, "funcTable"))
        return table_read(json, import, &function_layout, &tables->functions);
    if (ptop_text_is(key, "resourceTable"))
        return table_read(json, import, &resource_layout, &tables->resources);
    if (ptop_text_is(key, "sources"))
        return table_read(json, import, &source_layout, &tables->sources);
    if (ptop_text_is(key, "libs"))
        return meta_read_libraries(json, import->profile, &tables->libraries);
    return ptop_json_skip(json);
}

static void free_samples(struct raw_samples *samples) {
    if (!samples)
        return;
    ptop_series_free(&samples->series);
    table_free(&samples->table);
    free(samples);
}

static bool condense(void *samples, struct ptop_error *err) {
    return events_condense_samples(samples, err);
}

static bool read_samples(struct ptop_json *json, const struct ptop_import *import,
                         struct raw_thread *thread) {
    /* The cells of a table that waits take memory, so few may, and no huge one. */
    enum { FEWEST_ROWS = 2048, MOST_ROWS = 1 << 18, MOST_WAITING = 3 };
    TRY(ptop_background_jobs_await(import->jobs, thread->samples ? 0 : MOST_WAITING, json->err));
    free_samples(thread->samples);
    TRY(PTOP_NEW(thread->samples, 1, json->err) &&
        table_read(json, import, &sample_layout, &thread->samples->table));
    const uint32_t rows = thread->samples->table.length;
    if (rows < FEWEST_ROWS || rows > MOST_ROWS)
        return events_condense_samples(thread->samples, json->err);
    ptop_background_jobs_post(
        import->jobs, (struct ptop_background_job){.run = condense, .subject = thread->samples});
    return true;
}

static bool read_thread_member(struct ptop_json *json, const struct ptop_import *import,
                               struct raw_thread *thread, struct ptop_text key) {
    ptop_string_id *text = ptop_text_is(key, "name")          ? &thread->name
                           : ptop_text_is(key, "processName") ? &thread->process_name
                           : ptop_text_is(key, "pid")         ? &thread->pid
                           : ptop_text_is(key, "tid")         ? &thread->tid
                                                              : NULL;
    if (text)
        return meta_read_text(json, import->profile, text);
    if (ptop_text_is(key, "samples"))
        return read_samples(json, import, thread);
    if (ptop_text_is(key, "markers"))
        return table_read(json, import, &marker_layout, &thread->markers);
    if (ptop_text_is(key, "jsAllocations"))
        return table_read(json, import, &raw_event_layout, &thread->js_allocations);
    if (ptop_text_is(key, "nativeAllocations"))
        return table_read(json, import, &raw_event_layout, &thread->native_allocations);
    return read_tables_member(json, import, &thread->tables, key);
}

static bool keep_quoted_process(struct ptop_json *json, struct raw_process *process) {
    struct ptop_text text;
    TRY(PTOP_RESERVE(&process->quoted_processes, (size_t)process->quoted_processes.len + 1,
                     json->err));
    TRY(ptop_json_string(json, &text));
    char *copy = ptop_text_copy(text, json->err);
    process->quoted_processes.at[process->quoted_processes.len] = copy;
    process->quoted_processes.len += copy != NULL;
    return copy != NULL;
}

static bool read_threads(struct ptop_json *json, const struct ptop_import *import,
                         struct raw_process *process) {
    process->has_threads = true;
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json)) {
        if (ptop_json_peek(json) == PTOP_JSON_STRING) {
            TRY(keep_quoted_process(json, process));
            continue;
        }
        if (process->threads.len == RAW_MOST_ITEMS)
            return PTOP_JSON_REFUSE(json, "at most 1,000,000 threads",
                                    "there are too many threads");
        TRY(ptop_json_enter_object(json) &&
            PTOP_PUSH(&process->threads, json->err, (struct raw_thread){0}));
        for (struct ptop_text key; ptop_json_next_key(json, &key);)
            TRY(read_thread_member(json, import, &process->threads.at[process->threads.len - 1],
                                   key));
    }
    return !json->failed;
}

static bool read_sample_group(struct ptop_json *json, const struct ptop_import *import,
                              struct raw_counter *counter) {
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);)
        TRY(ptop_text_is(key, "samples")
                ? table_read(json, import, &raw_event_layout, &counter->samples)
                : ptop_json_skip(json));
    return !json->failed;
}

static bool read_sample_groups(struct ptop_json *json, const struct ptop_import *import,
                               struct raw_counter *counter) {
    if (ptop_json_peek(json) != PTOP_JSON_ARRAY)
        return read_sample_group(json, import, counter);
    TRY(ptop_json_enter_array(json));
    for (bool first = true; ptop_json_next_item(json); first = false)
        TRY(first ? read_sample_group(json, import, counter) : ptop_json_skip(json));
    return !json->failed;
}

static bool read_counter_member(struct ptop_json *json, const struct ptop_import *import,
                                struct raw_counter *counter, struct ptop_text key) {
    ptop_string_id *text = ptop_text_is(key, "name")          ? &counter->name
                           : ptop_text_is(key, "description") ? &counter->description
                           : ptop_text_is(key, "category")    ? &counter->category
                           : ptop_text_is(key, "pid")         ? &counter->pid
                                                              : NULL;
    if (text)
        return meta_read_text(json, import->profile, text);
    if (ptop_text_is(key, "samples"))
        return table_read(json, import, &raw_event_layout, &counter->samples);
    if (ptop_text_is(key, "sample_groups") || ptop_text_is(key, "sampleGroups"))
        return read_sample_groups(json, import, counter);
    return ptop_json_skip(json);
}

static bool read_counters(struct ptop_json *json, const struct ptop_import *import,
                          struct raw_process *process) {
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json)) {
        if (process->counters.len == RAW_MOST_ITEMS)
            return PTOP_JSON_REFUSE(json, "at most 1,000,000 counters",
                                    "there are too many counters");
        TRY(ptop_json_enter_object(json) &&
            PTOP_PUSH(&process->counters, json->err, (struct raw_counter){0}));
        for (struct ptop_text key; ptop_json_next_key(json, &key);)
            TRY(read_counter_member(json, import, &process->counters.at[process->counters.len - 1],
                                    key));
    }
    return !json->failed;
}

static bool read_process_member(struct ptop_json *json, const struct ptop_import *import,
                                struct raw_process *process, struct ptop_text key) {
    if (ptop_text_is(key, "meta"))
        return meta_read(json, import, &process->meta);
    if (ptop_text_is(key, "threads"))
        return read_threads(json, import, process);
    if (ptop_json_peek(json) == PTOP_JSON_NULL)
        return ptop_json_skip(json);
    if (ptop_text_is(key, "counters"))
        return read_counters(json, import, process);
    if (!ptop_text_is(key, "shared"))
        return read_tables_member(json, import, &process->shared, key);
    TRY(ptop_json_enter_object(json));
    while (ptop_json_next_key(json, &key))
        TRY(read_tables_member(json, import, &process->shared, key));
    return !json->failed;
}

/* The children of a child are passed over, as they are by the Firefox Profiler. */
static bool read_child(struct ptop_json *json, const struct ptop_import *import,
                       struct raw_file *file) {
    if (file->children.len == RAW_MOST_ITEMS)
        return PTOP_JSON_REFUSE(json, "at most 1,000,000 processes",
                                "there are too many processes");
    TRY(ptop_json_enter_object(json) &&
        PTOP_PUSH(&file->children, json->err, (struct raw_process){0}));
    for (struct ptop_text key; ptop_json_next_key(json, &key);)
        TRY(read_process_member(json, import, &file->children.at[file->children.len - 1], key));
    return !json->failed;
}

static bool read_children(struct ptop_json *json, const struct ptop_import *import,
                          struct raw_file *file) {
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json))
        TRY(read_child(json, import, file));
    return !json->failed;
}

static bool read_root_member(struct ptop_json *json, const struct ptop_import *import,
                             struct raw_file *file, struct ptop_text key) {
    const bool ok = ptop_text_is(key, "processes") && ptop_json_peek(json) != PTOP_JSON_NULL
                        ? read_children(json, import, file)
                        : read_process_member(json, import, &file->root, key);
    return ptop_background_jobs_await(import->jobs, 0, json->err) && ok;
}

bool raw_claims(struct ptop_text key, struct ptop_json *json) {
    static const char *const keys[] = {"meta",    "libs",   "threads",  "counters",
                                       "sources", "shared", "processes"};
    for (size_t i = 0; i < PTOP_COUNT(keys); i++)
        if (ptop_text_is(key, keys[i]))
            return true;
    return ptop_text_is(key, "profile") && ptop_json_peek(json) == PTOP_JSON_OBJECT;
}

bool raw_read_member(struct raw_file *file, const struct ptop_import *import,
                     struct ptop_json *json, struct ptop_text key) {
    if (!ptop_text_is(key, "profile"))
        return read_root_member(json, import, file, key);
    /* An old DevTools recording wraps the Gecko profile. */
    TRY(ptop_json_enter_object(json));
    while (ptop_json_next_key(json, &key))
        TRY(read_root_member(json, import, file, key));
    return !json->failed;
}

bool raw_read_quoted_processes(struct raw_file *file, const struct ptop_import *import,
                               struct ptop_error *err) {
    for (uint32_t i = 0; i < file->root.quoted_processes.len; i++) {
        struct ptop_json json;
        ptop_json_open_text(&json, ptop_text_of(file->root.quoted_processes.at[i]), err);
        const bool was_read = read_child(&json, import, file) && ptop_json_finish(&json);
        const bool ok = ptop_background_jobs_await(import->jobs, 0, err) && was_read;
        ptop_json_close(&json);
        if (!ok && err->code != PTOP_E_NOMEM) {
            ptop_error_set(err, PTOP_E_INVALID, "a thread, or a process as a string of JSON",
                           FIREFOX_HINT, "a string among the threads is no process: %s",
                           err->message);
            ptop_error_prepend(err, "/threads");
        }
        TRY(ok);
    }
    return true;
}

static void free_tables(struct raw_tables *tables) {
    free(tables->strings.at);
    table_free(&tables->stacks);
    table_free(&tables->frames);
    table_free(&tables->functions);
    table_free(&tables->resources);
    table_free(&tables->sources);
    free(tables->libraries.at);
}

void raw_thread_free(struct raw_thread *thread) {
    free_tables(&thread->tables);
    free_samples(thread->samples);
    table_free(&thread->markers);
    table_free(&thread->js_allocations);
    table_free(&thread->native_allocations);
    *thread = (struct raw_thread){0};
}

static void free_process(struct raw_process *process) {
    meta_free(&process->meta);
    free_tables(&process->shared);
    for (uint32_t i = 0; i < process->threads.len; i++)
        raw_thread_free(&process->threads.at[i]);
    free(process->threads.at);
    for (uint32_t i = 0; i < process->counters.len; i++)
        table_free(&process->counters.at[i].samples);
    free(process->counters.at);
    for (uint32_t i = 0; i < process->quoted_processes.len; i++)
        free(process->quoted_processes.at[i]);
    free(process->quoted_processes.at);
}

void raw_file_free(struct raw_file *file) {
    free_process(&file->root);
    for (uint32_t i = 0; i < file->children.len; i++)
        free_process(&file->children.at[i]);
    free(file->children.at);
}
