/* record/collector/samplers/blocked.h: the sampler for --wall. It reads from /proc what each live
 * thread is doing. It sends no signal, so no wait is interrupted. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_BLOCKED_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_BLOCKED_H

#include "record/collector/samplers/sampler.h"

/* `interval` is the time from one observation of a thread to the next. */
bool ptop_blocked_sampler_new(int64_t interval, struct ptop_sampler **out, struct ptop_error *err);

#endif
