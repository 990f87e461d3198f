/* core/base/printable.h: which characters may go to a terminal, or into a text file, as they are.
 */
#ifndef PTOP_CORE_BASE_PRINTABLE_H
#define PTOP_CORE_BASE_PRINTABLE_H

#include <stdbool.h>
#include <stdint.h>

/* False for C0 and C1 controls, DEL, line separators and the controls that reorder text. */
static inline bool ptop_is_printable(uint32_t c) {
    if (c < 0xA0)
        return c >= ' ' && c <= '~';
    return c != 0x061C && c != 0x200E && c != 0x200F && !(c >= 0x2028 && c <= 0x202E) &&
           !(c >= 0x2066 && c <= 0x2069) && !(c >= 0xD800 && c <= 0xDFFF) && c <= 0x10FFFF;
}

#endif
