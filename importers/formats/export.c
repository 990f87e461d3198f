#include "importers/formats/export.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "core/model/loss_line.h"
#include "importers/formats/export_job.h"
#include "importers/io/destination.h"

static const struct format {
    struct ptop_export_info info;
    bool (*write)(struct export_job *job);
    bool is_binary;
} formats[PTOP_EXPORT_FORMAT_COUNT] = {
    [PTOP_EXPORT_NATIVE] = {{"ptop", "a ptop capture", {".ptop"}}, export_native, true},
    [PTOP_EXPORT_FIREFOX] = {{"firefox", "a Firefox Profiler file", {".json"}},
                             export_firefox,
                             false},
    [PTOP_EXPORT_CAPTURE] = {{"profile-capture", "a ProfileCapture", {".capture.json"}},
                             export_capture,
                             false},
    [PTOP_EXPORT_TRACE] = {{"trace-event", "trace events", {".trace.json", ".trace"}},
                           export_trace,
                           false},
    [PTOP_EXPORT_PPROF] = {{"pprof", "a pprof profile", {".pprof", ".pb", ".prof"}},
                           export_pprof,
                           true},
    [PTOP_EXPORT_FOLDED] = {{"folded", "folded stacks", {".folded", ".collapsed", ".txt"}},
                            export_folded,
                            false},
    [PTOP_EXPORT_SVG] = {{"svg", "a flame graph", {".svg"}}, export_svg, false},
};

const struct ptop_export_info *ptop_export_info(enum ptop_export_format format) {
    return &formats[format].info;
}

bool ptop_export_format_named(const char *name, enum ptop_export_format *out) {
    static const struct {
        const char *name;
        enum ptop_export_format format;
    } aliases[] = {{"ProfileCapture", PTOP_EXPORT_CAPTURE},
                   {"capture", PTOP_EXPORT_CAPTURE},
                   {"trace", PTOP_EXPORT_TRACE},
                   {"trace-events", PTOP_EXPORT_TRACE}};
    for (*out = PTOP_EXPORT_NATIVE; *out < PTOP_EXPORT_FORMAT_COUNT; (*out)++)
        if (strcasecmp(name, formats[*out].info.name) == 0)
            return true;
    for (size_t i = 0; i < PTOP_COUNT(aliases); i++) {
        *out = aliases[i].format;
        if (strcasecmp(name, aliases[i].name) == 0)
            return true;
    }
    return false;
}

static bool ends_in(struct ptop_text path, const char *extension) {
    const size_t len = strlen(extension);
    return path.len >= len && strncasecmp(path.at + path.len - len, extension, len) == 0;
}

static enum compression strip_compression(struct ptop_text *path) {
    const enum compression compression = ends_in(*path, ".gz")    ? COMPRESS_GZIP
                                         : ends_in(*path, ".zst") ? COMPRESS_ZSTD
                                                                  : COMPRESS_NONE;
    if (compression)
        path->len = (size_t)(strrchr(path->at, '.') - path->at);
    return compression;
}

bool ptop_export_is_to_stdout(const struct ptop_export_options *options) {
    return destination_is_stdout(options->path);
}

/* The longest extension that fits, so that .trace.json is not .json. */
enum ptop_export_format ptop_export_format_of(const struct ptop_export_options *options) {
    if (options->format)
        return options->format;
    struct ptop_text path = ptop_text_of(options->path);
    strip_compression(&path);
    enum ptop_export_format best = PTOP_EXPORT_BY_EXTENSION;
    size_t longest = 0;
    for (enum ptop_export_format id = PTOP_EXPORT_NATIVE; id < PTOP_EXPORT_FORMAT_COUNT; id++) {
        for (const char *const *each = formats[id].info.extensions; *each; each++) {
            if (strlen(*each) > longest && ends_in(path, *each)) {
                longest = strlen(*each);
                best = id;
            }
        }
    }
    return best;
}

struct plan {
    enum ptop_export_format format;
    enum compression compression;
};

