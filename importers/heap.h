/* importers/heap.h: readies the process's heap for a large profile. */
#ifndef PTOP_IMPORTERS_HEAP_H
#define PTOP_IMPORTERS_HEAP_H

#include <stdint.h>

/* Touching a new page costs more than parsing what fills it. This sets addresses aside for about
 * so many bytes of tables, and asks for huge pages there; no memory is used until it is written.
 * It does nothing for a few bytes, or where addresses are limited. */
void ptop_heap_expect(uint64_t bytes);

#endif
