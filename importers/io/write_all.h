/* importers/io/write_all.h: writing to a descriptor that may take only part at a time. */
#ifndef PTOP_IMPORTERS_IO_WRITE_ALL_H
#define PTOP_IMPORTERS_IO_WRITE_ALL_H

#include <stddef.h>

/* Waits for room, also where the descriptor does not block. Gives the bytes written: if those are
 * fewer than `size`, errno says why. */
size_t ptop_write_all(int descriptor, const char *bytes, size_t size);

#endif
