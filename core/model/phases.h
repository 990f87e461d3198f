/* core/model/phases.h: ProfileCapture records as they were written, and ForgeaX's projections of
 * them. Times here are microseconds, as in the file. */
#ifndef PTOP_CORE_MODEL_PHASES_H
#define PTOP_CORE_MODEL_PHASES_H

#include "core/base/array.h"
#include "core/model/ids.h"

struct ptop_profile;

enum ptop_phase_origin {
    PTOP_PHASE_NO_ORIGIN,
    PTOP_PHASE_APP,
    PTOP_PHASE_RENDER,
    PTOP_PHASE_ORIGIN_COUNT
};

/* "app" or "render"; NULL for none. */
const char *ptop_phase_origin_name(enum ptop_phase_origin source);

/* A phase's identity. `parent_source` is as written: none stands for `source`. */
struct ptop_phase {
    enum ptop_phase_origin source, parent_source;
    ptop_string_id name, parent_name; /* a root phase, and a skip, have no parent name */
};

static inline enum ptop_phase_origin ptop_phase_parent_source(const struct ptop_phase *phase) {
    return phase->parent_source ? phase->parent_source : phase->source;
}

struct ptop_phase_record {
    int64_t start_us, duration_us;
    ptop_phase_id phase;
    ptop_string_id skip_reason; /* 0 for a phase that ran */
};

/* Each frame of the profile names its own run of `records`. */
struct ptop_phase_log {
    bool present;
    ptop_string_id capture_id;
    uint64_t frame_limit, event_limit;
    PTOP_ARRAY(ptop_string_id) catalog[PTOP_PHASE_ORIGIN_COUNT];
    PTOP_ARRAY(struct ptop_phase) phases; /* in order of first appearance */
    PTOP_ARRAY(struct ptop_phase_record) records;
};

void ptop_phase_log_free(struct ptop_phase_log *log);

struct ptop_phase_totals {
    uint32_t count, skip_count;
    int64_t p95_us; /* has a meaning only when `count` is not 0 */
};

struct ptop_phase_summary {
    uint32_t phase_count, skip_count;
    struct ptop_phase_totals roots;   /* over the records that have no parent */
    struct ptop_phase_totals *phases; /* one for each of the log's phases */
};

bool ptop_phases_summarize(const struct ptop_profile *profile, struct ptop_phase_summary *out,
                           struct ptop_error *err);
void ptop_phase_summary_free(struct ptop_phase_summary *summary);

/* The first phase of that source and name, or PTOP_NO_ROW. */
ptop_phase_id ptop_phases_find(const struct ptop_profile *profile, enum ptop_phase_origin source,
                               const char *name);
bool ptop_phase_is_child_of(const struct ptop_profile *profile, ptop_phase_id phase,
                            enum ptop_phase_origin source, const char *name);

/* One identity in two captures; PTOP_NO_ROW on the side that lacks it. */
struct ptop_phase_pair {
    ptop_phase_id left, right;
};

struct ptop_phase_pairs {
    struct ptop_phase_pair *at; /* the caller frees it */
    uint32_t len, cap;
};

/* The union of the identities, ordered as the JSON text of
 * [source, parentSource, parentPhase, phase]. */
bool ptop_phases_align(const struct ptop_profile *left, const struct ptop_profile *right,
                       struct ptop_phase_pairs *out, struct ptop_error *err);

#endif
