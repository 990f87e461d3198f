/* record/collector/jit_maps.h: the JIT maps that are written for a recording's sake. None is left
 * behind, and a map that the user asked for is never removed. */
#ifndef PTOP_RECORD_COLLECTOR_JIT_MAPS_H
#define PTOP_RECORD_COLLECTOR_JIT_MAPS_H

#include <stdbool.h>
#include <stdint.h>

/* Runs jcmd to make a JVM write its map, and waits some seconds at most. Does nothing if that
 * could harm the JVM, or if there is no jcmd. */
void ptop_jit_map_request(int32_t pid);

/* These remove only what this recording has caused. */
void ptop_jit_map_remove_if_ended(int32_t pid);
void ptop_jit_maps_remove_all(void);

#endif
