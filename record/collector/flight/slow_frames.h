/* record/collector/flight/slow_frames.h: the sink of --keep-slow-frames. It holds samples and spans
 * back until their frame has been judged, and passes on only those of the frames that are kept. */
#ifndef PTOP_RECORD_COLLECTOR_FLIGHT_SLOW_FRAMES_H
#define PTOP_RECORD_COLLECTOR_FLIGHT_SLOW_FRAMES_H

#include "record/collector/sink.h"

/* Takes over `next`, also on failure, when *out is NULL. */
bool ptop_slow_frames_new(struct ptop_sink *next, int64_t slow, struct ptop_sink **out,
                          struct ptop_error *err);

#endif
