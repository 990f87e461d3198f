/* importers/unwind/hotspot/state.h: the inside of a JVM's reader, for jvm.c and frames.c. */
#ifndef PTOP_IMPORTERS_UNWIND_HOTSPOT_STATE_H
#define PTOP_IMPORTERS_UNWIND_HOTSPOT_STATE_H

#include "importers/unwind/hotspot/code_cache.h"
#include "importers/unwind/hotspot/jvm.h"
#include "importers/unwind/hotspot/methods.h"

struct ptop_jvm {
    struct hotspot_layout layout;
    struct hotspot_code_cache code;
    struct hotspot_methods methods;
    uint64_t call_stub; /* where a method returns to if native code has called it */
    ptop_category_id category;
};

#endif
