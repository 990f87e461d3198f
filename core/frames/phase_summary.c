#include "core/frames/phase_summary.h"

#include <stdlib.h>

#include "core/model/statistics.h"

/* `durations` has room for every record, and `ends` for every phase. */
static void find_percentiles(const struct ptop_phase_log *log, struct ptop_phase_summary *summary,
                             int64_t *durations, uint32_t *ends) {
    for (uint32_t phase = 1; phase < log->phases.len; phase++)
        ends[phase] = ends[phase - 1] + summary->phases[phase - 1].count;
    for (uint32_t i = 0; i < log->records.len; i++)
        if (!log->records.at[i].skip_reason.i)
            durations[ends[log->records.at[i].phase.i]++] = log->records.at[i].duration_us;

    for (uint32_t phase = 0; phase < log->phases.len; phase++) {
        struct ptop_phase_totals *totals = &summary->phases[phase];
        int64_t *own = durations + ends[phase] - totals->count;
        if (totals->count)
            totals->p95_us = ptop_percentile(own, totals->count, 95);
        if (!log->phases.at[phase].parent_name.i) {
            /* The roots gather at the front, over phases that are done. */
            memmove(durations + summary->roots.count, own, totals->count * sizeof *own);
            summary->roots.count += totals->count;
            summary->roots.skip_count += totals->skip_count;
        }
    }
    if (summary->roots.count)
        summary->roots.p95_us = ptop_percentile(durations, summary->roots.count, 95);
}

bool ptop_phases_summarize(const struct ptop_profile *profile, struct ptop_phase_summary *out,
                           struct ptop_error *err) {
    const struct ptop_phase_log *log = &profile->phase_log;
    int64_t *durations = NULL;
    uint32_t *ends = NULL;
    *out = (struct ptop_phase_summary){.len = log->phases.len};
    const bool ok = PTOP_NEW(out->phases, log->phases.len, err) &&
                    PTOP_NEW(durations, log->records.len, err) &&
                    PTOP_NEW(ends, log->phases.len, err);
    if (ok) {
        for (uint32_t i = 0; i < log->records.len; i++) {
            const struct ptop_phase_record *record = &log->records.at[i];
            const bool skipped = record->skip_reason.i != 0;
            out->phases[record->phase.i].count += !skipped;
            out->phases[record->phase.i].skip_count += skipped;
            out->skip_count += skipped;
        }
        out->phase_count = log->records.len - out->skip_count;
        find_percentiles(log, out, durations, ends);
    } else {
        ptop_phase_summary_free(out);
    }
    free(durations);
    free(ends);
    return ok;
}

void ptop_phase_summary_free(struct ptop_phase_summary *summary) {
    free(summary->phases);
    *summary = (struct ptop_phase_summary){0};
}

ptop_phase_id ptop_phases_find(const struct ptop_profile *profile, enum ptop_phase_origin source,
                               const char *name) {
    for (uint32_t i = 0; i < profile->phase_log.phases.len; i++) {
        const struct ptop_phase *phase = &profile->phase_log.phases.at[i];
        if (phase->source == source && strcmp(ptop_string(profile, phase->name), name) == 0)
            return (ptop_phase_id){i};
    }
    return (ptop_phase_id){PTOP_NO_ROW};
}

bool ptop_phase_is_child_of(const struct ptop_profile *profile, ptop_phase_id phase,
                            enum ptop_phase_origin source, const char *name) {
    const struct ptop_phase *child = &profile->phase_log.phases.at[phase.i];
    return child->parent_name.i && ptop_phase_parent_source(child) == source &&
           strcmp(ptop_string(profile, child->parent_name), name) == 0;
}

uint32_t ptop_frame_skip_count(const struct ptop_profile *profile, const struct ptop_frame *frame) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < frame->record_count; i++)
        count += profile->phase_log.records.at[frame->first_record + i].skip_reason.i != 0;
    return count;
}

bool ptop_frame_has_start(const struct ptop_profile *profile, const struct ptop_frame *frame) {
    return frame->record_count == 0 || ptop_frame_skip_count(profile, frame) < frame->record_count;
}
