/* core/calls/places.h: weight by place in the code, under an analysis's query. The caller says what
 * a place is: a line, an instruction or a block of code. */
#ifndef PTOP_CORE_CALLS_PLACES_H
#define PTOP_CORE_CALLS_PLACES_H

#include "core/calls/analysis.h"

/* One frame of a stack. */
struct ptop_spot {
    ptop_function_id function;            /* after the transforms */
    const struct ptop_location *location; /* zeroed if the function only stands for others */
    uint64_t address;                     /* within the instruction: for a caller, its call */
};

/* Sets *key for a spot that is to be weighed. It is PTOP_NO_ROW before the call. */
typedef bool ptop_place_finder(void *context, const struct ptop_spot *spot, uint32_t *key,
                               struct ptop_error *err);

struct ptop_place_weight {
    double self, total; /* a stack adds to the total once, however often it passes the place */
    uint32_t key;
};

struct ptop_places {
    struct ptop_place_weight *at; /* rising by key */
    uint32_t len, cap;
    double self, total; /* of all of them together */
};

/* Takes time in proportion to the stacks in use. The caller frees out->at, even on failure. */
bool ptop_places_weigh(const struct ptop_analysis *analysis, ptop_place_finder *find, void *context,
                       struct ptop_places *out, struct ptop_error *err);

/* Reorders by absolute total, then self weight, then key. */
void ptop_places_sort_hottest_first(struct ptop_places *places);

#endif
