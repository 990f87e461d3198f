/* record/collector/samplers/wall/sampler.h: the sampler for --wall. It reads from /proc what each
 * live thread is doing and where it waits, and from perf when it switches and where it has page
 * faults. It sends no signal, so no wait is interrupted. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_WALL_SAMPLER_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_WALL_SAMPLER_H

#include "record/collector/samplers/sampler.h"

/* Borrows the options' pids. */
bool ptop_wall_sampler_new(const struct ptop_record_options *options, bool may_use_perf,
                           struct ptop_sampler **out, struct ptop_error *err);

/* How long from one observation of a thread to the next. */
int64_t ptop_wall_interval(const struct ptop_record_options *options);

#endif
