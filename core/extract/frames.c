/* An input's place in time, and its frames. */
#include "core/base/bisect.h"
#include "core/extract/job.h"
#include "core/model/timeless.h"

static bool is_kept(const struct extract_job *job, uint32_t row) {
    const struct ptop_scope *scope = &job->scope;
    return (scope->frame.i == PTOP_NO_ROW || scope->frame.i == row) &&
           ptop_scope_shows_frame(scope, &scope->frames.at[row]);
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
    const struct ptop_range time = {extract_clamp(frame->time.start, range),
                                    extract_clamp(frame->time.end, range)};
    const bool is_cut = ptop_range_length(time) < ptop_range_length(frame->time);
    struct ptop_frame copy = {
        .id = frame->id + job->frame_id_step,
        .time = extract_shift(job, time),
        .thread_plus_one = thread_of_copy(job, frame),
        .duration = is_cut ? PTOP_MIN(frame->duration, ptop_range_length(time)) : frame->duration};
    return (!ptop_has_phases(job->into) ||
            extract_phase_records(job, frame, copied_phases, &copy)) &&
           PTOP_PUSH(&job->into->frames, job->err, copy);
}

bool extract_frames(struct extract_job *job) {
    static const struct ptop_frames none = {0};
    /* Markers that make frames unasked will do so again. */
    const bool are_own = !job->scope.frame_marker.i;
    const struct ptop_frames *frames =
        are_own || job->query->frame_marker ? &job->scope.frames : &none;
    if (job->extract->input_count > 0)
        place_after_the_last(job, frames);
    TRY(extract_phase_catalog(job));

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
