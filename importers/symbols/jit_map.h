/* importers/symbols/jit_map.h: the perf-PID.map file in which a JIT compiler names its code. */
#ifndef PTOP_IMPORTERS_SYMBOLS_JIT_MAP_H
#define PTOP_IMPORTERS_SYMBOLS_JIT_MAP_H

#include <sys/types.h>

#include "core/base/error.h"

struct ptop_jit_map;

/* `path` is usually /tmp/perf-PID.map, and need not exist yet. The map starts empty. */
bool ptop_jit_map_new(const char *path, struct ptop_jit_map **out, struct ptop_error *err);
void ptop_jit_map_free(struct ptop_jit_map *map); /* accepts NULL */

/* Names one more user whose file counts: the one that the process runs as. */
void ptop_jit_map_trust(struct ptop_jit_map *map, uid_t user);

/* Reads the whole lines that were added since the last call, and says whether there were any.
 * When nothing changed it costs one system call. Anything but a regular file that belongs to this
 * user, to that one or to root is ignored, as are malformed lines: only lack of memory is a
 * failure. */
bool ptop_jit_map_refresh(struct ptop_jit_map *map, bool *has_changed, struct ptop_error *err);

/* The name on the last line that covers this run-time address, or NULL. It is valid until the
 * next refresh. */
const char *ptop_jit_map_find(const struct ptop_jit_map *map, uint64_t address);

#endif
