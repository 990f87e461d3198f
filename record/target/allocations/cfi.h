/* record/target/allocations/cfi.h: the simple rules of .eh_frame, read in place. It takes no lock,
 * and reads nothing outside the loaded segment that holds the table. */
#ifndef PTOP_RECORD_TARGET_ALLOCATIONS_CFI_H
#define PTOP_RECORD_TARGET_ALLOCATIONS_CFI_H

#include <stddef.h>
#include <stdint.h>

enum frame_base {
    FRAME_UNKNOWN, /* there is no rule, or it is not one of these */
    FRAME_FROM_SP,
    FRAME_FROM_FP,
    FRAME_ROOT,
};

/* The caller's sp is the base register plus `size`. The others count words from that sp. */
struct frame_rule {
    unsigned size : 30;
    unsigned base : 2; /* enum frame_base */
    int16_t saved_fp;  /* 0 if the register still holds it */
    int16_t saved_pc;
};

struct cfi_table {
    const uint8_t *header; /* .eh_frame_hdr */
    const uint8_t *low, *high;
};

struct frame_rule cfi_rule_at(const struct cfi_table *table, uintptr_t address);

#endif
