#include "tui/commands/output/context.h"

/* Loading has checked everything by now, but has gone on past the faults that it could. */
static bool run(struct request *request, struct ptop_error *err) {
    const struct ptop_profile *profile = request->inputs[0].capture.profile;
    if (profile->damage.i)
        return PTOP_FAIL(
            err, PTOP_E_INVALID, "an undamaged capture",
            "Copy or record it again. The other commands can still read the undamaged part.", "%s",
            ptop_string(profile, profile->damage));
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
    .description =
        "Reads the whole capture, and fails at the first fault with its cause and its position. "
        "That includes damage that other commands tolerate, such as a bad checksum or an "
        "unreadable line. A capture that is marked as incomplete is still valid.",
    .examples = {{"Check that a capture is not damaged", "ptop validate app.ptop"}},
    .input_count = 1,
    .run = run,
};
