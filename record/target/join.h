/* record/target/join.h: getting the arena from the collector. */
#ifndef PTOP_RECORD_PRELOAD_JOIN_H
#define PTOP_RECORD_PRELOAD_JOIN_H

#include <sys/types.h>

#include "record/target/protocol.h"

/* Waits a bounded time. NULL when the collector is gone. */
struct ptop_arena *join_collector(const char *address, pid_t *outer_pid);

#endif
