#include "core/model/timeless.h"

bool ptop_is_timeless(const struct ptop_profile *profile) {
    TRY(profile->completeness.retained && !profile->extent.start && !profile->extent.end &&
        !profile->counters.len && !profile->frames.len);
    for (uint32_t i = 0; i < profile->threads.len; i++)
        TRY(!profile->threads.at[i].markers.len);
    return true;
}
