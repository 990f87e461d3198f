/* core/base/sort.h: a stable sort that is close to linear on rows that are nearly in order, as the
 * events of a capture are. It is inline, so that each use gets its comparison without a call. */
#ifndef PTOP_CORE_BASE_SORT_H
#define PTOP_CORE_BASE_SORT_H

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/progress.h"

typedef bool ptop_precedes(const void *a, const void *b);

/* Moves only the rows that are out of place. Offsets are in bytes. */
static inline __attribute__((always_inline)) void ptop_sort_merge(char *rows, size_t middle,
                                                                  size_t end, size_t size,
                                                                  char *spare,
                                                                  ptop_precedes *precedes) {
    size_t left = middle, right = 0;
    for (; middle + right < end && precedes(rows + middle + right, rows + middle - size);
         right += size)
        memcpy(spare + right, rows + middle + right, size);
    while (right) {
        if (left && precedes(spare + right - size, rows + left - size)) {
            left -= size;
            memcpy(rows + left + right, rows + left, size);
        } else {
            right -= size;
            memcpy(rows + left + right, spare + right, size);
        }
    }
}

static inline __attribute__((always_inline)) bool
ptop_sort(void *rows, size_t count, size_t size, ptop_precedes *precedes, struct ptop_error *err) {
    const size_t bytes = count * size;
    size_t in_order = size;
    for (; in_order < bytes && !precedes((char *)rows + in_order, (char *)rows + in_order - size);
         in_order += size)
        TRY(ptop_progress_check_at("sorting", in_order / size, count, err));
    if (in_order >= bytes)
        return true;
    char *spare = malloc(count / 2 * size);
    if (!spare)
        return PTOP_NO_MEMORY(err);
    bool ok = true;
    for (size_t width = size; ok && width < bytes; width *= 2) {
        for (size_t first = 0, due = 0; ok && first + width < bytes; first += 2 * width) {
            enum { BYTES_BETWEEN_REPORTS = 1 << 17 };
            ptop_sort_merge((char *)rows + first, width, PTOP_MIN(2 * width, bytes - first), size,
                            spare, precedes);
            if (first >= due) {
                ok = ptop_progress_check("sorting", first, bytes, err);
                due = first + BYTES_BETWEEN_REPORTS;
            }
        }
    }
    free(spare);
    return ok;
}

#endif
