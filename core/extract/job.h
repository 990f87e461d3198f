/* core/extract/job.h: what the parts of ptop_extract_add share while one input is copied. */
#ifndef PTOP_CORE_EXTRACT_JOB_H
#define PTOP_CORE_EXTRACT_JOB_H

#include "core/extract/extract.h"
#include "core/extract/row_copier.h"

struct extract_job {
    struct ptop_extract *extract;
    const struct ptop_profile *from;
    struct ptop_profile *into;
    const char *name;
    const struct ptop_query *query;
    struct ptop_error *err;

    struct ptop_scope scope;
    struct ptop_row_copier copy;
    bool transforms_stacks; /* whether the query can change a stack, or drop one */
    int64_t shift;          /* from the input's clock to the extract's */
    uint64_t frame_id_step; /* the same for the ids of frames */
    /* By the input's rows; PTOP_NO_ROW for those that are left out. */
    ptop_measure_id *measures;
    ptop_frame_row *frames;
    struct ptop_map payload_lists; /* by the input's rows: 1 more than the copy's */
};

static inline struct ptop_range extract_shift(const struct extract_job *job,
                                              struct ptop_range time) {
    return (struct ptop_range){ptop_time_add(time.start, job->shift),
                               ptop_time_add(time.end, job->shift)};
}

static inline int64_t extract_clamp(int64_t time, struct ptop_range range) {
    return PTOP_MAX(range.start, PTOP_MIN(time, range.end));
}

/* Fills `measures`. */
bool extract_measures(struct extract_job *job);
/* How many samples of the extract's interval one of the input's stands for. */
double extract_sample_factor(const struct ptop_measure *from, const struct ptop_measure *into);
/* Fills `shift`, `frame_id_step` and `frames`, and copies the phase log. */
bool extract_frames(struct extract_job *job);
/* Starts the extract's phase log from the first input's. A second input removes the log. */
bool extract_phase_catalog(struct extract_job *job);
/* Gives `copy` the frame's records, cut to the range. `copied` maps the phases copied so far. */
bool extract_phase_records(struct extract_job *job, const struct ptop_frame *frame,
                           struct ptop_map *copied, struct ptop_frame *copy);
bool extract_series(struct extract_job *job, const struct ptop_thread *thread,
                    const struct ptop_series *series, ptop_thread_id copy);
bool extract_markers(struct extract_job *job, const struct ptop_thread *thread,
                     struct ptop_thread *copy);
bool extract_field_schemas(struct extract_job *job);
/* Replaces a process id of the input by one that no other input has. */
bool extract_pid(struct extract_job *job, ptop_string_id *pid);
/* These two come after the threads. */
bool extract_processes(struct extract_job *job);
bool extract_code(struct extract_job *job);

#endif
