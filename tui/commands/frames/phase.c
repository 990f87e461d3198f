#include "tui/commands/output/context.h"
#include "tui/commands/output/phases.h"

static bool check(const struct settings *settings, struct ptop_error *err) {
    if (settings->phase_source == PTOP_PHASE_NO_ORIGIN || !settings->phase)
        return PTOP_FAIL(err, PTOP_E_QUERY, "--source app|render and --phase NAME",
                         "ptop summary lists the phases and their sources.", "phase needs --%s",
                         settings->phase ? "source" : "phase");
    return true;
}

static bool is_child(const struct request *request, ptop_phase_id phase) {
    return ptop_phase_is_child_of(request->inputs[0].capture.profile, phase,
                                  request->settings->phase_source, request->settings->phase);
}

static bool print(struct request *request, const struct ptop_phase_summary *summary,
                  ptop_phase_id found, struct ptop_error *err) {
    const struct ptop_profile *profile = request->inputs[0].capture.profile;
    struct page *page = &request->page;
    TRY(context_print(page, "Capture", &request->inputs[0], err));
    bool has_header = found.i != PTOP_NO_ROW;
    if (has_header) {
        phases_print_header(page);
        phases_print_row(page, profile, summary, found);
    } else {
        page_field(page, "Phase", "%s of %s has no records; 'ptop summary' lists those that do",
                   request->settings->phase,
                   ptop_phase_origin_name(request->settings->phase_source));
    }
    for (ptop_phase_id phase = {0}; phase.i < summary->len; phase.i++) {
        if (!is_child(request, phase))
            continue;
        if (!has_header)
            phases_print_header(page);
        has_header = true;
        phases_print_row(page, profile, summary, phase);
    }
    return true;
}

static bool emit(struct request *request, const struct ptop_phase_summary *summary,
                 ptop_phase_id found, struct ptop_error *err) {
    const struct ptop_profile *profile = request->inputs[0].capture.profile;
    struct emitter *json = &request->json;
    TRY(context_begin_result(json, &phase_command, &request->inputs[0], err));
    phases_emit_header(json, profile);
    emit_string(json, "source", ptop_phase_origin_name(request->settings->phase_source));
    emit_string(json, "phase", request->settings->phase);
    if (found.i == PTOP_NO_ROW)
        emit_null(json, "phaseSummary");
    else
        phases_emit_row(json, "phaseSummary", profile, summary, found);
    emit_list(json, "children");
    for (ptop_phase_id phase = {0}; phase.i < summary->len; phase.i++)
        if (is_child(request, phase))
            phases_emit_row(json, NULL, profile, summary, phase);
    emit_end_list(json);
    emit_end_object(json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    const struct settings *settings = request->settings;
    const struct ptop_profile *profile = request->inputs[0].capture.profile;
    const ptop_phase_id found = ptop_phases_find(profile, settings->phase_source, settings->phase);
    struct ptop_phase_summary summary = {0};
    const bool done = ptop_phases_summarize(profile, &summary, err) &&
                      (settings->json ? emit : print)(request, &summary, found, err);
    ptop_phase_summary_free(&summary);
    return done;
}

const struct command phase_command = {
    .name = "phase",
    .operands = "SOURCE --source app|render --phase NAME",
    .summary = "Show one phase of a ProfileCapture, and the phases inside it",
    .description =
        "Prints how often a phase of a ProfileCapture ran, how often it was skipped, and the 95th "
        "percentile of its duration. It then prints the same for each phase inside it. If the "
        "phase appears under several parents, only the first is shown.",
    .examples = {{"Show the phase update", "ptop phase capture.json --source app --phase update"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_PHASE_SOURCE) | OPTION_BIT(OPTION_PHASE),
    .needs_phases = true,
    .check = check,
    .run = run,
};
