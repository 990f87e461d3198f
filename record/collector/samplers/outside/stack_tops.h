/* record/collector/samplers/outside/stack_tops.h: where the stacks of other processes end, so that
 * no more is read than a stack holds. A zeroed cache is empty. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_STACK_TOPS_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_STACK_TOPS_H

#include "core/base/array.h"
#include "core/base/hash.h"

enum { PTOP_MOST_OUTSIDE_STACK_BYTES = 1 << 20 };

struct ptop_stack_tops {
    PTOP_ARRAY(struct ptop_data_regions) processes;
    struct ptop_map row_of_pid; /* to a row + 1 */
};

/* The bytes from sp to the end of its stack, or 0 if that is not known. It is not for a stack
 * that lies in a larger mapping, as a coroutine's does. Without memory, nothing is known. */
uint64_t ptop_stack_bytes_above(struct ptop_stack_tops *tops, int32_t pid, uint64_t sp);
void ptop_stack_tops_free(struct ptop_stack_tops *tops); /* leaves it empty */

#endif
