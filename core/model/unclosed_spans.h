/* core/model/unclosed_spans.h: a zone that is still open is missing from an unfinished capture. The
 * zones inside it would be subtracted from a parent that is not there, so they are detached from
 * that parent until it arrives. */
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
