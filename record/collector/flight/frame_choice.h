/* record/collector/flight/frame_choice.h: which times --keep-slow-frames leaves out. A frame is
 * kept if it is slow, is near a slow one, or is one of a few typical ones. A long time without any
 * frame counts as slow. */
#ifndef PTOP_RECORD_COLLECTOR_FLIGHT_FRAME_CHOICE_H
#define PTOP_RECORD_COLLECTOR_FLIGHT_FRAME_CHOICE_H

#include "core/model/recording/left_out.h"

/* Set the first, and zero the rest. */
struct ptop_frame_choice {
    int64_t slow; /* a longer frame is slow */

    int64_t decided_until;
    struct ptop_left_out left_out;
    PTOP_ARRAY(struct ptop_frame) waiting; /* for the frames after them */
    uint32_t kept_after;                   /* so many more frames follow a slow one */
    double median;                         /* of the durations, roughly */
    uint64_t typical_count, since_typical;
};

/* Decides on as many waiting frames as it can, given that all frames which ended before `now` are
 * there, and moves those to `out`. For the last time, `now` is INT64_MAX. */
bool ptop_choose_frames(struct ptop_frame_choice *choice, int64_t now, struct ptop_frames *out,
                        struct ptop_error *err);
void ptop_frame_choice_free(struct ptop_frame_choice *choice);

#endif
