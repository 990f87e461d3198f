/* importers/io/memory_hints.h: readers say how they are about to use memory.
 * The allocator belongs to the whole process, so only the program may act on a hint. */
#ifndef PTOP_IMPORTERS_IO_MEMORY_HINTS_H
#define PTOP_IMPORTERS_IO_MEMORY_HINTS_H

#include <stdint.h>

enum ptop_memory_hint {
    PTOP_MEMORY_MANY_TABLES, /* a large input is being read into many tables */
    PTOP_MEMORY_FOLLOWING,   /* the tables of a live capture will be built and freed repeatedly */
};

/* Set it before any thread starts; it is called on any thread. Without one, hints are ignored. */
void ptop_memory_set_hint_handler(void (*handler)(enum ptop_memory_hint));

void ptop_memory_hint(enum ptop_memory_hint hint);

/* Gives PTOP_MEMORY_MANY_TABLES once in a process, when an input proves to be large.
 * A reader with a few long tables should not call this: growing them would leave holes. */
void ptop_memory_note_input(uint64_t bytes_read);

#endif
