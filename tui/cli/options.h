/* tui/cli/options.h: the options that are not part of a query, and what they set. */
#ifndef PTOP_TUI_CLI_OPTIONS_H
#define PTOP_TUI_CLI_OPTIONS_H

#include "core/calls/function_table.h"
#include "core/compare/compare.h"
#include "core/model/phase_log.h"
#include "core/query/query.h"
#include "importers/formats/export.h"
#include "importers/formats/format.h"
#include "record/collector/recording.h"
#include "tui/text/source_file.h"

enum side_index { SIDE_LEFT, SIDE_RIGHT, SIDE_COUNT };

#define NO_LIMIT UINT64_MAX
enum { MOST_BUCKETS = 1000000 };

/* Owns the query and the array, and borrows its strings from argv. */
struct settings {
    char *const *words; /* the command line, without the name of ptop; it ends in NULL */
    const char *locations[SIDE_COUNT]; /* a single input is the first */
    PTOP_ARRAY(const char *) operands;
    enum ptop_format format;
    enum ptop_export_format export_format;
    bool keep_arguments;
    struct ptop_query query;
    uint64_t limit;       /* 0 when not given */
    int64_t frame_budget; /* nanoseconds */
    uint32_t memory_mib;  /* 0 when not given */
    uint32_t buckets;     /* 0 when not given */
    enum ptop_compare_mode compare_mode;
    uint32_t left_runs; /* the operands before --vs; 0 without it */
    bool has_gate;
    double gate_limit; /* percent */
    enum ptop_phase_origin phase_source;
    const char *phase;
    struct ptop_record_options recording;
    char *const *program;     /* the command line to record, which ends in NULL; or NULL */
    int32_t collect_for;      /* a program that started its own collector, or 0 */
    PTOP_ARRAY(int32_t) pids; /* to attach to */
    const char *host;         /* on which to run the command, or NULL */
    PTOP_ARRAY(const char *) symbol_directories;
    PTOP_ARRAY(const char *) headers;
    bool json, is_live, slowest_first, totals, keep_addresses, wants_help, wants_version,
        wants_licenses;
    PTOP_ARRAY(const char *) source_directories;
    const char *function;
    enum ptop_function_order function_order;
};

enum option {
    OPTION_JSON,
    OPTION_LIMIT,
    OPTION_BUDGET,
    OPTION_SLOWEST,
    OPTION_TOTALS,
    OPTION_BUCKETS,
    OPTION_MODE,
    OPTION_FAIL_IF_SLOWER,
    OPTION_VS,
    OPTION_PHASE_SOURCE,
    OPTION_PHASE,
    OPTION_SORT,
    OPTION_FUNCTION,
    OPTION_SOURCE_DIR,
    OPTION_MEMORY_LIMIT,
    OPTION_FORMAT,
    OPTION_NO_SYMBOLICATE,
    OPTION_SYMBOL_DIR,
    OPTION_HEADER,
    OPTION_FILE,
    OPTION_ARTIFACT,
    OPTION_LEFT_FILE,
    OPTION_RIGHT_FILE,
    OPTION_OUTPUT,
    OPTION_TO,
    OPTION_FORCE,
    OPTION_KEEP_ARGUMENTS,
    OPTION_PID,
    OPTION_HOST,
    OPTION_SAMPLER,
    OPTION_FREQUENCY,
    OPTION_DELAY,
    OPTION_DURATION,
    OPTION_EVENT_LIMIT,
    OPTION_FRAME_LIMIT,
    OPTION_KEEP_LAST,
    OPTION_KEEP_SLOW_FRAMES,
    OPTION_LIVE,
    OPTION_WALL,
    OPTION_LOCKS,
    OPTION_ALLOCATIONS,
    OPTION_NO_GL_FRAMES,
    OPTION_NO_PYTHON_FRAMES,
    OPTION_NO_RUNTIME_FLAGS,
    OPTION_COLLECT_FOR,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_LICENSES,
    OPTION_COUNT,
};
#define OPTION_BIT(option) (UINT64_C(1) << (option))
_Static_assert(OPTION_COUNT <= 64, "a set of options is 64 bits");

enum audience {
    FOR_EVERY_COMMAND,
    FOR_ANY_INPUT,
    FOR_ONE_INPUT,
    FOR_TWO_INPUTS,
    FOR_THOSE_THAT_ASK
};

struct option_info {
    struct ptop_option_info spelling; /* one without a summary is not for people, and not listed */
    enum audience audience;
    char letter; /* of its short form, or 0 */
    /* `value` is NULL for a flag. */
    bool (*set)(struct settings *settings, const char *value, struct ptop_error *err);
};

extern const struct option_info option_table[OPTION_COUNT];

/* The directories that options name must exist, unless they are on a host. */
bool settings_check_directories(const struct settings *settings, struct ptop_error *err);

/* The letter of a query option's short form, or 0. */
char query_option_letter(enum ptop_option option);

/* --limit if it was given; else all rows for JSON, and `text_limit` for text. */
uint64_t settings_limit(const struct settings *settings, uint64_t text_limit);

static inline struct source_directories
settings_source_directories(const struct settings *settings) {
    return (struct source_directories){settings->source_directories.at,
                                       settings->source_directories.len};
}

#endif
