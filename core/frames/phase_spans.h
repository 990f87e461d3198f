/* core/frames/phase_spans.h: phase records as the spans, markers and frame times that every view
 * reads. */
#ifndef PTOP_CORE_FRAMES_PHASE_SPANS_H
#define PTOP_CORE_FRAMES_PHASE_SPANS_H

#include "core/model/profile.h"

/* Adds one thread with the measure "zones", given a valid phase log and frames that have their
 * ids and records.
 *
 * A record's parent is the enclosing record of its frame that has the named source and phase.
 * Where that was lost, the record goes under a parent of that name without self time, which in
 * turn goes under its usual parent, if it always has the same one. Skips become markers. */
bool ptop_phases_unfold(struct ptop_profile *profile, struct ptop_error *err);

#endif
