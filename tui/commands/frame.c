#include <inttypes.h>

#include "tui/commands/output/context.h"
#include "tui/commands/output/explanation.h"
#include "tui/commands/output/frame_set.h"
#include "tui/commands/output/outline.h"
#include "tui/commands/output/phases.h"

struct frame_report {
    const struct input *input;
    uint64_t id;
    uint64_t first_id, last_id;     /* of all frames; 0 when there are none */
    bool has_records;               /* whether the frames are a ProfileCapture's own */
    const struct ptop_frame *frame; /* NULL when none has the id; the rest is then zeroed */
    struct frame_set set;
    struct ptop_explanation explanation;
    struct ptop_outline outline;
};

static bool check(const struct settings *settings, struct ptop_error *err) {
    if (settings->query.frame_id == 0)
        return PTOP_FAIL(err, PTOP_E_QUERY, "--frame-id N, with N from 1",
                         "ptop frames lists the ids.", "frame needs --frame-id");
    return true;
}

/* A missing frame is an answer here, though it is an error in a query. */
static bool look_up(struct frame_report *report, bool *exists, struct ptop_error *err) {
    const struct ptop_capture *capture = &report->input->capture;
    struct ptop_query every_frame = capture->query;
    every_frame.frame_id = 0;
    struct ptop_scope scope;
    TRY(ptop_scope_resolve(capture->profile, &every_frame, &scope, err));
    *exists = ptop_frames_find(&scope.frames, report->id).i != PTOP_NO_ROW;
    report->has_records = ptop_has_phases(capture->profile) && scope.frame_marker.i == 0;
    if (scope.frames.len > 0) {
        report->first_id = scope.frames.at[0].id;
        report->last_id = scope.frames.at[scope.frames.len - 1].id;
    }
    ptop_scope_free(&scope);
    return true;
}

static bool gather(struct input *input, const struct settings *settings,
                   struct frame_report *report, struct ptop_error *err) {
    bool exists;
    TRY(look_up(report, &exists, err));
    if (!exists)
        return true;
    TRY(input_analyse(input, PTOP_MERGE_BY_FUNCTION, err));
    TRY(frame_set_select(input, settings->frame_budget, &report->set, err));
    report->frame = &report->set.result->scope.frames.at[report->set.result->scope.frame.i];
    report->explanation = ptop_explain(report->set.explainer, report->id);
    return ptop_outline_build(input->analysis, settings_limit(settings, OUTLINE_TEXT_ROWS),
                              &report->outline, err);
}

static void print_absence(struct page *page, const struct frame_report *report) {
    if (ptop_frame_is_affected(&report->input->capture.profile->completeness, report->id))
        page_field(page, "Frame", "%" PRIu64 " was lost", report->id);
    else if (report->first_id == 0)
        page_field(page, "Frame", "%" PRIu64 " does not exist: there are no frames", report->id);
    else
        page_field(page, "Frame",
                   "%" PRIu64 " does not exist: ids run from %" PRIu64 " to %" PRIu64, report->id,
                   report->first_id, report->last_id);
}

static bool print(struct page *page, const struct frame_report *report, struct ptop_error *err) {
    const struct ptop_profile *profile = report->input->capture.profile;
    TRY(context_print(page, "Capture", report->input, err));
    if (!report->frame) {
        print_absence(page, report);
        return true;
    }
    const struct quantity duration = quantity_time((double)report->frame->duration);
    if (report->set.list.entries.at[0].is_affected)
        page_field(page, "Frame", "%" PRIu64 " lost events; what is left of it took %s", report->id,
                   duration.text);
    else
        page_field(page, "Frame", "%" PRIu64 " took %s, %s the budget of %s", report->id,
                   duration.text, report->frame->duration > report->set.budget ? "over" : "within",
                   quantity_time((double)report->set.budget).text);
    phases_print_skips(page, profile, report->frame);
    explanation_print(page, ptop_explainer_typical(report->set.explainer), &report->explanation);
    outline_print(page, &report->outline);
    return true;
}

static bool emit(struct emitter *json, const struct frame_report *report, struct ptop_error *err) {
    const struct ptop_profile *profile = report->input->capture.profile;
    emit_object(json, NULL);
    emit_string(json, "query", frame_command.name);
    emit_count(json, "frameId", report->id);
    context_emit_completeness(json, profile);
    if (report->has_records) {
        phases_emit_header(json, profile);
        phases_emit_frame(json, profile, report->frame);
    }
    TRY(context_open(json, report->input, err));
    if (report->frame) {
        frame_set_emit_frame(json, "frame", &report->set, &report->set.list.entries.at[0]);
        emit_integer(json, "budgetNanos", report->set.budget);
        TRY(explanation_emit(json, ptop_explainer_typical(report->set.explainer),
                             &report->explanation, err));
        outline_emit(json, &report->outline);
    } else {
        emit_null(json, "frame");
    }
    emit_end_object(json);
    emit_end_object(json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    struct frame_report report = {.input = input, .id = input->capture.query.frame_id};
    const bool done = gather(input, request->settings, &report, err) &&
                      (request->settings->json ? emit(&request->json, &report, err)
                                               : print(&request->page, &report, err));
    frame_set_free(&report.set);
    ptop_outline_free(&report.outline);
    return done;
}

const struct command frame_command = {
    .name = "frame",
    .operands = "SOURCE --frame-id N",
    .summary = "One frame, and why it is slow",
    .description = "Prints a frame's duration, its skipped phases, the call paths that weigh more "
                   "than in the typical frame, and its call tree; with --json, "
                   "also a ProfileCapture's records as they were written. A frame that does not "
                   "exist is an answer, not an error.",
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_BUDGET),
    .takes_query = true,
    .check = check,
    .run = run,
};
