#include "record/collector/flight/frame_choice.h"

#include <math.h>
#include <stdlib.h>

enum {
    NEIGHBOURS = 2, /* on each side */
    /* Typical frames are kept often until there are enough to compare with, and then seldom. */
    FIRST_TYPICAL = 24,
    EARLY_STRIDE = 4,
    LATER_STRIDE = 1024,
    MEDIAN_STEPS = 32,
};

static bool takes_as_typical(struct ptop_frame_choice *choice, const struct ptop_frame *frame) {
    const double duration = (double)frame->duration;
    const double step = PTOP_MIN(fabs(duration - choice->median), choice->median / MEDIAN_STEPS);
    choice->median =
        choice->median > 0 ? choice->median + copysign(step, duration - choice->median) : duration;
    const uint64_t stride = choice->typical_count < FIRST_TYPICAL ? EARLY_STRIDE : LATER_STRIDE;
    /* The longer none has been near the median, the less near one has to be. */
    const double nearness = (double)++choice->since_typical / (double)stride / MEDIAN_STEPS;
    TRY(choice->since_typical >= stride &&
        fabs(duration - choice->median) <= choice->median * nearness);
    choice->since_typical = 0;
    choice->typical_count++;
    return true;
}

static bool leave_out(struct ptop_frame_choice *choice, int64_t until, struct ptop_error *err) {
    struct ptop_left_out *list = &choice->left_out;
    if (list->len == 0 || list->at[list->len - 1].end != choice->decided_until)
        TRY(PTOP_PUSH(list, err, (struct ptop_range){choice->decided_until, until}));
    list->at[list->len - 1].end = until;
    return true;
}

/* With the time before it, in which there was no frame. */
static bool is_slow(const struct ptop_frame_choice *choice, uint32_t row, int64_t end_before) {
    const struct ptop_frame *frame = &choice->waiting.at[row];
    return frame->duration > choice->slow || frame->time.start - end_before > choice->slow;
}

bool ptop_choose_frames(struct ptop_frame_choice *choice, int64_t now, struct ptop_frames *out,
                        struct ptop_error *err) {
    struct ptop_frame *frames = choice->waiting.at;
    const uint32_t count = choice->waiting.len;
    /* The frame that has not ended is slow already. */
    const bool is_stalled = count == 0 || now - choice->slow > frames[count - 1].time.end;
    uint32_t row = 0;
    for (; row < count && (row + NEIGHBOURS < count || is_stalled); row++) {
        bool is_kept = choice->kept_after > 0 || row + NEIGHBOURS >= count;
        choice->kept_after -= choice->kept_after > 0;
        for (uint32_t next = row; next < PTOP_MIN(row + NEIGHBOURS + 1, count); next++) {
            const bool is_cause =
                is_slow(choice, next, next ? frames[next - 1].time.end : choice->decided_until);
            is_kept |= is_cause;
            choice->kept_after = is_cause && next == row ? NEIGHBOURS : choice->kept_after;
        }
        is_kept |= takes_as_typical(choice, &frames[row]);
        TRY(is_kept || frames[row].time.end <= choice->decided_until ||
            leave_out(choice, frames[row].time.end, err));
        TRY(PTOP_PUSH(out, err, frames[row]));
        choice->decided_until = PTOP_MAX(choice->decided_until, frames[row].time.end);
    }
    if (row)
        memmove(frames, frames + row, (count - row) * sizeof *frames);
    choice->waiting.len -= row;
    if (is_stalled) {
        choice->decided_until = PTOP_MAX(choice->decided_until, now);
        choice->kept_after = NEIGHBOURS + 1;
    }
    return true;
}

void ptop_frame_choice_free(struct ptop_frame_choice *choice) {
    free(choice->left_out.at);
    free(choice->waiting.at);
}
