#include "tui/cli/options.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "importers/follow/follower.h"
#include "importers/io/http/login.h"
#include "importers/io/ssh/ssh_address.h"
#include "tui/commands/record/record_options.h"
#include "tui/remote/served.h"

#define DEFINE_FLAG(field)                                                \
    static bool set_##field(struct settings *settings, const char *value, \
                            struct ptop_error *err) {                     \
        (void)value;                                                      \
        (void)err;                                                        \
        settings->field = true;                                           \
        return true;                                                      \
    }
DEFINE_FLAG(json)
DEFINE_FLAG(is_live)
DEFINE_FLAG(slowest_first)
DEFINE_FLAG(totals)
DEFINE_FLAG(keep_addresses)
DEFINE_FLAG(keep_arguments)
DEFINE_FLAG(wants_help)
DEFINE_FLAG(wants_version)
DEFINE_FLAG(wants_licenses)

static bool set_limit(struct settings *settings, const char *value, struct ptop_error *err) {
    uint64_t limit;
    if (!ptop_text_to_u64(ptop_text_of(value), &limit))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a whole number, 0 for no limit",
                         "Write it as in --limit 20.", "--limit cannot be '%s'", value);
    settings->limit = limit == 0 ? NO_LIMIT : limit;
    return true;
}

static bool set_budget(struct settings *settings, const char *value, struct ptop_error *err) {
    int64_t budget;
    if (!ptop_time_parse_ms(ptop_text_of(value), &budget) || budget <= 0)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "milliseconds, above 0",
                         "Write it as in --budget 8.33.", "--budget cannot be '%s'", value);
    settings->frame_budget = budget;
    return true;
}

static bool set_buckets(struct settings *settings, const char *value, struct ptop_error *err) {
    uint64_t buckets;
    if (!ptop_text_to_u64(ptop_text_of(value), &buckets) || buckets < 1 || buckets > MOST_BUCKETS)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a whole number from 1 to 1000000",
                         "Write it as in --buckets 200.", "--buckets cannot be '%s'", value);
    settings->buckets = (uint32_t)buckets;
    return true;
}

static bool set_memory_limit(struct settings *settings, const char *value, struct ptop_error *err) {
    uint64_t mib;
    if (!ptop_text_to_u64(ptop_text_of(value), &mib) || mib < PTOP_LEAST_FOLLOW_MIB ||
        mib > UINT32_MAX)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a whole number of MiB, 48 or more",
                         "Write it as in --memory-limit 256.", "--memory-limit cannot be '%s'",
                         value);
    settings->memory_mib = (uint32_t)mib;
    return true;
}

static bool set_mode(struct settings *settings, const char *value, struct ptop_error *err) {
    for (enum ptop_compare_mode mode = PTOP_COMPARE_ABSOLUTE; mode < PTOP_COMPARE_MODE_COUNT;
         mode++) {
        if (strcmp(value, ptop_compare_mode_name(mode)) == 0) {
            settings->compare_mode = mode;
            return true;
        }
    }
    return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "absolute, per-frame or share",
                     "Write it as in --mode per-frame.", "--mode cannot be '%s'", value);
}

static bool set_format(struct settings *settings, const char *value, struct ptop_error *err) {
    for (enum ptop_format format = PTOP_FORMAT_NATIVE; format < PTOP_FORMAT_COUNT; format++) {
        if (strcmp(value, ptop_format_name(format)) == 0) {
            settings->format = format;
            return true;
        }
    }
    return PTOP_FAIL(err, PTOP_E_ARGUMENTS, PTOP_FORMAT_NAMES,
                     "--format names the format that is read, as in --format folded.",
                     "--format cannot be '%s'", value);
}

static bool set_export_format(struct settings *settings, const char *value,
                              struct ptop_error *err) {
    return ptop_export_format_named(value, &settings->export_format) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, PTOP_EXPORT_NAMES, "Write it as in --to pprof.",
                     "--to cannot be '%s'", value);
}

static bool set_gate(struct settings *settings, const char *value, struct ptop_error *err) {
    char *end;
    const double limit = strtod(value, &end);
    const size_t digits = strspn(value, "0123456789.");
    if (end == value || end != value + digits || (*end && strcmp(end, "%") != 0) ||
        !isfinite(limit))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a percentage, 0 or more",
                         "Write it as in --fail-if-slower 10.", "--fail-if-slower cannot be '%s'",
                         value);
    settings->has_gate = true;
    settings->gate_limit = limit;
    return true;
}

