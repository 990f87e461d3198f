#include "core/model/timeless.h"
#include "tui/commands/output/context.h"
#include "tui/commands/output/frame_set.h"
#include "tui/commands/output/function_rows.h"
#include "tui/commands/output/phases.h"

enum { DEFAULT_FUNCTIONS = 10, SLOWEST_FRAMES = 3 };

struct summary {
    const struct input *input;
    const struct ptop_function_list *functions;
    uint64_t function_limit;
    struct frame_set frames;
    struct ptop_phase_summary phases;
};

static void print_contents(struct page *page, const struct ptop_profile *profile) {
    const uint64_t markers = ptop_marker_count(profile);
    page_field(page, "Contents", "%s, %s thread%s, %s marker%s, %s counter%s",
               ptop_is_timeless(profile)
                   ? "no times"
                   : quantity_time((double)ptop_range_length(profile->extent)).text,
               quantity_count(profile->threads.len).text, plural(profile->threads.len),
               quantity_count((double)markers).text, plural(markers),
               quantity_count(profile->counters.len).text, plural(profile->counters.len));
    for (uint32_t i = 0; profile->measures.len > 1 && i < profile->measures.len; i++) {
        const struct ptop_measure *measure = &profile->measures.at[i];
        page_field(page, i == 0 ? "Measures" : "", "%s (%s)", ptop_string(profile, measure->name),
                   ptop_unit_name(measure->unit));
    }
    for (uint32_t i = 0; i < profile->facts.len; i++)
        page_field(page, i == 0 ? "About" : "", "%s: %s",
                   ptop_string(profile, profile->facts.at[i].label),
                   ptop_string(profile, profile->facts.at[i].value));
}

/* Waiting threads often lead the functions, which is puzzling unless it is said. */
static void print_idle_share(struct page *page, const struct ptop_result *result) {
    const double weight = ptop_calls_idle_weight(&result->calls);
    if (weight > 0)
        page_field(page, "Idle", "%s%% of that; --hide-idle leaves it out",
                   quantity_percent(weight, result->weight).text);
}

static bool print(struct page *page, const struct summary *summary, struct ptop_error *err) {
    const struct ptop_profile *profile = summary->input->capture.profile;
    TRY(context_print(page, "Capture", summary->input, err));
    print_idle_share(page, ptop_analysis_result(summary->input->analysis));
    print_contents(page, profile);
    if (summary->frames.list.kept > 0) {
        frame_set_print_statistics(page, &summary->frames);
        frame_set_print_histogram(page, &summary->frames);
        frame_set_print_rows(page, &summary->frames, FRAMES_SLOWEST_FIRST, SLOWEST_FRAMES);
    }
    phases_print_table(page, profile, &summary->phases);
    function_rows_print(page, ptop_analysis_result(summary->input->analysis), summary->functions,
                        summary->function_limit);
    return true;
}

static void emit_contents(struct emitter *json, const struct ptop_profile *profile) {
    emit_integer(json, "durationNanos", ptop_range_length(profile->extent));
    emit_count(json, "threadCount", profile->threads.len);
    emit_count(json, "markerCount", ptop_marker_count(profile));
    emit_count(json, "counterCount", profile->counters.len);
    emit_list(json, "measures");
    for (uint32_t i = 0; i < profile->measures.len; i++) {
        const struct ptop_measure *measure = &profile->measures.at[i];
        emit_object(json, NULL);
        emit_string(json, "name", ptop_string(profile, measure->name));
        emit_string(json, "unit", ptop_unit_name(measure->unit));
        emit_string(json, "kind", measure->kind == PTOP_SPANS ? "spans" : "samples");
        if (measure->interval > 0)
            emit_integer(json, "intervalNanos", measure->interval);
        emit_end_object(json);
    }
    emit_end_list(json);
    emit_list(json, "facts");
    for (uint32_t i = 0; i < profile->facts.len; i++) {
        emit_object(json, NULL);
        emit_string(json, "label", ptop_string(profile, profile->facts.at[i].label));
        emit_string(json, "value", ptop_string(profile, profile->facts.at[i].value));
        emit_end_object(json);
    }
    emit_end_list(json);
}

static bool emit(struct emitter *json, const struct summary *summary, struct ptop_error *err) {
    const struct ptop_profile *profile = summary->input->capture.profile;
    emit_object(json, NULL);
    emit_string(json, "query", summary_command.name);
    if (ptop_has_phases(profile)) {
        phases_emit_summary(json, profile, &summary->phases);
        phases_emit_table(json, profile, &summary->phases);
    } else {
        context_emit_completeness(json, profile);
    }
    TRY(context_open(json, summary->input, err));
    emit_contents(json, profile);
    frame_set_emit_statistics(json, &summary->frames);
    frame_set_emit_rows(json, "slowestFrames", &summary->frames, FRAMES_SLOWEST_FIRST,
                        SLOWEST_FRAMES);
    function_rows_emit(json, profile, summary->functions, summary->function_limit);
    emit_end_object(json);
    emit_end_object(json);
    return true;
}

static bool gather(struct input *input, const struct settings *settings, struct summary *summary,
                   struct ptop_error *err) {
    const struct ptop_profile *profile = input->capture.profile;
    summary->input = input;
    summary->function_limit = settings->limit != 0 ? settings->limit : DEFAULT_FUNCTIONS;
    TRY(input_analyse(input, PTOP_MERGE_BY_FUNCTION, err));
    TRY(ptop_analysis_functions(input->analysis, &summary->functions, err));
    TRY(frame_set_select(input, settings->frame_budget, &summary->frames, err) &&
        frame_set_judge(&summary->frames, FRAMES_SLOWEST_FIRST, SLOWEST_FRAMES, err));
    return !ptop_has_phases(profile) || ptop_phases_summarize(profile, &summary->phases, err);
}

static bool run(struct request *request, struct ptop_error *err) {
    struct summary summary = {0};
    const bool done = gather(&request->inputs[0], request->settings, &summary, err) &&
                      (request->settings->json ? emit(&request->json, &summary, err)
                                               : print(&request->page, &summary, err));
    frame_set_free(&summary.frames);
    ptop_phase_summary_free(&summary.phases);
    return done;
}

const struct command summary_command = {
    .name = "summary",
    .operands = "SOURCE",
    .summary = "Describe a capture, with its slowest frames and top functions",
    .description = "Prints what the capture contains, whether it is complete, its slowest frames, "
                   "and the 10 functions with the most self weight. --limit changes that number. "
                   "For a ProfileCapture it also lists the phases, always over the whole capture.",
    .examples = {{"Describe a capture", "ptop summary app.ptop"},
                 {"Do the same for a script", "ptop summary app.ptop --json"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_BUDGET),
    .takes_query = true,
    .run = run,
};