static bool refuse_terminal(struct plan plan, int descriptor, struct ptop_error *err) {
    if (!(formats[plan.format].is_binary || plan.compression) || !isatty(descriptor))
        return true;
    return PTOP_FAIL(err, PTOP_E_WRITE, "a file or a pipe", "Name a file with -o.",
                     "the output is a terminal, and what would be written is not text");
}

static bool make_plan(const struct ptop_export_options *options, struct plan *out,
                      struct ptop_error *err) {
    struct ptop_text path = ptop_text_of(options->path);
    *out = (struct plan){ptop_export_format_of(options), strip_compression(&path)};
    if (!out->format)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, PTOP_EXPORT_EXTENSIONS,
                         "Name the format with --to: " PTOP_EXPORT_NAMES ".",
                         "the name '%s' does not say which format to write", options->path);
    /* That is how pprof is stored, and what servers take. */
    if (out->format == PTOP_EXPORT_PPROF && !out->compression && !ends_in(path, ".pb"))
        out->compression = COMPRESS_GZIP;
    return !destination_is_stdout(options->path) || refuse_terminal(*out, STDOUT_FILENO, err);
}

bool ptop_export_check(const struct ptop_export_options *options, bool *is_occupied,
                       struct ptop_error *err) {
    *is_occupied = false;
    return make_plan(options, &(struct plan){0}, err) &&
           destination_check(options->path, options->replaces, is_occupied, err);
}

static int64_t earliest_time(const struct ptop_profile *profile) {
    int64_t earliest = profile->completeness.retained ? profile->extent.start : INT64_MAX;
    for (uint32_t i = 0; i < profile->frames.len; i++)
        earliest = PTOP_MIN(earliest, profile->frames.at[i].time.start);
    for (uint32_t t = 0; t < profile->threads.len; t++)
        for (uint32_t i = 0; i < profile->threads.at[t].markers.len; i++)
            earliest = PTOP_MIN(earliest, profile->threads.at[t].markers.at[i].time.start);
    for (uint32_t c = 0; c < profile->counters.len; c++)
        for (uint32_t i = 0; i < profile->counters.at[c].len; i++)
            earliest = PTOP_MIN(earliest, profile->counters.at[c].time[i]);
    return earliest;
}

/* Other tools read times as doubles, which blur the nanoseconds of a clock that is weeks old. */
static int64_t choose_origin(const struct ptop_profile *profile) {
    const int64_t earliest = earliest_time(profile), exact_below = INT64_C(1) << 50;
    return earliest < 0 || (earliest >= exact_below && earliest != INT64_MAX) ? earliest : 0;
}

bool ptop_export(struct ptop_profile *profile, const struct ptop_export_options *options,
                 struct ptop_export_report *report, struct ptop_error *err) {
    struct plan plan;
    *report = (struct ptop_export_report){0};
    TRY(make_plan(options, &plan, err));
    struct export_job job = {.profile = profile,
                             .options = options,
                             .report = report,
                             .err = err,
                             .origin = choose_origin(profile)};
    struct destination destination;
    struct ptop_buffer losses = {0};
    bool ok =
        destination_open(&destination, options->path, options->replaces,
                         options->is_private || plan.format == PTOP_EXPORT_NATIVE, err) &&
        refuse_terminal(plan, destination.descriptor, err) &&
        output_new(destination.descriptor, destination.name, plan.compression, &job.out, err) &&
        PTOP_NEW(job.holds_measure, profile->measures.len, err) &&
        ptop_loss_line_spell(profile, &losses, err);
    job.losses = ptop_buffer_text(&losses);
    ok = ok &&
         (profile->completeness.retained ||
          export_note(&job, "no samples or spans are left to write")) &&
         formats[plan.format].write(&job) && output_finish(job.out) &&
         destination_commit(&destination, err);
    report->format = plan.format;
    report->bytes = ok ? job.out->size : 0;
    destination_close(&destination);
    output_free(job.out);
    free(job.holds_measure);
    ptop_buffer_free(&losses);
    return ok;
}
