/* record/target/runtimes/runtimes.h: sets up Node and Java for a recording, from inside. Options in
 * the environment would show: the JVM announces them, and Node refuses those that stop its log.
 * This folder is part of the preload. It is also a library by itself, for samplers that work from
 * outside. It does nothing in any other program. */
#ifndef PTOP_RECORD_TARGET_RUNTIMES_RUNTIMES_H
#define PTOP_RECORD_TARGET_RUNTIMES_RUNTIMES_H

#include "record/target/protocol.h"

/* The file by which a collector knows a JIT map as its own to remove: a second link to it, named
 * after the pids of the collector and of the process. */
#define PTOP_JIT_MAP_FOLDER "/tmp"
#define PTOP_JIT_MAP_PATH PTOP_JIT_MAP_FOLDER "/perf-%d.map"
#define PTOP_JIT_MAP_MARK_PREFIX "ptop-%d-jit-"
#define PTOP_JIT_MAP_MARK_PATH PTOP_JIT_MAP_FOLDER "/" PTOP_JIT_MAP_MARK_PREFIX "%d"

/* The arena, or NULL unless a recording goes on that wants runtimes to be set up. */
struct ptop_arena *runtimes_join(void);

#endif
