/* The phase log, which is kept only as long as it still describes the extract exactly. */
#include "core/extract/job.h"

static bool copy_catalog(struct extract_job *job) {
    const struct ptop_phase_log *from = &job->from->phase_log;
    struct ptop_phase_log *into = &job->into->phase_log;
    into->present = true;
    into->frame_limit = from->frame_limit;
    into->event_limit = from->event_limit;
    for (enum ptop_phase_origin source = PTOP_PHASE_APP; source < PTOP_PHASE_ORIGIN_COUNT;
         source++) {
        for (uint32_t i = 0; i < from->catalog[source].len; i++) {
            ptop_string_id name = from->catalog[source].at[i];
            TRY(ptop_row_copier_string(&job->copy, &name) &&
                PTOP_PUSH(&into->catalog[source], job->err, name));
        }
    }
    return true;
}

static bool copy_phase(struct extract_job *job, struct ptop_map *copied, ptop_phase_id *id) {
    struct ptop_phase_log *into = &job->into->phase_log;
    struct ptop_phase phase = job->from->phase_log.phases.at[id->i];
    uint32_t *row_plus_one = ptop_map_slot(copied, id->i, job->err);
    TRY(row_plus_one);
    TRY(*row_plus_one || (ptop_row_copier_string(&job->copy, &phase.name) &&
                          ptop_row_copier_string(&job->copy, &phase.parent_name) &&
                          PTOP_PUSH(&into->phases, job->err, phase)));
    *row_plus_one = *row_plus_one ? *row_plus_one : into->phases.len;
    id->i = *row_plus_one - 1;
    return true;
}

bool extract_phase_records(struct extract_job *job, const struct ptop_frame *frame,
                           struct ptop_map *copied, struct ptop_frame *copy) {
    const struct ptop_range range_us = {job->scope.query_range.start / PTOP_NS_PER_US,
                                        job->scope.query_range.end / PTOP_NS_PER_US};
    struct ptop_phase_log *into = &job->into->phase_log;
    copy->first_record = into->records.len;
    copy->duration = 0;
    for (uint32_t i = 0; i < frame->record_count; i++) {
        struct ptop_phase_record record = job->from->phase_log.records.at[frame->first_record + i];
        if (!record.skip_reason.i) {
            const int64_t start = extract_clamp(record.start_us, range_us);
            const int64_t end =
                extract_clamp(ptop_time_add(record.start_us, record.duration_us), range_us);
            if (start == end && (record.duration_us || start != record.start_us))
                continue;
            record.start_us = start;
            record.duration_us = PTOP_MIN(end - start, INT64_MAX / PTOP_NS_PER_US);
        }
        TRY(copy_phase(job, copied, &record.phase) &&
            ptop_row_copier_string(&job->copy, &record.skip_reason) &&
            PTOP_PUSH(&into->records, job->err, record));
        if (!record.skip_reason.i && !into->phases.at[record.phase.i].parent_name.i)
            copy->duration = ptop_time_add(copy->duration, record.duration_us * PTOP_NS_PER_US);
    }
    copy->record_count = into->records.len - copy->first_record;
    job->into->completeness.retained = into->records.len;
    return true;
}

static void remove_phase_log(struct ptop_profile *profile) {
    for (uint32_t i = 0; profile->phase_log.present && i < profile->frames.len; i++)
        profile->frames.at[i].first_record = profile->frames.at[i].record_count = 0;
    ptop_phase_log_free(&profile->phase_log);
}

bool extract_phase_catalog(struct extract_job *job) {
    if (job->extract->input_count > 0) {
        remove_phase_log(job->into);
        return true;
    }
    struct ptop_phase_log *log = &job->into->phase_log;
    log->capture_id = job->from->phase_log.capture_id;
    TRY(ptop_row_copier_string(&job->copy, &log->capture_id));
    return !ptop_has_phases(job->from) || job->scope.frame_marker.i || job->transforms_stacks ||
           copy_catalog(job);
}
