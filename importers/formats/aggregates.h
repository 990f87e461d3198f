/* importers/formats/aggregates.h: the noise of measures whose rows are sums of many events. */
#ifndef PTOP_IMPORTERS_FORMATS_AGGREGATES_H
#define PTOP_IMPORTERS_FORMATS_AGGREGATES_H

#include "core/model/profile.h"

/* The fact that gives a period which is no time, such as "524288 bytes". */
#define PTOP_PERIOD_FACT "Sampled every"

/* For all measures of a profile with pprof's columns, where one column counts the events that
 * another adds up. Call it once, after the last row. */
bool ptop_aggregates_count(struct ptop_profile *profile, struct ptop_error *err);

/* For the measures of time and bytes in a format that does not say what a row sums up. */
bool ptop_aggregates_estimate(struct ptop_profile *profile, struct ptop_error *err);

#endif
