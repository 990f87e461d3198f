/* record/collector/facts.h: what a capture says about its own recording. */
#ifndef PTOP_RECORD_COLLECTOR_FACTS_H
#define PTOP_RECORD_COLLECTOR_FACTS_H

#include "record/collector/recording.h"

/* Adds a fact. */
bool ptop_describe(struct ptop_profile *profile, struct ptop_error *err, const char *label,
                   const char *format, ...) PTOP_PRINTF(4, 5);

bool ptop_describe_start(struct ptop_profile *profile, const char *command,
                         const struct ptop_record_options *options, struct ptop_error *err);
/* Keeps the counts up to date, for a file that never gets its end. */
void ptop_describe_progress(struct ptop_profile *profile, const struct ptop_outcome *outcome);
bool ptop_describe_end(struct ptop_profile *profile, const struct ptop_outcome *outcome,
                       struct ptop_error *err);

#endif
