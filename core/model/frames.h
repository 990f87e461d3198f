/* core/model/frames.h: the iterations of a program's main loop, and what a capture lost. */
#ifndef PTOP_CORE_MODEL_FRAMES_H
#define PTOP_CORE_MODEL_FRAMES_H

#include "core/base/array.h"
#include "core/base/time.h"
#include "core/model/ids.h"

enum ptop_status { PTOP_COMPLETE, PTOP_PARTIAL, PTOP_OVERFLOW };

struct ptop_completeness {
    enum ptop_status status;
    uint64_t retained, dropped;
    ptop_string_id reason;                              /* 0 when there is none */
    uint64_t first_affected_frame, last_affected_frame; /* ids; 0 when not given */
};

/* "complete", "partial" or "overflow". */
const char *ptop_status_name(enum ptop_status status);
/* Whether events of this frame were lost, so that its duration may be too short. */
bool ptop_frame_is_affected(const struct ptop_completeness *completeness, uint64_t frame_id);

struct ptop_frame {
    uint64_t id;            /* from 1, rising; there may be gaps */
    struct ptop_range time; /* empty for a frame that has only skips */
    int64_t duration;       /* with phases, the sum of the root phases; else the length of `time` */
    uint32_t first_record, record_count; /* its phase records, if the capture has such */
    uint32_t thread_plus_one; /* the thread that marked its end; 0 when that is not known */
    bool lacks_detail; /* see core/model/recording/left_out.h; only the frames of a scope tell */
};

struct ptop_frames {
    struct ptop_frame *at;
    uint32_t len, cap;
};

/* PTOP_NO_ROW when no frame has this id. */
ptop_frame_row ptop_frames_find(const struct ptop_frames *frames, uint64_t id);

#endif
