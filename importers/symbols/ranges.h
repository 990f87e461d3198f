/* importers/symbols/ranges.h: finding the innermost of many address ranges, which may nest. */
#ifndef PTOP_IMPORTERS_SYMBOLS_RANGES_H
#define PTOP_IMPORTERS_SYMBOLS_RANGES_H

#include "core/base/array.h"

struct ptop_code_range {
    uint64_t start, end;
    uint32_t row;       /* of the owner's table */
    uint32_t enclosing; /* the last earlier range that ends later, or PTOP_NO_ROW */
};

/* A zeroed one is empty. Add every range, then sort once. Free `at`. */
struct ptop_code_ranges {
    struct ptop_code_range *at;
    uint32_t len, cap;
};

/* An empty range is left out. */
bool ptop_code_ranges_add(struct ptop_code_ranges *ranges, uint64_t start, uint64_t end,
                          uint32_t row, struct ptop_error *err);
void ptop_code_ranges_sort(struct ptop_code_ranges *ranges);
/* Of those that hold the address, the one that starts last, then the highest row; or NULL. */
const struct ptop_code_range *ptop_code_ranges_find(const struct ptop_code_ranges *ranges,
                                                    uint64_t address);

#endif
