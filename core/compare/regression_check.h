/* core/compare/regression_check.h: whether the right capture is slower than the left, for a build
 * to depend on. */
#ifndef PTOP_CORE_COMPARE_REGRESSION_CHECK_H
#define PTOP_CORE_COMPARE_REGRESSION_CHECK_H

#include "core/compare/compare.h"

struct ptop_regression_check {
    enum ptop_compare_mode mode; /* per frame if both sides have frames; else absolute */
    double limit, change, noise; /* in percent of the left side */
    bool is_slower;              /* the change, less the noise, is above the limit */
};

/* Runs the comparison in the gate's own mode. Fails with PTOP_E_INCOMPATIBLE, so that nothing
 * passes unjudged, on a side that is incomplete or empty, and on measures that differ. */
bool ptop_regression_check_run(struct ptop_comparison *comparison, const struct ptop_result *left,
                               const struct ptop_result *right, double limit,
                               struct ptop_regression_check *out, struct ptop_error *err);

#endif
