/* core/python/writer.h: turns the steps of a walk into the stack of stack.h. */
#ifndef PTOP_CORE_PYTHON_WRITER_H
#define PTOP_CORE_PYTHON_WRITER_H

#include "core/python/stack.h"
#include "core/python/walk.h"

struct ptop_python_writer {
    const struct ptop_python *python;
    struct ptop_python_stack *stack;
    uint32_t bad_calls;
    /* Of the latest call: the item, and the addresses of its frame and of its file's name. */
    const struct ptop_python_item *last_call;
    uint64_t last_frame, last_file;
};

/* `to` has PTOP_PYTHON_STACK_BYTES, and is aligned to 8. It holds a whole stack after each call
 * below. For an unknown version it says so, and that is all. */
struct ptop_python_writer ptop_python_writer_start(const struct ptop_python *python, void *to);

/* False once the stack is finished. A call whose code object is not one makes the steps so far
 * void, and counts in `bad_calls`. */
bool ptop_python_write_step(struct ptop_python_writer *writer, struct ptop_python_memory memory,
                            const struct ptop_python_step *step);

/* For a finished stack: adds the name that the threading module has for the thread, if any. */
void ptop_python_write_thread_name(struct ptop_python_writer *writer,
                                   struct ptop_python_memory memory);

#endif
