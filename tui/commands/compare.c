#include <sys/wait.h>

#include "core/compare/compare_query.h"
#include "tui/cli/failure.h"
#include "tui/commands/output/changes.h"
#include "tui/commands/output/context.h"
#include "tui/commands/output/phase_changes.h"
#include "tui/commands/output/phases.h"

enum { TEXT_FUNCTIONS = 15, TEXT_NODES = 30, TEXT_PHASES = 15 };

struct report {
    struct ptop_comparison *comparison;
    struct ptop_regression_check gate;
    struct ptop_outline outline;
    struct changes changes;
    bool has_phases;                     /* on both sides */
    struct ptop_phase_comparison phases; /* zeroed if not */
};

static bool analyse_side(struct request *request, enum side_index side, struct ptop_error *err) {
    struct ptop_capture *own = &request->inputs[side].capture;
    const struct ptop_capture *other = &request->inputs[SIDE_RIGHT - side].capture;
    struct ptop_query fitted;
    TRY(ptop_compare_query(own->profile, other->profile, &own->query, &fitted, err));
    ptop_query_free(&own->query);
    own->query = fitted;
    if (input_analyse(&request->inputs[side], PTOP_MERGE_BY_NAME, err))
        return true;
    request->faulty_input = &request->inputs[side];
    return false;
}

static bool check_mode(const struct ptop_compare_basis *basis, enum ptop_compare_mode wanted,
                       struct ptop_error *err) {
    if (wanted != PTOP_COMPARE_PER_FRAME || basis->mode != PTOP_COMPARE_ABSOLUTE)
        return true;
    return PTOP_FAIL(err, PTOP_E_QUERY, "frames on both sides",
                     "Make frames out of markers or spans with --frame-marker.",
                     "--mode per-frame cannot be used: the %s side has no frames",
                     basis->frames[PTOP_LEFT] ? "right" : "left");
}

static bool build(struct request *request, struct report *report, struct ptop_error *err) {
    const struct settings *settings = request->settings;
    const struct input *inputs = request->inputs;
    TRY(analyse_side(request, SIDE_LEFT, err) && analyse_side(request, SIDE_RIGHT, err));
    const struct ptop_result *left = ptop_analysis_result(inputs[SIDE_LEFT].analysis);
    const struct ptop_result *right = ptop_analysis_result(inputs[SIDE_RIGHT].analysis);

    TRY(ptop_comparison_new(&report->comparison, err));
    struct ptop_comparison *comparison = report->comparison;
    report->changes = (struct changes){.comparison = comparison,
                                       .function_limit = settings_limit(settings, TEXT_FUNCTIONS),
                                       .outline = &report->outline,
                                       .gate = settings->has_gate ? &report->gate : NULL};
    const struct ptop_runs *runs = request->runs[SIDE_LEFT].len ? request->runs : NULL;
    if (settings->has_gate)
        TRY(ptop_regression_check_run(comparison, left, right, runs, settings->gate_limit,
                                      &report->gate, err));
    const struct ptop_compare_options options = {.mode = settings->compare_mode, .runs = runs};
    struct ptop_tree *tree;
    TRY(ptop_comparison_run(comparison, left, right, options, err) &&
        check_mode(ptop_comparison_basis(comparison), options.mode, err) &&
        ptop_comparison_functions(comparison, &report->changes.functions, err) &&
        ptop_comparison_tree(comparison, &tree, err) &&
        ptop_outline_build_from(ptop_comparison_result(comparison), tree,
                                settings_limit(settings, TEXT_NODES), &report->outline, err));
    report->has_phases = ptop_has_phases(left->profile) && ptop_has_phases(right->profile);
    return !report->has_phases ||
           ptop_phases_compare(left->profile, right->profile, &report->phases, err);
}

static bool print(struct request *request, const struct report *report, struct ptop_error *err) {
    struct page *page = &request->page;
    TRY(context_print(page, "Left", &request->inputs[SIDE_LEFT], err) &&
        context_print(page, "Right", &request->inputs[SIDE_RIGHT], err));
    changes_print_totals(page, &report->changes);
    changes_print_rows(page, &report->changes);
    /* Phases are of the whole captures, and would be misread under a query. */
    if (report->phases.len > 0 && ptop_query_is_empty(&request->settings->query))
        phase_changes_print(page, &report->phases, settings_limit(request->settings, TEXT_PHASES));
    return true;
}

static bool emit(struct request *request, const struct report *report, struct ptop_error *err) {
    struct emitter *json = &request->json;
    emit_object(json, NULL);
    emit_string(json, "query", compare_command.name);
    for (enum side_index side = SIDE_LEFT; side < SIDE_COUNT; side++) {
        const struct input *input = &request->inputs[side];
        emit_object(json, side == SIDE_LEFT ? "left" : "right");
        if (report->has_phases) {
            emit_object(json, "summary");
            phases_emit_summary(json, input->capture.profile, &report->phases.summaries[side]);
            emit_end_object(json);
        }
        context_emit_completeness(json, input->capture.profile);
        TRY(context_open(json, input, err));
        emit_end_object(json);
        emit_end_object(json);
    }
    if (report->has_phases)
        phase_changes_emit(json, &report->phases);
    context_open_bare(json);
    changes_emit(json, &report->changes);
    emit_end_object(json);
    emit_end_object(json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct report report = {0};
    const bool done = build(request, &report, err) &&
                      (request->settings->json ? emit : print)(request, &report, err);
    if (report.gate.is_slower)
        request->wait_status = EXIT_SLOWER << 8; /* as wait reports an exit status */
    ptop_phase_comparison_free(&report.phases);
    ptop_outline_free(&report.outline);
    ptop_comparison_free(report.comparison);
    return done;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "LEFT RIGHT",
    .summary = "Show what changed between two captures",
    .description =
        "Compares two captures, which may be in different formats. It prints the change in the "
        "total, in the self weight of each function and in the call tree. A change is RIGHT minus "
        "LEFT, and the largest comes first. Changes that may be only noise come last, marked with "
        "~. A function that one side lacks is shown as absent, not as zero. To compare several "
        "runs of each side, write A1 A2 A3 --vs B1 B2 B3. The noise is then measured from the "
        "differences between the runs. For two ProfileCaptures it also compares the count and the "
        "95th percentile of each phase, always over the whole captures.",
    .examples = {{"Show what got slower or faster", "ptop compare before.ptop after.ptop"},
                 {"Fail a CI job if the new runs are 5% slower",
                  "ptop compare old-*.ptop --vs new-*.ptop --fail-if-slower 5"}},
    .input_count = SIDE_COUNT,
    .options = OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_MODE) |
               OPTION_BIT(OPTION_FAIL_IF_SLOWER) | OPTION_BIT(OPTION_VS),
    .takes_query = true,
    .run = run,
};
