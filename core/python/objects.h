/* core/python/objects.h: copies of CPython's strings, line numbers and attributes. */
#ifndef PTOP_CORE_PYTHON_OBJECTS_H
#define PTOP_CORE_PYTHON_OBJECTS_H

#include <string.h>

#include "core/python/layout.h"
#include "core/python/stack.h"

/* A member of the copy of an object's head. */
static inline uint64_t ptop_python_member(const uint8_t *head, int64_t offset) {
    uint64_t word;
    memcpy(&word, head + offset, sizeof word);
    return word;
}

/* Copies up to `room` bytes of a str. Its width is 0 if there is no str at that address. */
struct ptop_python_text ptop_python_copy_text(const struct ptop_python *python,
                                              struct ptop_python_memory memory, uint64_t address,
                                              void *to, uint16_t room);

/* The line of the instruction at that byte of a code object, from its table; 0 if it has none. */
uint32_t ptop_python_line(const struct ptop_python *python, struct ptop_python_memory memory,
                          uint64_t table, uint32_t first_line, uint64_t offset);

/* The address of an attribute that is kept in the instance itself, or 0. */
uint64_t ptop_python_attribute(const struct ptop_python *python, struct ptop_python_memory memory,
                               uint64_t instance, const char *name);

#endif
