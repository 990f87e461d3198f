/* record/collector/python/reader.h: the Python frames of threads in other processes.
 * It only reads their memory. A zeroed reader is ready; without memory it finds no frames. */
#ifndef PTOP_RECORD_COLLECTOR_PYTHON_READER_H
#define PTOP_RECORD_COLLECTOR_PYTHON_READER_H

#include "core/base/array.h"
#include "core/base/hash.h"
#include "core/python/stack.h"
#include "record/collector/python/prefetch.h"

struct ptop_python_reader {
    PTOP_ARRAY(struct ptop_python_process) processes;
    PTOP_ARRAY(struct ptop_python_thread) threads;
    struct ptop_map row_of_pid, row_of_tid; /* to one more than a row */
    struct ptop_python_steps {
        struct ptop_python_step *at;
        uint32_t len, cap;
    } first, second;
    struct ptop_python_stack *stack;
    struct ptop_prefetch prefetch;
};

enum { PTOP_THREAD_STANDS_STILL = 0 };

/* The frames as of `sampled_at`, which is a time shortly before or else the value above.
 * NULL if the process is no Python. The stack is valid until the next call. */
const struct ptop_python_stack *ptop_python_read(struct ptop_python_reader *reader, int32_t pid,
                                                 int32_t tid, int64_t sampled_at);
void ptop_python_reader_free(struct ptop_python_reader *reader); /* leaves it ready */

#endif
