/* record/target/library/phase_log.h: a bounded capture's records, made from its thread's events. */
#ifndef PTOP_RECORD_TARGET_LIBRARY_PHASE_LOG_H
#define PTOP_RECORD_TARGET_LIBRARY_PHASE_LOG_H

#include "core/zones/decoder.h"
#include "record/target/library/catalog.h"

struct phase_logger {
    struct ptop_profile *profile;
    struct ptop_map names; /* the frozen catalog */
    struct ptop_map phase_rows;
    struct ptop_decoder decoder;
    uint64_t frame_id; /* of the events that are being heard */
    ptop_id cut_phase; /* one that the end of an enclosing zone cut short, and that was left out */
};

/* Free the logger even on failure. */
bool phase_logger_open(struct phase_logger *logger, uint64_t frame_limit, uint64_t event_limit,
                       struct ptop_error *err);
void phase_logger_free(struct phase_logger *logger);

static inline bool phase_logger_knows(const struct phase_logger *logger, ptop_owner owner,
                                      ptop_id phase) {
    return ptop_map_get(&logger->names, ptop_pair(owner, phase)) != 0;
}

/* Records past the event limit, or without memory, are counted and not kept. */
void phase_logger_hear(struct phase_logger *logger, const uint64_t *words, size_t count);

#endif