static bool set_vs(struct settings *settings, const char *value, struct ptop_error *err) {
    (void)value;
    if (settings->left_runs || settings->operands.len == 0)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS,
                         "the runs of the left side, --vs, and those of the right",
                         "Write it as in ptop compare old-*.ptop --vs new-*.ptop.",
                         "--vs must come once, after the first side's sources");
    settings->left_runs = settings->operands.len;
    return true;
}

static bool set_phase_source(struct settings *settings, const char *value, struct ptop_error *err) {
    for (enum ptop_phase_origin source = PTOP_PHASE_APP; source < PTOP_PHASE_ORIGIN_COUNT;
         source++) {
        if (strcmp(value, ptop_phase_origin_name(source)) == 0) {
            settings->phase_source = source;
            return true;
        }
    }
    return PTOP_FAIL(err, PTOP_E_QUERY, "app or render", "ptop summary lists each phase's source.",
                     "--source cannot be '%s'", value);
}

static bool set_phase(struct settings *settings, const char *value, struct ptop_error *err) {
    if (!*value)
        return PTOP_FAIL(err, PTOP_E_QUERY, "the name of a phase", "ptop summary lists the phases.",
                         "--phase is empty");
    settings->phase = value;
    return true;
}

static bool set_function_order(struct settings *settings, const char *value,
                               struct ptop_error *err) {
    for (enum ptop_function_order order = 0; order < PTOP_FUNCTION_ORDER_COUNT; order++) {
        if (strcmp(value, ptop_function_order_name(order)) == 0) {
            settings->function_order = order;
            return true;
        }
    }
    return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "self, total, name, count, mean, p95 or max",
                     "Write it as in --sort total.", "--sort cannot be '%s'", value);
}

static bool set_function(struct settings *settings, const char *value, struct ptop_error *err) {
    if (settings->function)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "one --function", "Run the command once for each.",
                         "--function is given twice");
    settings->function = value;
    return true;
}

/* 0 for a directory, and else an errno. */
static int directory_fault(const char *path) {
    struct stat status;
    return stat(path, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

bool settings_check_directories(const struct settings *settings, struct ptop_error *err) {
    for (uint32_t i = 0; !settings->host && i < settings->source_directories.len; i++) {
        const char *path = settings->source_directories.at[i];
        const int fault = directory_fault(path);
        if (fault)
            return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a directory",
                             "Name the directory that holds the program's source code.",
                             "--source-dir cannot be '%s': %s", path, strerror(fault));
    }
    for (uint32_t i = 0; !settings->host && i < settings->symbol_directories.len; i++) {
        const char *path = settings->symbol_directories.at[i];
        const int fault = directory_fault(path);
        if (fault)
            return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a directory",
                             "Name the directory that holds the binaries or their debug files.",
                             "--symbol-dir cannot be '%s': %s", path, strerror(fault));
    }
    return true;
}

static bool add_source_directory(struct settings *settings, const char *value,
                                 struct ptop_error *err) {
    return PTOP_PUSH(&settings->source_directories, err, value);
}

static bool add_symbol_directory(struct settings *settings, const char *value,
                                 struct ptop_error *err) {
    return PTOP_PUSH(&settings->symbol_directories, err, value);
}

static bool set_host(struct settings *settings, const char *value, struct ptop_error *err) {
    struct ptop_ssh_address address;
    const bool ok = ptop_ssh_host_parse(value, &address, err);
    ptop_ssh_address_free(&address);
    settings->host = served() ? NULL : value; /* on the host, the command has arrived */
    return ok;
}

static bool add_header(struct settings *settings, const char *value, struct ptop_error *err) {
    return ptop_check_header(value, err) && PTOP_PUSH(&settings->headers, err, value);
}

static bool set_location(const char **location, const char *value, struct ptop_error *err) {
    if (*location)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "each source named once",
                         "Leave one of the two options out.", "a source is named twice");
    *location = value;
    return true;
}

static bool set_left(struct settings *settings, const char *value, struct ptop_error *err) {
    return set_location(&settings->locations[SIDE_LEFT], value, err);
}

static bool set_right(struct settings *settings, const char *value, struct ptop_error *err) {
    return set_location(&settings->locations[SIDE_RIGHT], value, err);
}

