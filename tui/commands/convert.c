#include <stdlib.h>
#include <unistd.h>

#include "core/query/check_names.h"
#include "core/query/search.h"
#include "tui/cli/run.h"
#include "tui/commands/output/context.h"
#include "tui/commands/output/writing.h"
#include "tui/commands/record/recording.h"

static struct ptop_export_options options_of(const struct settings *settings) {
    return (struct ptop_export_options){.path = settings->recording.output,
                                        .format = settings->export_format,
                                        .replaces = settings->recording.replaces_output};
}

static bool check(const struct settings *settings, struct ptop_error *err) {
    const struct ptop_export_options options = options_of(settings);
    if (!options.path)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a file to write, or - for standard output",
                         "Write it as in ptop convert app.ptop -o app.svg.", "convert needs -o");
    return ptop_export_check(&options, &(bool){0}, err);
}

/* The query's transforms, then its labels, then its split. */
static uint32_t count_checks(const struct ptop_query *query) {
    return query->transforms.len + query->labels.len + 1;
}

static bool check_one(const struct ptop_query *typed, struct ptop_capture *capture,
                      uint32_t position, struct ptop_error *err) {
    const struct ptop_profile *profile = capture->profile;
    struct ptop_query *query = &capture->query, part = {0};
    /* The transforms that the user typed come after those of a link. */
    if (position < typed->transforms.len)
        return ptop_transform_check_names(
            &profile, 1, query,
            &query->transforms.at[query->transforms.len - typed->transforms.len + position], err);
    position -= typed->transforms.len;
    if (position < typed->labels.len)
        part.labels = (struct ptop_text_list){&typed->labels.at[position], 1, 1};
    else
        part.split_by = typed->split_by;
    return ptop_query_check_labels(&profile, 1, &part, err);
}

/* A name need only be in one input. `is_known` has a flag for each check. */
static bool check_names(const struct ptop_query *typed, struct ptop_capture *capture, bool is_last,
                        bool *is_known, struct ptop_error *err) {
    for (uint32_t i = 0; i < count_checks(typed); i++) {
        const bool is_here = check_one(typed, capture, i, err);
        is_known[i] |= is_here;
        TRY(is_here || (err->code == PTOP_E_QUERY && (is_known[i] || !is_last)));
    }
    return true;
}

/* A search that matches nothing is no error, but an invalid pattern is. */
static bool check_search(const struct settings *settings, const struct ptop_capture *capture,
                         struct ptop_error *err) {
    const struct ptop_profile *profile = capture->profile;
    struct ptop_text term;
    if (!capture->query.search)
        return true;
    TRY(ptop_search_check(&profile, 1, ptop_text_of(capture->query.search), &term, err));
    if (term.len && !settings->json)
        recording_notice("%s: " PTOP_VAIN_SEARCH, capture->name, PTOP_TEXT_ARG(term));
    return true;
}

/* One input at a time, so that a thousand take no more memory than what is kept of them. */
static bool add_sources(struct request *request, struct writing *writing, bool *is_known,
                        struct ptop_error *err) {
    const struct settings *settings = request->settings;
    const struct ptop_export_options options = options_of(settings);
    const uint32_t count = settings->operands.len;
    struct ptop_capture *capture = &request->inputs[0].capture;
    for (uint32_t i = 0; i < count; i++) {
        ptop_capture_free(capture);
        request->faulty_location = settings->operands.at[i];
        TRY(open_input(&convert_command, settings, request->faulty_location, &request->inputs[0],
                       err));
        request->faulty_location = NULL;
        TRY(check_names(&settings->query, capture, i + 1 == count, is_known, err) &&
            check_search(settings, capture, err));
        request->faulty_location = settings->operands.at[i];
        TRY(writing_add(writing, &options, capture, &capture->query, count == 1, err));
        request->faulty_location = NULL;
    }
    if (writing->extract.profile)
        ptop_capture_free(capture);
    return true;
}

static void emit_lines(struct emitter *json, const char *key,
                       const struct ptop_export_lines *lines) {
    emit_list(json, key);
    for (uint32_t i = 0; i < lines->len; i++)
        emit_string(json, NULL, lines->at[i]);
    emit_end_list(json);
}

static void emit_report(struct request *request, const struct writing *writing) {
    const struct ptop_profile *profile = writing->profile;
    struct emitter *json = &request->json;
    emit_object(json, NULL);
    emit_string(json, "query", convert_command.name);
    context_emit_completeness(json, profile);
    context_open_bare(json);
    emit_end_object(json);
    emit_string(json, "output", request->settings->recording.output);
    emit_string(json, "format", ptop_export_info(writing->report.format)->name);
    emit_count(json, "bytes", writing->report.bytes);
    emit_lines(json, "omitted", &writing->report.omitted);
    emit_lines(json, "notes", &writing->report.notes);
    context_emit_warnings(json, profile);
    emit_end_object(json);
}

static bool print_report(const struct writing *writing, const char *path, struct ptop_error *err) {
    struct ptop_buffer outcome = {0}, omissions = {0};
    const bool ok = writing_spell_outcome(writing, path, &outcome, err) &&
                    writing_spell_omissions(writing, &omissions, err);
    if (ok) {
        context_warn(&(struct input){.capture.profile = writing->profile});
        if (isatty(STDERR_FILENO) && strcmp(path, "-") != 0)
            recording_notice("%s", outcome.at);
        if (omissions.len)
            recording_notice("%s", omissions.at);
        for (uint32_t i = 0; i < writing->report.notes.len; i++)
            recording_notice("%s", writing->report.notes.at[i]);
    }
    ptop_buffer_free(&outcome);
    ptop_buffer_free(&omissions);
    return ok;
}

static bool run(struct request *request, struct ptop_error *err) {
    const struct settings *settings = request->settings;
    const struct ptop_export_options options = options_of(settings);
    struct writing writing = {.keeps_arguments = settings->keep_arguments};
    bool *is_known;
    TRY(PTOP_NEW(is_known, count_checks(&settings->query), err));
    bool ok =
        add_sources(request, &writing, is_known, err) && writing_finish(&writing, options, err);
    if (ok && settings->json && !ptop_export_is_to_stdout(&options))
        emit_report(request, &writing);
    else if (ok)
        ok = print_report(&writing, options.path, err);
    writing_free(&writing);
    free(is_known);
    return ok;
}

const struct command convert_command = {
    .name = "convert",
    .operands = "SOURCE...",
    .summary = "Write one or more captures in another format",
    .description =
        "Writes a capture to the file that -o names, or with -o - to standard output. Several "
        "sources are merged, and a query selects the part to write. The format is chosen by --to, "
        "or else by the extension: .ptop, .json (Firefox Profiler), .capture.json "
        "(ProfileCapture), .trace.json, .pprof, .folded or .svg (a flame graph). Add .gz or .zst "
        "to compress the file. Anything that the format cannot hold is listed on standard error.",
    .examples = {{"Draw a flame graph", "ptop convert app.ptop -o app.svg"},
                 {"Write the first 100 ms for the Firefox Profiler",
                  "ptop convert app.ptop --range 0,100 -o start.json.gz"}},
    .options = OPTION_BIT(OPTION_OUTPUT) | OPTION_BIT(OPTION_TO) | OPTION_BIT(OPTION_FORCE) |
               OPTION_BIT(OPTION_KEEP_ARGUMENTS),
    .takes_query = true,
    .opens_its_inputs = true,
    .check = check,
    .run = run,
};
