/* core/model/timeless.h: captures that only add weights up, as pprof and folded stacks do. */
#ifndef PTOP_CORE_MODEL_TIMELESS_H
#define PTOP_CORE_MODEL_TIMELESS_H

#include "core/model/profile.h"

/* Whether there are samples, all at time 0, and nothing else that has a time. A row then stands for
 * any number of samples. */
bool ptop_is_timeless(const struct ptop_profile *profile);

#endif
