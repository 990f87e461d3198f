#include <inttypes.h>

#include "core/query/functions/own_code.h"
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
    struct ptop_answer answer;
    struct ptop_outline outline;
};

static bool check(const struct settings *settings, struct ptop_error *err) {
    if (settings->query.frame_id == 0 && !settings->query.has_range)
        return PTOP_FAIL(err, PTOP_E_QUERY, "--frame-id N, with N from 1",
                         "ptop frames lists the ids.", "frame needs --frame-id, or --range");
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

static bool answer(const struct input *input, struct ptop_explainer *explainer,
                   struct ptop_subject subject, struct ptop_answer *out, struct ptop_error *err) {
    struct ptop_answer_cache cache = {0};
    const bool ok = ptop_answer(&cache, explainer, &input->capture.query, &subject, out, err);
    ptop_answer_cache_free(&cache);
    return ok;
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
    TRY(frame_set_judge(&report->set, FRAMES_BY_ID, 1, err) &&
        answer(input, report->set.explainer,
               (struct ptop_subject){PTOP_SUBJECT_FRAME, .frame_id = report->id}, &report->answer,
               err));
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
    explanation_print_headline(page, &report->answer);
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
    explanation_print(page, &report->answer);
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
        TRY(explanation_emit(json, &report->answer, err));
        outline_emit(json, &report->outline);
    } else {
        emit_null(json, "frame");
    }
    emit_end_object(json);
    emit_end_object(json);
    return true;
}

static bool write_range(struct request *request, const struct ptop_answer *found,
                        struct ptop_error *err) {
    const struct input *input = &request->inputs[0];
    if (request->settings->json) {
        struct emitter *json = &request->json;
        emit_object(json, NULL);
        emit_string(json, "query", frame_command.name);
        context_emit_completeness(json, input->capture.profile);
        TRY(context_open(json, input, err));
        emit_null(json, "frame");
        TRY(explanation_emit(json, found, err));
        emit_end_object(json);
        emit_end_object(json);
        return true;
    }
    explanation_print_headline(&request->page, found);
    TRY(context_print(&request->page, "Capture", input, err));
    explanation_print(&request->page, found);
    return true;
}

static bool explain_range(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    struct ptop_profile *profile = input->capture.profile;
    const struct ptop_subject range = {PTOP_SUBJECT_RANGE,
                                       .time = ptop_query_range(profile, &input->capture.query)};
    struct ptop_explainer *explainer;
    struct ptop_answer found;
    TRY(input_analyse(input, PTOP_MERGE_BY_FUNCTION, err) && ptop_owners_classify(profile, err) &&
        ptop_explainer_new(profile, &explainer, err));
    const bool ok =
        answer(input, explainer, range, &found, err) && write_range(request, &found, err);
    ptop_explainer_free(explainer);
    return ok;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    if (input->capture.query.frame_id == 0)
        return explain_range(request, err);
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
    .summary = "Explain why one frame is slow",
    .description =
        "Prints the duration of one frame, where its time went, and the phases that it skipped. It "
        "then lists the call paths that weigh more than in a typical frame, and the frame's call "
        "tree. With --json it also prints a ProfileCapture's records as they were written. If the "
        "frame does not exist, the output says so, and that is not an error. With --range instead "
        "of --frame-id, it compares that range with the rest of the capture.",
    .examples = {{"Explain frame 2", "ptop frame game.json --frame-id 2"},
                 {"Explain what was unusual from 50 ms to 100 ms",
                  "ptop frame app.ptop --range 50,100"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_BUDGET),
    .takes_query = true,
    .check = check,
    .run = run,
};
