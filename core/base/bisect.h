/* core/base/bisect.h: binary search, as a macro so that each use gets its test without a call. */
#ifndef PTOP_CORE_BASE_BISECT_H
#define PTOP_CORE_BASE_BISECT_H

#include <stdint.h>

/* Sets `index` to the first of `count` rows for which `is_before` is false, or to `count` if there
 * is none. `is_before` is an expression in `index`. It must be true for the rows up to some point,
 * and false for all later ones. */
#define PTOP_BISECT(index, count, is_before)                       \
    do {                                                           \
        uint32_t bisect_low = 0, bisect_high = (count);            \
        while (bisect_low < bisect_high) {                         \
            (index) = bisect_low + (bisect_high - bisect_low) / 2; \
            if (is_before)                                         \
                bisect_low = (index) + 1;                          \
            else                                                   \
                bisect_high = (index);                             \
        }                                                          \
        (index) = bisect_low;                                      \
    } while (0)

#endif
