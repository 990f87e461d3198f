/* record/collector/measures/frames.h: a recording's one series of frames. They are those that the
 * program marks or, until it marks one, the times between the buffer swaps of one surface. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_FRAMES_H
#define PTOP_RECORD_COLLECTOR_MEASURES_FRAMES_H

#include "core/zones/decoder.h"
#include "record/collector/bounds.h"
#include "record/target/gl/records.h"

struct ptop_followed_surface {
    uint32_t image; /* 0 while there is none */
    uint64_t surface;
    bool has_rival; /* another has swapped since this one did */
};

/* The caller sets `profile` and `bounds`, and zeroes the other fields. */
struct ptop_frame_log {
    struct ptop_profile *profile;
    struct ptop_bounds *bounds;
    uint64_t id; /* the open or latest frame's */
    int64_t start;
    bool is_in_frame, has_marks;
    const void *owner; /* stands for the first thread to mark a frame, while it lives */
    struct ptop_followed_surface followed;
};

bool ptop_frame_log_mark(struct ptop_frame_log *log, const void *owner, ptop_thread_id thread,
                         const struct ptop_event *event, struct ptop_error *err);
void ptop_frame_log_end_owner(struct ptop_frame_log *log, const void *owner);

/* A record must pass the check before it is added. */
bool ptop_swap_is_sound(const struct ptop_record *record);
bool ptop_frame_log_swap(struct ptop_frame_log *log, uint32_t image, ptop_thread_id thread,
                         const struct ptop_record *record, struct ptop_error *err);
void ptop_frame_log_end_image(struct ptop_frame_log *log, uint32_t image);

/* The open frame has lost events. */
void ptop_frame_log_note_loss(const struct ptop_frame_log *log);

#endif
