/* core/model/damage.h: faults in a file that its reader passed over, to show the rest. */
#ifndef PTOP_CORE_MODEL_DAMAGE_H
#define PTOP_CORE_MODEL_DAMAGE_H

#include "core/model/profile.h"

/* Say what is wrong, and where. The first fault stays. */
bool ptop_note_damage(struct ptop_profile *profile, struct ptop_error *err, const char *format, ...)
    PTOP_PRINTF(3, 4);

#endif
