/* record/target/preload/python.h: the calling thread's Python frames, in a program that is
 * linked with CPython. Safe in a signal handler. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_PYTHON_H
#define PTOP_RECORD_TARGET_PRELOAD_PYTHON_H

#include <stdbool.h>
#include <stddef.h>

/* Call once, before the first sample. */
void python_find(void);
/* The room that python_copy needs; 0 in any other program. */
size_t python_room(void);
/* Writes the stack of core/python/stack.h, and returns its size, which may be 0. Keeps errno. */
size_t python_copy(void *to, bool wants_thread_name);

#endif
