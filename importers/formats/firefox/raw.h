/* importers/formats/firefox/raw.h: a file as it was read, before any index is followed. Keys come
 * in any order, so nothing can be resolved until the end. A processed file is one process. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_RAW_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_RAW_H

#include "importers/formats/firefox/row.h"

/* The columns of each table, of both formats and every version. */
enum { STACK_FRAME, STACK_PREFIX, STACK_PREFIX_OFFSET, STACK_CATEGORY };
enum {
    FRAME_LOCATION,
    FRAME_RELEVANT,
    FRAME_FUNC,
    FRAME_FLAGS,
    FRAME_LINE,
    FRAME_CATEGORY,
    FRAME_ADDRESS,
    FRAME_LIB,
    FRAME_INLINE_DEPTH
};
enum {
    FUNC_NAME,
    FUNC_FLAGS,
    FUNC_IS_JS,
    FUNC_RELEVANT,
    FUNC_RESOURCE,
    FUNC_FILE,
    FUNC_SOURCE,
    FUNC_LINE,
    FUNC_COLUMN
};
enum { RESOURCE_NAME, RESOURCE_TYPE, RESOURCE_LIB };
enum { SOURCE_FILE, SOURCE_ID, SOURCE_UUID };
enum { EXTENSION_ID, EXTENSION_NAME, EXTENSION_URL };
enum {
    MARKER_NAME,
    MARKER_TIME,
    MARKER_START,
    MARKER_END,
    MARKER_PHASE,
    MARKER_CATEGORY,
    MARKER_DATA
};
enum {
    EVENT_TIME,
    EVENT_TIME_DELTA,
    EVENT_STACK,
    EVENT_WEIGHT,
    EVENT_DURATION,
    EVENT_CPU,
    EVENT_ADDRESS,
    EVENT_COUNT
};

/* Samples, allocations and counter samples. */
extern const struct table_layout raw_event_layout;

struct raw_library {
    struct ptop_library library;
    uint64_t start, end, offset;
};

struct raw_libraries {
    struct raw_library *at;
    uint32_t len, cap;
};

/* A thread's own before processed version 60, and the file's from then on. */
struct raw_tables {
    struct ptop_string_list strings;
    bool has_strings, has_string_array;
    struct table stacks, frames, functions, resources, sources;
    struct raw_libraries libraries;
};

/* Samples are the bulk of a file, so they take their final form at once. Until they are resolved,
 * `stack` holds the file's index plus one. */
struct raw_samples {
    struct ptop_series series;
    struct table table; /* without its cells: for the weight type, and to name a bad row */
};

struct raw_thread {
    ptop_string_id name, process_name, pid, tid;
    struct raw_tables tables;
    struct raw_samples *samples; /* NULL if absent. It must not move while a job uses it. */
    struct table markers, js_allocations, native_allocations;
};

struct raw_counter {
    ptop_string_id name, description, category, pid;
    struct table samples;
};

/* The keys of `meta` that are shown as they are. */
enum { RAW_FACT_COUNT = 10 };
extern const struct raw_fact { const char *key, *label; } raw_facts[RAW_FACT_COUNT];

struct raw_meta {
    bool present, has_categories, has_processed_version, has_profiling_start, has_start_time;
    double version, processed_version, start_time, interval, profiling_start;
    ptop_string_id cpu_unit, grey_category;
    PTOP_ARRAY(struct ptop_category) categories;
    PTOP_ARRAY(struct ptop_field_schema) field_schemas;
    ptop_string_id facts[RAW_FACT_COUNT];
    struct table extensions;
};

/* Of threads, counters or processes: each costs far more memory than its "{}" in a file. */
enum { RAW_MOST_ITEMS = 1000000 };

struct raw_process {
    struct raw_meta meta;
    struct raw_tables shared;
    bool has_threads;
    PTOP_ARRAY(struct raw_thread) threads;
    PTOP_ARRAY(struct raw_counter) counters;
    PTOP_ARRAY(char *) quoted_processes; /* old Gecko: a child is a JSON string among the threads */
};

struct raw_file {
    struct raw_process root;
    PTOP_ARRAY(struct raw_process) children;
};

bool raw_claims(struct ptop_text key, struct ptop_json *json);
bool raw_read_member(struct raw_file *file, const struct ptop_import *import,
                     struct ptop_json *json, struct ptop_text key);
bool raw_read_quoted_processes(struct raw_file *file, const struct ptop_import *import,
                               struct ptop_error *err);
void raw_thread_free(struct raw_thread *thread);
void raw_file_free(struct raw_file *file);

#endif
