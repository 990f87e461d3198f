/* record/collector/python/prefetch.h: reads another process's memory with few system calls.
 * A thread's walks mostly touch the same blocks, so those of the last one are copied in one call.
 */
#ifndef PTOP_RECORD_COLLECTOR_PYTHON_PREFETCH_H
#define PTOP_RECORD_COLLECTOR_PYTHON_PREFETCH_H

#include "core/python/layout.h"

enum { PTOP_PREFETCH_BLOCK_BYTES = 512, PTOP_PREFETCH_BLOCKS = 32 };

/* The addresses of the blocks that a walk has read, in that order. Start zeroed. */
struct ptop_block_list {
    uint32_t len;
    uint64_t at[PTOP_PREFETCH_BLOCKS];
};

struct ptop_prefetch {
    int32_t pid;
    struct ptop_block_list held, *used;
    uint8_t bytes[PTOP_PREFETCH_BLOCKS][PTOP_PREFETCH_BLOCK_BYTES];
};

/* Copies `blocks` now, and any other when it is first read. From then on, `blocks` lists those that
 * are read. */
struct ptop_python_memory ptop_prefetch_memory(struct ptop_prefetch *prefetch, int32_t pid,
                                               struct ptop_block_list *blocks);

#endif
