#include "tui/viewer/explore.h"

#include <unistd.h>

#include "tui/cli/invocation.h"

static bool explore_request(const struct request *request, const struct ptop_capture *capture,
                            struct explore_options options, struct ptop_error *err) {
    struct ptop_buffer words = {0};
    const bool spelt = invocation_spell(request, &words, err);
    options.invocation = (struct invocation){ptop_buffer_text(&words),
                                             request->inputs[SIDE_LEFT].capture.lacks_secrets ||
                                                 request->inputs[SIDE_RIGHT].capture.lacks_secrets};
    const bool ok = spelt && explore(capture, &options, err);
    ptop_buffer_free(&words);
    return ok;
}

static bool has_screen(const struct settings *settings) {
    return !settings->json && isatty(STDOUT_FILENO);
}

static struct explore_options options_of(const struct request *request) {
    return (struct explore_options){
        .query = &request->inputs[SIDE_LEFT].capture.query,
        .frame_budget = request->settings->frame_budget,
        .has_symbol_directories = request->settings->symbol_directories.len > 0,
        .source_directories = settings_source_directories(request->settings)};
}

static bool run(struct request *request, struct ptop_error *err) {
    if (!has_screen(request->settings))
        return summary_command.run(request, err);
    return explore_request(request, &request->inputs[SIDE_LEFT].capture, options_of(request), err);
}

/* A gate is there for its exit status, so it waits for no key. */
static bool run_pair(struct request *request, struct ptop_error *err) {
    if (!has_screen(request->settings) || request->settings->has_gate)
        return compare_command.run(request, err);
    struct explore_options options = options_of(request);
    options.baseline = &request->inputs[SIDE_LEFT].capture;
    options.compare_mode = request->settings->compare_mode;
    return explore_request(request, &request->inputs[SIDE_RIGHT].capture, options, err);
}

const struct command explore_command = {
    .name = "the viewer",
    .operands = "SOURCE",
    .summary = "Explore a profile",
    .description = "A SOURCE is a file, an http(s) or ssh URL, a Firefox Profiler link, or - for "
                   "standard input. ptop detects its format and compression from its content. If a "
                   "capture is still being recorded, the viewer shows it as it grows. In the "
                   "viewer, ? lists the keys. Without a terminal, ptop prints a summary instead.",
    .examples = {{"Record a program, to find out why it is slow", "ptop record -- ./app"},
                 {"Then open the capture", "ptop app.ptop"},
                 {"See what each running process is doing", "ptop top"},
                 {"See what got slower between two captures", "ptop before.ptop after.ptop"},
                 {"Open the CPU profile of a Go server",
                  "ptop http://localhost:6060/debug/pprof/profile"}},
    .input_count = 1,
    .options =
        OPTION_BIT(OPTION_BUDGET) | OPTION_BIT(OPTION_SOURCE_DIR) | OPTION_BIT(OPTION_MEMORY_LIMIT),
    .takes_query = true,
    .follows = has_screen,
    .run = run,
};

const struct command explore_pair_command = {
    .name = "the viewer",
    .operands = "LEFT RIGHT",
    .summary = "Explore two profiles side by side",
    .description = "Without a terminal the comparison is printed instead.",
    .input_count = SIDE_COUNT,
    .options = OPTION_BIT(OPTION_BUDGET) | OPTION_BIT(OPTION_SOURCE_DIR) |
               OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_MODE) |
               OPTION_BIT(OPTION_FAIL_IF_SLOWER),
    .takes_query = true,
    .run = run_pair,
};
