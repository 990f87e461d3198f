/* importers/unwind/hotspot/methods.h: a JVM's methods, as functions of a profile. What was read is
 * remembered, so that it outlasts the JVM. */
#ifndef PTOP_IMPORTERS_UNWIND_HOTSPOT_METHODS_H
#define PTOP_IMPORTERS_UNWIND_HOTSPOT_METHODS_H

#include "core/model/profile.h"
#include "importers/unwind/hotspot/layout.h"

struct hotspot_method {
    uint64_t bytecodes; /* their address */
    uint32_t bytecode_count;
    uint32_t identity; /* a hash of what never changes */
    int64_t checked_at;
    char *name, *file;
    struct ptop_buffer line_table;
    ptop_function_id function; /* made when it is first needed */
};

/* Zeroed, it is empty. */
struct hotspot_methods {
    PTOP_ARRAY(struct hotspot_method) all;
    struct ptop_map by_address; /* to a row plus one */
    size_t bytes;
};

/* The method at an address that was on a stack at `time`. *out is NULL if there is none, and is
 * valid until the next call. */
bool hotspot_methods_find(struct hotspot_methods *methods, const struct hotspot_layout *layout,
                          uint64_t address, int64_t time, struct hotspot_method **out,
                          struct ptop_error *err);
void hotspot_methods_free(struct hotspot_methods *methods);

#endif
