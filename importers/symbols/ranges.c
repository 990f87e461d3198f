#include "importers/symbols/ranges.h"

#include <stdlib.h>

#include "core/base/bisect.h"

bool ptop_code_ranges_add(struct ptop_code_ranges *ranges, uint64_t start, uint64_t end,
                          uint32_t row, struct ptop_error *err) {
    return start >= end ||
           PTOP_PUSH(ranges, err, (struct ptop_code_range){start, end, row, PTOP_NO_ROW});
}

static int compare_ranges(const void *left, const void *right) {
    const struct ptop_code_range *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

void ptop_code_ranges_sort(struct ptop_code_ranges *ranges) {
    if (ranges->len)
        qsort(ranges->at, ranges->len, sizeof *ranges->at, compare_ranges);
    for (uint32_t i = 1; i < ranges->len; i++) {
        uint32_t earlier = i - 1;
        while (earlier != PTOP_NO_ROW && ranges->at[earlier].end <= ranges->at[i].end)
            earlier = ranges->at[earlier].enclosing;
        ranges->at[i].enclosing = earlier;
    }
}

const struct ptop_code_range *ptop_code_ranges_find(const struct ptop_code_ranges *ranges,
                                                    uint64_t address) {
    uint32_t started;
    PTOP_BISECT(started, ranges->len, ranges->at[started].start <= address);
    for (uint32_t i = started ? started - 1 : PTOP_NO_ROW; i != PTOP_NO_ROW;
         i = ranges->at[i].enclosing)
        if (address < ranges->at[i].end)
            return &ranges->at[i];
    return NULL;
}
