/* core/calls/find.h: the calls whose function matches a search. */
#ifndef PTOP_CORE_CALLS_FIND_H
#define PTOP_CORE_CALLS_FIND_H

#include "core/calls/analysis.h"

struct ptop_match {
    double self, total;
    ptop_call_id call;
};

struct ptop_matches {
    /* Heaviest first. An inverted tree shows a call in many places, so it gets one match for each
     * function, and those with self weight lead. */
    PTOP_ARRAY(struct ptop_match) list;
    bool *of_function;
};

/* Any of the search's comma-separated terms may match. Free *out even on failure. */
bool ptop_find(const struct ptop_result *result, struct ptop_text search, struct ptop_matches *out,
               struct ptop_error *err);
void ptop_matches_free(struct ptop_matches *matches); /* leaves it zeroed */

#endif
