/* record/target/library/artifact.h: a finished capture. It never changes, so any thread may read
 * it. */
#ifndef PTOP_RECORD_TARGET_LIBRARY_ARTIFACT_H
#define PTOP_RECORD_TARGET_LIBRARY_ARTIFACT_H

#include "core/model/profile.h"
#include "record/include/ptop.h"

struct ptop_artifact {
    struct ptop_profile *profile;
    ptop_summary summary;
    ptop_phase_row *rows; /* one for each phase of the log */
};

/* On success it takes *profile, and leaves NULL there. */
bool artifact_adopt(struct ptop_profile **profile, ptop_artifact **out, struct ptop_error *err);

#endif
