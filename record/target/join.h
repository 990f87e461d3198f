/* record/target/join.h: getting the arena from the collector. */
#ifndef PTOP_RECORD_PRELOAD_JOIN_H
#define PTOP_RECORD_PRELOAD_JOIN_H

#include <sys/types.h>

#include "record/target/protocol.h"

/* NULL when the collector is gone, or does not answer in time. *outer_pid is the caller's pid as
 * the collector sees it, or 0 if that is another number and is not known. */
struct ptop_arena *join_collector(const char *address, pid_t *outer_pid);

/* Whether the caller could join only by asking the collector. Safe in a child of vfork. */
bool join_needs_answer(const char *address);

#endif