/* clang-format off */
const struct option_info option_table[OPTION_COUNT] = {
    [OPTION_JSON] = {{"json", NULL, "Print the result, or the error, as JSON"},
        FOR_ANY_INPUT, 0, set_json},
    [OPTION_LIMIT] = {{"limit", "N", "Print at most N rows; 0 prints all"},
        FOR_THOSE_THAT_ASK, 0, set_limit},
    [OPTION_BUDGET] = {{"budget", "MS", "Frames over MS are slow; by default 16.67"},
        FOR_THOSE_THAT_ASK, 0, set_budget},
    [OPTION_SLOWEST] = {{"slowest", NULL, "List the slowest frames or markers first"},
        FOR_THOSE_THAT_ASK, 0, set_slowest_first},
    [OPTION_BUCKETS] = {{"buckets", "N", "Divide the time into N equal parts"},
        FOR_THOSE_THAT_ASK, 0, set_buckets},
    [OPTION_TOTALS] = {{"totals", NULL, "Add the markers up by name"},
        FOR_THOSE_THAT_ASK, 0, set_totals},
    [OPTION_MODE] = {{"mode", "MODE", "Compare absolute (the default), per-frame or share values"},
        FOR_THOSE_THAT_ASK, 0, set_mode},
    [OPTION_FAIL_IF_SLOWER] = {{"fail-if-slower", "PERCENT", "Exit with status 3 if RIGHT is that much slower"},
        FOR_THOSE_THAT_ASK, 0, set_gate},
    [OPTION_VS] = {{"vs", NULL, "Separate the left runs from the right runs"},
        FOR_THOSE_THAT_ASK, 0, set_vs},
    [OPTION_PHASE_SOURCE] = {{"source", "app|render", "Whether the phase is the app's or the renderer's"},
        FOR_THOSE_THAT_ASK, 0, set_phase_source},
    [OPTION_PHASE] = {{"phase", "NAME", "The name of the phase"},
        FOR_THOSE_THAT_ASK, 0, set_phase},
    [OPTION_SORT] = {{"sort", "KEY", "Sort by self, total, name, count, mean, p95 or max"},
        FOR_THOSE_THAT_ASK, 0, set_function_order},
    [OPTION_FUNCTION] = {{"function", "F", "The function to show: a name, or /PATTERN/"},
        FOR_THOSE_THAT_ASK, 0, set_function},
    [OPTION_SOURCE_DIR] = {{"source-dir", "DIR", "Search DIR first for source files; repeatable"},
        FOR_THOSE_THAT_ASK, 0, add_source_directory},
    [OPTION_MEMORY_LIMIT] = {{"memory-limit", "MIB", "Limit the memory of a live view; by default 512"},
        FOR_THOSE_THAT_ASK, 0, set_memory_limit},
    [OPTION_FORMAT] = {{"format", "NAME", "Read the input as this format, such as folded"},
        FOR_ANY_INPUT, 0, set_format},
    [OPTION_NO_SYMBOLICATE] = {{"no-symbolicate", NULL, "Do not look up function names for addresses"},
        FOR_ANY_INPUT, 0, set_keep_addresses},
    [OPTION_SYMBOL_DIR] = {{"symbol-dir", "DIR", "Also search DIR for binaries and debug files; repeatable"},
        FOR_EVERY_COMMAND, 0, add_symbol_directory},
    [OPTION_HEADER] = {{"header", "'NAME: VALUE'", "Send this HTTP header with a URL; repeatable"},
        FOR_ANY_INPUT, 0, add_header},
    [OPTION_FILE] = {{"file", "SOURCE", "Another way to name the source"},
        FOR_ONE_INPUT, 0, set_left},
    [OPTION_ARTIFACT] = {{"artifact", "SOURCE", "The same as --file"},
        FOR_ONE_INPUT, 0, set_left},
    [OPTION_LEFT_FILE] = {{"left-file", "SOURCE", "Another way to name the left source"},
        FOR_TWO_INPUTS, 0, set_left},
    [OPTION_RIGHT_FILE] = {{"right-file", "SOURCE", "Another way to name the right source"},
        FOR_TWO_INPUTS, 0, set_right},
    [OPTION_OUTPUT] = {{"output", "FILE", "Write to FILE; - is standard output"},
        FOR_THOSE_THAT_ASK, 'o', set_output},
    [OPTION_TO] = {{"to", "FORMAT", "Write this format, whatever the extension"},
        FOR_THOSE_THAT_ASK, 0, set_export_format},
    [OPTION_FORCE] = {{"force", NULL, "Replace the file if it exists"},
        FOR_THOSE_THAT_ASK, 0, set_replaces_output},
    [OPTION_KEEP_ARGUMENTS] = {{"keep-arguments", NULL, "Copy the recorded command lines too"},
        FOR_THOSE_THAT_ASK, 0, set_keep_arguments},
    [OPTION_PID] = {{"pid", "PID[,PID]", "Attach to these running processes"},
        FOR_THOSE_THAT_ASK, 'p', add_pids},
    [OPTION_HOST] = {{"host", "HOST", "Run on [USER@]HOST[:PORT] through ssh; files are saved here"},
        FOR_THOSE_THAT_ASK, 0, set_host},
    [OPTION_SAMPLER] = {{"sampler", "NAME", "Use auto (the default), preload, perf or ptrace"},
        FOR_THOSE_THAT_ASK, 0, set_sampler},
    [OPTION_FREQUENCY] = {{"frequency", "HZ", "Samples per second of CPU time; by default 1000"},
        FOR_THOSE_THAT_ASK, 'F', set_frequency},
    [OPTION_DELAY] = {{"delay", "S", "Start to record after S seconds"},
        FOR_THOSE_THAT_ASK, 0, set_delay},
    [OPTION_DURATION] = {{"duration", "S", "Record for at most S seconds"},
        FOR_THOSE_THAT_ASK, 0, set_duration},
    [OPTION_EVENT_LIMIT] = {{"event-limit", "N", "Record at most N samples and zones"},
        FOR_THOSE_THAT_ASK, 0, set_event_limit},
    [OPTION_FRAME_LIMIT] = {{"frame-limit", "N", "Stop after N frames"},
        FOR_THOSE_THAT_ASK, 0, set_frame_limit},
    [OPTION_KEEP_LAST] = {{"keep-last", "S", "Keep only the last S seconds; SIGUSR2 saves them"},
        FOR_THOSE_THAT_ASK, 0, set_keep_last},
    [OPTION_KEEP_SLOW_FRAMES] = {{"keep-slow-frames", "MS", "Keep samples and zones only for frames over MS"},
        FOR_THOSE_THAT_ASK, 0, set_keep_slow_frames},
    [OPTION_LIVE] = {{"live", NULL, "Open the viewer now; program output goes to a log"},
        FOR_THOSE_THAT_ASK, 0, set_is_live},
    [OPTION_WALL] = {{"wall", NULL, "Also record where threads wait"},
        FOR_THOSE_THAT_ASK, 0, set_wants_wall},
    [OPTION_LOCKS] = {{"locks", NULL, "Also record waits for mutexes and rwlocks"},
        FOR_THOSE_THAT_ASK, 0, set_wants_locks},
    [OPTION_ALLOCATIONS] = {{"allocations", NULL, "Also record every malloc and free"},
        FOR_THOSE_THAT_ASK, 0, set_wants_allocations},
    [OPTION_NO_GL_FRAMES] = {{"no-gl-frames", NULL, "Do not end a frame at each OpenGL buffer swap"},
        FOR_THOSE_THAT_ASK, 0, set_ignores_swaps},
    [OPTION_NO_PYTHON_FRAMES] = {{"no-python-frames", NULL, "Record Python's interpreter as native code"},
        FOR_THOSE_THAT_ASK, 0, set_ignores_python},
    [OPTION_NO_RUNTIME_FLAGS] = {{"no-runtime-flags", NULL, "Do not add flags to Node or Java, or run jcmd"},
        FOR_THOSE_THAT_ASK, 0, set_leaves_runtimes_alone},
    [OPTION_COLLECT_FOR] = {{"collect-for", "PID", NULL},
        FOR_THOSE_THAT_ASK, 0, set_collect_for},
    [OPTION_HELP] = {{"help", NULL, "Print help for ptop, or for the command"},
        FOR_EVERY_COMMAND, 'h', set_wants_help},
    [OPTION_VERSION] = {{"version", NULL, "Print the version and the commit"},
        FOR_EVERY_COMMAND, 'V', set_wants_version},
    [OPTION_LICENSES] = {{"licenses", NULL, "Print the licences of the libraries inside ptop"},
        FOR_EVERY_COMMAND, 0, set_wants_licenses},
};
/* clang-format on */

char query_option_letter(enum ptop_option option) {
    return option == PTOP_OPTION_TRANSFORM ? 't' : 0;
}

uint64_t settings_limit(const struct settings *settings, uint64_t text_limit) {
    if (settings->limit != 0)
        return settings->limit;
    return settings->json ? NO_LIMIT : text_limit;
}
