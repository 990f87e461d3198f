/* record/collector/bounds.h: --event-limit and --frame-limit, as a bounded capture has them. */
#ifndef PTOP_RECORD_COLLECTOR_BOUNDS_H
#define PTOP_RECORD_COLLECTOR_BOUNDS_H

#include "record/collector/recording.h"

struct ptop_bounds {
    struct ptop_outcome *outcome;
    uint64_t event_limit, frame_limit; /* 0 for none */
    uint64_t events;
    int64_t closing_time; /* of the last frame that was asked for; later events are no loss */
};

/* Whether to keep a sample, zone, plotted value or message. One past the limit is counted. */
static inline bool ptop_bounds_admit(struct ptop_bounds *bounds, int64_t time) {
    if (time >= bounds->closing_time)
        return false;
    const bool has_room = bounds->event_limit == 0 || bounds->events < bounds->event_limit;
    bounds->events += has_room;
    bounds->outcome->over_limit += !has_room;
    return has_room;
}

static inline bool ptop_bounds_have_all_frames(const struct ptop_bounds *bounds) {
    return bounds->closing_time != INT64_MAX;
}

#endif
