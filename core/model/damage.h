/* core/model/damage.h: errors in a file that its reader skipped, so that the rest can be shown. */
#ifndef PTOP_CORE_MODEL_DAMAGE_H
#define PTOP_CORE_MODEL_DAMAGE_H

#include "core/model/profile.h"

/* Records what is wrong, and where. Only the first error is kept. */
bool ptop_note_damage(struct ptop_profile *profile, struct ptop_error *err, const char *format, ...)
    PTOP_PRINTF(3, 4);

#endif
