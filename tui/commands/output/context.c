#include "tui/commands/output/context.h"

#include <inttypes.h>

#include "tui/text/command_line.h"
#include "tui/text/quantity.h"

/* Rises only if a key is removed or changes its meaning. */
enum { OUTPUT_VERSION = 1 };

static void print_losses(struct page *page, const char *label, const struct ptop_profile *profile) {
    const struct ptop_completeness *completeness = &profile->completeness;
    char lost[64] = "", frames[80] = "";
    if (completeness->dropped != 0)
        snprintf(lost, sizeof lost, ", %s event%s lost",
                 quantity_count((double)completeness->dropped).text, plural(completeness->dropped));
    if (completeness->first_affected_frame != 0 && completeness->last_affected_frame != 0)
        snprintf(frames, sizeof frames, ", affecting frames %" PRIu64 " to %" PRIu64,
                 completeness->first_affected_frame, completeness->last_affected_frame);
    const char *reason = ptop_string(profile, completeness->reason);
    page_field(page, label, "%s%s%s%s%s", ptop_status_name(completeness->status), lost, frames,
               *reason ? ": " : "", reason);
}

static void print_caveats(struct page *page, const char *loss_label, const char *warning_label,
                          const struct ptop_profile *profile) {
    if (profile->completeness.status != PTOP_COMPLETE)
        print_losses(page, loss_label, profile);
    for (uint32_t i = 0; i < profile->warnings.len; i++)
        page_field(page, warning_label, "%s", ptop_string(profile, profile->warnings.at[i]));
}

static void print_measure(struct page *page, const struct ptop_result *result) {
    const struct ptop_scope *scope = &result->scope;
    if (scope->measure_id.i == PTOP_NO_ROW) {
        page_field(page, "Measure", "none: the capture has no samples or spans");
        return;
    }
    const enum ptop_unit unit = scope->measure.unit;
    char kept[96] = "";
    if (result->weight != result->scope_weight)
        snprintf(kept, sizeof kept, ", %s%% of %s kept",
                 quantity_percent(result->weight, result->scope_weight).text,
                 quantity_of(result->scope_weight, unit).text);
    page_field(page, "Measure", "%s: %s%s on %" PRIu32 " thread%s%s",
               ptop_string(result->profile, scope->measure.name),
               quantity_of(result->weight, unit).text, unit == PTOP_UNIT_SAMPLES ? " samples" : "",
               scope->threads.len, plural(scope->threads.len), kept);
}

bool context_print(struct page *page, const char *label, const struct input *input,
                   struct ptop_error *err) {
    const struct ptop_profile *profile = input->capture.profile;
    struct ptop_buffer query = {0};
    const bool spelt = command_line_append_query(&query, &input->capture.query, err);
    if (spelt) {
        const char *version = ptop_string(profile, profile->format_version);
        page_field(page, label, "%s (%s%s%s, %s)", input->capture.name, profile->format,
                   *version ? " " : "", version, ptop_status_name(profile->completeness.status));
        print_caveats(page, "Incomplete", "Warning", profile);
        if (query.len > 0)
            page_field(page, "Query", "%s", query.at);
        if (input->analysis)
            print_measure(page, ptop_analysis_result(input->analysis));
    }
    ptop_buffer_free(&query);
    return spelt;
}

void context_warn(const struct input *input) {
    struct page page = {.out = stderr, .width = SIZE_MAX};
    print_caveats(&page,
                  "ptop: the capture is incomplete: ", "ptop: warning: ", input->capture.profile);
}

void context_emit_completeness(struct emitter *json, const struct ptop_profile *profile) {
    const struct ptop_completeness *completeness = &profile->completeness;
    emit_object(json, "completeness");
    emit_string(json, "status", ptop_status_name(completeness->status));
    emit_count(json, "retainedEventCount", completeness->retained);
    emit_count(json, "droppedEventCount", completeness->dropped);
    emit_optional_string(json, "incompleteReason", ptop_string(profile, completeness->reason));
    if (completeness->first_affected_frame != 0)
        emit_count(json, "firstAffectedFrameId", completeness->first_affected_frame);
    if (completeness->last_affected_frame != 0)
        emit_count(json, "lastAffectedFrameId", completeness->last_affected_frame);
    emit_end_object(json);
}

void context_emit_warnings(struct emitter *json, const struct ptop_profile *profile) {
    emit_list(json, "warnings");
    for (uint32_t i = 0; i < profile->warnings.len; i++)
        emit_string(json, NULL, ptop_string(profile, profile->warnings.at[i]));
    emit_end_list(json);
}

static void emit_capture(struct emitter *json, const struct ptop_capture *capture) {
    const struct ptop_profile *profile = capture->profile;
    emit_object(json, "capture");
    emit_string(json, "name", capture->name);
    emit_string(json, "format", profile->format);
    emit_optional_string(json, "formatVersion", ptop_string(profile, profile->format_version));
    context_emit_warnings(json, profile);
    emit_end_object(json);
}

static bool emit_option(void *context, enum ptop_option option, const char *value,
                        struct ptop_error *err) {
    (void)err;
    struct emitter *json = context;
    emit_object(json, NULL);
    emit_string(json, "name", ptop_option_table[option].name);
    if (value)
        emit_string(json, "value", value);
    emit_end_object(json);
    return true;
}

static void emit_selection(struct emitter *json, const struct ptop_result *result) {
    const struct ptop_scope *scope = &result->scope;
    emit_object(json, "selection");
    emit_optional_string(json, "measure", ptop_string(result->profile, scope->measure.name));
    emit_string(json, "unit", ptop_unit_name(scope->measure.unit));
    emit_list(json, "threads");
    for (uint32_t i = 0; i < scope->threads.len; i++)
        emit_count(json, NULL, scope->threads.at[i].i);
    emit_end_list(json);
    emit_number(json, "weight", result->scope_weight);
    emit_number(json, "keptWeight", result->weight);
    emit_bool(json, "inverted", result->inverted);
    emit_end_object(json);
}

void context_open_bare(struct emitter *json) {
    emit_object(json, "ptop");
    emit_count(json, "outputVersion", OUTPUT_VERSION);
}

bool context_open(struct emitter *json, const struct input *input, struct ptop_error *err) {
    context_open_bare(json);
    emit_capture(json, &input->capture);
    emit_list(json, "options");
    TRY(ptop_query_visit(&input->capture.query, emit_option, json, err));
    emit_end_list(json);
    if (input->analysis)
        emit_selection(json, ptop_analysis_result(input->analysis));
    return true;
}

bool context_begin_result(struct emitter *json, const struct command *command,
                          const struct input *input, struct ptop_error *err) {
    emit_object(json, NULL);
    emit_string(json, "query", command->name);
    context_emit_completeness(json, input->capture.profile);
    TRY(context_open(json, input, err));
    emit_end_object(json);
    return true;
}
