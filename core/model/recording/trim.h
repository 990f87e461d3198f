/* core/model/recording/trim.h: keeps a profile that grows for hours within a size, by dropping its
 * oldest events. Names, stacks and threads keep their ids. Rows of events and ids of payloads do
 * not. */
#ifndef PTOP_CORE_MODEL_RECORDING_TRIM_H
#define PTOP_CORE_MODEL_RECORDING_TRIM_H

#include "core/model/profile.h"

/* In bytes. */
struct ptop_footprint {
    uint64_t events;  /* samples, spans, markers, counter values and frames */
    uint64_t lasting; /* what is never dropped */
};

struct ptop_footprint ptop_footprint_of(const struct ptop_profile *profile);
/* The stacks of all samples and spans, with their callers: the most that a call tree can have. */
bool ptop_count_stacks_in_use(const struct ptop_profile *profile, uint32_t *out,
                              struct ptop_error *err);

/* Drops the oldest events, as few as will bring the rest within `bytes`, and records that in the
 * profile's `trimmed`. Publish the profile afterwards. */
bool ptop_trim_oldest(struct ptop_profile *profile, uint64_t bytes, struct ptop_error *err);
/* The same for events before that time, of which a few may stay. Publish the profile first too. */
bool ptop_trim_before(struct ptop_profile *profile, int64_t cutoff, struct ptop_error *err);
void ptop_trimmed_add(struct ptop_trimmed *sum, struct ptop_trimmed more);

#endif
