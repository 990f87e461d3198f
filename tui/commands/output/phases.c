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
                          const struct ptop_phase *identity) {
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
    phases_emit_identity(json, profile, &profile->phase_log.phases.at[phase.i]);
    phases_emit_totals(json, summary->phases[phase.i]);
    emit_end_object(json);
}

void phases_emit_table(struct emitter *json, const struct ptop_profile *profile,
                       const struct ptop_phase_summary *summary) {
    emit_list(json, "phases");
    for (ptop_phase_id phase = {0}; phase.i < summary->len; phase.i++)
        phases_emit_row(json, NULL, profile, summary, phase);
    emit_end_list(json);
}

static void emit_record(struct emitter *json, const struct ptop_profile *profile, uint64_t frame_id,
                        const struct ptop_phase_record *record) {
    emit_object(json, NULL);
    emit_string(json, "kind", record->skip_reason.i != 0 ? "skip" : "phase");
    emit_count(json, "frameId", frame_id);
    phases_emit_identity(json, profile, &profile->phase_log.phases.at[record->phase.i]);
    if (record->skip_reason.i != 0) {
        emit_string(json, "reason", ptop_string(profile, record->skip_reason));
    } else {
        emit_integer(json, "startMicros", record->start_us);
        emit_integer(json, "endMicros", record->start_us + record->duration_us);
        emit_integer(json, "durationMicros", record->duration_us);
    }
    emit_end_object(json);
}

void phases_emit_frame(struct emitter *json, const struct ptop_profile *profile,
                       const struct ptop_frame *frame) {
    if (!frame) {
        emit_null(json, "frame");
        return;
    }
    const uint32_t count = frame->record_count, skips = ptop_frame_skip_count(profile, frame);
    emit_object(json, "frame");
    emit_count(json, "frameId", frame->id);
    emit_count(json, "recordCount", count);
    emit_count(json, "phaseCount", count - skips);
    emit_count(json, "skipCount", skips);
    emit_integer(json, "durationMicros", frame->duration / PTOP_NS_PER_US);
    emit_list(json, "records");
    for (uint32_t i = 0; i < count; i++)
        emit_record(json, profile, frame->id,
                    &profile->phase_log.records.at[frame->first_record + i]);
    emit_end_list(json);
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

void phases_print_table(struct page *page, const struct ptop_profile *profile,
                        const struct ptop_phase_summary *summary) {
    if (summary->len > 0)
        phases_print_header(page);
    for (ptop_phase_id phase = {0}; phase.i < summary->len; phase.i++)
        phases_print_row(page, profile, summary, phase);
}

void phases_print_skips(struct page *page, const struct ptop_profile *profile,
                        const struct ptop_frame *frame) {
    const struct ptop_phase_log *log = &profile->phase_log;
    for (uint32_t i = 0; i < frame->record_count; i++) {
        const struct ptop_phase_record *record = &log->records.at[frame->first_record + i];
        if (record->skip_reason.i != 0)
            page_field(page, "Skipped", "%s: %s",
                       ptop_string(profile, log->phases.at[record->phase.i].name),
                       ptop_string(profile, record->skip_reason));
    }
}
