/* importers/encoding/varint.h: numbers in seven bits a byte, lowest first, as .ptop and pprof have
 * them. */
#ifndef PTOP_IMPORTERS_ENCODING_VARINT_H
#define PTOP_IMPORTERS_ENCODING_VARINT_H

#include <stdint.h>

enum { PTOP_LONGEST_VARINT = 10 };

/* Gives the end of what it wrote. */
static inline char *ptop_put_varint(char *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

#endif
