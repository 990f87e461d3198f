/* core/frames/phase_summary.h: ForgeaX's figures for the phases of one capture, computed from its
 * phase log: how often each ran or was skipped, and its 95th percentile duration. */
#ifndef PTOP_CORE_FRAMES_PHASE_SUMMARY_H
#define PTOP_CORE_FRAMES_PHASE_SUMMARY_H

#include "core/model/profile.h"

struct ptop_phase_totals {
    uint32_t count, skip_count;
    int64_t p95_us; /* has a meaning only when `count` is not 0 */
};

struct ptop_phase_summary {
    uint32_t phase_count, skip_count;
    struct ptop_phase_totals roots;   /* over the records that have no parent */
    struct ptop_phase_totals *phases; /* one for each of the log's phases */
    uint32_t len;
};

bool ptop_phases_summarize(const struct ptop_profile *profile, struct ptop_phase_summary *out,
                           struct ptop_error *err);
void ptop_phase_summary_free(struct ptop_phase_summary *summary);

/* The first phase of that source and name, or PTOP_NO_ROW. */
ptop_phase_id ptop_phases_find(const struct ptop_profile *profile, enum ptop_phase_origin source,
                               const char *name);
bool ptop_phase_is_child_of(const struct ptop_profile *profile, ptop_phase_id phase,
                            enum ptop_phase_origin source, const char *name);

/* How many of the frame's records are skipped phases. */
uint32_t ptop_frame_skip_count(const struct ptop_profile *profile, const struct ptop_frame *frame);
/* False for a frame whose phases were all skipped: it has no place in time. */
bool ptop_frame_has_start(const struct ptop_profile *profile, const struct ptop_frame *frame);

#endif
