/* A source's place in time, its frames, and their phase records. */
#include "core/base/bisect.h"
#include "core/extract/job.h"
#include "core/model/timeless.h"

static bool is_kept(const struct extract_job *job, uint32_t row) {
    const struct ptop_scope *scope = &job->scope;
    return (scope->frame.i == PTOP_NO_ROW || scope->frame.i == row) &&
           ptop_scope_shows_frame(scope, &scope->frames.at[row]);
}

static int64_t clamp(int64_t time, struct ptop_range range) {
    return PTOP_MAX(range.start, PTOP_MIN(time, range.end));
}

static void place_after_the_last(struct extract_job *job, const struct ptop_frames *frames) {
    const struct ptop_profile *into = job->into;
    int64_t start = job->from->extent.start, end = into->extent.end;
    if (ptop_is_timeless(into) && ptop_is_timeless(job->from))
        return;
    if (into->default_measure.i != PTOP_NO_ROW)
        end = ptop_time_add(end, into->measures.at[into->default_measure.i].interval);
    if (frames->len)
        start = PTOP_MIN(start, frames->at[0].time.start);
    if (into->frames.len) {
        const struct ptop_frame *last = &into->frames.at[into->frames.len - 1];
        end = PTOP_MAX(end, last->time.end);
        if (frames->len && frames->at[0].id <= last->id)
            job->frame_id_step = last->id + 1 - frames->at[0].id;
    }
    job->shift = ptop_time_subtract(end, PTOP_MAX(start, job->scope.range.start));
}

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

static bool copy_records(struct extract_job *job, const struct ptop_frame *frame,
                         struct ptop_map *copied, struct ptop_frame *copy) {
    const struct ptop_range range_us = {job->scope.query_range.start / PTOP_NS_PER_US,
                                        job->scope.query_range.end / PTOP_NS_PER_US};
    struct ptop_phase_log *into = &job->into->phase_log;
    copy->first_record = into->records.len;
    copy->duration = 0;
    for (uint32_t i = 0; i < frame->record_count; i++) {
        struct ptop_phase_record record = job->from->phase_log.records.at[frame->first_record + i];
        if (!record.skip_reason.i) {
            const int64_t start = clamp(record.start_us, range_us);
            const int64_t end = clamp(ptop_time_add(record.start_us, record.duration_us), range_us);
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

/* The scope's threads are copied after the frames, in order. */
static uint32_t thread_of_copy(const struct extract_job *job, const struct ptop_frame *frame) {
    const struct ptop_scope *scope = &job->scope;
    const uint32_t thread = ptop_scope_frame_thread(scope, frame).i;
    uint32_t at;
    PTOP_BISECT(at, scope->threads.len, scope->threads.at[at].i < thread);
    const bool is_copied = at < scope->threads.len && scope->threads.at[at].i == thread;
    return is_copied ? job->into->threads.len + at + 1 : 0;
}

static bool copy_frame(struct extract_job *job, const struct ptop_frame *frame,
                       struct ptop_map *copied_phases) {
    const struct ptop_range range = job->scope.query_range;
    const struct ptop_range time = {clamp(frame->time.start, range), clamp(frame->time.end, range)};
    const bool is_cut = ptop_range_length(time) < ptop_range_length(frame->time);
    struct ptop_frame copy = {
        .id = frame->id + job->frame_id_step,
        .time = extract_shift(job, time),
        .thread_plus_one = thread_of_copy(job, frame),
        .duration = is_cut ? PTOP_MIN(frame->duration, ptop_range_length(time)) : frame->duration};
    return (!job->into->phase_log.present || copy_records(job, frame, copied_phases, &copy)) &&
           PTOP_PUSH(&job->into->frames, job->err, copy);
}

static void forget_phase_log(struct ptop_profile *profile) {
    for (uint32_t i = 0; profile->phase_log.present && i < profile->frames.len; i++)
        profile->frames.at[i].first_record = profile->frames.at[i].record_count = 0;
    ptop_phase_log_free(&profile->phase_log);
}

bool extract_frames(struct extract_job *job) {
    static const struct ptop_frames none = {0};
    /* Markers that make frames unasked will do so again. */
    const bool are_own = !job->scope.frame_marker.i;
    const struct ptop_frames *frames =
        are_own || job->query->frame_marker ? &job->scope.frames : &none;
    struct ptop_phase_log *log = &job->into->phase_log;
    if (job->extract->input_count > 0) {
        place_after_the_last(job, frames);
        forget_phase_log(job->into);
    } else {
        log->capture_id = job->from->phase_log.capture_id;
        TRY(ptop_row_copier_string(&job->copy, &log->capture_id));
        TRY(!job->from->phase_log.present || !are_own || job->reshapes || copy_catalog(job));
    }

    TRY(PTOP_NEW(job->frames, job->from->frames.len, job->err));
    for (uint32_t row = 0; row < job->from->frames.len; row++)
        job->frames[row].i = PTOP_NO_ROW;
    struct ptop_map copied_phases = {0};
    bool ok = true;
    for (uint32_t row = 0; ok && row < frames->len; row++) {
        if (!is_kept(job, row))
            continue;
        if (are_own)
            job->frames[row].i = job->into->frames.len;
        ok = copy_frame(job, &frames->at[row], &copied_phases);
    }
    ptop_map_free(&copied_phases);
    return ok;
}
