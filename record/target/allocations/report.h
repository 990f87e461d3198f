/* record/target/allocations/report.h: telling the collector of one call. These keep errno. */
#ifndef PTOP_RECORD_TARGET_ALLOCATIONS_REPORT_H
#define PTOP_RECORD_TARGET_ALLOCATIONS_REPORT_H

#include "record/target/allocations/records.h"
#include "record/target/allocations/walker.h"

/* `caller` is the program's function, whose call has yet to return. */
void report_allocation(uintptr_t block, size_t bytes, const struct frame *caller);
/* FREED, MOVING or KEPT. */
void report_change(enum ptop_heap_record_kind kind, uintptr_t block);

#endif
