/* record/target/preload/python.h: the calling thread's Python frames, in a program that is
 * linked with CPython. Safe in a signal handler. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_PYTHON_H
#define PTOP_RECORD_TARGET_PRELOAD_PYTHON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Call once, before the first sample. */
void python_find(void);
/* The room that python_copy needs; 0 in any other program. */
size_t python_room(void);
/* Writes the stack of core/python/stack.h, and returns its size, which may be 0. Keeps errno.
 * `sp` is where the program's own calls end. */
size_t python_copy(void *to, uintptr_t sp, bool wants_thread_name);
/* Tells stacks apart, in nanoseconds; 0 without any frames. It trusts the frames, so it is only for
 * a function that the program has called, such as malloc, and not for a signal handler. */
uint64_t python_hash(void);

#endif
