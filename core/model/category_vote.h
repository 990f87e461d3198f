/* core/model/category_vote.h: one category for a row that merges stacks of several. A category
 * belongs to a stack, so a function or a call has one only as a label. */
#ifndef PTOP_CORE_MODEL_CATEGORY_VOTE_H
#define PTOP_CORE_MODEL_CATEGORY_VOTE_H

#include <math.h>

#include "core/model/ids.h"

/* The Boyer-Moore majority vote: *leader ends as the category with more than half of the weight,
 * if there is one. *lead starts at 0. */
static inline void ptop_category_vote(ptop_category_id *leader, double *lead,
                                      ptop_category_id category, double weight) {
    if (!leader->i)
        *leader = category;
    *lead += leader->i == category.i ? fabs(weight) : -fabs(weight);
    if (*lead < 0) {
        *leader = category;
        *lead = -*lead;
    }
}

#endif
