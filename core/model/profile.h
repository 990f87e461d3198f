/* core/model/profile.h: the one model that every importer fills and every view reads.
 * Tables only grow and ids are stable, but a table may move when it grows: keep ids, not
 * pointers. Any number of threads may read a profile that nobody is changing. */
#ifndef PTOP_CORE_MODEL_PROFILE_H
#define PTOP_CORE_MODEL_PROFILE_H

#include "core/model/derived.h"
#include "core/model/frames.h"
#include "core/model/labels.h"
#include "core/model/markers.h"
#include "core/model/phase_log.h"
#include "core/model/program/code.h"
#include "core/model/program/processes.h"
#include "core/model/series.h"
#include "core/model/strings.h"

enum ptop_color {
    PTOP_COLOR_GREY,
    PTOP_COLOR_FAINT, /* idle time */
    PTOP_COLOR_RED,
    PTOP_COLOR_ORANGE,
    PTOP_COLOR_YELLOW,
    PTOP_COLOR_GREEN,
    PTOP_COLOR_CYAN,
    PTOP_COLOR_BLUE,
    PTOP_COLOR_PURPLE,
    PTOP_COLOR_MAGENTA,
    PTOP_COLOR_BROWN,
    PTOP_COLOR_COUNT,
};

/* The categories that importers give to native code outside the program. */
#define PTOP_SYSTEM_CATEGORY "System libraries"
#define PTOP_KERNEL_CATEGORY "Kernel"

struct ptop_category {
    ptop_string_id name;
    enum ptop_color color;
};

/* A binary, with what it takes to find its symbols. */
struct ptop_library {
    ptop_string_id name, path, debug_name, breakpad_id, build_id;
};

/* Numbered as in Firefox Profiler files. */
enum ptop_resource_type {
    PTOP_RESOURCE_UNKNOWN,
    PTOP_RESOURCE_LIBRARY,
    PTOP_RESOURCE_ADDON,
    PTOP_RESOURCE_WEB_HOST,
    PTOP_RESOURCE_OTHER_HOST,
    PTOP_RESOURCE_URL,
};

/* What a function belongs to; the screen and the manual call it the library. */
struct ptop_resource {
    ptop_string_id name;
    enum ptop_resource_type type;
    ptop_function_id stand_in; /* what collapse-resource puts in place of its functions */
};

enum ptop_function_flag {
    PTOP_FUNCTION_JS = 1, /* or of any other language that a runtime runs, such as Python or Java */
    PTOP_FUNCTION_RELEVANT_FOR_JS = 2,
    PTOP_FUNCTION_STAND_IN = 4,
    /* Stand-ins that a query made: see core/query/prepare.h. */
    PTOP_FUNCTION_ROOT = 1 << 16,
    PTOP_FUNCTION_FILE = 1 << 17,
    PTOP_FUNCTION_LIBRARY = 1 << 18,
    PTOP_FUNCTION_PACKAGE = 1 << 19,
    PTOP_FUNCTION_MADE =
        PTOP_FUNCTION_ROOT | PTOP_FUNCTION_FILE | PTOP_FUNCTION_LIBRARY | PTOP_FUNCTION_PACKAGE,
};

/* Two functions are the same when every field is equal. Lines and columns count from 1. */
struct ptop_function {
    ptop_string_id name, file;
    ptop_string_id file_identity; /* tells apart two files of one name */
    ptop_resource_id resource;
    uint32_t line, column;
    uint32_t flags; /* enum ptop_function_flag */
};

enum ptop_location_flag {
    PTOP_LOCATION_HAS_ADDRESS = 1,
    PTOP_LOCATION_INLINED = 2,
    PTOP_LOCATION_RETURN_ADDRESS = 4, /* where it is not a leaf, look up the byte before */
    PTOP_LOCATION_FILE_OFFSET = 8,    /* the address counts bytes of the file, not of its image */
};

/* A place in a function. */
struct ptop_location {
    uint64_t address; /* relative to the library */
    ptop_function_id function;
    ptop_library_id library;
    uint32_t line;
    ptop_category_id category; /* none: inherit the caller's */
    uint16_t flags;            /* enum ptop_location_flag */
};

struct ptop_stacks {
    uint32_t len, cap;     /* row 0 is the empty stack */
    ptop_stack_id *parent; /* parent[n].i < n for every n > 0 */
    ptop_location_id *location;
    ptop_category_id *category; /* after inheritance; never none */
    ptop_labels_id *labels;     /* NULL until a row has any */
};

struct ptop_string_list {
    ptop_string_id *at;
    uint32_t len, cap;
};

struct ptop_thread {
    ptop_string_id pid, tid, name, process_name;
    uint32_t process_plus_one;             /* a row of the processes; 0 if the capture lists none */
    PTOP_ARRAY(struct ptop_series) series; /* at most one for each measure */
    PTOP_ARRAY(struct ptop_marker) markers;
    uint32_t payload_strings; /* a row of the profile's payload_strings, or PTOP_NO_ROW */
};

struct ptop_counter {
    ptop_string_id name, description, pid;
    enum ptop_unit unit;
    uint32_t len, cap;
    int64_t *time;
    double *value;
};

/* Something that the file says about itself, such as the machine it was recorded on. */
struct ptop_fact {
    ptop_string_id label, value;
};

