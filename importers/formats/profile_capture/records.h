/* importers/formats/profile_capture/records.h: a ProfileCapture's records, and the rules that they
 * must keep. */
#ifndef PTOP_IMPORTERS_FORMATS_PROFILE_CAPTURE_RECORDS_H
#define PTOP_IMPORTERS_FORMATS_PROFILE_CAPTURE_RECORDS_H

#include "importers/formats/profile_capture/shape.h"

/* In the order in which they are checked. */
enum capture_rule {
    RULE_KEPT,
    RULE_FRAME_ORDER,
    RULE_PHASE_LISTED,
    RULE_PARENT_LISTED,
    RULE_PARENT_DIFFERS,
    RULE_PARENT_NAMED,
    RULE_END_AFTER_START,
    RULE_DURATION,
};

/* Start zeroed. The log and the frames are the capture's, to be moved to the profile. */
struct capture_records {
    struct ptop_phase_log log;
    struct ptop_frames frames; /* ids and records only */
    struct ptop_index phase_index;
    enum capture_rule broken; /* the first, of those that need no catalog */
    uint32_t broken_at;
};

bool capture_read_records(struct ptop_json *json, struct ptop_profile *profile,
                          struct capture_records *records, struct shape_fault *fault);
/* Call once the log has its catalog. */
bool capture_check_records(const struct ptop_profile *profile,
                           const struct capture_records *records, struct ptop_error *err);
void capture_records_free(struct capture_records *records);

#endif
