/* record/collector/samplers/preload/decode.h: from the records in a thread's ring to plain events.
 * The program may have written anything there. Records must be a private copy, aligned to 8. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_DECODE_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_DECODE_H

#include "record/collector/samplers/sampler.h"
#include "record/target/protocol.h"

/* `record->size` bytes must be readable. False for a malformed record. *out points into it. */
bool ptop_decode_sample(const struct ptop_record *record, struct ptop_stack_sample *out);

/* Emits an event for each record, and counts those that are damaged. The events point into the
 * records. `time` is one at which the thread lived, for the records that have none. */
bool ptop_decode_records(struct ptop_round *round, const struct ptop_task *task, int64_t time,
                         const void *records, uint32_t size, struct ptop_error *err);

#endif
