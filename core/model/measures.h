/* core/model/measures.h: finding a profile's measures. */
#ifndef PTOP_CORE_MODEL_MEASURES_H
#define PTOP_CORE_MODEL_MEASURES_H

#include "core/model/profile.h"

/* PTOP_NO_ROW when none has this name. No two have the same. */
ptop_measure_id ptop_find_measure(const struct ptop_profile *profile, const char *name);

static inline bool ptop_has_measure(const struct ptop_profile *profile, const char *name) {
    return ptop_find_measure(profile, name).i != PTOP_NO_ROW;
}

/* Whether any thread has a sample or a span of it. False for PTOP_NO_ROW. */
bool ptop_measure_has_events(const struct ptop_profile *profile, ptop_measure_id measure);

/* 0 for a measure that is not one of time. */
static inline double ptop_nanoseconds_per_weight(const struct ptop_measure *measure) {
    return measure->unit == PTOP_UNIT_NANOSECONDS ? 1
           : measure->unit == PTOP_UNIT_SAMPLES   ? (double)measure->interval
                                                  : 0;
}

/* Whether it weighs memory or objects on the heap. */
bool ptop_is_allocation_measure(const struct ptop_profile *profile,
                                const struct ptop_measure *measure);

#endif
