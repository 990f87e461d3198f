/* core/model/unclosed_spans.h: in a capture without its end, a zone that is still open is missing,
 * and must not lose the time of those inside it. So those are released from their parent, until it
 * comes. */
#ifndef PTOP_CORE_MODEL_UNCLOSED_SPANS_H
#define PTOP_CORE_MODEL_UNCLOSED_SPANS_H

#include "core/model/profile.h"

/* A bit for each span. Start with {0}; the owner frees `at`. */
struct ptop_unclosed_spans {
    uint64_t *at;
    uint32_t len, cap;
};

bool ptop_unclosed_spans_release(struct ptop_unclosed_spans *unclosed, struct ptop_profile *profile,
                                 struct ptop_error *err);
/* Undoes that, if it was done. Call it before the profile changes. */
void ptop_unclosed_spans_restore(struct ptop_unclosed_spans *unclosed,
                                 struct ptop_profile *profile);

#endif