/* What core/model/recording/trim.h has dropped. */
struct ptop_trimmed {
    uint64_t events;
    int64_t until; /* no query reaches before this, unless `events` is 0 */
};

struct ptop_profile {
    const char *format; /* a literal, such as "ProfileCapture" */
    ptop_string_id format_version;
    uint64_t generation;      /* rises with each ptop_profile_publish; caches are keyed by it */
    struct ptop_range extent; /* of all samples and spans; --range counts from its start */
    struct ptop_completeness completeness;
    ptop_string_id damage;     /* see core/model/damage.h; 0 when there is none */
    bool is_followed;          /* read as it is recorded, so a query may name what is not there */
    bool samples_idle_threads; /* so that the merge of all threads is mostly waiting */
    struct ptop_trimmed trimmed;

    struct ptop_strings strings;
    PTOP_ARRAY(struct ptop_category) categories;
    PTOP_ARRAY(struct ptop_library) libraries;
    PTOP_ARRAY(struct ptop_resource) resources;
    PTOP_ARRAY(struct ptop_function) functions;
    PTOP_ARRAY(struct ptop_location) locations;
    PTOP_ARRAY(ptop_location_id) renamed; /* see core/model/recording/late_names.h */
    struct ptop_stacks stacks;
    PTOP_ARRAY(struct ptop_label) labels;
    struct ptop_machine_code code;
    ptop_category_id default_category; /* of a root without one; none: a grey "Other" is made */

    PTOP_ARRAY(struct ptop_measure) measures;
    ptop_measure_id default_measure; /* the format's own choice, or PTOP_NO_ROW */
    struct ptop_process_list processes;
    PTOP_ARRAY(struct ptop_thread) threads;
    PTOP_ARRAY(struct ptop_counter) counters;
    struct ptop_frames frames;
    const char *default_frame_marker; /* a literal or NULL; makes frames when `frames` is empty */
    struct ptop_phase_log phase_log;

    struct ptop_buffer payloads; /* each ends in a NUL; an id is an offset */
    ptop_payload_parser *parse_payload;
    PTOP_ARRAY(struct ptop_field_schema) field_schemas;
    PTOP_ARRAY(struct ptop_string_list) payload_strings;

    PTOP_ARRAY(struct ptop_fact) facts;
    struct ptop_string_list warnings;

    /* The functions of one name form a chain, from the last back to the first. */
    struct ptop_map last_of_name;
    PTOP_ARRAY(ptop_function_id) previous_of_name;

    struct ptop_index library_index, function_index, location_index, label_index;
    struct ptop_map category_index, resource_index, stack_index;
    struct ptop_map labelled_stacks; /* by a stack without labels, and a set of them */

    struct ptop_derived derived;
};

/* On failure *out is NULL. core/model/builder.h fills the profile. */
bool ptop_profile_new(struct ptop_profile **out, struct ptop_error *err);
void ptop_profile_free(struct ptop_profile *profile); /* accepts NULL */

static inline struct ptop_text ptop_string_text(const struct ptop_profile *profile,
                                                ptop_string_id id) {
    return profile->strings.texts.at[id.i];
}

static inline const char *ptop_string(const struct ptop_profile *profile, ptop_string_id id) {
    return ptop_string_text(profile, id).at;
}

static inline const char *ptop_function_name(const struct ptop_profile *profile,
                                             ptop_function_id id) {
    return ptop_string(profile, profile->functions.at[id.i].name);
}

/* "" for a function that belongs to none. */
static inline const char *ptop_function_library(const struct ptop_profile *profile,
                                                ptop_function_id id) {
    return ptop_string(profile, profile->resources.at[profile->functions.at[id.i].resource.i].name);
}

static inline const char *ptop_category_name(const struct ptop_profile *profile,
                                             ptop_category_id id) {
    return ptop_string(profile, profile->categories.at[id.i].name);
}

static inline ptop_function_id ptop_stack_function(const struct ptop_profile *profile,
                                                   ptop_stack_id stack) {
    return profile->locations.at[profile->stacks.location[stack.i].i].function;
}

static inline ptop_labels_id ptop_stack_labels(const struct ptop_profile *profile,
                                               ptop_stack_id stack) {
    return profile->stacks.labels ? profile->stacks.labels[stack.i] : (ptop_labels_id){0};
}

static inline bool ptop_function_is_made(const struct ptop_profile *profile, ptop_function_id id) {
    return profile->functions.at[id.i].flags & PTOP_FUNCTION_MADE;
}

/* Whether the capture is a ProfileCapture, or was converted from one with its phase log whole. */
static inline bool ptop_has_phases(const struct ptop_profile *profile) {
    return profile->phase_log.present;
}

/* NULL when the thread has no such series. */
const struct ptop_series *ptop_thread_series(const struct ptop_thread *thread,
                                             ptop_measure_id measure);
/* The last reading before this time, or PTOP_NO_ROW. */
uint32_t ptop_counter_last_before(const struct ptop_counter *counter, int64_t time);
/* Over all threads. */
uint64_t ptop_marker_count(const struct ptop_profile *profile);
/* The category named "Idle", or none. */
ptop_category_id ptop_idle_category(const struct ptop_profile *profile);

#endif
