#include "core/model/phase_log.h"

#include <stdlib.h>

const char *ptop_phase_origin_name(enum ptop_phase_origin source) {
    static const char *const names[PTOP_PHASE_ORIGIN_COUNT] = {NULL, "app", "render"};
    return names[source];
}

void ptop_phase_log_free(struct ptop_phase_log *log) {
    for (size_t source = 0; source < PTOP_PHASE_ORIGIN_COUNT; source++)
        free(log->catalog[source].at);
    free(log->phases.at);
    free(log->records.at);
    *log = (struct ptop_phase_log){0};
}
