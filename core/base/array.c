#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

bool ptop_columns_grow(uint32_t *cap, size_t need, const struct ptop_column *columns, size_t count,
                       struct ptop_error *err) {
    if (need > PTOP_MAX_ROWS)
        return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 4,294,967,294 rows in a table",
                         "Use a shorter capture.", "a table has too many rows");
    const uint64_t roomy = (uint64_t)*cap + *cap / 2 + 8;
    const size_t rows = (size_t)PTOP_MIN(PTOP_MAX(roomy, need), PTOP_MAX_ROWS);
    for (size_t i = 0; i < count; i++) {
        if (!columns[i].pointer)
            continue;
        if (rows > SIZE_MAX / columns[i].item_size)
            return PTOP_NO_MEMORY(err);
        void *items;
        memcpy(&items, columns[i].pointer, sizeof items);
        items = realloc(items, rows * columns[i].item_size);
        if (!items)
            return PTOP_NO_MEMORY(err);
        memcpy(columns[i].pointer, &items, sizeof items);
    }
    *cap = (uint32_t)rows;
    return true;
}

void *ptop_allocate(size_t count, size_t item_size, struct ptop_error *err) {
    void *items = calloc(count ? count : 1, item_size);
    if (!items)
        ptop_error_no_memory(err);
    return items;
}
