/* importers/formats/firefox/marker_payload.h: the few payload fields that decide what a marker row
 * is. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_MARKER_PAYLOAD_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_MARKER_PAYLOAD_H

#include "importers/formats/import.h"

enum payload_type {
    PAYLOAD_OTHER,
    PAYLOAD_TRACING,
    PAYLOAD_NETWORK,
    PAYLOAD_SCREENSHOT,
    PAYLOAD_JS_ALLOCATION,
    PAYLOAD_NATIVE_ALLOCATION
};

struct payload_facts {
    enum payload_type type;
    bool opens, closes;                      /* a tracing interval, or a network request */
    uint64_t identity;                       /* of the request, or of the screenshot's window */
    double start, end, size, address, stack; /* NaN when absent */
};

/* Unless `always`, a payload is parsed only if it may be of a type that needs more than its row. */
bool payload_read_facts(const struct ptop_import *import, ptop_payload_id payload, bool always,
                        struct payload_facts *out, struct ptop_error *err);

#endif
