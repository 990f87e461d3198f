/* core/compare/phase_comparison.h: ForgeaX's comparison of two whole captures, phase by phase. */
#ifndef PTOP_CORE_COMPARE_PHASE_COMPARISON_H
#define PTOP_CORE_COMPARE_PHASE_COMPARISON_H

#include "core/compare/compare.h"
#include "core/frames/phase_summary.h"

/* One identity in two captures; PTOP_NO_ROW on the side that lacks it. */
struct ptop_phase_pair {
    ptop_phase_id left, right;
};

struct ptop_phase_pairs {
    struct ptop_phase_pair *at; /* the caller frees it */
    uint32_t len, cap;
};

/* The phases of either capture, ordered as the JSON text of [source, parentSource, parentPhase,
 * phase]. */
bool ptop_phases_align(const struct ptop_profile *left, const struct ptop_profile *right,
                       struct ptop_phase_pairs *out, struct ptop_error *err);

/* One phase, and its figures in each capture. */
struct ptop_phase_change {
    const struct ptop_profile *profile; /* a capture that has the phase; the left if both do */
    const struct ptop_phase *phase;     /* in that capture */
    const struct ptop_phase_totals *totals[PTOP_SIDES]; /* NULL on a side that lacks it */
    uint32_t position;                                  /* in `by_name` */
};

/* Borrows the profiles. */
struct ptop_phase_comparison {
    struct ptop_phase_summary summaries[PTOP_SIDES];
    uint32_t len;
    /* In the order of ptop_phases_align. */
    struct ptop_phase_change *by_name;
    /* The same rows, with the largest change of the 95th percentile first. */
    struct ptop_phase_change *by_size;
};

/* Both profiles must have phases. Free *out even on failure. */
bool ptop_phases_compare(const struct ptop_profile *left, const struct ptop_profile *right,
                         struct ptop_phase_comparison *out, struct ptop_error *err);
void ptop_phase_comparison_free(struct ptop_phase_comparison *comparison);

/* Whether the phase ran at all on that side, and so has a 95th percentile. */
static inline bool ptop_phase_ran(const struct ptop_phase_change *change, uint32_t side) {
    return change->totals[side] && change->totals[side]->count > 0;
}

/* Right minus left, in microseconds. A side where the phase never ran counts as 0. */
int64_t ptop_phase_p95_change(const struct ptop_phase_change *change);

#endif
