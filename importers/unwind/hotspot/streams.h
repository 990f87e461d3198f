/* importers/unwind/hotspot/streams.h: the two compressed tables that lead from a JVM's code to
 * source lines. The bytes are untrusted. `release` is Java's, such as 17. */
#ifndef PTOP_IMPORTERS_UNWIND_HOTSPOT_STREAMS_H
#define PTOP_IMPORTERS_UNWIND_HOTSPOT_STREAMS_H

#include <stdint.h>

#include "core/base/text.h"

/* The line of the bytecode at that index, by a method's line table; 0 if there is none. */
uint32_t hotspot_line_of(struct ptop_text table, uint32_t release, int64_t bytecode);

enum { HOTSPOT_MOST_SCOPES = 64 };

/* The methods that compiled code stands for at one address: the inlined first. */
struct hotspot_scopes {
    struct hotspot_scope {
        uint32_t method;  /* counts from 1 in the code's list of metadata */
        int64_t bytecode; /* -1 at the method's entry */
    } at[HOTSPOT_MOST_SCOPES];
    uint32_t len; /* 0 for a chain that is damaged or too long */
};

void hotspot_scopes_at(struct ptop_text table, uint32_t release, uint32_t offset,
                       struct hotspot_scopes *out);

#endif
