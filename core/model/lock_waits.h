/* core/model/lock_waits.h: finds the waits in the spans and markers of core/model/lock_model.h. */
#ifndef PTOP_CORE_MODEL_LOCK_WAITS_H
#define PTOP_CORE_MODEL_LOCK_WAITS_H

#include "core/model/profile.h"

/* The "still waiting" marker that covers the end of this span, or NULL if the wait ended there.
 * Ask about a thread's spans in order. *cursor starts at 0, and is left at that marker. */
const struct ptop_marker *ptop_still_waiting(const struct ptop_profile *profile,
                                             const struct ptop_thread *thread,
                                             struct ptop_range span, uint32_t *cursor);

/* Maps the start of each of the thread's spans that pools waits to their number. Replaces *out. */
bool ptop_index_pooled_waits(const struct ptop_profile *profile, const struct ptop_thread *thread,
                             struct ptop_map *out, struct ptop_error *err);

static inline uint32_t ptop_waits_in_span(const struct ptop_map *pooled, int64_t start) {
    const uint32_t count = ptop_map_get(pooled, (uint64_t)start);
    return count ? count : 1;
}

/* Makes one span of each wait that was written in pieces, and one marker of the markers that
 * repeat each other. It may be called again when more pieces have come. */
bool ptop_join_lock_waits(struct ptop_profile *profile, struct ptop_error *err);

#endif
