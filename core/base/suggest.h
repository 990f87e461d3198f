/* core/base/suggest.h: the names nearest to one that was not found. */
#ifndef PTOP_CORE_BASE_SUGGEST_H
#define PTOP_CORE_BASE_SUGGEST_H

#include "core/base/text.h"

enum { PTOP_SUGGESTIONS = 3 };

/* Start with only `wanted` set. It borrows every text. */
struct ptop_suggestions {
    struct ptop_text wanted;
    struct ptop_text best[PTOP_SUGGESTIONS];
    size_t distance[PTOP_SUGGESTIONS];
    size_t count;
};

void ptop_suggestions_consider(struct ptop_suggestions *suggestions, struct ptop_text name);

/* Adds "; did you mean ...?" to the error's message, if any name came near. */
void ptop_suggestions_offer(const struct ptop_suggestions *suggestions, struct ptop_error *err);

#endif
