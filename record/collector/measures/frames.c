#include "record/collector/measures/frames.h"

/* A surface that has not swapped for this long is replaced by another. */
enum { LONGEST_SILENCE = 250 * PTOP_NS_PER_MS };

static bool close_frame(struct ptop_frame_log *log, ptop_thread_id thread, int64_t time,
                        struct ptop_error *err) {
    if (!log->is_in_frame)
        return true;
    const struct ptop_frame frame = {.id = log->id,
                                     .time = {log->start, time},
                                     .duration = time - log->start,
                                     .thread_plus_one = thread.i + 1};
    log->is_in_frame = false;
    TRY(PTOP_PUSH(&log->profile->frames, err, frame));
    if (++log->bounds->outcome->frames == log->bounds->frame_limit)
        log->bounds->closing_time = time;
    return true;
}

static void open_frame(struct ptop_frame_log *log, int64_t time, uint64_t wanted_id) {
    if (ptop_bounds_have_all_frames(log->bounds))
        return;
    const bool is_usable = wanted_id > log->id && wanted_id >> 52 == 0;
    log->id = is_usable ? wanted_id : log->id + 1;
    log->start = time;
    log->is_in_frame = true;
}

/* The frame that the last swap opened is discarded, and its id is used again. */
static void stop_following(struct ptop_frame_log *log) {
    if (log->followed.image && log->is_in_frame) {
        log->is_in_frame = false;
        log->id--;
    }
    log->followed = (struct ptop_followed_surface){0};
}

bool ptop_frame_log_mark(struct ptop_frame_log *log, const void *owner, ptop_thread_id thread,
                         const struct ptop_event *event, struct ptop_error *err) {
    if (ptop_bounds_have_all_frames(log->bounds) || (log->owner && log->owner != owner))
        return true;
    stop_following(log);
    log->owner = owner;
    log->has_marks = true;
    TRY(close_frame(log, thread, event->time, err));
    if (event->edge != PTOP_FRAME_END)
        open_frame(log, event->time, event->frame_id);
    return true;
}

void ptop_frame_log_end_owner(struct ptop_frame_log *log, const void *owner) {
    if (log->owner == owner) {
        log->owner = NULL;
        log->is_in_frame = false;
    }
}

bool ptop_swap_is_sound(const struct ptop_record *record) {
    const struct ptop_swap_record *swap = (const void *)record;
    return record->size == sizeof *swap && (uint64_t)swap->time >> 62 == 0;
}

bool ptop_frame_log_swap(struct ptop_frame_log *log, uint32_t image, ptop_thread_id thread,
                         const struct ptop_record *record, struct ptop_error *err) {
    const struct ptop_swap_record *swap = (const void *)record;
    if (log->has_marks || ptop_bounds_have_all_frames(log->bounds) || swap->time < log->start)
        return true;
    struct ptop_followed_surface *followed = &log->followed;
    const bool is_rival =
        followed->image && (followed->image != image || followed->surface != swap->surface);
    if (is_rival && swap->time - log->start < LONGEST_SILENCE) {
        followed->has_rival = true;
        return true;
    }
    /* If a process drew nothing at all during the silence, that was one slow frame. */
    if (swap->follows_loss || (is_rival && (followed->has_rival || followed->image != image)))
        stop_following(log);
    *followed = (struct ptop_followed_surface){image, swap->surface, false};
    TRY(close_frame(log, thread, swap->time, err));
    open_frame(log, swap->time, 0);
    return true;
}

void ptop_frame_log_end_image(struct ptop_frame_log *log, uint32_t image) {
    if (log->followed.image == image)
        stop_following(log);
}

void ptop_frame_log_note_loss(const struct ptop_frame_log *log) {
    struct ptop_completeness *told = &log->profile->completeness;
    if (log->is_in_frame) {
        told->first_affected_frame =
            told->first_affected_frame ? told->first_affected_frame : log->id;
        told->last_affected_frame = log->id;
    }
}
