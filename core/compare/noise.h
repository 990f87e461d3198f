/* core/compare/noise.h: how much a weight would vary if the same program were captured again. */
#ifndef PTOP_CORE_COMPARE_NOISE_H
#define PTOP_CORE_COMPARE_NOISE_H

#include "core/calls/analysis.h"

/* A few slow spans can explain why a weight is high, but not why it is low. */
struct ptop_variance {
    double upward, downward;
};

double ptop_sample_variance(const struct ptop_measure *measure, const struct ptop_series *series,
                            uint32_t row);

/* The variance of the weight of each leaf of the result's weighted stacks. For samples that is
 * counting error; for spans, it comes from how their self time varies between calls. Takes time in
 * proportion to the events in range. The caller frees *out, even on failure. */
bool ptop_noise_of_leaves(const struct ptop_result *result, struct ptop_variance **out,
                          struct ptop_error *err);

/* Clock speed, caches and neighbours move whole runs by about this part, which no single capture
 * can show. */
#define PTOP_USUAL_DRIFT 0.05

/* The largest difference that chance explains, for two weights whose variances add up to this. */
double ptop_noise_margin(double left, double right, double variance, double drift);

#endif
