/* core/model/phase_log.h: the records of a ProfileCapture as they were written, so that they can
 * be reported and written again exactly. Views and queries do not read the log: they use the spans
 * that core/frames/phase_spans.h makes from it. Times here are microseconds, as in the file. */
#ifndef PTOP_CORE_MODEL_PHASE_LOG_H
#define PTOP_CORE_MODEL_PHASE_LOG_H

#include "core/base/array.h"
#include "core/model/ids.h"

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

#endif
