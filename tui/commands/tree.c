#include "tui/commands/output/context.h"
#include "tui/commands/output/outline.h"

static bool report(struct request *request, const struct ptop_outline *outline,
                   struct ptop_error *err) {
    if (request->settings->json) {
        TRY(context_begin_result(&request->json, &tree_command, &request->inputs[0], err));
        outline_emit(&request->json, outline);
        emit_end_object(&request->json);
    } else {
        TRY(context_print(&request->page, "Capture", &request->inputs[0], err));
        outline_print(&request->page, outline);
    }
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    TRY(input_analyse(input, PTOP_MERGE_BY_FUNCTION, err));
    const uint64_t limit = settings_limit(request->settings, OUTLINE_TEXT_ROWS);
    struct ptop_outline outline;
    const bool done =
        ptop_outline_build(input->analysis, limit, &outline, err) && report(request, &outline, err);
    ptop_outline_free(&outline);
    return done;
}

const struct command tree_command = {
    .name = "tree",
    .operands = "SOURCE",
    .summary = "Print the call tree",
    .description = "Prints the call tree, with the heaviest call first. --limit keeps the heaviest "
                   "nodes, and by default the text shows 100. In a very deep tree, +N before a "
                   "name means that it is N levels deeper than its indentation shows.",
    .examples = {{"Print the call tree", "ptop tree app.ptop"},
                 {"Start at the hottest functions, and show their callers",
                  "ptop tree app.ptop --invert"},
                 {"Show only what main calls", "ptop tree app.ptop -t focus-function=main"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .run = run,
};
