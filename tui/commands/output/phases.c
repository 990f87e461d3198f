#include "tui/commands/output/phases.h"

#include "tui/commands/output/context.h"

enum { PHASE_NAME_WIDTH = 25 };

void phases_emit_header(struct emitter *json, const struct ptop_profile *profile) {
    emit_string(json, "schemaVersion", ptop_string(profile, profile->format_version));
    emit_string(json, "captureId", ptop_string(profile, profile->phase_log.capture_id));
    emit_string(json, "timeUnit", "microseconds");
}

static void emit_p95(struct emitter *json, struct ptop_phase_totals totals) {
    if (totals.count == 0)
        emit_null(json, "p95DurationMicros");
    else
        emit_integer(json, "p95DurationMicros", totals.p95_us);
}

static void emit_frame_range(struct emitter *json, const struct ptop_frames *frames) {
    if (frames->len == 0) {
        emit_null(json, "frameRange");
        return;
    }
    emit_object(json, "frameRange");
    emit_count(json, "first", frames->at[0].id);
    emit_count(json, "last", frames->at[frames->len - 1].id);
    emit_end_object(json);
}

void phases_emit_summary(struct emitter *json, const struct ptop_profile *profile,
                         const struct ptop_phase_summary *summary) {
    phases_emit_header(json, profile);
    emit_count(json, "frameLimit", profile->phase_log.frame_limit);
    emit_count(json, "eventLimit", profile->phase_log.event_limit);
    context_emit_completeness(json, profile);
    emit_frame_range(json, &profile->frames);
    emit_count(json, "frameCount", profile->frames.len);
    emit_count(json, "recordCount", profile->phase_log.records.len);
    emit_count(json, "phaseCount", summary->phase_count);
    emit_count(json, "skipCount", summary->skip_count);
    emit_p95(json, summary->roots);
}

void phases_emit_identity(struct emitter *json, const struct ptop_profile *profile,
                          ptop_phase_id phase) {
    const struct ptop_phase *identity = &profile->phase_log.phases.at[phase.i];
    emit_string(json, "source", ptop_phase_origin_name(identity->source));
    emit_string(json, "phase", ptop_string(profile, identity->name));
    emit_optional_string(json, "parentSource", ptop_phase_origin_name(identity->parent_source));
    emit_optional_string(json, "parentPhase", ptop_string(profile, identity->parent_name));
}

void phases_emit_totals(struct emitter *json, struct ptop_phase_totals totals) {
    emit_count(json, "count", totals.count);
    emit_count(json, "skipCount", totals.skip_count);
    emit_p95(json, totals);
}

void phases_emit_row(struct emitter *json, const char *key, const struct ptop_profile *profile,
                     const struct ptop_phase_summary *summary, ptop_phase_id phase) {
    emit_object(json, key);
    phases_emit_identity(json, profile, phase);
    phases_emit_totals(json, summary->phases[phase.i]);
    emit_end_object(json);
}

struct quantity phases_p95(struct ptop_phase_totals totals) {
    if (totals.count == 0)
        return (struct quantity){"-"};
    return quantity_time((double)totals.p95_us * PTOP_NS_PER_US);
}

void phases_print_header(struct page *page) {
    page_end_line(page);
    page_cells(page, "%9s %9s %9s  %-6s  %-*s %s", "p95", "Runs", "Skips", "Source",
               PHASE_NAME_WIDTH, "Phase", "Parent");
    page_end_line(page);
}

void phases_print_row(struct page *page, const struct ptop_profile *profile,
                      const struct ptop_phase_summary *summary, ptop_phase_id phase) {
    const struct ptop_phase *identity = &profile->phase_log.phases.at[phase.i];
    const struct ptop_phase_totals totals = summary->phases[phase.i];
    page_cells(page, "%9s %9s %9s  %-6s  ", phases_p95(totals).text,
               quantity_count(totals.count).text, quantity_count(totals.skip_count).text,
               ptop_phase_origin_name(identity->source));
    if (identity->parent_name.i == 0) {
        page_name(page, ptop_string(profile, identity->name), "");
        return;
    }
    page_column(page, ptop_string(profile, identity->name), PHASE_NAME_WIDTH);
    page_cells(page, " ");
    page_name(page, ptop_string(profile, identity->parent_name), "");
}
