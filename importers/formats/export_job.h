/* importers/formats/export_job.h: what a format's writer is given, and what the writers share. */
#ifndef PTOP_IMPORTERS_FORMATS_EXPORT_JOB_H
#define PTOP_IMPORTERS_FORMATS_EXPORT_JOB_H

#include "core/calls/analysis.h"
#include "importers/formats/export.h"
#include "importers/io/output_stream.h"

/* Of the member of JSON that holds the losses. */
#define EXPORT_LOSSES_KEY "completeness"

struct export_job {
    struct ptop_profile *profile;
    const struct ptop_export_options *options;
    struct ptop_export_report *report;
    struct output *out;
    struct ptop_error *err;

    bool *holds_measure;     /* the writer marks each that it has written */
    int64_t origin;          /* to take off each time, so that it is small and not negative */
    struct ptop_text losses; /* as in core/model/loss_line.h; empty for a complete capture */
};

/* These need not look at the output stream's `failed` before they return true. */
bool export_native(struct export_job *job);
bool export_firefox(struct export_job *job);
bool export_capture(struct export_job *job);
bool export_trace(struct export_job *job);
bool export_pprof(struct export_job *job);
bool export_folded(struct export_job *job);
bool export_svg(struct export_job *job);

/* What a format may hold, besides stacks and weights. */
enum export_part {
    HOLDS_TIMES = 1 << 0,
    HOLDS_THREADS = 1 << 1,
    HOLDS_FRAMES = 1 << 2,
    HOLDS_MARKERS = 1 << 3,
    HOLDS_COUNTERS = 1 << 4,
    HOLDS_LINES = 1 << 5,
    HOLDS_LIBRARIES = 1 << 6,
    HOLDS_CATEGORIES = 1 << 7,
    HOLDS_CPU_USE = 1 << 8,
    HOLDS_ALL_BUT_LABELS = (1 << 9) - 1,
    HOLDS_LABELS = 1 << 9,
};

/* Reports the other parts that the profile has, and the measures that were not marked. */
bool export_list_omissions(struct export_job *job, unsigned held);
bool export_omit(struct export_job *job, const char *format, ...) PTOP_PRINTF(2, 3);
/* As in "1 marker" or "12 markers", and nothing for none. */
bool export_omit_count(struct export_job *job, uint64_t count, const char *noun, const char *rest);
bool export_note(struct export_job *job, const char *format, ...) PTOP_PRINTF(2, 3);

/* When the recording began, in seconds since 1970; 0 if the capture does not say. */
int64_t export_start_date(const struct ptop_profile *profile);
/* The default measure's calls, merged by name. The caller frees *out, even on failure. */
bool export_analyse(struct export_job *job, struct ptop_analysis **out);
/* The rows in order of time, for the caller to free. */
bool export_order_samples(const struct ptop_series *series, uint32_t **out, struct ptop_error *err);

static inline struct ptop_text export_text(const struct export_job *job, ptop_string_id id) {
    return ptop_string_text(job->profile, id);
}

static inline const char *export_measure_name(const struct export_job *job, ptop_measure_id id) {
    return ptop_string(job->profile, job->profile->measures.at[id.i].name);
}

static inline int64_t export_time(const struct export_job *job, int64_t time) {
    return ptop_time_subtract(time, job->origin);
}

#endif
