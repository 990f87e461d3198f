/* record/collector/measures/heap/runtime.h: the blocks that libc and libstdc++ keep to the end on
 * purpose. Asking them to free these would be unsafe while threads run, and impossible after a
 * SIGKILL. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_HEAP_RUNTIME_H
#define PTOP_RECORD_COLLECTOR_MEASURES_HEAP_RUNTIME_H

#include "core/model/profile.h"

bool ptop_runtime_keeps(const struct ptop_profile *profile, ptop_stack_id allocation);

#endif
