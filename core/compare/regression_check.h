/* core/compare/regression_check.h: decides whether the right capture is slower than the left, so
 * that CI can fail a build. */
#ifndef PTOP_CORE_COMPARE_REGRESSION_CHECK_H
#define PTOP_CORE_COMPARE_REGRESSION_CHECK_H

#include "core/compare/compare.h"

struct ptop_regression_check {
    enum ptop_compare_mode mode; /* per frame if both sides have frames; else absolute */
    double limit, change, noise; /* in percent of the left side */
    bool has_runs;
    /* The change, less the noise, is above the limit. With several runs, it is above each. */
    bool is_slower;
};

/* Fails with PTOP_E_INCOMPATIBLE if one capture cannot be judged. `side` is "left" or "right". */
bool ptop_regression_check_side(const struct ptop_result *result, const char *side,
                                struct ptop_error *err);

/* Runs the comparison in the mode that the check needs. Fails with PTOP_E_INCOMPATIBLE if a side is
 * incomplete or empty, or if the measures differ, so that such captures never pass unchecked. */
bool ptop_regression_check_run(struct ptop_comparison *comparison, const struct ptop_result *left,
                               const struct ptop_result *right, const struct ptop_runs *runs,
                               double limit, struct ptop_regression_check *out,
                               struct ptop_error *err);

#endif
