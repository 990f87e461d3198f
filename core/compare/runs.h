/* core/compare/runs.h: whether several runs of one program differ from several of another. */
#ifndef PTOP_CORE_COMPARE_RUNS_H
#define PTOP_CORE_COMPARE_RUNS_H

#include "core/calls/analysis.h"

/* What the query keeps of each run of one side. The owner frees `at`. */
struct ptop_runs {
    struct ptop_run {
        double weight; /* in the unit of the comparison */
        uint32_t frames;
    } * at;
    uint32_t len, cap;
};

struct ptop_run_difference {
    double value[2]; /* of the left and the right side */
    double noise;    /* the largest difference that the spread of the runs would explain */
};

/* Yuen's test: Welch's t-test, on means that leave out the highest and the lowest fifth of the
 * runs. One of the sides must have at least two. */
bool ptop_runs_compare(const struct ptop_runs sides[2], bool is_per_frame,
                       struct ptop_run_difference *out, struct ptop_error *err);
/* Over all runs; 0 if one has none. */
uint32_t ptop_runs_count_frames(const struct ptop_runs *runs);

#endif
