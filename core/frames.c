#include "core/frames.h"

const char *ptop_status_name(enum ptop_status status) {
    static const char *const names[] = {"complete", "partial", "overflow"};
    return names[status];
}

bool ptop_frame_is_affected(const struct ptop_completeness *completeness, uint64_t frame_id) {
    const uint64_t first = completeness->first_affected_frame;
    const uint64_t last = completeness->last_affected_frame;
    return completeness->status != PTOP_COMPLETE && (first || last) && frame_id >= first &&
           (!last || frame_id <= last);
}

ptop_frame_row ptop_frames_find(const struct ptop_frames *frames, uint64_t id) {
    uint32_t low = 0, high = frames->len;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (frames->at[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return (ptop_frame_row){low < frames->len && frames->at[low].id == id ? low : PTOP_NO_ROW};
}
