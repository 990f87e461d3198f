/* core/python/stack.h: a thread's Python frames, as they travel with a sample.
 * A header is followed by items, leaf first. It holds copies of the names, since code objects die
 * and their addresses are used again. */
#ifndef PTOP_CORE_PYTHON_STACK_H
#define PTOP_CORE_PYTHON_STACK_H

#include <stdint.h>

enum {
    PTOP_PYTHON_STACK_BYTES = 128 << 10, /* at most; enough for about 2,000 calls */
    PTOP_PYTHON_NAME_BYTES = 512,
    PTOP_PYTHON_FILE_BYTES = 2048,
};

enum ptop_python_flag {
    PTOP_PYTHON_LACKS_LEAF = 1, /* the innermost calls were changing */
    PTOP_PYTHON_LACKS_ROOT = 2, /* there was no room for the outermost */
    PTOP_PYTHON_IS_UNKNOWN = 4, /* its version is; there are no items */
    PTOP_PYTHON_IS_HIDDEN = 8,  /* its memory may not be read; there are no items */
};

struct ptop_python_stack {
    uint32_t size; /* with the items */
    uint16_t flags, minor;
};

/* Code points of 1, 2 or 4 bytes each. */
struct ptop_python_text {
    uint16_t bytes, width;
};

enum ptop_python_item_kind {
    PTOP_PYTHON_CALL,
    PTOP_PYTHON_ENTRY, /* one native call of the evaluator runs the calls since the last entry */
    PTOP_PYTHON_THREAD_NAME,
};

/* The name and the file follow, and then padding to a multiple of 8. A file of width 0 is that of
 * the call before. */
struct ptop_python_item {
    uint32_t kind, size;
    struct ptop_python_text name, file;
    union {
        struct {
            uint32_t line, first_line;
        };
        uint64_t anchor; /* of an entry: an address within its native frame, or 0 before 3.11 */
    };
};

#endif
