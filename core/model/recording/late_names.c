#include "core/model/recording/late_names.h"

#include <stdlib.h>

bool ptop_rename_location(struct ptop_profile *profile, ptop_location_id location,
                          ptop_function_id function, ptop_category_id category,
                          struct ptop_error *err) {
    TRY(PTOP_PUSH(&profile->renamed, err, location));
    profile->locations.at[location.i].function = function;
    profile->locations.at[location.i].category = category;
    return true;
}

bool ptop_recolor_renamed(struct ptop_profile *profile, uint32_t first, struct ptop_error *err) {
    if (first >= profile->renamed.len)
        return true;
    bool *is_renamed;
    TRY(PTOP_NEW(is_renamed, profile->locations.len, err));
    for (uint32_t i = first; i < profile->renamed.len; i++)
        is_renamed[profile->renamed.at[i].i] = true;
    for (uint32_t i = 1; i < profile->stacks.len; i++) {
        const ptop_location_id location = profile->stacks.location[i];
        if (is_renamed[location.i] && profile->locations.at[location.i].category.i)
            profile->stacks.category[i] = profile->locations.at[location.i].category;
    }
    free(is_renamed);
    return true;
}
