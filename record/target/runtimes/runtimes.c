#include "record/target/runtimes/runtimes.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "record/target/join.h"

struct ptop_arena *runtimes_join(void) {
    const char *address = secure_getenv(PTOP_COLLECTOR_VARIABLE);
    struct ptop_arena *arena = address ? join_collector(address, &(pid_t){0}) : NULL;
    if (!arena || (arena->sets_up_runtimes && arena->state != PTOP_RECORDING_STOPPED))
        return arena;
    munmap(arena, PTOP_HEADER_BYTES);
    return NULL;
}
