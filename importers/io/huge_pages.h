/* importers/io/huge_pages.h: readies the process's heap for a large profile. */
#ifndef PTOP_IMPORTERS_IO_HUGE_PAGES_H
#define PTOP_IMPORTERS_IO_HUGE_PAGES_H

#include <stdint.h>

/* Touching a new page costs more than parsing what fills it. Once a reader has come so far that its
 * input is large, this sets addresses aside and asks for huge pages there; no memory is used until
 * it is written. A table that grows by steps then leaves holes, so it suits a reader with many
 * tables, not one with a few long ones. It acts once, and not where addresses are limited. */
void ptop_huge_pages_note_input(uint64_t bytes_read);

#endif
