#include "tui/commands/output/context.h"

/* Loading has checked everything by now. */
static bool run(struct request *request, struct ptop_error *err) {
    if (!request->settings->json)
        return context_print(&request->page, "Valid", &request->inputs[0], err);
    TRY(context_begin_result(&request->json, &validate_command, &request->inputs[0], err));
    emit_bool(&request->json, "valid", true);
    emit_end_object(&request->json);
    return true;
}

const struct command validate_command = {
    .name = "validate",
    .operands = "SOURCE",
    .summary = "Check a capture against the rules of its format",
    .description = "Reads the whole capture, and fails on its first fault with the cause and the "
                   "place. A capture that says it is incomplete is still valid.",
    .source_count = 1,
    .run = run,
};
