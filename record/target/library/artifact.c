#include "record/target/library/artifact.h"

#include <stdlib.h>

#include "core/compare/phase_comparison.h"
#include "record/target/library/fault.h"

static int64_t p95_of(struct ptop_phase_totals totals) {
    return totals.count ? totals.p95_us : -1;
}

static const char *string_or_null(const struct ptop_profile *profile, ptop_string_id id) {
    return id.i ? ptop_string(profile, id) : NULL;
}

static void describe(ptop_artifact *artifact, const struct ptop_phase_summary *totals) {
    const struct ptop_profile *profile = artifact->profile;
    const struct ptop_phase_log *log = &profile->phase_log;
    const struct ptop_completeness *told = &profile->completeness;
    const struct ptop_frames *frames = &profile->frames;
    artifact->summary =
        (ptop_summary){.capture_id = ptop_string(profile, log->capture_id),
                       .status = ptop_status_name(told->status),
                       .incomplete_reason = string_or_null(profile, told->reason),
                       .frame_limit = log->frame_limit,
                       .event_limit = log->event_limit,
                       .retained_events = told->retained,
                       .dropped_events = told->dropped,
                       .first_affected_frame = told->first_affected_frame,
                       .last_affected_frame = told->last_affected_frame,
                       .first_frame = frames->len ? frames->at[0].id : 0,
                       .last_frame = frames->len ? frames->at[frames->len - 1].id : 0,
                       .frame_count = frames->len,
                       .phase_count = totals->phase_count,
                       .skip_count = totals->skip_count,
                       .p95_us = p95_of(totals->roots)};
    for (uint32_t i = 0; i < log->phases.len; i++) {
        const struct ptop_phase *phase = &log->phases.at[i];
        artifact->rows[i] = (ptop_phase_row){ptop_phase_origin_name(phase->source),
                                             ptop_string(profile, phase->name),
                                             ptop_phase_origin_name(phase->parent_source),
                                             string_or_null(profile, phase->parent_name),
                                             totals->phases[i].count,
                                             totals->phases[i].skip_count,
                                             p95_of(totals->phases[i])};
    }
}

bool artifact_adopt(struct ptop_profile **profile, ptop_artifact **out, struct ptop_error *err) {
    struct ptop_phase_summary totals = {0};
    const bool ok = PTOP_NEW(*out, 1, err) &&
                    PTOP_NEW((*out)->rows, (*profile)->phase_log.phases.len, err) &&
                    ptop_phases_summarize(*profile, &totals, err);
    if (ok) {
        (*out)->profile = *profile;
        *profile = NULL;
        describe(*out, &totals);
    } else {
        ptop_artifact_free(*out);
        *out = NULL;
    }
    ptop_phase_summary_free(&totals);
    return ok;
}

void ptop_artifact_free(ptop_artifact *artifact) {
    if (!artifact)
        return;
    ptop_profile_free(artifact->profile);
    free(artifact->rows);
    free(artifact);
}

const ptop_summary *ptop_artifact_summary(const ptop_artifact *artifact) {
    return &artifact->summary;
}

const ptop_phase_row *ptop_artifact_phase(const ptop_artifact *artifact, size_t index) {
    return index < artifact->profile->phase_log.phases.len ? &artifact->rows[index] : NULL;
}

const ptop_fault *ptop_artifact_compare(const ptop_artifact *left, const ptop_artifact *right,
                                        ptop_compare_function *receive, void *context) {
    struct ptop_phase_pairs pairs;
    struct ptop_error err;
    const bool ok = ptop_phases_align(left->profile, right->profile, &pairs, &err);
    for (uint32_t i = 0; ok && i < pairs.len; i++)
        receive(context, ptop_artifact_phase(left, pairs.at[i].left.i),
                ptop_artifact_phase(right, pairs.at[i].right.i));
    free(pairs.at);
    return ok ? NULL : fault_of_error(&err);
}
