/* record/target/library/fault.h: failures as the public interface returns them. None of these gives
 * NULL.
 */
#ifndef PTOP_RECORD_TARGET_LIBRARY_FAULT_H
#define PTOP_RECORD_TARGET_LIBRARY_FAULT_H

#include "core/base/error.h"
#include "record/include/ptop.h"

enum fault_kind {
    FAULT_BOUNDARY,
    FAULT_ALREADY_ACTIVE,
    FAULT_STATE,
    FAULT_NOT_ENABLED,
    FAULT_CATALOG_CONFLICT,
    FAULT_SOURCE,
    FAULT_SINK,
    FAULT_UNBALANCED,
    FAULT_REPORT_OVERFLOW,
};

const ptop_fault *fault_new(enum fault_kind kind, const char *format, ...) PTOP_PRINTF(2, 3);
const ptop_fault *fault_of_error(const struct ptop_error *error);
const ptop_fault *fault_no_memory(void);

#endif
