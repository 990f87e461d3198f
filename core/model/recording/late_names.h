/* core/model/recording/late_names.h: a location that gets its name after stacks have come to use
 * it. */
#ifndef PTOP_CORE_MODEL_RECORDING_LATE_NAMES_H
#define PTOP_CORE_MODEL_RECORDING_LATE_NAMES_H

#include "core/model/profile.h"

/* Changes the row, and adds it to the profile's list `renamed`. */
bool ptop_rename_location(struct ptop_profile *profile, ptop_location_id location,
                          ptop_function_id function, ptop_category_id category,
                          struct ptop_error *err);
/* Gives stacks the categories of the locations in that list, from its row `first` on. It visits
 * every stack, so call it once after many renames. */
bool ptop_recolor_renamed(struct ptop_profile *profile, uint32_t first, struct ptop_error *err);

#endif
