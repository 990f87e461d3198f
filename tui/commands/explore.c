#include "tui/explore.h"

#include <unistd.h>

#include "tui/commands/cli/invocation.h"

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

static bool run(struct request *request, struct ptop_error *err) {
    if (request->settings->json || !isatty(STDOUT_FILENO))
        return summary_command.run(request, err);
    const struct ptop_capture *capture = &request->inputs[0].capture;
    const struct explore_options options = {.query = &capture->query,
                                            .frame_budget = request->settings->frame_budget,
                                            .source_directories =
                                                settings_source_directories(request->settings)};
    return explore_request(request, capture, options, err);
}

const struct command explore_command = {
    .name = "the viewer",
    .operands = "SOURCE",
    .summary = "Explore a profile",
    .description = "A SOURCE is a file, an http(s) URL, a Firefox Profiler link, or - for standard "
                   "input. Its format and compression are found from its content. In the viewer, "
                   "? lists the keys; without a terminal the summary is printed instead.",
    .source_count = 1,
    .options = OPTION_BIT(OPTION_BUDGET) | OPTION_BIT(OPTION_SOURCE_DIR),
    .takes_query = true,
    .run = run,
};
