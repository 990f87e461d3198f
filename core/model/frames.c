#include "core/model/frames.h"

#include "core/base/bisect.h"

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
    uint32_t row;
    PTOP_BISECT(row, frames->len, frames->at[row].id < id);
    return (ptop_frame_row){row < frames->len && frames->at[row].id == id ? row : PTOP_NO_ROW};
}
